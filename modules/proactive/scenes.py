"""Setting a decision's scene. Its record and cost are committed first, so a crash repeats nothing."""

from dataclasses import replace

from ..core.clock import MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.names import Names
from ..prompt import Composer
from . import plans, state
from .decision import Place, Scene
from .gate import LATE, LOOK_BACK, WEIGHTS, Gate
from .state import SQL, State

RELEVANT = 0.8  # the relevance at which recall counts as the signal "memory"


class Scenes:
    def __init__(self, env: Env, composer: Composer, gate: Gate) -> None:
        self._env, self._composer, self._gate = env, composer, gate

    def for_candidate(self, db: Db, place: Place, candidate: Row) -> Scene | None:
        """None if it no longer deserves a decision."""
        if SQL.candidate.row(db, chat=place.id) != candidate:
            return None
        SQL.drop_candidate.run(db, chat=place.id)
        now = self._env.clock.now()
        window = state.lines(db, place.id, self._env.settings.proactive.window_size, window=True)
        line = next((one for one in window if one["id"] == candidate["message_id"]), None)
        signals, score = candidate["signals"].split(), candidate["score"]
        with state.changing(db, place.id) as group:
            if line is None or now > candidate["due_at"] + LATE:
                why = "moved_on"
            elif candidate["mode"] == "watch":
                why = state.silenced(self._env, group)
            elif why := self._gate.obstacle(group, set(signals), score):
                shown = {one["id"] for one in window}
                if self._composer.relevance(db, line, shown) >= RELEVANT:
                    signals.append("memory")
                    why = self._gate.obstacle(group, set(signals), score + WEIGHTS["memory"])
            if why:
                group.hold(why, now)
                return None
            scene = self._begin(db, place, group, mode=candidate["mode"], signals=signals)
            return replace(scene, candidate=line)

    def for_opener(self, db: Db, place: Place, *, forced: bool) -> Scene | str:
        """The scene, or the limit that stands in the way."""
        group = state.load(db, place.id)
        if forced and group.is_barred(self._env.clock.now()):
            return "barred"
        if not forced and (why := self.opener_limit(db, group)):
            return why
        plan = plans.due(db, self._env.clock, group)
        signals = ["forced" if forced else "quiet"]
        if plan:
            signals.append("plan")
        with state.changing(db, place.id) as group:
            group.declined += 1  # until it is known to have spoken
            scene = self._begin(db, place, group, mode="initiate", signals=signals)
            return replace(scene, plan=plan, forced=forced)

    def opener_limit(self, db: Db, group: State) -> str:
        last = max((line["sent_at"] for line in state.lines(db, group.chat_id, 1)), default=0)
        plan = plans.due(db, self._env.clock, group)
        return state.opener_limit(self._env, group, last, plan=plan is not None)

    def _begin(self, db: Db, place: Place, group: State, *, mode: str, signals: list[str]) -> Scene:
        rules, now = self._env.settings.proactive, self._env.clock.now()
        anchor = self._anchor(db, group)
        group.spend(rules, now, cost=0 if mode == "initiate" else 1)
        record = SQL.begin.value(
            db,
            chat=place.id,
            persona=place.persona.id,
            now=now,
            mode=mode,
            signals=" ".join(signals),
        )
        latest = state.lines(db, place.id, LOOK_BACK)
        return Scene(
            record,
            mode,
            names=Names(db),
            # A check-in must see whether they have told how it went, even before a /new.
            lines=state.lines(db, place.id, rules.window_size, window=not group.private),
            last_id=max((line["id"] for line in latest), default=0),
            anchor=anchor,
            willingness=group.willingness,
            private=group.private,
        )

    def _anchor(self, db: Db, group: State) -> Row | None:
        """The previous decision, while its topic is fresh."""
        stale = self._env.clock.now() - self._env.settings.proactive.follow_up_ttl * MINUTE
        for last in state.decisions(db, group.chat_id, 1):
            if last["topic"] and last["decided_at"] > max(stale, group.drifted_at):
                return last
        return None
