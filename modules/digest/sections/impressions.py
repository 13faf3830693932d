"""The digest's section for relationship, impression and favourability."""

from ...core.chats import cite
from ...core.db.queries import Db, Row
from ...core.models.answers import Json, as_list, as_number
from ...core.models.batch import Batch, Section
from ...core.models.evidence import statement
from ...core.names import Names
from ...core.text.quoting import quote
from ...core.text.terms import terms
from ...core.text.tokens import clip_tokens, fit
from ...people import vocabulary
from ...people.standing import SQL, standing
from .episodes import is_noise

INSTRUCTIONS = f"""\
"impressions":[{{"about":"u1","relationship":"","traits":[""],"text":"","favour":0}}] for those \
in <impress>, by how they treat the bot. relationship: one word, as stranger, friend, 兄妹, 搭子. \
traits: up to 3 of {" ".join(vocabulary.TRAITS)}. text: a sentence on them in <persona>'s voice. \
favour: change in liking, -20 to 20; ordinary talk is 3."""

MOST_PEOPLE = 5  # in one batch; the others stay due
MOST_CHANGE = 20
DAILY_GAIN = 20  # so that closeness takes days
GAIN_A_REMARK = 4  # at most, for each different thing that they said
MOST_DOUBLINGS = 3  # of the exchanges between impressions
PERSONA_TOKENS = 120  # its opening is enough to catch the voice
EARLIER_TOKENS = 600  # of exchanges from before the batch, shared among the people


class ImpressionsSection(Section):
    occasional = True

    def instructions(self) -> str:
        settings = self._env.settings.people
        return INSTRUCTIONS if settings.impressions or settings.favour else ""

    def context(self, db: Db, batch: Batch) -> str | None:
        if not (due := self._due(db, batch)):
            return None
        shown = {line.message_id for line in batch.lines.values()}
        lines = []
        for person, exchanges in due.items():
            handle, so_far = batch.handle(person), standing(db, person).describe()
            lines.append(f"{handle}, so far: {so_far or 'nothing'}")
            batch.shown_messages.update(row["id"] for row in exchanges)
            earlier = [
                f"- said earlier: {_short(row['text'], 50)} | bot: {_short(row['answer'], 15)}"
                for row in exchanges
                if row["id"] not in shown
            ]
            lines += reversed(fit(earlier, EARLIER_TOKENS // len(due)))
        voice = _short(batch.voice, PERSONA_TOKENS) or "a friendly chat bot"
        return "\n".join([f"<persona>{voice}</persona>", "<impress>", *lines, "</impress>"])

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names, due = Names(db), self._due(db, batch)
        for item in batch.items(answer, "impressions", 4 * MOST_PEOPLE):
            person = batch.people.get(str(item.get("about")), 0)
            exchanges = due.pop(person, None)
            stored = exchanges and self._store(db, batch, names, person, exchanges, item)
            batch.tally["impressions" if stored else "dropped"] += 1

    def _due(self, db: Db, batch: Batch) -> dict[int, list[Row]]:
        """The exchanges since the last impression, newest first, of those who have had enough."""
        settings = self._env.settings.people
        if not (settings.impresses(batch.persona) or settings.favour):
            return {}
        most = settings.impression_history
        due: dict[int, list[Row]] = {}
        for person in dict.fromkeys(line.person_id for line in batch.lines.values() if line.to_bot):
            if person and person in batch.people.values() and len(due) < MOST_PEOPLE:
                least = self._exchanges_needed(db, batch, person)
                rows = SQL.exchanges.rows(
                    db,
                    chat=batch.chat_id,
                    person=person,
                    until=batch.ended_at,
                    limit=max(least, most),
                )
                if len(rows) >= least:
                    due[person] = rows[:most]
        return due

    def _exchanges_needed(self, db: Db, batch: Batch, person: int) -> int:
        """Twice as many each time, unless the last impression is from another day."""
        least, clock = self._env.settings.people.impression_exchanges, self._env.clock
        last = SQL.last_impression.row(db, chat=batch.chat_id, person=person)
        if not last or clock.day(last["said_at"]) != clock.day(batch.ended_at):
            return least
        return int(least * 2 ** min(last["revisions"] + 1, MOST_DOUBLINGS))

    def _store(
        self, db: Db, batch: Batch, names: Names, person: int, exchanges: list[Row], item: Json
    ) -> bool:
        settings = self._env.settings.people
        view = {
            "relationship": vocabulary.relationship(item.get("relationship")),
            "traits": vocabulary.traits(as_list(item.get("traits"))),
            "text": statement(batch, names, item.get("text"), 200),
        }
        change = round(as_number(item.get("favour"), -MOST_CHANGE, MOST_CHANGE, 0))
        if not (change or any(view.values())):
            return False
        if not settings.impresses(batch.persona):
            view = dict.fromkeys(view, "")  # the row still marks how far the exchanges are judged
        key = {"person": person, "persona": batch.persona}
        row_id = SQL.impress.value(
            db, chat=batch.chat_id, at=exchanges[0]["sent_at"], **key, **view
        )
        cite(db, "impression", row_id, [row["id"] for row in exchanges])
        if settings.favour:
            self._move_favour(db, key, change, exchanges)
        return True

    def _move_favour(self, db: Db, key: Row, change: int, exchanges: list[Row]) -> None:
        """The day is that of the talk, which may be digested after midnight."""
        clock, at = self._env.clock, exchanges[0]["sent_at"]
        last = SQL.last_favour.row(db, person=key["person"]) or {
            "value": 0,
            "changed_at": 0,
            "gained": 0,
        }
        gained = last["gained"] if clock.day(last["changed_at"]) >= clock.day(at) else 0
        remarks = {tuple(terms(row["text"])) for row in exchanges if not is_noise(row["text"])}
        change = min(change, DAILY_GAIN - gained, GAIN_A_REMARK * len(remarks))
        SQL.move_favour.run(
            db,
            **key,
            value=min(max(last["value"] + change, 0), 100),
            at=max(at, last["changed_at"] + 1),
            gained=gained + max(change, 0),
        )


def _short(text: object, tokens: int) -> str:
    return clip_tokens(quote(str(text)), tokens)
