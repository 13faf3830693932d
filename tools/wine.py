"""Runs the tests that need no AstrBot under Windows' Python, by way of wine. Not part of CI.

python3 tools/dev.py wine [pytest arguments]

It needs Debian and micromamba, and root to install wine. The first run sets up ~/.cache/amber-wine,
or the folder in WINE_HOME.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.dev import ROOT, UV, offline

HOME = Path(os.environ.get("WINE_HOME") or Path.home() / ".cache" / "amber-wine")
WINDOWS_PYTHON = HOME / "python"
DRIVE = HOME / "prefix"
ENVIRONMENT = os.environ | {"WINEPREFIX": str(DRIVE), "WINEDEBUG": "-all"}
COMPILER = "x86_64-w64-mingw32-gcc"
DEBIAN_PACKAGES = ("wine", "wine64", "gcc-mingw-w64-x86-64-win32")
TEST_PACKAGES = ("pytest", "pytest-asyncio", "tzdata", "httpx", "websockets", "pillow", "pyyaml")
# tiktoken asks Windows for random bytes through a function that wine 8 does not have.
RANDOM_LIBRARY = DRIVE / "drive_c/windows/system32/bcryptprimitives.dll"
RANDOM_SOURCE = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
    return RtlGenRandom(buffer, (ULONG)length);
}
"""
# Without this function, which wine 8 lacks too, shutil copies files by itself.
PYTEST = "import _winapi, sys, pytest; del _winapi.CopyFile2; sys.exit(pytest.main())"


def run(*command: object, given: str = "") -> None:
    words = [str(word) for word in command]
    subprocess.run(words, input=given.encode(), env=ENVIRONMENT, check=True)


def install_python() -> None:
    if not (WINDOWS_PYTHON / "python.exe").exists():
        where = ("--root-prefix", HOME / "conda", "--prefix", WINDOWS_PYTHON)
        what = ("--platform", "win-64", "--channel", "conda-forge", "python=3.12")
        run("micromamba", "create", "--yes", "--quiet", *where, *what)
    # With this module, platform.machine() crashes wine 8.
    (WINDOWS_PYTHON / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    target = ("--target", WINDOWS_PYTHON / "Lib" / "site-packages", "--python", sys.executable)
    wheels = ("--python-platform", "x86_64-pc-windows-msvc", "--only-binary", ":all:")
    packages = ("-r", ROOT / "requirements.txt", *TEST_PACKAGES)
    run(shutil.which("uv") or UV, "pip", "install", "--quiet", *target, *wheels, *packages)


def set_up() -> None:
    if RANDOM_LIBRARY.exists():  # the last thing made
        return
    if not shutil.which("micromamba"):
        sys.exit("micromamba is needed, to fetch a Python for Windows.")
    if not (shutil.which("wine") and shutil.which(COMPILER)):
        if not shutil.which("apt-get") or os.geteuid() != 0:
            sys.exit(f"Install these first, or run this as root: {' '.join(DEBIAN_PACKAGES)}")
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qqy", "--no-install-recommends", *DEBIAN_PACKAGES)
    HOME.mkdir(parents=True, exist_ok=True)
    install_python()
    run("wine", "winecfg", "-v", "win10")
    source = ("-x", "c", "-")
    run(COMPILER, "-shared", "-o", RANDOM_LIBRARY, *source, "-ladvapi32", given=RANDOM_SOURCE)


def run_tests(arguments: list[str]) -> int:
    """Python under wine needs pipes for its streams, and wine's services may hold them open after
    it has gone. So `cat` passes the output on, and only Python is waited for."""
    pytest = ["-u", "-c", PYTEST, "-p", "no:cacheprovider", "--ignore", "tests/host", *arguments]
    relay = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    status = subprocess.run(
        [*offline(), "wine", WINDOWS_PYTHON / "python.exe", *pytest],
        cwd=ROOT,
        env=ENVIRONMENT,
        input=b"",
        stdout=relay.stdin,
        stderr=subprocess.STDOUT,
    ).returncode
    relay.stdin.close()
    return status


def main(arguments: list[str]) -> int:
    set_up()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:  # syncing to a disk is slow
        return run_tests([f"--basetemp=Z:{folder}/tests", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
