"""Installs the committed tree into fresh AstrBots as a user would, and takes it through its life.

tools/dev.py has made an environment for each AstrBot, without Amber's packages, and put their wheels
in a folder. The host has to install them from there by itself.
"""

import argparse
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from modules.core.db.queries import ROOT

from .real_host import ADMIN, PLUGIN, RealHost, wait_for
from .stand_in_model import LOOPBACK

ARCHIVE = ROOT / "dist" / f"{PLUGIN}.zip"


class GitServer(BaseHTTPRequestHandler):
    """This checkout over Git's HTTP protocol; AstrBot takes no file:// address."""

    def do_GET(self) -> None:
        self._answer(
            "advertisement", b"001e# service=git-upload-pack\n0000", b"", "--advertise-refs"
        )

    def do_POST(self) -> None:
        self._answer("result", b"", self.rfile.read(int(self.headers["Content-Length"])))

    def _answer(self, kind: str, head: bytes, request: bytes, *options: str) -> None:
        command = ["git", "upload-pack", "--stateless-rpc", *options, ROOT]
        body = subprocess.run(command, input=request, capture_output=True).stdout
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
        self.end_headers()
        self.wfile.write(head + body)

    def log_message(self, *_: Any) -> None:
        pass


def call(host: RealHost, route: str, **request: Any) -> None:
    answer = host.dashboard.post(f"/api/{route}", **request).json()
    assert answer["status"] == "ok", (route, answer, host.log[-3000:])


def upload(host: RealHost) -> None:
    call(host, "v1/plugins/install/upload", files={"file": (ARCHIVE.name, ARCHIVE.read_bytes())})


def clone(host: RealHost) -> None:
    with ThreadingHTTPServer((LOOPBACK, 0), GitServer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://{LOOPBACK}:{server.server_port}/amber/{PLUGIN}.git"
        call(host, "v1/plugins/install/git", json={"repository": url})
        server.shutdown()


def remembers(host: RealHost, step: str, expected: bool = True) -> None:
    host.ask(2, "阿林对什么过敏来着")
    request = host.model.requests[-1] if not expected else host.model.last_reply_request
    assert ("芒果" in request.text) == expected, (step, request.text, host.log[-3000:])
    assert ("search_memory" in str(request.body)) == expected, step
    print(f"  ok: {step}", flush=True)


def check(python: str, wheels: Path, way: str, root: Path) -> None:
    assert subprocess.run([python, "-c", "import apsw"], capture_output=True).returncode
    settings = {"pip_install_arg": f"--no-index --find-links {wheels}"}
    with RealHost(root, host=settings, python=python, installed=False) as host:
        (clone if way == "git" else upload)(host)
        then = time.time() - 40 * 86400
        host.say(1, "我对芒果过敏", name="阿林", at=then)
        for number in range(300):
            host.say(3, f"打卡第{number}天", 100, at=then + 600 * (number + 1))
        wait_for(lambda: host.sql("SELECT count(*) FROM message") == [(301,)])
        host.stop(kill=True)
        host.start()
        remembers(host, f"install from {way}, then a kill")
        assert "向量扩展无法加载" not in host.ask(ADMIN, "/mem stat")

        named = {"json": {"name": PLUGIN}}
        call(host, "plugin/reload", **named)
        remembers(host, "reload")
        call(host, "plugin/off", **named)
        remembers(host, "disable", expected=False)
        call(host, "plugin/on", **named)
        remembers(host, "enable")
        if way == "git":  # older hosts refuse a zip of what is installed
            upload(host)
            remembers(host, "upgrade")
        call(host, "plugin/uninstall", **named)
        remembers(host, "uninstall", expected=False)
        upload(host)
        remembers(host, "install again, with the data kept")
    assert "Traceback" not in host.log, host.log[host.log.find("Traceback") :][:3000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("wheels", type=Path)
    parser.add_argument("way", choices=["zip", "git"])
    options = parser.parse_args()
    ARCHIVE.parent.mkdir(exist_ok=True)
    subprocess.run(
        ["git", "archive", f"--prefix={PLUGIN}/", "-o", ARCHIVE, "HEAD"], cwd=ROOT, check=True
    )
    with tempfile.TemporaryDirectory() as folder:
        check(options.python, options.wheels, options.way, Path(folder, "我的 机器人"))


if __name__ == "__main__":
    main()
