"""Commands that show profiles and impressions."""

import math

from ..admin import memories, people
from ..core.db.queries import Db, Row
from ..core.language import Refusal
from ..core.text.quoting import clip, quote, quote_name
from ..memory import facts
from ..people import profiles, vocabulary
from ..people.standing import Standing
from .command import Call, Commands
from .memories import MOST_ROWS, USUAL_ROWS, listed

COMMANDS = Commands()
PAGE, MOST_PAGES = 15, 100_000
VALUE_CHARACTERS, SOURCE_CHARACTERS = 80, 50
SWITCH = {"on": True, "开": True, "off": False, "关": False}


@COMMANDS.add("mem me [n]", "琥珀记得你什么，从哪句话得知", "what is known about you, with sources")
async def me(call: Call) -> str:
    caller, limit = call.caller, call.number(USUAL_ROWS, MOST_ROWS)

    def read(db: Db) -> list[str]:
        rows = facts.SQL.concerning.rows(db, person=caller.person_id, limit=limit + 1)
        lines = _person(call, db, caller.person_id)
        for row, line in zip(rows[:limit], listed(call, db, rows), strict=False):
            lines.append(line)
            lines += [
                f"    ← {_cited(call, one)}" for one in memories.sources(db, "memory", row["id"], 1)
            ]
        if len(rows) > limit:
            lines.append(
                call.say("还有更早的，最多可看 /记忆 我 50。", "There are older ones: /mem me 50.")
            )
        if rows:
            lines.append(
                call.say(
                    "不对的可以用 /记忆 修改 <编号> <内容> 更正，或用 /记忆 忘掉 <编号> 忘掉。",
                    "/mem edit <id> <text> corrects one, and /mem forget <id> removes it.",
                )
            )
        return lines

    return "\n".join(await call.env.db.read(caller.viewer, read))


@COMMANDS.add(
    "mem share [on|off] [--yes]",
    "让自己的称呼、兴趣等（含私聊里得知的）在你所在的每个群都可用",
    "let your name, interests and the like follow you from chat to chat",
)
async def share(call: Call) -> str:
    caller, db = call.caller, call.env.db
    words = [word.lower() for word in call.words if word != "--yes"]
    wanted = SWITCH.get(" ".join(words))
    if call.words and wanted is None:
        raise call.misuse()
    if wanted is False or (wanted and "--yes" in call.words):
        await db.write(caller.viewer, people.share, caller.person_id, wanted)
    if (await db.read(caller.viewer, people.person, caller.person_id)).shares_profile:
        opening = call.say("这些在你所在的每个群都可用：", "This is known in all your groups:")
        closing = call.say("/记忆 共享 关 可以收回。", "/mem share off takes it back.")
    elif wanted:
        opening = call.say(
            "开启后，这些（包括私聊里得知的）在你所在的每个群都可用：",
            "This would be known in all your groups, even if it was learned in private:",
        )
        closing = call.say(
            "确定的话，请发送 /记忆 共享 开 确认", "To go ahead, send /mem share on --yes"
        )
    else:
        return call.say(
            "你的画像没有共享。/记忆 共享 开 会先列出要共享的内容。",
            "Your profile is not shared. /mem share on first shows what would be.",
        )
    return "\n".join([opening, *await _shared(call), closing])


async def _shared(call: Call) -> list[str]:
    """A group is not shown what it does not know yet."""
    person, say = call.caller.person_id, call.say
    here, elsewhere = await call.env.db.read(call.caller.viewer, people.shareable, person)
    lines = []
    for name, values in here.items():
        label, shown = profiles.label(person, name), [quote(str(value)) for value in values]
        lines.append(say(f"{label.zh}：{'、'.join(shown)}", f"{label.en}: {', '.join(shown)}"))
    if elsewhere:
        lines.append(
            say(
                f"在别处得知的 {elsewhere} 项（私聊里发这条指令可以看到）",
                f"{elsewhere} learned elsewhere (send this in private to see which)",
            )
        )
    limits = say(
        "以后得知的称呼、生日、职业、喜好、说话方式和性格也会共享。"
        "健康、钱、性取向和住址不共享，聊天记录和记忆也不共享。",
        "So is what is learned later of your name, birthday, job, likes, manner and character. "
        "Health, money, sexuality and address are never shared, nor are messages and memories.",
    )
    return [*(lines or [say("（目前还没有）", "(nothing yet)")]), limits]


@COMMANDS.add(
    "mem alias [@someone] <name>",
    "给自己添加一个外号（管理员可以给别人）",
    "add a name that the group calls you (admins: anyone)",
)
async def alias(call: Call) -> str:
    def give(db: Db) -> None:
        person = _owner_of_alias(call, db)
        people.give_alias(db, call.env.clock.now(), call.caller.chat_id, person, call.words[-1])

    await call.env.db.write(call.caller.viewer, give)
    return call.say("记住这个外号了。", "The alias is added.")


