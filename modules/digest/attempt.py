"""Learning from one batch, and finding the messages at fault when the model will not take it."""

from collections import Counter
from collections.abc import Sequence

from ..core import jobs
from ..core.db.database import attempt
from ..core.db.queries import Db
from ..core.env import Env
from ..core.language import logger
from ..core.models.answers import Declined, Json, parse_object
from ..core.models.batch import Batch, Section
from ..core.models.gateway import Filtered, ModelError, OverBudget
from ..core.text.media import own_words
from ..core.text.terms import words
from ..core.visibility import Viewer
from . import request
from .request import SQL, Source

PURPOSE = "digest"
HARMLESS = "<chat>\n1 u1: hello\n</chat>"
MOST_FAILURES = 32  # in one search; enough to single out about four messages in a hundred
REJECTED = (Filtered, Declined)


class Attempt:
    """`tally` counts the items "kept" and "dropped", and the messages by their new state."""

    def __init__(self, env: Env, sections: Sequence[Section], source: Source) -> None:
        self._env, self._sections, self._source = env, sections, source
        self._viewer = Viewer(source.chat["id"], source.persona, alone=True)
        self._failures = 0
        self.tally: Counter[str] = Counter()

    async def run(self, ids: list[int], *, suspicious: bool) -> None:
        """A rejected batch is searched at once; one that merely fails, only if `suspicious`."""
        if suspicious:
            # These raise while the fault is the provider's, at a fraction of the batch's price.
            await self._ask(HARMLESS, request.INTRODUCTION)
            await self._ask(HARMLESS)
        if error := await self._try(ids):
            if not (suspicious or isinstance(error, REJECTED)):
                raise error
            await self._search(ids, error, whole=True)

    async def _search(self, ids: list[int], error: ModelError, *, whole: bool = False) -> None:
        last = len(ids) == 1 or self._failures >= MOST_FAILURES
        if whole or last:
            # The fault may lie in a name or a note. If it lies with the provider, this raises.
            await self._ask(HARMLESS)
            if not (bare_error := await self._try(ids, bare=True)):
                return
            if last:
                rejected = all(isinstance(one, REJECTED) for one in (error, bare_error))
                state = "filtered" if rejected and len(ids) == 1 else "failed"
                await self._env.db.write(self._viewer, self._give_up, ids, state, bare_error)
                return
        for half in (ids[: len(ids) // 2], ids[len(ids) // 2 :]):
            if half_error := await self._try(half):
                await self._search(half, half_error)

    async def _try(self, ids: list[int], *, bare: bool = False) -> ModelError | None:
        env, sections = self._env, None if bare else self._sections
        built = await env.db.read(
            self._viewer, request.build, self._source, ids, sections, env.clock
        )
        wanted = request.instructions(self._sections)
        try:
            answer = await self._ask(built.prompt) if wanted and _has_words(built.batch) else {}
        except OverBudget:
            raise
        except ModelError as error:
            self._failures += 1
            return error
        await env.db.flush()  # a retraction may be waiting
        self.tally += await env.db.write(self._viewer, self._commit, built.batch, answer)
        return None

    async def _ask(self, prompt: str, system: str = "") -> Json:
        answer = await self._env.models.ask(
            PURPOSE,
            system=system or request.instructions(self._sections),
            prompt=prompt,
            session=self._source.chat["session"],
            provider=self._env.settings.digest.provider,
        )
        return parse_object(answer)

    def _commit(self, db: Db, batch: Batch, answer: Json) -> Counter[str]:
        ids = [line.message_id for line in batch.lines.values()]
        people = list(batch.people.values())
        if (
            request.as_lines(request.read_lines(db, self._source, ids)) != batch.lines
            or SQL.willing.column(db, chat=batch.chat_id, people=people) != people
            or not ids
        ):
            # Any part of the answer may repeat what was erased. The rest is asked about again.
            return Counter()
        batch.tally.clear()
        for section in self._sections:
            if section.instructions():
                attempt(db, section.apply, batch, answer)
        dropped = batch.tally["dropped"]
        kept = batch.tally.total() - dropped
        # Whatever took a fact from these lines has, as a rule, taken their summary too.
        state = self._source.state
        SQL.mark.run(db, ids=ids, state=state, new="resummarise" if state == "relearn" else "done")
        SQL.record.run(
            db, chat=batch.chat_id, now=self._env.clock.now(), kept=kept, dropped=dropped
        )
        logger.debug(
            "Chat %d: digested %d messages: %s", batch.chat_id, len(ids), dict(batch.tally)
        )
        return Counter(done=len(ids), kept=kept, dropped=dropped)

    def _give_up(self, db: Db, ids: list[int], state: str, error: ModelError) -> None:
        SQL.mark.run(db, ids=ids, state=self._source.state, new=state)
        jobs.note_fault(db, PURPOSE, self._env.clock.now(), f"{len(ids)} {state}: {error}")
        self.tally[state] += len(ids)


def _has_words(batch: Batch) -> bool:
    """Pictures and the bot's own lines are not worth a call."""
    return any(
        line.person_id and words(own_words(line.text[:2000])) for line in batch.lines.values()
    )
