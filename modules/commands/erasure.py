"""Commands that erase, and opting out."""

from functools import partial

from ..core.language import Refusal, Words
from ..core.text.quoting import quote_name
from ..storage import erasure, survey, upkeep
from ..storage.deletion import Area, Scope
from ..storage.survey import Survey
from .command import Call, Commands

COMMANDS = Commands()
SCOPES = "[@user|--group|--all] [--yes]"
FLAGS = {"-g": "--group", "-a": "--all", "-y": "--yes"}
WHAT: dict[Area, Words] = {
    "messages": Words("聊天记录，以及从中学到的一切", "the messages, and all learned from them"),
    "memories": Words("长期记忆", "the memories"),
    "graph": Words("知识图谱", "the knowledge graph"),
    "profile": Words("画像和印象", "the profiles and impressions"),
    "group": Words("群画像", "the group profile"),
    "all": Words("全部数据", "all data"),
}


def read_flags(call: Call, *allowed: str) -> tuple[set[str], list[str]]:
    """The flags and the other words. Phones turn two hyphens into a dash."""
    words = [
        "--" + word.lstrip("—–－") if word[0] in "—–－" else FLAGS.get(word, word)
        for word in call.words
    ]
    flags = {word.lower() for word in words if word.startswith("--")}
    if not flags.issubset(allowed):
        raise call.misuse()
    return flags, [word for word in words if not word.startswith("--")]


def _here(call: Call, person: str | None = None) -> Scope:
    message = call.caller.message
    return Scope(message.platform, message.kind, message.chat, person)


async def read_scope(call: Call) -> Scope | None:
    """All chats, this chat, or the person who is @-ed or named by id. None if nothing is said."""
    message = call.caller.message
    flags, words = read_flags(call, "--group", "--all", "--yes")
    flags.discard("--yes")
    if message.reply_to and message.mentions:
        # A quote mentions its author, and QQ adds an @ too, so only an id or a flag is trusted.
        words = [word for word in words if not word.startswith("@")]
        if not (flags or words):
            raise Refusal(
                "引用消息时分不清指的是谁。请不带引用再发一次。",
                "With a quote it is unclear who is meant. Send it again without the quote.",
            )
    elif message.mentions:
        user, *further = message.mentions
        # The host writes a mention into the text as "@name(id)", and a name may have spaces.
        typed = [word for word in words if word.isdecimal()]
        if words and "@" not in words[0]:
            typed.append(words[0])
        if (
            flags
            or further
            or sum(word.startswith("@") for word in words) > 1
            or set(typed) - {user}
        ):
            raise call.misuse()
        return await call.env.db.read(None, erasure.find_here, user, message.platform)
    if len(flags) + bool(words) > 1:
        raise call.misuse()
    if flags:
        return _here(call) if "--group" in flags else Scope()
    if words and words[0].startswith("@"):
        return await call.env.db.read(None, erasure.find_here, " ".join(words), message.platform)
    if words:
        return await call.env.db.read(None, erasure.find, " ".join(words), message.platform)
    return None


async def _subject(call: Call, area: Area, scope: Scope) -> str:
    """Such as "这个聊天里你的长期记忆"."""
    person = quote_name(scope.person or "")
    if person and (name := await call.env.db.read(call.caller.reach, erasure.name_of, scope)):
        person += f" ({name})"
    where = (
        Words("这个聊天里", "in this chat") if scope.chat else Words("所有聊天里", "in every chat")
    )
    if area == "group":
        whose = Words("的", "")
    elif scope.person == call.caller.message.user:
        whose = Words("你的", " (yours)")
    elif person:
        whose = Words(f"用户 {person} 的", f" (user {person}'s)")
    else:
        whose = Words("所有人的", " (everyone's)")
    what = WHAT[area]
    return call.say(f"{where.zh}{whose.zh}{what.zh}", f"{what.en}{whose.en} {where.en}")


