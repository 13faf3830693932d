"""A real AstrBot on loopback, between a stand-in model and a stand-in QQ client."""

import itertools
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import apsw
import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from modules.core.db.queries import ROOT

from .stand_in_model import LOOPBACK, NEWS, Json, StandInModel, announce

PLUGIN = "astrbot_plugin_amber"
BOT, ADMIN = 10000, 10001
UNLIMITED = {"platform_settings": {"rate_limit": {"count": 0}}}
# AstrBot fetches a model catalogue at start, and has no setting against that.
LAUNCH = """
import signal
import astrbot.core.utils.llm_metadata as catalogue
async def nothing(): ...
catalogue.update_llm_metadata = nothing
signal.signal(signal.SIGINT, signal.default_int_handler)
import astrbot.cli.__main__ as command
command.cli(["run"])
"""


def wait_for[T](condition: Callable[[], T], seconds: float = 60) -> T:
    """Looks again at each model request and each message from the bot, and now and then."""
    give_up, pause = time.monotonic() + seconds, 0.01
    while not (result := condition()):
        if time.monotonic() > give_up:
            raise TimeoutError(f"nothing happened in {seconds} s")
        with NEWS:
            NEWS.wait(pause)
        pause = min(pause * 2, 0.2)
    return result


def overlay(base: Json, changes: Json) -> Json:
    return base | {
        key: overlay(base[key], value)
        if isinstance(base.get(key), dict) and isinstance(value, dict)
        else value
        for key, value in changes.items()
    }


def segment(kind: str, **data: object) -> Json:
    return {"type": kind, "data": data}


def text_of(segments: list[Json]) -> str:
    """Forwarded cards included."""
    return "".join(
        text_of(part["data"]["content"]) if part["type"] == "node" else part["data"].get("text", "")
        for part in segments
    )


def copy_plugin(target: Path) -> None:
    unwanted = shutil.ignore_patterns(
        ".git", ".venv", ".demo", ".*_cache", "__pycache__", "tests", "build"
    )
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(ROOT, target, ignore=unwanted)


