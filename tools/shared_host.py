"""One booted AstrBot that many tests use in turn, each file with the settings that it needs."""

import itertools
import json
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .real_host import PLUGIN, UNLIMITED, RealHost, overlay
from .stand_in_model import Json


def _zone_at_noon() -> str:
    """So that no test meets midnight, the quiet hours or the nightly jobs by chance."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"  # these names count westwards


class SharedHost(RealHost):
    def __init__(self, root: Path) -> None:
        # Tests save its settings more often than a person would.
        patient = {"dashboard": {"auth_rate_limit": {"max_burst": 1000}}}
        super().__init__(root, host=UNLIMITED | patient | {"timezone": _zone_at_noon()})
        shutil.copytree(Path(__file__).with_name("probe"), self.data / "plugins" / "amber_probe")
        self.new_id = itertools.count(500_000).__next__  # a group or user that no test has used
        self._guests: list[str] = []
        self._booted_with: Json = {}
        self._log_start = self._settled = 0

    @property
    def log(self) -> str:
        """Since the last `reset`."""
        return super().log[self._log_start :]

    def start(self) -> None:
        super().start()
        self._settled = self.pushed
        self._booted_with = self._booted_with or self._host_config()

    def reset(
        self,
        *,
        host: Json | None = None,
        plugin: Json | None = None,
        plugins: dict[str, str] | None = None,
        files: Callable[[Path], object] | None = None,
    ) -> "SharedHost":
        """As a new install: no memory, history, personas or rules, and only these settings.

        `plugins` holds other plugins' sources by name. `files` is given AstrBot's data folder, to
        lay things out before Amber starts.
        """
        if self.process.poll() is not None:
            self.start()
        self._probe("clear", plugins=self._guests)
        self._log_start += len(self.log)
        self._settled = self.pushed
        self.model.reset()
        self.forget_traffic()
        self.configure_host(host or {})
        self._guests = list(plugins or {})
        for name, source in (plugins or {}).items():
            (folder := self.data / "plugins" / name).mkdir()
            (folder / "main.py").write_text(source, "utf-8")
            (folder / "metadata.yaml").write_text(f"name: {name}\ndesc: d\nversion: v1\nauthor: a")
            assert not self._probe("load", name=name)["error"]
        self._plugin_config.write_text(json.dumps(plugin or {}))
        if files:
            files(self.data)
        self.post("/api/plugin/on", name=PLUGIN)
        return self

    def configure(self, **groups: Json) -> None:
        """Save Amber's config panel, which reloads it: `configure(replies={"guard": True})`."""
        saved = json.loads(self._plugin_config.read_text("utf-8-sig"))
        self.post(f"/api/config/plugin/update?plugin_name={PLUGIN}", **overlay(saved, groups))

    def configure_host(self, changes: Json) -> None:
        """Save AstrBot's own settings, as they were at boot but for these. Not its providers."""
        now = self._host_config()
        wanted = overlay(self._booted_with | {"dashboard": now["dashboard"]}, changes)
        if wanted != now:
            self.post("/api/config/astrbot/update", conf_id="default", config=wanted)

    def settle(self, *, jobs: bool = False) -> None:
        """Wait until all that was posted is answered, logged and indexed.

        With `jobs`, also until the background work that is due has been done.
        """
        serials = list(range(self._settled + 1, self.pushed + 1))
        self._settled = self.pushed
        self._probe("settle", serials=serials, jobs=jobs)

    def hurry(self, job: str) -> None:
        """Run a job now that would wait for company, or after a failure."""
        self.settle()
        self.sql("UPDATE job SET due_at = 0, retry_at = 0 WHERE name = ?", job)
        self.settle(jobs=True)

    def post(self, path: str, /, **body: Any) -> Any:
        answer = self.dashboard.post(path, json=body).json()
        assert answer["status"] == "ok", answer
        return answer.get("data")

    def logged(self, chat: int | str) -> list[str]:
        """The texts that Amber holds of a group or private chat, in the order of their arrival."""
        self.settle()
        query = """SELECT text FROM message JOIN chat ON chat.id = chat_id
                   WHERE chat.external_id = ? ORDER BY message.id"""
        return [text for (text,) in self.sql(query, str(chat))]

    @property
    def _plugin_config(self) -> Path:
        return self.data / "config" / f"{PLUGIN}_config.json"

    def _host_config(self) -> Json:
        return dict(json.loads((self.data / "cmd_config.json").read_text("utf-8-sig")))

    def _probe(self, verb: str, **body: Any) -> Any:
        answer = self.dashboard.post(f"/api/plug/amber_probe/{verb}", json=body)
        assert answer.is_success and "status" not in answer.json(), (answer.text, self.log[-2000:])
        return answer.json()
