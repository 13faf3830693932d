"""The digest's section for facts, wishes and the bot's own words."""

from dataclasses import replace

from ...core.chats import cite
from ...core.clock import DAY
from ...core.db.queries import Db, Row
from ...core.env import Env
from ...core.language import Refusal
from ...core.models.answers import Json, as_cues, as_number, as_text
from ...core.models.batch import Batch, Line, Section
from ...core.models.evidence import handled, seconds, spelled_out, statement, support
from ...core.names import Names
from ...core.text import relatives
from ...core.text.media import own_words
from ...core.text.tokens import count_tokens
from ...core.text.topics import all_topics, main_topics
from ...memory import facts, wishes
from ...memory.facts import SQL, Fact
from . import notes
from .episodes import is_fiction

INSTRUCTIONS = f"""\
"facts":[{{"about":"u1","text":"","lines":[3],"cues":"","topics":""}}] what a friend would remember \
weeks later: people's lives, likes, habits, goals, worries, and their reasons. One thing each, clear \
on its own, with names, numbers and date words ("tomorrow") as spoken.
- about: the member it concerns, whoever says it, or "group". Leave that member out of text, but \
never their relative: "sister lives in Xi'an".
- topics: 1-3 of {" ".join(all_topics())}.
Add only where it applies:
- "kind": state (passes, like a cold), plan, event (happened), wish (how a member asks the bot to \
address or answer them from now on, or what they will call it; briefly, in their words), own (what the \
bot said of its own tastes or life, about "bot", or promised, about that member; cite the bot's line).
- "date":"YYYY-MM-DD HH:MM" of a plan or event, as far as known; "days" that a state or trip lasts.
- "vital":true for their own allergy, illness or taboo topic; "lasting":true for birthdays, family \
and the like; "sure":0.6 if hedged.
- "replaces":"m12" if it and that one of the <notes> cannot both hold, as when a plan is moved."""
ABOUT_NOTES = """\
"ends","confirms":[{"note":"m12","lines":[5]}] notes that are now done, cancelled or withdrawn; notes \
said again, which are not new facts."""

KINDS = ("fact", "state", "plan", "event")
THE_GROUP = ("", "none", "null", "group")
FEWEST_FACTS, MOST_FACTS = 8, 40  # that a batch is allowed, however little or much is said in it
TOKENS_A_FACT = 90  # of members' text
MOST_ITEMS = 60
LEAST_CONFIDENCE, USUAL_CONFIDENCE, MOST_CONFIDENCE = 0.5, 0.8, 0.95
PROMISE_LIFETIME = 30 * DAY  # after its day, so that a broken one can still be asked about


