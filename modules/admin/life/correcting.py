"""Correcting a memory or a profile value: one operation, for the tool, the command and the page."""

from dataclasses import dataclass, replace

from ...core import turns
from ...core.chats import Logged
from ...core.db.queries import Db, Row
from ...core.env import Env
from ...core.language import Refusal
from ...core.names import Names
from ...core.text.vital import is_vital
from ...core.visibility import Viewer
from ...memory import facts, graph, rewording, wishes
from ...memory.facts import Fact
from ...memory.matter import Matter, without_anchors
from ...people import profiles
from . import noting
from .asker import NOT_YOURS, Asker, require_served, stored
from .restating import Statement
from .spread import SQL, Spread

VALUE_CHARACTERS = 100
GISTS = ("summary", "pattern")  # if one of these is wrong, its lines are not


@dataclass(frozen=True, kw_only=True)
class Correction:
    text: str
    said_at: int
    source: str  # tool or manual
    changed: bool = False  # the old version was true until now, and stays as history
    values: tuple[tuple[int, str], ...] = ()  # profile rows' new values, where they are known


@dataclass(frozen=True)
class Corrected:
    id: int  # the successor's; the old one's, if the text is the same
    lines: int = 0  # withheld
    spared: int = 0  # source lines that stay, being other members'


def correct(db: Db, env: Env, asker: Asker, memory_id: int, correction: Correction) -> Corrected:
    """Put a new version in a memory's place, with its subject, cues, profile value and link."""
    old = stored(db, memory_id)
    _check(old, asker, correction)
    old_text = str(old["text"])
    if correction.text in (old_text, without_anchors(old_text)):
        return Corrected(memory_id)
    correction = replace(correction, text=rewording.without_denial(correction.text, old_text))
    # Whoever moves the group's plan has no say in whether its author was wrong.
    only_ends = correction.changed or not asker.may_forget(old)

    home = Viewer(old["chat_id"], old["persona"] or None, alone=True)
    env.db.look(db, home)
    require_served(db, old["chat_id"])
    spread = Spread(db, env, asker)
    spread.memories[memory_id] = old
    if not only_ends and old["kind"] not in GISTS:
        _find_error(db, spread, old, correction)
    request = None if only_ends else spread.withhold("wrong")

    env.db.look(db, home)
    versions = list(spread.memories.values())  # with any that say the same
    values = [(row, one) for one in versions for row in SQL.values.rows(db, memory=one["id"])]
    links = [(link, one) for one in versions for link in _links(db, one["id"])]
    for one in versions if request else []:
        SQL.mark_wrong.run(db, id=one["id"], request=request, now=correction.said_at)
    new = stored(db, _save_successor(db, env, asker, old, correction))
    if new["id"] == memory_id:
        return Corrected(memory_id)
    if request:
        SQL.succeed.each(db, ({"old": one["id"], "new": new["id"]} for one in versions))
    else:
        facts.end(db, memory_id, correction.said_at, new["id"])
    for row, version in values:
        _carry_value(db, row, version, new, dict(correction.values).get(row["id"]))
    for link, version in links:
        _carry_link(db, link, version, new)
    return Corrected(new["id"], len(spread.lines), len(spread.spared))


def correct_value(db: Db, env: Env, asker: Asker, row: Row, value: str) -> None:
    """Put another value in place of a profile's row, and correct what states it."""
    now, old_value = env.clock.now(), str(row["value"])
    if memory := facts.SQL.get.row(db, id=row["memory_id"]):
        text = str(memory["text"])
        if old_value not in text:
            label = profiles.label(row["person_id"], row["field"])
            text = env.say(f"{label.zh}：{old_value}", f"{label.en}: {old_value}")
        correction = Correction(
            text=text.replace(old_value, value),
            said_at=now,
            source="manual",
            values=((row["id"], value),),
        )
        correct(db, env, asker, memory["id"], correction)
        return
    profiles.SQL.end.run(db, id=row["id"], at=now)
    profiles.state(db, _entry(row, value, confidence=1, said_at=now, source="manual"), [])
    if profiles.field(row["person_id"], row["field"]).tier == "stated":  # the rest are impressions
        spread = Spread(db, env, asker)
        spread.take_lines(SQL.profile_sources.column(db, id=row["id"]))
        said = Statement(
            chat_id=row["chat_id"],
            about=row["person_id"],
            text=old_value,
            said_at=row["said_at"],
            correction=value,
        )
        spread.follow([said], restated=False)
        spread.withhold("wrong")


def follow(db: Db, logged: Logged) -> None:
    """Withhold the bot's answer, as it is logged, if its question was, or if it repeats an error."""
    if logged.person_id:
        return
    SQL.withhold_answer.run(db, answer=logged.id)
    for row in SQL.corrected_by_question.rows(db, answer=logged.id):
        if _error(str(row["old"]), str(row["new"])).is_touched_by(logged.text):
            SQL.withhold.run(db, request=row["withholding_id"], lines=[logged.id])
            turns.remove(db, logged.chat_id, [logged.text], logged.message.sent_at)


