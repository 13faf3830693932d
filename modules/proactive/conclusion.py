"""What follows a decision: the last checks on its message, the counters, and the record."""

from itertools import takewhile

from ..core import log
from ..core.clock import DAY, MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.text.stopwords import similarity
from . import plans, reading, state
from .decision import Decision, Place, Scene
from .gate import LOOK_BACK
from .state import SQL, State

REPEAT = 0.7  # the similarity to one of its recent lines at which the bot would repeat itself
FIRST_PAUSE, LONGEST_PAUSE = 10 * MINUTE, DAY  # after sends that fail
RECORDS_READ = 50  # when counting those


def conclude(
    db: Db, env: Env, place: Place, scene: Scene, decision: Decision, *, shown_from: int
) -> str:
    """Returns the outcome. A line is logged before it is sent, so that any answer comes after it."""
    intact = SQL.is_intact.value(db, id=scene.id)
    if intact is None:  # the whole chat has gone
        return "erased"
    if not intact:
        decision = Decision("erased")
    outcome, said = decision.outcome, None
    lines = state.lines(db, place.id, LOOK_BACK)
    with state.changing(db, place.id) as group:
        if outcome == "spoke":
            outcome = _veto(db, env, group, scene, decision.message, lines) or outcome
        if outcome == "spoke":
            said = log.add_bot_line(
                db,
                place.id,
                text=decision.message,
                at=max([env.clock.now(), *(line["sent_at"] for line in lines)]),
                persona=place.persona.id,
                reply_to=scene.candidate["id"] if scene.candidate else None,
            )
            SQL.drop_candidate.run(db, chat=place.id)
        _count(env, group, scene.mode, outcome=outcome, cooldown=decision.cooldown)
    SQL.conclude.run(
        db,
        id=scene.id,
        outcome=outcome,
        said=said,
        topic=decision.topic,
        reason=decision.reason,
        shown_from=shown_from,
    )
    if scene.plan:
        plans.note_outcome(db, env.clock, group, scene.plan, outcome)
    if outcome == "drifted":
        SQL.unwatch.run(db, chat=place.id, people=None)
    elif outcome in ("spoke", "silent", "watched") and not scene.private:
        SQL.unwatch_decided.run(db, chat=place.id)
        state.watch(db, env, place.id, decision.people, words=decision.words, decision=scene.id)
    return outcome


def take_back(db: Db, env: Env, place: Place, scene: Scene) -> None:
    """The message was not delivered. Each such failure in a row doubles the pause that follows."""
    SQL.unsay.run(db, id=scene.id)
    outcomes = [one["outcome"] for one in state.decisions(db, place.id, RECORDS_READ)]
    if not outcomes:  # the whole chat has gone
        return
    failures = list(takewhile(lambda outcome: outcome != "spoke", outcomes)).count("unsent")
    pause = min(FIRST_PAUSE * 2 ** (failures - 1), LONGEST_PAUSE)
    SQL.bar.run(db, chat=place.id, until=env.clock.now() + pause)
    if scene.mode == "initiate":
        with state.changing(db, place.id) as group:
            group.unanswered = max(group.unanswered - 1, 0)
    if scene.plan:
        SQL.unask_plan.run(db, id=scene.plan["id"])


def _veto(db: Db, env: Env, group: State, scene: Scene, text: str, lines: list[Row]) -> str:
    """Why a message that the model wrote is not to be sent after all."""
    if not scene.forced and (why := state.silenced(env, group)):
        return why
    if not text or reading.is_command(text, env.settings.proactive.command_prefixes):
        return "unusable"
    if scene.plan and not SQL.plan_stands.value(db, id=scene.plan["id"]):
        return "erased"
    # Another interview deserves the same question as the last one.
    since = scene.plan["said_at"] if scene.plan and scene.private else 0
    own = [line for line in lines if not line["person_id"] and line["sent_at"] >= since]
    if any(similarity(text, str(line["text"])) > REPEAT for line in own):
        return "repeat"
    if scene.candidate:
        moved_on = reading.has_moved_on(scene.candidate, text, lines, scene.last_id)
    else:
        moved_on = any(line["id"] > scene.last_id for line in lines)
    return "moved_on" if moved_on else ""


def _count(env: Env, group: State, mode: str, *, outcome: str, cooldown: int) -> None:
    now = env.clock.now()
    if outcome != "over_budget":
        group.calls += 1
    if cooldown:
        group.cool_down(cooldown, now)
    if outcome == "drifted":
        group.drifted_at = now
    if outcome == "spoke":
        group.spoke_at = now
        group.backoff = group.drifted_at = 0
    if outcome == "spoke" and mode == "initiate":
        group.openers = group.openers_today(env.clock) + 1
        group.opened_at = now
        group.unanswered += 1
        group.declined = 0
    elif outcome == "spoke":
        group.streak += 1
    elif mode in ("chime_in", "follow_up"):
        group.backoff = min(group.backoff + 1, state.MOST_BACKOFF)
