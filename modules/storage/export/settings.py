"""The settings that move with a full export, or come from another plugin."""

import re
from collections.abc import Mapping
from typing import Any

from ...core.env import Env
from ...core.settings import Settings, all_options

# Lists that only keep things out, so that both files' entries must hold.
MERGED = ("general.excluded_chats",)


def changed(settings: Settings) -> dict[str, object]:
    """Those that are not at their defaults, by `group.name`."""
    values = {path: _value(settings, path) for path in all_options()}
    return {
        path: _for_json(value)
        for path, value in values.items()
        if value != all_options()[path].default
    }


def on_platforms(offered: Mapping[str, object], renamed: Mapping[str, str]) -> dict[str, object]:
    """With new names for the platforms in `platform:id`, which is how settings name a chat."""

    def chat(name: str) -> str:
        for old, new in renamed.items():
            name = re.sub(
                rf"(?<![^,，、;；\s]){re.escape(old)}(?=:)", new.replace("\\", r"\\"), name
            )
        return name

    def moved(path: str, value: object) -> object:
        if isinstance(value, list):
            return [chat(str(item)) for item in value]
        return chat(value) if isinstance(value, str) and path.endswith("_chat") else value

    return {path: moved(path, value) for path, value in offered.items()}


def sort_out(env: Env, offered: Mapping[str, object]) -> tuple[dict[str, object], list[str]]:
    """The settings to take over, and those to leave: changed here, or naming a missing model."""
    providers = {provider.id for provider in env.host.providers()}
    taken, left = {}, []
    for path, given in offered.items():
        option = all_options().get(path)
        if not option or (value := option.read(given)) in (
            None,
            current := _value(env.settings, path),
        ):
            continue
        is_missing = path.endswith("provider") and providers and value not in providers
        if path in MERGED:
            if not set(value) <= set(current):
                taken[path] = _for_json(tuple(dict.fromkeys([*current, *value])))
        elif current == option.default and not is_missing:
            taken[path] = _for_json(value)
        else:
            left.append(path)
    return taken, left


def _value(settings: Settings, path: str) -> Any:
    group, name = path.split(".")
    return getattr(getattr(settings, group), name)


def _for_json(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
