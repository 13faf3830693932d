"""The shared services that each feature is handed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .clock import Clock
from .db.database import Database
from .jobs import Jobs
from .language import Refusal, Words
from .models.gateway import Models
from .ports import Host
from .settings import all_options, read_settings


class Env:
    def __init__(self, path: Path, config: Mapping[str, Any], host: Host, clock: Clock) -> None:
        self._config = dict(config)
        self.settings, self.setting_problems = read_settings(config)
        self.host, self.clock = host, clock
        self.db = Database(path, lambda: self.settings, clock)
        self.models = Models(host, self.db, clock, lambda: self.settings)
        self.jobs = Jobs(self.db, clock, self.say)

    def say(self, zh: str, en: str) -> str:
        """Whichever is in the language that the admin chose."""
        return Words(zh, en).in_language(self.settings.general.language)

    def change_setting(self, path: str, value: object) -> None:
        """Set `group.name` at once, and in the host's config panel."""
        group, _, name = path.partition(".")
        if path not in all_options():
            raise Refusal(f"没有 {path} 这项设置。", f"There is no setting {path}.")
        config = self._config | {group: {**self._config.get(group, {}), name: value}}
        settings, problems = read_settings(config)
        if path in problems:
            raise Refusal(*problems[path])
        read = getattr(getattr(settings, group), name)
        self.host.save_setting(group, name, list(read) if isinstance(read, tuple) else read)
        self._config, self.settings, self.setting_problems = config, settings, problems
