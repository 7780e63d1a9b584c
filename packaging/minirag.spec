"""PyInstaller's recipe, for Linux, Windows and macOS. build.py runs it, and first makes what is in `made`."""

import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

here = Path(SPECPATH)
made = here.parent / "build" / "made"

# What is imported by name: our lazy names and readers, Chroma's components, SQLAlchemy's and Gunicorn's plug-ins.
by_name = ["minirag_core", "app", "resources", "chardet", "rapidocr", "sqlalchemy.dialects.postgresql", "psycopg"]
by_name += [] if sys.platform == "win32" else ["gunicorn"]
unused = re.compile(r"\.(test|cli|server|utils\.embedding_functions\.)|pytorch|paddle|openvino|tensorrt|mnn")
hidden = [name for package in by_name for name in collect_submodules(package, lambda name: not re.search("torch|tensorrt", name))]
hidden = [name for name in hidden if name.startswith(("app", "minirag_core")) or not unused.search(name)]
hidden += collect_submodules("chromadb", lambda name: not unused.search(name))

data = [(str(made / "models"), "minirag_core/models/built_in")]
for package in ("minirag_core", "app", "resources", "chardet", "chromadb", "fastapi_offline", "rapidocr"):
    data += collect_data_files(package, excludes=["test"])

analysis = Analysis(
    [str(here / "entry.py")],
    binaries=collect_dynamic_libs("llama_cpp", search_patterns=["*.dll", "*.dylib", "lib*.so", "lib*.so.?"]),
    datas=data + copy_metadata("minirag-desktop", recursive=True),
    hiddenimports=hidden,
    excludes=["readline", "tkinter", "kubernetes", "hf_xet", "uvloop", "setuptools", "pkg_resources", "PyInstaller"],
    module_collection_mode={"minirag_core.store.migrations": "py"},  # Alembic lists its folder
)

# Of this system's libraries, only those are taken that a desktop may lack. Its graphics drivers need its own others.
often_missing = re.compile(r"lib(xcb-|python|ssl|crypto|sqlite3|ffi|bz2|lzma|uuid|expat|gomp|zstd|brotli)")
not_needed = re.compile(r"libqgtk3|libqvnc|eglfs|linuxfb|egldeviceinteg|plugins.generic|Qt6(Qml|Quick|EglF)|opengl32sw")


def is_wanted(name, source, _kind):
    is_the_systems = re.fullmatch(r"(/usr)?/lib(64|/[\w-]+-linux-gnu)?", str(Path(source).parent))
    return not not_needed.search(name) and (often_missing.match(name) or not is_the_systems)


def prefer_interpreter_library(name, source, kind):
    """A Python that ships its own OpenSSL or SQLite needs that build, but Qt can lead PyInstaller to the system's."""
    library = Path(sys.base_prefix, "lib", name)
    return name, str(library) if kind == "BINARY" and library.is_file() else source, kind


analysis.binaries = [prefer_interpreter_library(*entry) for entry in analysis.binaries if is_wanted(*entry)]
analysis.datas = [each for each in analysis.datas if is_wanted(*each)]

code = PYZ(analysis.pure)
signing = {"entitlements_file": str(here / "macos" / "entitlements.plist")} if sys.platform == "darwin" else {}


def program(name, **options):
    icon = None if sys.platform == "linux" else str(made / "icon.png")
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, icon=icon, upx=False, **signing, **options)


programs = [program("minirag", console=True)]
if sys.platform != "linux":  # there, a program has a console or has none
    programs.append(program("MiniRAG Desktop", console=False, argv_emulation=sys.platform == "darwin"))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="minirag")

if sys.platform == "darwin":
    documents = {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": ["public.content"]}
    BUNDLE(
        folder,
        name="MiniRAG Desktop.app",
        icon=str(made / "icon.png"),
        bundle_identifier="app.minirag.Desktop",
        version=version("minirag-desktop"),
        info_plist={
            "CFBundleExecutable": "MiniRAG Desktop",
            "CFBundleDocumentTypes": [documents],
            "LSBackgroundOnly": False,
        },
    )
