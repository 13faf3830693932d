"""Writes the config panel and the reference pages from the declarations in the code."""

import json
from dataclasses import fields
from typing import Any

from modules import commands, tools
from modules.core.db.queries import ROOT
from modules.core.settings import Settings, all_options
from modules.core.settings.option import Option

NOTICE = "<!-- Written by `python3 tools/dev.py generate` from the declarations in modules/. -->"
TYPES = {bool: "bool", int: "int", float: "float", str: "string", tuple: "list"}
TITLES = {group.name: group.metadata["title"] for group in fields(Settings)}
ENGLISH = {
    "metadata": {
        "display_name": "Amber",
        "short_desc": "Remembers a chat, knows its people, learns how they talk, knows when to speak",
        "desc": "Long-term memory for your bot. It needs no setup, keeps private talk out of groups, "
        "and stores everything in one SQLite file.",
    },
    "pages": {"amber": {"title": "Amber"}},
}


def _options(group: str) -> dict[str, Option]:
    prefix = f"{group}."
    return {
        path.removeprefix(prefix): o for path, o in all_options().items() if path.startswith(prefix)
    }


def _texts(option: Option, language: str) -> dict[str, str]:
    hint = {"hint": option.hint.in_language(language)} if option.hint else {}
    return {"description": option.title.in_language(language), **hint}


def _field(option: Option) -> dict[str, Any]:
    field: dict[str, Any] = {
        "type": TYPES[type(option.default)],
        **_texts(option, "zh"),
        "default": option.default,
    }
    if option.choices:
        field["options"] = option.choices
    if option.widget:
        field |= {"type": "text"} if option.widget == "text" else {"_special": option.widget}
    return field


def _table(*rows: tuple[str, ...]) -> str:
    lines = [rows[0], ("---",) * len(rows[0]), *rows[1:]]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in lines
    )


def _page(title: str, introduction: str, sections: dict[str, str]) -> str:
    body = [f"## {heading}\n\n{text}" for heading, text in sections.items()]
    return "\n\n".join([NOTICE, f"# {title}", introduction, *body]) + "\n"


def _settings_page() -> str:
    return _page(
        "Settings",
        "Change these in AstrBot's dashboard, under the plugin's configuration. None is required.\n"
        "A value that is not allowed gives way to the default, and is named in the log and in `/mem stat`.",
        {
            title.en: _table(
                ("Setting", "Default", "Allowed", "Meaning"),
                *(
                    (
                        f"`{group}.{name}`",
                        f"`{json.dumps(o.default, ensure_ascii=False)}`",
                        o.allowed(),
                        ". ".join(_texts(o, "en").values()),
                    )
                    for name, o in _options(group).items()
                ),
            )
            for group, title in TITLES.items()
        },
    )


def _commands_page() -> str:
    sections = {
        f"/{root}: {about.en}": _table(
            ("Command", "Who", "What it does"),
            *(
                (f"`{c.usage}`", "admins" if c.admin else "anyone", c.help.en)
                for c in commands.ALL
                if c.name.split()[0] == root
            ),
        )
        for root, about in commands.ROOTS.items()
    }
    sections["Tools for the model"] = "A star marks a required parameter.\n\n" + _table(
        ("Tool", "Parameters", "What the model is told"),
        *(
            (
                f"`{t.name}`",
                ", ".join(f"`{p}`" + r"\*" * (p in t.required) for p in t.properties),
                t.description,
            )
            for t in tools.ALL
        ),
    )
    return _page(
        "Commands and tools",
        "An admin is someone in AstrBot's `admins_id`. In a group, a command shows only what that group may\n"
        "see; an admin's commands in private reach every chat. A tool always sees only what its chat sees.\n"
        "`help` after any of the five names lists its commands, and `/memory` is the same as `/mem`.",
        sections,
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def files() -> dict[str, str]:
    panel = {
        group: {
            "type": "object",
            "description": title.zh,
            "items": {n: _field(o) for n, o in _options(group).items()},
        }
        for group, title in TITLES.items()
    }
    english = {
        group: {"description": title.en, **{n: _texts(o, "en") for n, o in _options(group).items()}}
        for group, title in TITLES.items()
    }
    return {
        "_conf_schema.json": _json(panel),
        ".astrbot-plugin/i18n/en-US.json": _json(ENGLISH | {"config": english}),
        "docs/settings.md": _settings_page(),
        "docs/commands.md": _commands_page(),
    }


if __name__ == "__main__":
    for name, content in files().items():
        (ROOT / name).write_text(content, "utf-8", newline="\n")