def _account(call: Call, found: Survey) -> list[str]:
    """What goes, and what does not."""
    counted = [(number, survey.COUNTED[name]) for name, number in found.counts.items()]
    zh = "、".join(f"{number} {words.zh}" for number, words in counted)
    en = "; ".join(f"{words.en}: {number}" for number, words in counted)
    lines = [call.say(f"共 {zh}。", f"That is, {en}.")] if counted else []
    if found.remade:
        zh, en = (
            "这些话题里别人说的话会重新写成摘要。",
            "Those topics are summarised again from the others' lines.",
        )
        lines.append(call.say(zh, en))
    if found.history:
        zh = "备份、导出文件和 AstrBot 对话历史里的相应内容会在后台一并清除。"
        en = "Backups, exports and AstrBot's conversation history follow in the background."
    else:
        zh = "备份和导出文件里的相应内容会在后台一并清除。"
        en = "Backups and exports follow in the background."
    lines.append(call.say(zh, en))
    beyond = [call.say(*words) for words in survey.out_of_reach(found)]
    lines.append(call.say(f"不会删除：{'；'.join(beyond)}。", f"Not reached: {'; '.join(beyond)}."))
    return lines


async def _erase(call: Call, area: Area, scope: Scope) -> str:
    say, what = call.say, await _subject(call, area, scope)
    confirmed = "--yes" in read_flags(call, "--group", "--all", "--yes")[0]
    found = await (erasure.erase if confirmed else erasure.preview)(call.env, area, scope)
    if not found.counts:
        first = say(f"{what}：现在没有可删除的内容。", f"There is nothing to erase of {what}.")
    elif confirmed:
        first = say(f"已删除{what}。", f"Erased {what}.")
    else:
        first = say(f"这会永久删除{what}，无法恢复。", f"This erases {what}, for good.")
    lines = [first, *_account(call, found)]
    if not confirmed:
        zh = "确定的话，请在指令末尾加上“确认”再发一次。"
        lines.append(say(zh, "To go on, repeat it with --yes."))
    return "\n".join(lines)


async def _clear(area: Area, call: Call) -> str:
    message = call.caller.message
    own = Scope(message.platform, person=message.user)
    is_pointed = message.mentions and not message.reply_to and message.mentions != (message.user,)
    if not message.is_admin and (is_pointed or read_flags(call, "--group", "--all", "--yes")[1]):
        scope = Scope()  # whether an id is known is not a member's to find out
    else:
        scope = await read_scope(call) or own
    if scope != own and not message.is_admin:
        raise Refusal("只能删除自己的数据。", "You can erase only your own data.")
    # From a private chat, someone else's rows can only lie in other chats.
    if scope.person and (message.group or scope == own):
        scope = _here(call, scope.person)
    return await _erase(call, area, scope)


_CLEARED: dict[str, Area] = {
    "l1 clear": "messages",
    "l2 clear": "memories",
    "l3 clear": "graph",
    "profile reset": "profile",
    "all clear": "all",
}
for _verb, _area in _CLEARED.items():
    COMMANDS.add(
        f"iris_mem {_verb} {SCOPES}",
        f"删除{WHAT[_area].zh}（默认只删自己在这里的）",
        f"erase {WHAT[_area].en} (by default yours, here)",
    )(partial(_clear, _area))


@COMMANDS.add(
    "iris_mem profile group reset [--all] [--yes]",
    "删除群画像",
    "erase the group profile",
    admin=True,
)
async def reset_group(call: Call) -> str:
    scope = await read_scope(call) or _here(call)
    if scope.person or scope.kind == "private":
        raise call.misuse()
    return await _erase(call, "group", scope)


@COMMANDS.add(
    "osn del <user> [--yes]", "彻底删除一个人的全部数据", "erase a person everywhere", admin=True
)
async def erase_person(call: Call) -> str:
    if not (scope := await read_scope(call)) or not scope.person:
        raise call.misuse()
    return await _erase(call, "all", scope)


@COMMANDS.add("mem erase [--yes]", "彻底删除自己的全部数据", "erase all of your own data")
async def erase_self(call: Call) -> str:
    if read_flags(call, "--yes")[1]:
        raise call.misuse()
    message = call.caller.message
    return await _erase(call, "all", Scope(message.platform, person=message.user))


@COMMANDS.add("mem optout", "不再记录我的消息", "stop logging my messages")
async def opt_out(call: Call) -> str:
    await upkeep.set_opted_out(call.env, call.caller, True)
    return call.say(
        "以后不再记录你的消息。/记忆 清除 删除已有的记录，/记忆 继续记录 恢复记录。",
        "Your messages are no longer logged. /mem erase removes earlier ones; /mem optin resumes.",
    )


@COMMANDS.add("mem optin", "恢复记录我的消息", "log my messages again")
async def opt_in(call: Call) -> str:
    await upkeep.set_opted_out(call.env, call.caller, False)
    return call.say("已恢复记录你的消息。", "Your messages are logged again.")
