"""Sets up Python 3.12 and AstrBot in .venv, then runs one task. Any Python 3.8 or later starts it.

python3 tools/dev.py test [pytest arguments]   ruff, mypy, import layers and the tests
python3 tools/dev.py quick                     the tests that need no AstrBot and are not slow
python3 tools/dev.py demo [FILE] [--serve]     Amber in a real AstrBot
python3 tools/dev.py bench NAME [arguments]    one of tools/bench/
python3 tools/dev.py generate                  the config panel and reference pages
python3 tools/dev.py release                   build dist/*.zip, and try installing it
python3 tools/dev.py wine [pytest arguments]   the tests that need no AstrBot, under Windows' Python
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
BIN = "Scripts" if os.name == "nt" else "bin"
ENV = HOME / "env" / BIN
PYTHON = ENV / "python"
UV = HOME / "uv" / BIN / "uv"
ALL_CORES = ("-n", "auto", "--dist", "loadfile")  # a file's tests share a booted AstrBot
RELEASE_CHECKS = [("astrbot", "zip"), ("astrbot", "git"), ("astrbot==4.26.0", "zip")]


def run(*command: object, cwd: Path = ROOT) -> None:
    env = {**os.environ, "PYTHONUTF8": "1", "PYTHONPATH": str(ROOT)}
    if code := subprocess.call([str(word) for word in command], cwd=cwd, env=env):
        sys.exit(code)


def succeeds(*command: object) -> bool:
    program = shutil.which(str(command[0]))
    return bool(
        program
        and not subprocess.run([program, *map(str, command[1:])], capture_output=True).returncode
    )


def python_312() -> str:
    """One that is here already, or else the version for uv to download."""
    pyenv = sorted(Path.home().glob(".pyenv/versions/3.1[23]*/bin/python"))
    for candidate in ("python3.12", sys.executable, *pyenv):
        if succeeds(candidate, "-c", "import sys; assert (3, 12) <= sys.version_info < (3, 14)"):
            return str(shutil.which(str(candidate)))
    return "3.12"


def set_up() -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = HOME / hashlib.sha256(wanted).hexdigest()
    if stamp.exists():
        return
    print("Setting up Python 3.12 and AstrBot in .venv ...", flush=True)
    run(sys.executable, "-m", "venv", HOME / "uv")
    run(UV.with_name("python"), "-m", "pip", "install", "--quiet", "uv")
    run(UV, "venv", "--quiet", "--allow-existing", "--seed", "--python", python_312(), ENV.parent)
    packages = ("-r", "requirements.txt", "--group", "dev")
    run(UV, "pip", "install", "--quiet", "--compile-bytecode", "--python", ENV.parent, *packages)
    stamp.touch()


def get_chromium() -> None:
    """For the page's tests. Only root on Debian, as in CI, is given it; without it they are skipped."""
    missing = not (os.environ.get("AMBER_CHROMIUM") or shutil.which("chromium"))
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qqy", "--no-install-recommends", "chromium")


def offline() -> tuple[str, ...]:
    """A prefix that leaves a command nothing but loopback, where Linux allows that."""
    prefix = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
    return prefix if succeeds(*prefix, "true") else ()


def lint() -> None:
    run(ENV / "ruff", "check")
    run(ENV / "ruff", "format", "--check")
    run(ENV / "lint-imports", "--no-cache", "--no-logo")
    # mypy takes the package's name from its folder, and a checkout's may be anything.
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "astrbot_plugin_amber")
        shutil.copytree(ROOT / "modules", package / "modules")
        for name in ("__init__.py", "main.py"):
            shutil.copy2(ROOT / name, package)
        options = ("--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache")
        run(ENV / "mypy", *options, package.name, cwd=package.parent)


def pytest(*arguments: str) -> None:
    """Temporary files lie in memory where they can: most of a test's time goes on syncing them."""
    memory = Path("/dev/shm")
    roomy = memory.is_dir() and shutil.disk_usage(memory).free > 2**31
    with tempfile.TemporaryDirectory(dir=memory if roomy else None) as folder:
        run(*offline(), PYTHON, "-m", "pytest", f"--basetemp={folder}", *arguments)


def release() -> None:
    with tempfile.TemporaryDirectory() as folder:
        wheels = Path(folder, "wheels")
        run(PYTHON, "-m", "pip", "download", "--quiet", "-r", "requirements.txt", "-d", wheels)
        for number, (astrbot, way) in enumerate(RELEASE_CHECKS):
            print(f"{astrbot}, from {way}", flush=True)
            env = Path(folder, str(number))
            run(UV, "venv", "--quiet", "--seed", "--python", PYTHON, env)
            run(UV, "pip", "install", "--quiet", "--python", env, astrbot)
            run(UV, "pip", "uninstall", "--quiet", "--python", env, "-r", "requirements.txt")
            run(*offline(), PYTHON, "-m", "tools.release", env / BIN / "python", wheels, way)


def main() -> None:
    task, *arguments = sys.argv[1:] or [""]
    if task not in ("test", "quick", "lint", "demo", "bench", "generate", "release", "wine") or (
        task == "bench" and not arguments
    ):
        sys.exit(__doc__)
    set_up()
    if task == "lint" or (task == "test" and not arguments):
        lint()
    if task == "test":
        get_chromium()
        pytest(*(arguments or ALL_CORES))
    elif task == "quick":
        pytest(*ALL_CORES, "--ignore=tests/host", "-m", "not slow", *arguments)
    elif task == "demo":
        prefix = () if "--serve" in arguments else offline()
        run(*prefix, PYTHON, "-m", "tools.demo", *arguments, cwd=Path.cwd())
    elif task == "bench":
        prefix = () if "--model" in arguments else offline()  # a model may need downloading
        run(*prefix, PYTHON, "-m", f"tools.bench.{arguments[0]}", *arguments[1:], cwd=Path.cwd())
    elif task == "generate":
        run(PYTHON, "-m", "tools.generate")
    elif task == "release":
        release()
    elif task == "wine":
        run(PYTHON, "-m", "tools.wine", *arguments)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