@COMMANDS.add(
    "mem unalias [@someone] <name>",
    "去掉自己的一个外号（管理员不限）",
    "remove an alias of yours (admins: anyone's)",
)
async def unalias(call: Call) -> str:
    def remove(db: Db) -> None:
        people.remove_alias(db, call.caller.chat_id, _owner_of_alias(call, db), call.words[-1])

    await call.env.db.write(call.caller.viewer, remove)
    return call.say("已去掉这个外号。", "The alias is removed.")


def _owner_of_alias(call: Call, db: Db) -> int:
    if not call.words:
        raise call.misuse()
    person = people.find_mentioned(db, call.caller, call.words[:-1])
    if person != call.caller.person_id and not call.caller.message.is_admin:
        raise Refusal("只能改自己的外号。", "You can change only your own aliases.")
    return person


@COMMANDS.add("iris_mem profile show [@someone]", "查看用户画像", "show a person's profile")
async def show(call: Call) -> str:
    def read(db: Db) -> list[str]:
        return _person(call, db, people.find_mentioned(db, call.caller, call.words))

    return "\n".join(await call.env.db.read(call.caller.reach, read))


@COMMANDS.add("iris_mem profile group [show]", "查看群画像", "show this group's profile")
async def show_group(call: Call) -> str:
    caller = call.caller
    if not caller.message.group:
        raise Refusal("请在群里使用这条指令。", "Use this command in a group.")
    fields = await call.env.db.read(caller.viewer, people.group, caller.chat_id)
    lines = [_field(call, None, name, rows) for name, rows in fields.items()]
    return "\n".join(lines) or call.say("还没有这个群的画像。", "This group has no profile yet.")


@COMMANDS.add("osn check [page]", "查看对大家的关系和印象", "list relationships and impressions")
async def check(call: Call) -> str:
    page, say = call.number(1, MOST_PAGES), call.say
    rows, total = await call.env.db.read(
        call.caller.reach, people.acquaintances, (page - 1) * PAGE, PAGE
    )
    if not total:
        return say("还没有对任何人形成印象。", "There are no impressions yet.")
    if page > (pages := math.ceil(total / PAGE)):
        return say(f"一共只有 {pages} 页。", f"The last page is {pages}.")
    lines = [
        " · ".join(
            [
                f"{row['name']} ({quote_name(row['external_id'])})",
                say(f"对话 {row['exchanges']} 次", f"{row['exchanges']} exchanges"),
                *_standing(call, row["standing"]),
            ]
        )
        for row in rows
    ]
    footer = say(f"第 {page} 页，共 {pages} 页", f"Page {page} of {pages}")
    return "\n".join(lines if page == pages == 1 else [*lines, footer])


def _person(call: Call, db: Db, person_id: int) -> list[str]:
    person = people.person(db, person_id)
    lines = _standing(call, person.standing)
    if past := ", ".join(map(quote_name, person.past_names)):
        lines.append(call.say(f"曾用名：{past}", f"Past names: {past}"))
    if aliases := ", ".join(map(quote_name, person.aliases)):
        lines.append(call.say(f"外号：{aliases}", f"Also called: {aliases}"))
    for name, rows in person.fields.items():
        lines.append(_field(call, person_id, name, rows))
        if profiles.field(person_id, name).tier == "stated":
            cited = memories.sources(db, "profile", rows[0]["id"], 1)
            lines += [f"    ← {_cited(call, one)}" for one in cited]
    if not lines:  # nor has someone who never spoke here a name
        return [call.say("还没有画像。", "No profile yet.")]
    return [person.name, *lines]


def _standing(call: Call, standing: Standing) -> list[str]:
    say, lines = call.say, []
    for zh, en, keys in (
        ("关系", "Relationship", standing.relationship),
        ("特点", "Traits", standing.traits),
    ):
        if keys:
            words = vocabulary.translate(keys)
            lines.append(say(f"{zh}：{words.zh}", f"{en}: {words.en}"))
    if (favour := standing.favour) is not None and call.env.settings.people.favour:
        band = vocabulary.band(favour)
        lines.append(say(f"好感度：{favour}（{band.zh}）", f"Favourability: {favour} ({band.en})"))
    if text := standing.impression:
        lines.append(say(f"印象：{text}", f"Impression: {text}"))
    return lines


def _field(call: Call, person_id: int | None, name: str, rows: list[Row]) -> str:
    label = profiles.label(person_id, name)
    values = [
        clip(quote(str(row["value"])), VALUE_CHARACTERS)
        + call.say(f"（把握 {row['confidence']:.0%}）", f" ({row['confidence']:.0%})")
        for row in rows
    ]
    return call.say(f"{label.zh}：{'、'.join(values)}", f"{label.en}: {', '.join(values)}")


def _cited(call: Call, message: Row) -> str:
    text = clip(quote(str(message["text"])), SOURCE_CHARACTERS)
    return f"{call.env.clock.day(message['sent_at'])} “{text}”"
