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
from .memories import listed

COMMANDS = Commands()
PAGE = 15
SWITCH = {"on": True, "开": True, "off": False, "关": False}


@COMMANDS.add("mem me [n]", "琥珀记得你什么，从哪句话得知", "what is known about you, with sources")
async def me(call: Call) -> str:
    caller, clock, limit = call.caller, call.env.clock, call.number(10, 50)

    def read(db: Db) -> list[str]:
        rows = facts.SQL.about.rows(
            db, chat=None, subject=caller.person_id, at=clock.now(), limit=limit + 1
        )
        lines = _person(call, db, caller.person_id)
        for row, line in zip(rows[:limit], listed(call, db, rows), strict=False):
            lines.append(line)
            lines += [
                f"    ← {_cited(call, one)}" for one in memories.sources(db, "memory", row["id"], 1)
            ]
        if len(rows) > limit:
            lines.append(
                call.say("还有更早的，最多可看 /mem me 50。", "There are older ones: /mem me 50.")
            )
        if rows:
            lines.append(
                call.say("不对的可以用 /mem forget <编号> 忘掉。", "/mem forget <id> removes one.")
            )
        return lines

    return "\n".join(await call.env.db.read(caller.viewer, read))


@COMMANDS.add(
    "mem share [on|off]",
    "让自己的画像（含私聊里得知的）在你所在的每个群都可用",
    "let your profile, private chat included, follow you into your groups",
)
async def share(call: Call) -> str:
    caller, db = call.caller, call.env.db
    if call.words:
        if (shared := SWITCH.get(" ".join(call.words).lower())) is None:
            raise call.misuse()
        await db.write(caller.viewer, people.share, caller.person_id, shared)
    if (await db.read(caller.viewer, people.person, caller.person_id)).shares_profile:
        return call.say(
            "你的画像（包括私聊里得知的）在你所在的每个群都可用，聊天记录和记忆不会共享。/mem share 关 可以收回。",
            "Your profile, including what was learned in private, is known in all your groups. "
            "Messages and memories are not shared. /mem share off takes it back.",
        )
    return call.say(
        "你的画像没有共享。/mem share 开 会让它（包括私聊里得知的）在你所在的每个群都可用。",
        "Your profile is not shared. /mem share on makes it known in all your groups, "
        "including what was learned in private.",
    )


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
    page, say = call.number(1, 100_000), call.say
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
        clip(quote(str(row["value"])), 80)
        + call.say(f"（把握 {row['confidence']:.0%}）", f" ({row['confidence']:.0%})")
        for row in rows
    ]
    return call.say(f"{label.zh}：{'、'.join(values)}", f"{label.en}: {', '.join(values)}")


def _cited(call: Call, message: Row) -> str:
    return f"{call.env.clock.day(message['sent_at'])} “{clip(quote(str(message['text'])), 50)}”"
