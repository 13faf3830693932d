"""Chat commands: finding the one that a message names, and running it."""

from ..admin.parts import Parts
from ..core.chats import Caller
from ..core.language import Refusal
from . import (
    backups,
    data,
    digest,
    dream,
    erasure,
    graph,
    help,
    importing,
    memories,
    people,
    proactive,
    recall,
    recap,
    replies,
    spelling,
    status,
    style,
)
from .command import Call, Command
from .help import ROOTS as ROOTS
from .spelling import REVIEW_ANSWER as REVIEW_ANSWER

ALL: list[Command] = [
    *memories.COMMANDS,
    *people.COMMANDS,
    *digest.COMMANDS,
    *graph.COMMANDS,
    *dream.COMMANDS,
    *importing.COMMANDS,
    *recall.COMMANDS,
    *recap.COMMANDS,
    *status.COMMANDS,
    *backups.COMMANDS,
    *data.COMMANDS,
    *erasure.COMMANDS,
    *style.COMMANDS,
    *proactive.COMMANDS,
    *replies.COMMANDS,
]
# Every word that one of Amber's commands may begin with.
FIRST_WORDS = {*help.ROOTS, "memory", spelling.ROOT, *spelling.STANDALONE}


def find(text: str) -> Command | None:
    """The command with the longest name that `text` begins with."""
    words = [word.lower() for word in spelling.words_of(text)]
    named = [c for c in ALL if words[: len(c.name.split())] == c.name.split()]
    return max(named, key=lambda command: len(command.name), default=None)


def is_command(text: str, *, prefixed: bool) -> bool:
    """Without a slash, as in private, "style is everything" is talk and only known verbs count."""
    root, *rest = spelling.words_of(text)
    if root not in help.ROOTS or prefixed:
        return root in help.ROOTS
    return text.split()[0] not in spelling.STANDALONE and bool(rest == ["help"] or find(text))


async def run(parts: Parts, caller: Caller, text: str) -> str:
    """The answer to a command."""
    env, words = parts.env, spelling.words_of(text)
    allowed = [command for command in ALL if caller.message.is_admin or not command.admin]
    if not (command := find(text)):
        if words[1:] and words[1].lower() not in ("help", "帮助"):
            return help.suggestion(env, allowed, words)
        return help.screen(env, allowed, words[0], everything=words[-1] in help.EVERYTHING)
    if command not in allowed:
        return env.say(
            "这条指令只有 AstrBot 管理员能用。", "Only an AstrBot admin can use this command."
        )
    arguments = spelling.with_flags(words[len(command.name.split()) :], command.arguments)
    try:
        return await command.run(Call(parts, caller, arguments, env.say(*help.usage(command))))
    except Refusal as refusal:
        return env.say(*refusal.words)