def _check(old: Row, asker: Asker, correction: Correction) -> None:
    number, successor = old["id"], old["replaced_by"]
    if not (asker.is_admin or facts.may_change(old, asker.person_id)):
        if old["from_admin"]:
            raise Refusal(
                "这条是管理员写的，只有管理员能改。",
                "An admin wrote that, and only an admin can change it.",
            )
        raise Refusal(*NOT_YOURS)
    if old["kind"] != "wish" and asker.person_id:
        noting.statement(correction.text)
    if old["is_withheld"] or old["ended_at"]:
        if successor:
            raise Refusal(
                f"#{number} 已经过时了，取代它的是 #{successor}。",
                f"#{number} is no longer current: #{successor} has replaced it.",
            )
        raise Refusal(f"#{number} 已经过时或被忘掉了。", f"#{number} is no longer current.")
    by_admins_hand = asker.is_admin and correction.source == "manual"
    if old["chat_id"] != asker.chat_id and not by_admins_hand:
        # Its successor would carry this chat's words into another.
        raise Refusal(
            "请在得知它的聊天里更正。", "It can be corrected only in the chat it came from."
        )


def _error(old: str, new: str) -> Matter:
    return Matter.of(old).outside(new)


def _find_error(db: Db, spread: Spread, old: Row, correction: Correction) -> None:
    """The correcting line is taken too, if it repeats the error: 不是武汉，是苏州."""
    spread.take_memory(old)
    error = _error(str(old["text"]), correction.text)
    asking = SQL.lines.rows(db, ids=[spread.asker.line_id])
    spread.take_lines(line["id"] for line in asking if error.is_touched_by(line["text"]))
    spread.follow([Statement.of(old, correction.text)])


def _save_successor(db: Db, env: Env, asker: Asker, old: Row, correction: Correction) -> int:
    subject, names = old["subject_id"], Names(db)
    own_name = names.called_in(str(old["text"])).get(subject, [])
    error = Matter.of(str(old["text"]), names=own_name).outside(correction.text)
    hearsay = not asker.is_admin and subject not in (None, asker.person_id)
    # What a member said of themselves stays theirs to change, even once an admin has mended it.
    self_told = subject is not None and old["speaker_id"] == subject

    def kept(words: object) -> str:
        return " ".join(word for word in str(words).split() if not error.is_touched_by(word))

    fact = Fact(
        chat_id=old["chat_id"],
        persona=old["persona"],
        text=correction.text,
        said_at=correction.said_at,
        source=correction.source,
        kind=old["kind"],
        keywords=kept(old["keywords"]),
        subject_id=subject,
        speaker_id=asker.person_id,
        confidence=facts.HEARSAY if hearsay else 1,
        lasting=old["lasting"],
        cues=kept(old["cues"]),
        topics=old["topics"],
        vital=old["vital"] and (is_vital(correction.text) or not is_vital(str(old["text"]))),
        from_admin=asker.is_admin and not self_told,
        mentioned=tuple(names.named_in(correction.text)),
    )
    evidence = [asker.line_id] if asker.line_id else []
    if old["kind"] == "wish":
        return wishes.keep(db, replace(fact, speaker_id=subject), evidence, names)
    if old["kind"] == "own":
        return facts.save(db, replace(fact, speaker_id=None), [])
    if old["kind"] in GISTS:
        fact = replace(fact, said_at=old["said_at"], began_at=old["began_at"], speaker_id=None)
        saved = facts.save(db, fact, [])
        SQL.inherit_sources.run(db, old=old["id"], new=saved)
        return saved
    fact = facts.dated(fact, env.clock, names)
    if old["event_at"] and not fact.event_at and old["state"] == "current":
        fact = replace(fact, event_at=old["event_at"], expires_at=old["expires_at"])
    return facts.save(db, fact, evidence)


def _carry_value(db: Db, row: Row, old: Row, new: Row, known: str | None) -> None:
    value = known or rewording.follow(str(row["value"]), str(old["text"]), str(new["text"]))
    if not value or len(value) > VALUE_CHARACTERS:
        return
    self_told = new["speaker_id"] == row["person_id"] and new["speaker_id"]
    entry = _entry(
        row,
        value,
        confidence=new["confidence"],
        said_at=new["said_at"],
        source=row["source"] if self_told else "manual",
    )
    profiles.state(
        db, replace(entry, memory_id=new["id"]), SQL.sources.column(db, memory=new["id"])
    )


def _entry(row: Row, value: str, *, confidence: float, said_at: int, source: str) -> profiles.Entry:
    return profiles.Entry(
        chat_id=row["chat_id"],
        persona=row["persona"],
        person_id=row["person_id"],
        field=row["field"],
        value=value,
        confidence=confidence,
        said_at=said_at,
        source=source,
    )


def _links(db: Db, memory_id: int) -> list[graph.Link]:
    def end(node_id: int) -> graph.End:
        return graph.End(**SQL.node.rows(db, id=node_id)[0])

    return [
        graph.Link(end(edge["source_id"]), edge["relation"], end(edge["target_id"]))
        for edge in SQL.links.rows(db, memory=memory_id)
    ]


def _carry_link(db: Db, link: graph.Link, old: Row, new: Row) -> None:
    names, old_text, new_text = Names(db), str(old["text"]), str(new["text"])
    implied = (old["subject_id"], old["speaker_id"], *names.named_in(new_text))

    def carried(end: graph.End) -> graph.End | None:
        if (end.person_id and end.person_id in implied) or link.source == link.target:
            return end
        return graph.read_end(rewording.follow(end.name, old_text, new_text), end.label, names, {})

    source, target, relation = carried(link.source), carried(link.target), link.relation
    same_ends = (source, target) == (link.source, link.target)
    if same_ends and relation and relation in old_text and relation not in new_text:
        return  # the relation was the error
    if source and target:
        graph.store(db, graph.Link(source, relation, target), new)
