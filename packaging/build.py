"""Builds this system's installers into dist/. It needs uv and a C++ compiler: `packaging/build` sees to those.

The program is frozen from an environment of its own, which holds the built wheel and no development tool.
"""

import os
import platform
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / "build" / "environment"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
UV = os.environ.get("UV", "uv")


def run(*command: object, **variables: str) -> None:
    subprocess.run(list(map(str, command)), cwd=ROOT, env=os.environ | variables, check=True)


def portable_llama_cpp() -> Path:
    """Left alone, its build would use every instruction of this processor, and crash on the user's."""
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    pinned = next(each for each in needs if each.startswith("llama-cpp-python"))
    wheels = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "minirag", "wheels")
    pattern = f"llama_cpp_python-{pinned.partition('==')[2]}-*.whl"
    if not any(wheels.glob(pattern)):
        options = ["LLAVA_BUILD=OFF", "GGML_NATIVE=OFF", "LLAMA_OPENSSL=OFF"]
        if platform.machine().lower() in ("x86_64", "amd64"):
            options += [f"GGML_{each}=ON" for each in ("AVX", "AVX2", "FMA", "F16C", "BMI2")]
        if sys.platform == "darwin":
            options.append("GGML_METAL=ON")
        build = [UV, "tool", "run", "pip", "wheel", pinned, "--no-deps", "--no-cache-dir", "--wheel-dir", wheels]
        run(*build, CMAKE_ARGS=" ".join(f"-D{each}" for each in options))
    return next(wheels.glob(pattern))


def main() -> None:
    wanted = ["--no-dev", "--no-editable", "--extra", "shared", "--group", "packaging"]
    own = ["--reinstall-package", "minirag-desktop", "--no-install-package", "llama-cpp-python"]
    run(UV, "sync", *wanted, *own, UV_PROJECT_ENVIRONMENT=str(ENVIRONMENT))
    run(UV, "pip", "install", "--no-deps", "--python", PYTHON, portable_llama_cpp())
    run(PYTHON, "packaging/contents.py")
    run(PYTHON, "-P", "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", "packaging/minirag.spec")
    run(PYTHON, "packaging/installers.py")


if __name__ == "__main__":
    main()