class RealHost:
    """`with RealHost(folder) as host:` boots it. Until then, more can be laid out under `host.data`.

    `host` and `plugin` hold the settings to change. A folder that was used before keeps its own.
    """

    def __init__(
        self,
        root: Path,
        *,
        host: Json | None = None,
        plugin: Json | None = None,
        python: str = sys.executable,
        installed: bool = True,
    ) -> None:
        self.root, self.data, self.python = root, root / "data", python
        self.database = self.data / "plugin_data" / PLUGIN / "amber.db"
        self.model = StandInModel()
        self.password = f"Amber-{secrets.token_hex(6)}-1"
        self.environment: dict[str, str] = {}
        self.pushed = 0  # events so far
        self.forget_traffic()
        self._ids = itertools.count(secrets.randbelow(10**9))
        with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as two:
            self.chat_port, self.web_port = one.getsockname()[1], two.getsockname()[1]
        (self.data / "config").mkdir(parents=True, exist_ok=True)
        (root / ".astrbot").touch()
        (self.data / "plugins").mkdir(exist_ok=True)
        if installed:
            copy_plugin(self.data / "plugins" / PLUGIN)
        self._write_config(host or {})
        if plugin:
            (self.data / "config" / f"{PLUGIN}_config.json").write_text(json.dumps(plugin))

    def __enter__(self) -> "RealHost":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.model.close()

    def forget_traffic(self) -> None:
        self.replies: list[Json] = []  # each has text, group_id, user_id and self_id
        self.replied = threading.Semaphore(0)  # released with each of them
        self.events: dict[int, Json] = {}
        # More of OneBot's actions, by name. Each is given the parameters; None is a failure.
        self.actions: dict[str, Callable[[Json], Any]] = {}
        self._names: dict[int, str] = {BOT: "小珀"}

    def start(self) -> None:
        kept = ("PATH", "LANG", "SYSTEMROOT", "LD_LIBRARY_PATH", "TZ")
        environment = {name: os.environ[name] for name in kept if name in os.environ} | {
            "HOME": str(self.root),
            "USERPROFILE": str(self.root),
            "ASTRBOT_ROOT": str(self.root),
            "ASTRBOT_DISABLE_METRICS": "1",
            "ASTRBOT_DASHBOARD_INITIAL_PASSWORD": self.password,
            "ASTRBOT_RESET_DASHBOARD_PASSWORD": "1",
            "PYTHONUTF8": "1",
            "PYTHONUNBUFFERED": "1",
        }
        with (self.root / "astrbot.log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.python, "-c", LAUNCH],
                cwd=self.root,
                env=environment | self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_for(self._is_up, 240)
        except (TimeoutError, ChildProcessError):
            self.process.kill()
            raise RuntimeError(f"AstrBot did not start:\n{self.log[-3000:]}") from None
        self._links: dict[int, Any] = {}
        self.connect(BOT)

    def connect(self, account: int) -> None:
        """Log one more QQ account in."""
        self._links[account] = link = connect(
            f"ws://{LOOPBACK}:{self.chat_port}/ws",
            additional_headers={"X-Self-ID": str(account), "X-Client-Role": "Universal"},
            proxy=None,
            max_size=None,
            ping_interval=None,
        )
        threading.Thread(target=self._serve_actions, args=[link, account], daemon=True).start()

    def disconnect(self, account: int) -> None:
        self._links.pop(account).close()

    def stop(self, *, kill: bool = False) -> None:
        if not kill and os.name != "nt":
            self.process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(20)
        self.process.kill()
        self.process.wait()
        for link in self._links.values():
            link.close()
        vars(self).pop("dashboard", None)

    @property
    def log(self) -> str:
        return (self.root / "astrbot.log").read_text("utf-8", "replace")

    def client(self) -> httpx.Client:
        """Logged out. It keeps no connection, since the dashboard drops one after a refusal."""
        url, limits = (
            f"http://{LOOPBACK}:{self.web_port}",
            httpx.Limits(max_keepalive_connections=0),
        )
        return httpx.Client(base_url=url, timeout=120, trust_env=False, limits=limits)

    @cached_property
    def dashboard(self) -> httpx.Client:
        """Logged in."""
        client = self.client()
        login = client.post(
            "/api/auth/login", json={"username": "astrbot", "password": self.password}
        )
        client.headers["Authorization"] = f"Bearer {login.json()['data']['token']}"
        return client

    def sql(self, statement: str, *values: Any) -> list[Any]:
        with closing(apsw.Connection(str(self.database))) as db:
            db.set_busy_timeout(10_000)
            return db.execute(statement, values).fetchall()

    def say(
        self,
        user: int,
        text: str | list[Json],
        group: int | None = 100,
        *,
        name: str = "",
        at: float = 0,
        to_bot: bool = False,
        account: int = BOT,
    ) -> int:
        """Post without waiting, and return the message's id. `group=None` is private."""
        self._names[user] = name or self._names.get(user, f"user{user}")
        content = [segment("text", text=text)] if isinstance(text, str) else text
        if to_bot:
            content = [segment("at", qq=str(account)), *content]
        event = self._event(user, group, content, at)
        event["self_id"] = account
        self.push(event)
        return event["message_id"]

    def ask(self, user: int, text: str | list[Json], group: int | None = 100, **more: Any) -> str:
        """Address the bot, or give it a command, and return its first answer."""
        before = len(self.replies)
        self.say(user, text, group, to_bot=bool(group) and text[:1] != "/", **more)
        return wait_for(lambda: self.replies[before:])[0]["text"]

    def retract(self, message_id: int) -> None:
        event = self.events[message_id]
        kind = "group_recall" if "group_id" in event else "friend_recall"
        about = {
            key: event[key]
            for key in ("self_id", "user_id", "group_id", "message_id")
            if key in event
        }
        if "target_id" in event:  # the bot's own, in a private chat
            about["user_id"] = event["target_id"]
        self.push({"post_type": "notice", "notice_type": kind, **about})

    def push(self, event: Json) -> None:
        self.pushed += 1
        event = {"self_id": BOT, "time": int(time.time()), **event, "serial": self.pushed}
        self._links[event["self_id"]].send(json.dumps(event))

    def _event(self, user: int, group: int | None, content: list[Json], at: float = 0) -> Json:
        event = {
            "self_id": BOT,
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "message_id": next(self._ids),
            "time": int(at or time.time()),
            "user_id": user,
            "sender": self._member(user),
            "message": content,
        } | ({"group_id": group} if group else {})
        self.events[event["message_id"]] = event
        return event

    def _member(self, user: int) -> Json:
        return {
            "user_id": user,
            "nickname": self._names.get(user, f"user{user}"),
            "card": "",
            "role": "member",
        }

    def _serve_actions(self, link: Any, account: int) -> None:
        with suppress(ConnectionClosed):
            for call in map(json.loads, link):
                data = self._act(call["action"], call.get("params", {}), account)
                status = (
                    {"status": "ok", "retcode": 0}
                    if data
                    else {"status": "failed", "retcode": 1404}
                )
                link.send(json.dumps({"data": data, "echo": call.get("echo"), **status}))

    def _act(self, action: str, params: Json, account: int) -> Any:
        if action in self.actions:
            return self.actions[action](params)
        if action.startswith("send_"):
            content = params.get("message") or params.get("messages") or []
            group = int(params.get("group_id") or 0) or None
            event = self._event(account, group, content)
            event["self_id"] = account
            if not group:
                event["target_id"] = params.get("user_id")
            self.replies.append(
                event
                | {
                    "text": text_of(content).strip(),
                    "group_id": group,
                    "user_id": params.get("user_id"),
                }
            )
            self.replied.release()
            announce()
            return {"message_id": event["message_id"]}
        if action == "get_msg":
            return self.events.get(int(params["message_id"]))
        return self._member(int(params["user_id"])) if "user_id" in params else None

    def _is_up(self) -> bool:
        if self.process.poll() is not None:
            raise ChildProcessError
        time.sleep(0.1)
        try:
            for port in (self.chat_port, self.web_port):
                socket.create_connection((LOOPBACK, port)).close()
        except OSError:
            return False
        return True

    def _write_config(self, changes: Json) -> None:
        path, url = self.data / "cmd_config.json", self.model.url
        saved = json.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        on = {"enable": True}
        ours = {
            "provider_sources": [
                on | {"id": "stand-in", "type": "openai_chat_completion", "provider": "openai",
                      "provider_type": "chat_completion", "api_base": url, "key": ["none"]},
            ],
            "provider": [
                on | {"id": "stand-in/chat", "provider_source_id": "stand-in", "model": "chat",
                      "modalities": ["text", "image", "tool_use"]},
                on | {"id": "stand-in/second", "provider_source_id": "stand-in", "model": "second",
                      "modalities": ["text", "tool_use"]},
                on | {"id": "stand-in-embedding", "type": "openai_embedding", "provider": "openai",
                      "provider_type": "embedding", "embedding_api_base": url, "embedding_api_key": "none",
                      "embedding_model": "toy", "embedding_dimensions": 64},
            ],
            "platform": [
                on | {"id": "qq", "type": "aiocqhttp", "ws_reverse_host": LOOPBACK,
                      "ws_reverse_port": self.chat_port, "ws_reverse_token": ""},
            ],
        }  # fmt: skip
        for key, entries in ours.items():
            entries += [
                old for old in saved.get(key, []) if old["id"] not in {e["id"] for e in entries}
            ]
        defaults = {"config_version": 5, "admins_id": [str(ADMIN)], "timezone": "Asia/Shanghai"}
        closed = {
            "dashboard": {"host": LOOPBACK, "port": self.web_port},
            "disable_metrics": True,
            "t2i_endpoint": url,
            "pypi_index_url": url,
            "pip_install_arg": "--no-index",
        }
        path.write_text(json.dumps(overlay(overlay(defaults | saved | ours, closed), changes)))
