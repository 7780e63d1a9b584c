"""Where the frozen program starts: as the window, the command line, a worker, or its own test."""

import os
import runpy
import sys

# A windowed program on Windows has no standard streams, and libraries write to them regardless.
for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115

# The programs that we start, such as a PDF viewer, must load the system's libraries and not ours.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
    os.environ.pop(name, None)

if sys.argv[1:3] == ["-P", "-m"]:  # the engine starts its workers as it would with Python
    runpy.run_module(sys.argv[3], run_name="__main__")
elif sys.argv[1:2] == ["--self-test"]:
    import self_test

    sys.exit(self_test.main(*sys.argv[2:]))
else:
    from app.cli.main import main

    if sys.argv[1:] and all(map(os.path.isabs, sys.argv[1:])):  # files from "Open with", or dropped on the icon
        sys.argv.insert(1, "open")
    main()
