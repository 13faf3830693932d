"""Chat commands: finding the one that a message names, and running it."""

import re

from ..admin import wording
from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.language import Refusal, Words
from . import (
    data,
    digest,
    dream,
    erasure,
    graph,
    importing,
    memories,
    people,
    proactive,
    recall,
    replies,
    status,
    style,
)
from .command import Call, Command

ROOTS = {
    "mem": Words("记忆", "memory"),
    "osn": Words("印象", "impressions"),
    "iris_mem": Words("各层记忆与画像", "memory layers and profiles"),
    "iris_reply": Words("主动发言", "speaking unprompted"),
    "style": Words("表达与黑话", "expressions and jargon"),
}
ALL: list[Command] = [
    *memories.COMMANDS,
    *people.COMMANDS,
    *digest.COMMANDS,
    *graph.COMMANDS,
    *dream.COMMANDS,
    *importing.COMMANDS,
    *recall.COMMANDS,
    *status.COMMANDS,
    *data.COMMANDS,
    *erasure.COMMANDS,
    *style.COMMANDS,
    *proactive.COMMANDS,
    *replies.COMMANDS,
]
# How the Style Learner's admins answer a review question. It needs no slash.
REVIEW_ANSWER = re.compile(r"(?i)^\s*表达\s*ID\W*([ej]?[0-9]+)\W*(通过|不通过|拒绝)\W*$")


def _words(text: str) -> list[str]:
    if answer := REVIEW_ANSWER.match(text):
        return ["style", "approve" if answer[2] == "通过" else "reject", answer[1]]
    root, *rest = text.split() or [""]
    return ["mem" if root == "memory" else root, *rest]


def find(text: str) -> Command | None:
    """The command with the longest name that `text` begins with."""
    words = [word.lower() for word in _words(text)]
    named = [c for c in ALL if words[: len(c.name.split())] == c.name.split()]
    return max(named, key=lambda command: len(command.name), default=None)


def is_command(text: str, *, prefixed: bool) -> bool:
    """Without a slash, as in private, "style is everything" is talk and only known verbs count."""
    root, *rest = _words(text)
    return root in ROOTS and (prefixed or rest == ["help"] or find(text) is not None)


async def run(parts: Parts, caller: Caller, text: str) -> str:
    """The answer to a command. An unknown one gets its family's help."""
    say, words = parts.env.say, _words(text)
    if not (command := find(text)):
        return _help(parts, words[0], caller.message.is_admin)
    if command.admin and not caller.message.is_admin:
        return say(
            "这条指令只有 AstrBot 管理员能用。", "Only an AstrBot admin can use this command."
        )
    try:
        return await command.run(
            Call(
                parts,
                caller,
                words[len(command.name.split()) :],
                wording.usage(parts.env, command.usage),
            )
        )
    except Refusal as refusal:
        return say(*refusal.words)


def _help(parts: Parts, root: str, is_admin: bool) -> str:
    say = parts.env.say
    family = [command for command in ALL if command.name.split()[0] == root]
    lines = [
        f"{wording.usage(parts.env, c.usage)}  {say(*c.help)}"
        for c in family
        if is_admin or not c.admin
    ]
    if not is_admin and any(command.admin for command in family):
        lines.append(say("管理员还能看到更多指令。", "Admins see further commands."))
    if root == "mem":
        lines += ["", *(f"/{name} help  {say(*about)}" for name, about in ROOTS.items())]
    return "\n".join([say(f"琥珀 · {ROOTS[root].zh}", f"Amber · {ROOTS[root].en}"), *lines])