class FactsSection(Section):
    def instructions(self) -> str:
        return INSTRUCTIONS if self._env.settings.digest.facts else ""

    def context(self, db: Db, batch: Batch) -> str:
        said = sum(
            count_tokens(line.text[:2000]) for line in batch.lines.values() if line.person_id
        )
        most = min(FEWEST_FACTS + said // TOKENS_A_FACT, MOST_FACTS)
        return f"{notes.shown(db, batch)}\nFacts: at most {most}".lstrip()

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        reader = _Reader(db, self._env, batch)
        for item in batch.items(answer, "facts", MOST_ITEMS):
            real = item.get("kind") == "wish" or not is_fiction(batch, answer, item)
            batch.tally["facts" if real and reader.add(item) else "dropped"] += 1


class NotesSection(Section):
    """Applied after the facts, so that a note which is replaced keeps its successor."""

    def instructions(self) -> str:
        return ABOUT_NOTES if self._env.settings.digest.facts else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        for key, store in (("confirms", notes.confirm), ("ends", notes.end)):
            for item in batch.items(answer, key, MOST_ITEMS):
                batch.tally[key if store(db, batch, item) else "dropped"] += 1


class _Reader:
    """Holds the items of one answer against their lines, and stores those that stand."""

    def __init__(self, db: Db, env: Env, batch: Batch) -> None:
        self._db, self._clock, self._batch = db, env.clock, batch
        self._names = Names(db)

    def add(self, item: Json) -> bool:
        cited = self._batch.lines_at(item.get("lines"))
        if item.get("kind") == "wish":
            if any(line.to_bot for line in cited):
                return self._add_wish(item)
            # Told to the group, a name to go by is a fact. Nothing else that is asked of it binds.
            profile = item.get("profile")
            return (
                isinstance(profile, dict) and "preferred_name" in profile and self._add_fact(item)
            )
        if item.get("kind") == "own" or item.get("about") == "bot":
            return self._add_own_words(item, [line for line in cited if not line.person_id])
        return self._add_fact(item)

    def _add_wish(self, item: Json) -> bool:
        batch = self._batch
        author = batch.people.get(str(item.get("about")))
        text = spelled_out(batch, self._names, as_text(item.get("text"), facts.MAX_CHARACTERS))
        lines = support(batch, item.get("lines"), text, author)
        lines = [line for line in lines if line.person_id == author and line.to_bot]
        if not (text and lines):
            return False
        wish = self._fact(item, text, author, lines[0])
        try:
            saved = wishes.keep(self._db, wish, [line.message_id for line in lines], self._names)
        except Refusal:
            return False
        self._replace(item, replace(wish, kind="wish"), saved)
        return True

    def _add_own_words(self, item: Json, lines: list[Line]) -> bool:
        text = statement(self._batch, self._names, item.get("text"), facts.MAX_CHARACTERS)
        about = str(item.get("about")).lower()
        promised_to = self._batch.people.get(about)
        if not (text and lines and (promised_to or about in ("bot", *THE_GROUP))):
            return False
        fact = self._fact(item, text, promised_to, lines[0])
        fact = self._dated(replace(fact, kind="plan" if promised_to else "fact"), item, lines[0])
        until = fact.event_at + PROMISE_LIFETIME if fact.event_at else None
        fact = replace(fact, kind="own", expires_at=until)
        self._replace(item, fact, facts.save(self._db, fact, [line.message_id for line in lines]))
        return True

    def _add_fact(self, item: Json) -> bool:
        db, batch = self._db, self._batch
        if not (found := self._attributed(item)):
            return False
        text, subject, lines = found
        fact = self._fact(item, text, subject, lines[0])
        concerned = {subject, *self._names.named_in(text)}
        if (
            fact.confidence < LEAST_CONFIDENCE
            or any(SQL.opted_out.value(db, person=person) for person in concerned)
            or any(_is_an_admins_rule(old) for old in notes.replaced(db, item))
        ):
            return False
        if subject in (None, fact.speaker_id):
            vital = bool(subject) and item.get("vital") is True
            fact = replace(fact, vital=vital, lasting=item.get("lasting") is True)
        else:
            fact = replace(fact, confidence=min(fact.confidence, facts.HEARSAY))
        fact = self._dated(fact, item, lines[0])
        saved = facts.save(db, fact, [ln.message_id for ln in lines if not seconds(ln, lines[0])])
        cite(db, "memory", saved, [line.message_id for line in lines], "support")
        self._replace(item, fact, saved)
        batch.stated.append((item | {"text": text}, saved))
        return True

    def _attributed(self, item: Json) -> tuple[str, int | None, list[Line]] | None:
        """An item's text, whom it is about, and the lines that it rests on."""
        batch, about = self._batch, str(item.get("about"))
        text = statement(batch, self._names, item.get("text"), facts.MAX_CHARACTERS)
        subject = batch.people.get(about)
        if about.lower() in THE_GROUP:
            subject = self._member_meant(item, text)
        elif not (subject or relatives.is_relative(about)):
            return None
        if not (text and (lines := support(batch, item.get("lines"), text, subject))):
            return None
        if relatives.is_relative(about):
            whole = text if relatives.relative_in(text) else relatives.said_of(about, text)
            return whole, lines[0].person_id, lines
        if relative := relatives.left_out(text, own_words(lines[0].text[:2000])):
            return relatives.said_of(relative, text), lines[0].person_id, lines
        return text, subject, lines

    def _member_meant(self, item: Json, text: str) -> int | None:
        """A note on the group that speaks of a member is a claim about them, unless it is a plan."""
        places = {person: text.find(self._names[person]) for person in self._mentioned(item)}
        for person, words in self._names.called_in(text).items():
            places.setdefault(person, text.find(words[0]))
        if item.get("kind") == "plan" and list(places.values()) != [0]:
            return None
        return min(places, key=lambda person: places[person], default=None)

    def _mentioned(self, item: Json) -> tuple[int, ...]:
        return handled(self._batch, item.get("text"))

    def _fact(self, item: Json, text: str, subject: int | None, line: Line) -> Fact:
        cues = as_cues(item.get("cues"))
        name = self._names[subject] if subject else ""
        return Fact(
            chat_id=self._batch.chat_id,
            persona=self._batch.persona,
            text=text,
            said_at=line.sent_at,
            source="digest",
            kind=item["kind"] if item.get("kind") in KINDS else "fact",
            keywords=facts.keywords([name]),
            subject_id=subject,
            speaker_id=line.person_id,
            confidence=as_number(item.get("sure"), 0, MOST_CONFIDENCE, USUAL_CONFIDENCE),
            cues=cues,
            topics=main_topics(f"{text} {cues}", proposed=as_cues(item.get("topics"))),
            mentioned=self._mentioned(item),
        )

    def _dated(self, fact: Fact, item: Json, line: Line) -> Fact:
        spoken = own_words(line.text)
        fact = facts.dated(fact, self._clock, self._names, spoken=spoken, date=item.get("date"))
        days = as_number(item.get("days"), 0, 365, 0)
        if not (days and fact.expires_at):
            return fact
        until = int((fact.event_at or fact.said_at) + days * DAY)
        return replace(fact, expires_at=max(until, fact.expires_at) if fact.event_at else until)

    def _replace(self, item: Json, fact: Fact, saved: int) -> None:
        for old in notes.replaced(self._db, item):
            # A wish gives way only to a wish, and the bot's words only to its own.
            kinds = {old["kind"], fact.kind}
            alike = len(kinds) == 1 or kinds.isdisjoint({"wish", "own"})
            same_subject = old["subject_id"] in (None, fact.subject_id)
            if alike and same_subject and notes.may_change(old, fact.speaker_id):
                facts.supersede(self._db, old, saved, fact.said_at)


def _is_an_admins_rule(note: Row) -> bool:
    """Such as the account for dues. A rival version must not so much as stand beside it."""
    return bool(note["from_admin"]) and not note["subject_id"]
