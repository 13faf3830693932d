"""Usage lines, one screen of help, and the nearest command to a mistyped one."""

import difflib
import re

from ..core.env import Env
from ..core.language import Words
from . import spelling
from .command import Command

ROOTS = {
    "mem": Words("记忆", "memory"),
    "osn": Words("印象", "impressions"),
    "iris_mem": Words("各层记忆与画像", "memory layers and profiles"),
    "iris_reply": Words("主动发言", "speaking unprompted"),
    "style": Words("表达与黑话", "expressions and jargon"),
}
# What /mem help shows unless all is asked for.
FIRST_SCREEN = (
    *("mem me", "mem search", "mem add", "mem forget", "mem why", "mem recap", "mem plans"),
    *("mem erase", "mem stat", "mem import", "mem doctor"),
)
EVERYTHING = ("all", "--all", "全部")
LEAST_LIKENESS = 0.5
_ARGUMENTS = {
    "n": "条数", "id": "编号", "page": "页码", "words": "关键词", "minutes": "分钟", "text": "内容",
    "user": "某人", "someone": "某人", "number": "群号", "plugin": "插件名", "file": "文件名",
    "provider": "提供商ID", "default": "默认", "old": "旧名字", "new": "新名字",
    "span": "时间", "hour": "几点", "name": "名字",
    "emotion": "情绪", "term": "词", "on": "开", "off": "关", "low": "低", "medium": "中",
    "high": "高", "phrase": "说法", "situation": "情境", "meaning": "含义",
    "learning": "学习", "full": "完整",
} | {flag: zh for flag, zh in spelling.FLAGS.items() if flag != "--group"}  # fmt: skip


def usage(command: Command) -> Words:
    arguments = re.sub(r"[-\w]+", lambda word: _ARGUMENTS.get(word[0], word[0]), command.arguments)
    arguments = re.sub(r"--group(?=[|\]])", spelling.FLAGS["--group"], arguments)
    return Words(f"/{spelling.in_chinese(command.name)} {arguments}".strip(), command.usage)


def screen(env: Env, allowed: list[Command], root: str, *, everything: bool) -> str:
    """`allowed` are the commands that the caller may use."""
    family = [command for command in allowed if command.name.split()[0] == root]
    if not family:
        return env.say(
            "这组指令只有 AstrBot 管理员能用。", "Only an AstrBot admin can use these commands."
        )
    more = []
    if root == "mem" and everything:
        others = dict.fromkeys(
            command.name.split()[0] for command in allowed if command not in family
        )
        more = [f"{_help_command(env, other)}  {env.say(*ROOTS[other])}" for other in others]
    elif root == "mem":
        family = [command for name in FIRST_SCREEN for command in family if command.name == name]
        more = [env.say("/记忆 帮助 全部  其余的指令", "/mem help all  the other commands")]
    title = env.say(f"琥珀 · {ROOTS[root].zh}", f"Amber · {ROOTS[root].en}")
    return "\n".join([title, *(_line(env, command) for command in family), *more])


def suggestion(env: Env, allowed: list[Command], words: list[str]) -> str:
    """The answer to a command that does not exist."""
    root, typed = words[0], [word.lower() for word in words[1:]]

    def likeness(command: Command) -> float:
        verbs = (command.name.split()[1:], spelling.VERBS.get(command.name, "").split())
        if command.name.split()[0] != "mem":
            verbs = (verbs[0], verbs[1][1:])  # less the family's own word
        return max(
            difflib.SequenceMatcher(None, " ".join(typed[: len(verb)]), " ".join(verb)).ratio()
            for verb in verbs
            if verb
        )

    family = [command for command in allowed if command.name.split()[0] == root]
    nearest = max(family, key=likeness, default=None)
    if nearest and likeness(nearest) >= LEAST_LIKENESS:
        return env.say("没有这条指令。是不是想用：\n", "No such command. Did you mean:\n") + _line(
            env, nearest
        )
    command = _help_command(env, root)
    return env.say(f"没有这条指令，发送 {command} 查看。", f"No such command; see {command}.")


def _line(env: Env, command: Command) -> str:
    return f"{env.say(*usage(command))}  {env.say(*command.help)}"


def _help_command(env: Env, root: str) -> str:
    return env.say(f"/{spelling.in_chinese(f'{root} help')}", f"/{root} help")
