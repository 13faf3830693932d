"""Settings, with the control that each is edited by."""

from dataclasses import fields

from ..admin.parts import Parts
from ..core.chat_lists import LISTS
from ..core.clock import DAY
from ..core.db.queries import Row
from ..core.env import Env
from ..core.language import Refusal, Words
from ..core.settings import ESSENTIAL, Settings, all_options, switch_for
from ..core.settings.general import chats_in
from ..core.settings.option import Option
from ..core.visibility import OWNER
from ..storage import snapshots
from ..style import templates
from .chats import key_of
from .lists import SQL

CHOICES = {
    "zh": Words("中文", "Chinese"),
    "en": Words("英文", "English"),
    "local": Words("本地挑", "Locally"),
    "random": Words("随机挑", "At random"),
    "classic": Words("让模型挑（classic）", "By a model (classic)"),
    "append": Words("只附上", "Attached"),
    "both": Words("附上并给工具", "Attached, with tools"),
    "auto": Words("自动", "Automatic"),
    "always": Words("总是", "Always"),
    "never": Words("从不", "Never"),
    "all": Words("所有图片", "Every image"),
    "related": Words("只看和回复有关的", "Only those that a reply needs"),
}
_POOLS = Words(
    "每一行是一组互通的群。私聊内容永远不会共享。",
    "The groups of each row share with each other. Private chats are never shared.",
)
PICKED = {
    "general.only_chats": Words("不选表示全部。", "None: every chat."),
    "general.excluded_chats": Words(
        "这些聊天既不记录，也不回忆。", "Nothing is logged or recalled there."
    ),
    "recall.embedding_provider": Words(
        "可不选。选了以后，换个说法也能想起来；聊天内容会发给这个提供商。",
        "Optional. With one, other wordings are recalled too; chat text goes to that provider.",
    ),
    "proactive.enabled": Words(
        "总开关。每个群还要在“聊天”里单独打开。",
        "The main switch. Each group has its own under Chats.",
    ),
    "people.personas": Words("不选表示全部。", "None: every persona."),
    "sharing.memory": _POOLS,
    "sharing.profiles": _POOLS,
    "sharing.style": _POOLS,
    "style.review_chat": Words(
        "选管理员的私聊，会询问所有群的内容；选一个群，则只问那个群看得到的。",
        "An admin's private chat is asked about every group, and a group about what it sees.",
    ),
}
UNSET = Words("不指定", "Not set")


async def settings(env: Env) -> Row:
    chats = await env.db.read(OWNER, SQL.chats.rows)
    return {
        "groups": {group.name: group.metadata["title"] for group in fields(Settings)},
        "essential": ESSENTIAL,
        "settings": [_describe(env, path, option, chats) for path, option in all_options().items()],
    }


async def change(
    parts: Parts, env: Env, path: str, value: object, confirmed: bool = False
) -> Words | None:
    """A number comes as it was typed. A change that would delete something returns what, unsaved."""
    if not (option := all_options().get(path)):
        raise Refusal(f"没有 {path} 这项设置。", f"There is no setting {path}.")
    if (wanted := option.read(value)) is None:
        raise Refusal(*option.problem(value))
    group, _, name = path.partition(".")
    if group == "style_prompts" and name in templates.TEMPLATES:
        if problem := templates.problem(name, wanted):
            raise Refusal(*problem)
    elif not confirmed and (loss := await _loss(env, path, wanted)):
        return loss
    env.change_setting(path, value)
    if path in LISTS:
        await parts.chat_lists.pin_names()
    env.db.later(parts.resume)
    return None


async def _loss(env: Env, path: str, wanted: int) -> Words | None:
    data = env.settings.data
    if path == "data.retention_days" and wanted and not 0 < data.retention_days <= wanted:
        before = env.clock.now() - wanted * DAY
        if count := await env.db.read(None, SQL.older_messages.value, before=before):
            day = env.clock.day(before)
            return Words(
                f"{day} 之前的 {count:,} 条消息会在一小时内永久删除。从中学到的记忆仍然保留。",
                f"Within an hour, {count:,} messages from before {day} are deleted for good. "
                "What was learned from them stays.",
            )
    if path == "data.daily_snapshots" and 0 < wanted < data.daily_snapshots:
        count = len(snapshots.listed(env, "daily")) - wanted
        if count > 0:
            return Words(
                f"下次备份时，较早的 {count} 份每日备份会被永久删除。",
                f"At the next backup, {count} older daily backups are deleted for good.",
            )
    return None


def _describe(env: Env, path: str, option: Option, chats: list[Row]) -> Row:
    group, _, name = path.partition(".")
    values = vars(getattr(env.settings, group))
    switch = switch_for(path)
    is_idle = switch and not values[switch]
    return {
        "path": path,
        "group": group,
        "title": option.title,
        "hint": _hint(path, option),
        "range": option.allowed() if option.within else "",
        "default": option.default,
        "value": values[name],
        "problem": env.setting_problems.get(path),
        "needs": all_options()[f"{group}.{switch}"].title if is_idle else None,
    } | _control(env, path, option, values[name], chats)


def _hint(path: str, option: Option) -> Words | None:
    """The config panel's, unless that says how to type what is picked here."""
    if path in PICKED or not option.hint:
        return PICKED.get(path)
    zh, en = option.hint
    for code in CHOICES.keys() & option.choices:
        zh = zh.replace(f"{code}：", f"{CHOICES[code].zh}：")
        en = en.replace(f"{code}:", f"{CHOICES[code].en}:")
    return Words(zh, en)


def _control(env: Env, path: str, option: Option, value: object, chats: list[Row]) -> Row:
    if isinstance(value, tuple):
        if path == "people.personas":
            return {"control": "several", "choices": _plain([*env.host.personas(), *value])}
        if path not in LISTS:
            return {"control": "lines"}
        entries = [_chats_named(entry, chats) for entry in value]
        return {"control": "pools" if path.startswith("sharing.") else "chats", "entries": entries}
    if path == "style.review_chat":
        names = {chat["external_id"]: chat["name"] for chat in chats if chat["kind"] != "unplaced"}
        choices = [
            (key, Words(name or key, name or key), key)
            for key, name in ({str(value): ""} | names).items()
            if key
        ]
        return {"control": "pick", "choices": [("", UNSET, ""), *choices]}
    if path.endswith("provider"):
        kind = "embedding" if "embedding" in path else "chat"
        offered = {one.id: one.model for one in env.host.providers() if one.kind == kind}
        choices = [
            (key, Words(key, key), offered.get(key, ""))
            for key in {**offered, str(value): ""}
            if key
        ]
        return {"control": "pick", "choices": [("", UNSET, ""), *choices]}
    if option.choices:
        choices = [(one, CHOICES.get(one, Words(one, one)), "") for one in option.choices]
        return {"control": "pick", "choices": choices}
    if isinstance(value, bool):
        return {"control": "switch"}
    if isinstance(value, str):
        return {"control": "paragraph" if option.widget == "text" else "text"}
    return {"control": "number"}


def _plain(names: list[str]) -> list[tuple[str, Words, str]]:
    return [(name, Words(name, name), "") for name in dict.fromkeys(names)]


def _chats_named(entry: str, chats: list[Row]) -> list[Row]:
    """Each part of a list's entry, as it is written, with the chat that it names if any does."""
    is_name = any(chat["name"] == entry for chat in chats)
    parts = [entry] if is_name else chats_in(entry)
    known = {
        word: chat["id"]
        for chat in chats
        for word in (chat["name"], chat["external_id"], key_of(chat))
    }
    return [{"key": part, "chat": known.get(part)} for part in parts]
