"""Wraps the frozen program for this system: a .deb and an archive, a Windows installer, or a .dmg."""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
from datetime import date
from importlib.metadata import version
from pathlib import Path

from licences import licence_text

HERE = Path(__file__).resolve().parent
DIST, BUILD = HERE.parent / "dist", HERE.parent / "build"
PROGRAM = DIST / "minirag"
VERSION = version("minirag-desktop")
NAME = f"minirag-desktop-{VERSION}-{platform.machine().lower()}"
LICENCES = "LICENCES.txt"
APP_ID = "app.minirag.Desktop"


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def for_linux() -> None:
    run(
        "strip",
        "--strip-debug",
        *PROGRAM.glob("_internal/libpython*"),
        *PROGRAM.glob("_internal/python3*/lib-dynload/*"),
    )
    with tarfile.open(DIST / f"{NAME}.tar.gz", "w:gz", compresslevel=4) as archive:
        archive.add(PROGRAM, "minirag", filter=lambda each: each.replace(uid=0, gid=0, uname="", gname="", deep=False))
    root = _emptied(BUILD / "deb")
    shutil.copytree(PROGRAM, root / "opt/minirag", symlinks=True, copy_function=os.link)
    facts = {
        "version": VERSION,
        "date": date.today(),
        "architecture": subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        "libc": platform.libc_ver()[1],
        "kilobytes": sum(each.lstat().st_size for each in PROGRAM.rglob("*")) // 1024,
    }
    for source, target in {
        HERE / "linux/control": "DEBIAN/control",
        HERE / "linux/minirag-server": "usr/bin/minirag-server",
        HERE / "linux/menu.desktop": f"usr/share/applications/{APP_ID}.desktop",
        HERE / "linux/metainfo.xml": f"usr/share/metainfo/{APP_ID}.metainfo.xml",
        HERE.parent / "resources/icon.svg": f"usr/share/icons/hicolor/scalable/apps/{APP_ID}.svg",
        PROGRAM / LICENCES: "usr/share/doc/minirag-desktop/copyright",
    }.items():
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / target)
        if source.name in ("control", "metainfo.xml"):
            (root / target).write_text(source.read_text(encoding="utf-8").format(**facts), encoding="utf-8")
    (root / "usr/bin/minirag").symlink_to("/opt/minirag/minirag")
    run("chmod", "-R", "u+w,go+rX,go-w", root)
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z6", "--build", root, DIST / f"{NAME}.deb")


def for_windows() -> None:
    installer = DIST / f"{NAME}-setup.exe"
    _sign_for_windows(*PROGRAM.glob("*.exe"))
    defined = {"VERSION": VERSION, "PROGRAM": PROGRAM, "ICON": BUILD / "made/icon.ico", "INSTALLER": installer}
    run("makensis", *(f"-D{name}={value}" for name, value in defined.items()), HERE / "windows/installer.nsi")
    _sign_for_windows(installer)


def for_macos() -> None:
    folder, image, identity = _emptied(BUILD / "dmg"), DIST / f"{NAME}.dmg", os.environ.get("MACOS_IDENTITY")
    run("ditto", DIST / "MiniRAG Desktop.app", app := folder / "MiniRAG Desktop.app")
    shutil.copy(PROGRAM / LICENCES, folder)
    shutil.copy(PROGRAM / LICENCES, app / "Contents/Resources")
    (folder / "Applications").symlink_to("/Applications")
    hardened = ["--timestamp", "--options", "runtime", "--entitlements", HERE / "macos/entitlements.plist"]
    run("codesign", "--force", "--deep", *(hardened if identity else ()), "--sign", identity or "-", app)
    run("hdiutil", "create", "-ov", "-format", "ULFO", "-volname", "MiniRAG Desktop", "-srcfolder", folder, image)
    if identity and (profile := os.environ.get("MACOS_NOTARY_PROFILE")):
        run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
        run("xcrun", "stapler", "staple", image)


def _sign_for_windows(*programs: Path) -> None:
    if thumbprint := os.environ.get("WINDOWS_THUMBPRINT"):
        stamped = ["/tr", "http://timestamp.digicert.com", "/td", "sha256"]
        run("signtool", "sign", "/sha1", thumbprint, "/fd", "sha256", *stamped, *programs)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


if __name__ == "__main__":
    (PROGRAM / LICENCES).write_text(licence_text(PROGRAM), encoding="utf-8")
    {"linux": for_linux, "win32": for_windows, "darwin": for_macos}[sys.platform]()
