"""Writes the config panel and the reference pages from the declarations in the code."""

import json
from dataclasses import fields
from typing import Any

from modules import commands, tools
from modules.commands.help import usage
from modules.commands.spelling import in_chinese
from modules.core.db.queries import ROOT
from modules.core.language import Words
from modules.core.settings import Settings, all_options, switch_for
from modules.core.settings.option import Option

NOTICE = "<!-- Written by `python3 tools/dev.py generate` from the declarations in modules/. -->"
TYPES = {bool: "bool", int: "int", float: "float", str: "string", tuple: "list"}
LONGEST_SLIDER = 500  # a wider range is easier typed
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
    """The panel enforces no range, so the hint states it."""
    hints = [option.hint.in_language(language)] if option.hint else []
    if option.within:
        limits = option.allowed()
        hints.append(Words(f"范围：{limits}。", f"Range: {limits}.").in_language(language))
    texts = {"description": option.title.in_language(language), "hint": " ".join(hints)}
    return {key: text for key, text in texts.items() if text}


def _field(path: str, option: Option) -> dict[str, Any]:
    field: dict[str, Any] = {
        "type": TYPES[type(option.default)],
        **_texts(option, "zh"),
        "default": option.default,
    }
    if option.choices:
        field["options"] = option.choices
    if option.within and option.within[1] <= LONGEST_SLIDER:
        step = 1 if isinstance(option.default, int) else 0.05
        field["slider"] = {"min": option.within[0], "max": option.within[1], "step": step}
    if switch := switch_for(path):
        field["condition"] = {switch: True}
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


def _settings_page(language: str) -> str:
    def say(zh: str, en: str) -> str:
        return Words(zh, en).in_language(language)

    def row(path: str, option: Option) -> tuple[str, ...]:
        default = json.dumps(option.default, ensure_ascii=False)
        meaning = option.hint.in_language(language) if option.hint else ""
        return say(*option.title), f"`{path}`", f"`{default}`", option.allowed(), meaning

    heading = tuple(say("设置 键名 默认值 范围 说明", "Setting Key Default Allowed Notes").split())
    return _page(
        say("设置一览", "Settings"),
        say(
            "在琥珀的页面里，或者 AstrBot 的插件配置里修改。每一项都可以不填。\n"
            "填错的值会按默认值处理，并在日志和 `/记忆 状态` 里指出来。",
            "Change these on Amber's page, or in the plugin's configuration in AstrBot. None is required.\n"
            "A value that is not allowed gives way to the default, and is named in the log and in `/mem stat`.",
        ),
        {
            say(*title): _table(
                heading, *(row(f"{group}.{n}", o) for n, o in _options(group).items())
            )
            for group, title in TITLES.items()
        },
    )


def _family(root: str) -> list[commands.Command]:
    return [command for command in commands.ALL if command.name.split()[0] == root]


def _commands_page() -> str:
    sections = {
        f"/{root}: {about.en}": _table(
            ("Command", "In Chinese", "Who", "What it does"),
            *(
                (
                    f"`{c.usage}`",
                    f"`/{in_chinese(c.name)}`",
                    "admins" if c.admin else "anyone",
                    c.help.en,
                )
                for c in _family(root)
            ),
        )
        for root, about in commands.ROOTS.items()
    }
    sections["Tools for the model"] = "A star marks a required parameter.\n\n" + _table(
        ("Tool", "Parameters", "What the model is told"),
        *(
            (
                f"`{t.name}`",
                ", ".join(f"`{p}`\\*" if p in t.required else f"`{p}`" for p in t.properties),
                t.description,
            )
            for t in tools.ALL
        ),
    )
    return _page(
        "Commands and tools",
        "An admin is someone in AstrBot's `admins_id`. In a group, a command shows only what that group may\n"
        "see; an admin's commands in private reach every chat that is served. A tool always sees only what its\n"
        "chat sees. `help` after any of the five names lists its commands, and `/memory` is the same as `/mem`.\n"
        "`/省流`, `/日报`, `/日程` and `/群榜` also stand alone. At the end of a command, 确认 does for `--yes`.",
        sections,
    )


def _chinese_commands_page() -> str:
    return _page(
        "指令一览",
        "管理员指 AstrBot 配置里“管理员 ID”列出的人，不是 QQ 群的管理员。在群里，指令只显示这个群能看到的内容；\n"
        "管理员私聊时可以看到所有启用的聊天。`/省流`、`/日报`、`/日程`、`/群榜` 可以直接发。\n"
        "尖括号里的必须填，方括号里的可以不填，括号本身不用打。",
        {
            about.zh: _table(
                ("指令", "谁能用", "作用", "英文写法"),
                *(
                    (
                        f"`{usage(c).zh}`",
                        "管理员" if c.admin else "所有人",
                        c.help.zh,
                        f"`/{c.name}`",
                    )
                    for c in _family(root)
                ),
            )
            for root, about in commands.ROOTS.items()
        },
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def files() -> dict[str, str]:
    panel = {
        group: {
            "type": "object",
            "description": title.zh,
            "items": {n: _field(f"{group}.{n}", o) for n, o in _options(group).items()},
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
        "docs/settings.md": _settings_page("en"),
        "docs/zh-CN/settings.md": _settings_page("zh"),
        "docs/zh-CN/commands.md": _chinese_commands_page(),
        "docs/commands.md": _commands_page(),
    }


if __name__ == "__main__":
    for name, content in files().items():
        (ROOT / name).parent.mkdir(exist_ok=True)
        (ROOT / name).write_text(content, "utf-8", newline="\n")
