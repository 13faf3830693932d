"""Learning from one batch, and finding the messages at fault when the model will not take it."""

import time
from collections import Counter
from collections.abc import Sequence

import regex

from ..core import jobs
from ..core.db.database import attempt
from ..core.db.queries import Db
from ..core.env import Env
from ..core.language import logger
from ..core.models.answers import Declined, Json, parse_sections
from ..core.models.batch import Batch, Section
from ..core.models.gateway import Filtered, ModelError, OverBudget, TooMuch
from ..core.text.media import IMAGE, PLACEHOLDER, STICKER
from ..core.text.stopwords import topic_terms
from ..core.text.terms import words
from ..core.visibility import Viewer
from . import request
from .request import SQL, Source
from .sections import SHAPES
from .sections.episodes import is_noise

PURPOSE = "digest"
HARMLESS = "<chat>\n1 u1: hello\n</chat>"
MOST_FAILURES = 32  # in one search
DOUBTFUL_FAILURES = 5  # in a row; after these, the fault may not lie in any one line
FEWEST_LINES = 10  # that a batch shrinks to
LIKENESS, MOST_ALIKE = 0.4, 4  # of the lines that are left out first
REJECTED = (Filtered, Declined)


class Attempt:
    """`tally` counts the items "kept" and "dropped", and the messages by their new state."""

    def __init__(self, env: Env, sections: Sequence[Section], source: Source) -> None:
        self._env, self._sections, self._source = env, sections, source
        self._viewer = Viewer(source.chat["id"], source.persona, alone=True)
        self._failures = 0
        self._answered = False  # whether the model has taken any part of the batch
        self._bare = False  # whether names and notes are left out
        self._suspicious = False
        self.tally: Counter[str] = Counter()

    async def run(self, ids: list[int], *, suspicious: bool) -> None:
        """A rejected batch is searched at once; one that merely fails, only if `suspicious`."""
        self._suspicious = suspicious
        if suspicious:
            # These raise while the fault is the provider's, at a fraction of the batch's price.
            await self._ask(HARMLESS, request.INTRODUCTION)
            await self._ask(HARMLESS)
        while ids and (error := await self._try(ids)):
            if self._failures >= MOST_FAILURES:
                await self._give_up(ids, "failed", error)
                return
            ids = await self._search(ids, error)

    async def _search(self, ids: list[int], error: ModelError) -> list[int]:
        """Narrow lines that failed down to one, learning from those that pass. Returns the rest."""
        alike = await self._env.db.read(self._viewer, _like_filtered, self._source, ids)
        suspects, untried = [line for line in ids if line not in alike], alike
        if alike and suspects and not await self._try(suspects):
            for line in alike:
                await self._convict(line, error)
            return []
        if not suspects:
            suspects, untried = ids, []
        while len(suspects) > 2:
            if self._failures == DOUBTFUL_FAILURES and not self._answered:
                await self._ask(HARMLESS)
                self._bare = True
                if not await self._try(ids):
                    return []
                self._bare = False
            # If one half passes, the other is known to fail without being sent.
            first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            if await self._try(first):
                suspects, untried = first, second + untried
            else:
                suspects = second
        for place, line in enumerate(suspects, 1):
            if await self._convict(line, error):
                return suspects[place:] + untried
        return untried

    async def _convict(self, line: int, error: ModelError) -> bool:
        """Send a line by itself, without names or notes, and set it aside if it still fails."""
        if self._failures >= MOST_FAILURES:
            await self._give_up([line], "failed", error)
            return True
        if not (own_error := await self._try([line], bare=True)):
            return False
        rejected = isinstance(error, REJECTED) and isinstance(own_error, REJECTED)
        await self._give_up([line], "filtered" if rejected else "failed", own_error)
        return True

    async def _try(self, ids: list[int], *, bare: bool = False) -> ModelError | None:
        """Learn from some lines. Returns an error that may be their fault, and raises any other."""
        env, sections = self._env, None if bare or self._bare else self._sections
        built = await env.db.read(
            self._viewer, request.build, self._source, ids, sections, env.clock
        )
        began = time.monotonic()
        answer: Json = {}
        try:
            if request.instructions(self._sections) and _has_words(built.batch):
                answer = await self._ask(built.prompt)
                self._answered = True
        except ModelError as error:
            if isinstance(error, TooMuch) and len(ids) > FEWEST_LINES:
                limit = max(len(ids) // 2, FEWEST_LINES)
                await env.db.write(None, SQL.shrink.run, chat=self._viewer.chat_id, limit=limit)
                raise
            if isinstance(error, OverBudget) or not (
                self._suspicious or isinstance(error, REJECTED)
            ):
                raise
            self._failures += 1
            return error
        quick = time.monotonic() - began < env.settings.general.model_timeout / 2
        await env.db.flush()  # a retraction may be waiting
        self.tally += await env.db.write(self._viewer, self._commit, built.batch, answer, quick)
        return None

    async def _ask(self, prompt: str, system: str = "") -> Json:
        answer = await self._env.models.ask(
            PURPOSE,
            system=system or request.instructions(self._sections),
            prompt=prompt,
            session=self._source.chat["session"],
            chat_id=self._source.chat["id"],
            provider=self._env.settings.digest.provider,
        )
        return parse_sections(answer, SHAPES)

    def _commit(self, db: Db, batch: Batch, answer: Json, quick: bool) -> Counter[str]:
        ids = [line.message_id for line in batch.lines.values()]
        people = list(batch.people.values())
        if (
            request.as_lines(request.read_lines(db, self._source, ids)) != batch.lines
            or SQL.willing.column(db, chat=batch.chat_id, people=people) != people
            or SQL.any_gone.value(db, memories=batch.shown_memories, messages=batch.shown_messages)
            or not ids
        ):
            # Any part of the answer may repeat what was erased. The rest is asked about again.
            return Counter()
        batch.tally.clear()
        batch.stated.clear()
        for section in self._sections:
            if section.instructions():
                attempt(db, section.apply, batch, answer)
        dropped = batch.tally["dropped"]
        kept = batch.tally.total() - dropped
        # Whatever took a fact from these lines has, as a rule, taken their episode too.
        state = self._source.state
        SQL.mark.run(db, ids=ids, state=state, new="resummarise" if state == "relearn" else "done")
        SQL.record.run(
            db, chat=batch.chat_id, now=self._env.clock.now(), kept=kept, dropped=dropped
        )
        if quick:
            most = self._env.settings.digest.batch_messages
            SQL.grow.run(db, chat=batch.chat_id, lines=len(ids), most=most)
        logger.debug(
            "Chat %d: digested %d messages: %s", batch.chat_id, len(ids), dict(batch.tally)
        )
        return Counter(done=len(ids), kept=kept, dropped=dropped)

    async def _give_up(self, ids: list[int], state: str, error: ModelError) -> None:
        if not (self._answered and isinstance(error, REJECTED)):
            await self._ask(HARMLESS)  # raises if the fault is the provider's
            self._answered = True

        def set_aside(db: Db) -> None:
            SQL.mark.run(db, ids=ids, state=self._source.state, new=state)
            jobs.note_fault(db, PURPOSE, self._env.clock.now(), f"{len(ids)} {state}: {error}")

        await self._env.db.write(self._viewer, set_aside)
        self.tally[state] += len(ids)


def _like_filtered(db: Db, source: Source, ids: list[int]) -> list[int]:
    """The lines that have most of the words of one that was rejected before, the closest first."""
    rejected = [_terms(text) for text in SQL.filtered.column(db, chat=source.chat["id"])]
    lines = {row["id"]: _terms(row["text"]) for row in request.read_lines(db, source, ids)}
    likeness = {
        line: max((len(terms & other) / len(other) for other in rejected if other), default=0)
        for line, terms in lines.items()
    }
    closest = sorted(likeness, key=lambda line: -likeness[line])
    return [line for line in closest if likeness[line] >= LIKENESS][:MOST_ALIKE]


def _terms(text: object) -> set[str]:
    return {term for term in topic_terms(str(text)[:2000]) if len(term) > 1 and not term.isdigit()}


def _has_words(batch: Batch) -> bool:
    """Pictures, laughter and the bot's own lines are not worth a call."""
    for line in batch.lines.values():
        text = PLACEHOLDER.sub(_unless_a_picture, line.text)
        if line.person_id and (words(text) if line.to_bot else not is_noise(text)):
            return True
    return False


def _unless_a_picture(shown: regex.Match[str]) -> str:
    return "" if shown["kind"] in (IMAGE, STICKER) else shown["content"] or ""
