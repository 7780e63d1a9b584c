# Sourced by scripts/run, scripts/test and .ci/run. Installs what is missing, and sets $uv, $project and $cache.
# It reports on stderr only, so that the command's own output can be piped.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/minirag
# The part of llama.cpp that reads pictures is not used, and takes minutes to compile.
export CMAKE_ARGS="-DLLAVA_BUILD=OFF ${CMAKE_ARGS:-}"

install_debian_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        # Since the move to 64-bit time, some libraries' names end in t64.
        [[ $(dpkg-query -W -f='${db:Status-Status} ' "$package" "${package}t64" 2>/dev/null || true) =~ (^| )installed ]] ||
            missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    echo "Installing system packages: ${missing[*]}"
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    # One unreachable source fails the update; the install says whether that matters.
    "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

find_or_install_uv() {
    uv=uv
    "$uv" --version >/dev/null 2>&1 && return
    uv=$cache/uv/bin/uv
    "$uv" --version >/dev/null 2>&1 && return
    echo "Installing uv in $cache/uv"
    python3 -c 'import ensurepip' 2>/dev/null || install_debian_packages python3-venv
    python3 -m venv --clear "$cache/uv"
    "$cache/uv/bin/python" -m pip install --quiet uv==0.14.1
}

{
    # A compiler for llama.cpp; what Qt's xcb and offscreen platforms link to; fonts.
    install_debian_packages g++ make ca-certificates \
        libbrotli1 libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libgssapi-krb5-2 libx11-xcb1 \
        libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 \
        libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0 fonts-dejavu-core fonts-noto-color-emoji
    find_or_install_uv
    if [[ ! -d $project/.venv ]]; then
        echo "Setting up. The first time, llama.cpp is compiled, which takes several minutes."
        # From uv's cache if it has everything. Asked online, some mirrors make uv compile llama.cpp again.
        "$uv" sync --project "$project" --offline 2>/dev/null || true
    fi
} >&2
