"""A chat's counters, and the limits that they set. A limit is named by a code; '' is none."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import NamedTuple

from ..core import jobs
from ..core.clock import MINUTE, Clock
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.settings.proactive import Proactive


class Willingness(NamedTuple):
    earning: float  # how fast decisions are earned
    bar: float  # the score that a message needs


SQL = Queries("proactive")
DECIDE, OPEN = "speak", "initiate"  # the jobs
WILLINGNESS = {
    "low": Willingness(earning=0.5, bar=0.95),
    "medium": Willingness(earning=1.0, bar=0.7),
    "high": Willingness(earning=2.5, bar=0.45),
}
MOST_IN_HAND, MOST_OVERDRAWN = 3, 2
MOST_BACKOFF = 5
STRONG = 1.2  # a score that may overdraw
BACKOFF_FACTOR = 1.05  # on the bar, for each level
THRIFT = 0.3  # the bar's rise for each decision that is no longer in hand
RETRY_OPENER = 30 * MINUTE
MOST_DOUBLINGS, MOST_DOUBLINGS_WITH_PLAN = 10, 2  # of that wait
CHECK_IN_HOURS = range(9, 22)


@dataclass
class State:
    """A row of `proactive`, where the fields are explained."""

    chat_id: int
    enabled: bool = False
    willingness: str = "medium"
    seen: int = 0
    calls: int = 0
    allowance: float = MOST_IN_HAND
    backoff: int = 0
    streak: int = 0
    decided_at: int = 0
    spoke_at: int = 0
    drifted_at: int = 0
    cooldown_until: int = 0
    held: str = ""
    held_at: int = 0
    opened_at: int = 0
    openers: int = 0
    unanswered: int = 0
    declined: int = 0
    # Read from `chat` and `person`, and not saved.
    private: bool = False
    invited: bool = False  # its person has asked for check-ins
    barred_until: int = 0  # the platform has muted or removed the bot, or a send has failed

    def is_barred(self, now: int) -> bool:
        return now < self.barred_until

    def hold(self, why: str, now: int) -> None:
        self.held, self.held_at = why, now

    def cool_down(self, minutes: int, now: int) -> None:
        """This never shortens a cooldown."""
        self.cooldown_until = max(self.cooldown_until, now + minutes * MINUTE)

    def rests(self, rules: Proactive, now: int) -> int:
        """How many spells of `default_t` have gone by without a decision."""
        return max(now - self.decided_at, 0) // (rules.default_t * MINUTE)

    def backoff_now(self, rules: Proactive, now: int) -> int:
        return max(self.backoff - self.rests(rules, now), 0)

    def in_hand(self, rules: Proactive, now: int) -> float:
        return max(self.allowance, 0) if self.rests(rules, now) else self.allowance

    def boost(self, rules: Proactive, now: int) -> float:
        faded = min(max(now - self.spoke_at, 0) / (rules.boost_duration * MINUTE), 1)
        return rules.boost_factor + (1 - rules.boost_factor) * faded

    def earn(self, rules: Proactive) -> None:
        earned = WILLINGNESS[self.willingness].earning / rules.default_n
        self.seen += 1
        self.allowance = min(self.allowance + earned, MOST_IN_HAND)

    def spend(self, rules: Proactive, now: int, cost: int) -> None:
        self.allowance = max(self.in_hand(rules, now) - cost, -MOST_OVERDRAWN)
        self.backoff, self.decided_at = self.backoff_now(rules, now), now

    def bar(self, rules: Proactive, now: int, *, in_talk: bool) -> float:
        """The score that a message needs. The last calls in hand are kept for the best ones,
        and the very last for someone who is talking with the bot."""
        hand = self.in_hand(rules, now)
        if hand < (1 - MOST_OVERDRAWN if in_talk else 0):
            return float("inf")
        usual = WILLINGNESS[self.willingness].bar * BACKOFF_FACTOR ** self.backoff_now(rules, now)
        if hand < 1:
            return max(usual, STRONG)
        thrift = 1 + THRIFT * (MOST_IN_HAND - hand)
        return min(usual * thrift * self.boost(rules, now), max(usual, STRONG))

    def openers_today(self, clock: Clock) -> int:
        return self.openers if self.opened_at >= clock.midnight() else 0

    def awaits_answer(self, rules: Proactive, now: int) -> bool:
        patience = rules.proactive_pending_timeout * MINUTE
        return bool(self.unanswered) and now < self.opened_at + patience


def load(db: Db, chat_id: int) -> State:
    counters = SQL.state.row(db, chat=chat_id) or {"chat_id": chat_id}
    circumstances = SQL.circumstances.row(db, chat=chat_id) or {}
    return State(**counters, **circumstances)


@contextmanager
def changing(db: Db, chat_id: int) -> Iterator[State]:
    state = load(db, chat_id)
    yield state
    SQL.save.run(db, **asdict(state))


def lines(db: Db, chat_id: int, limit: int, *, window: bool = False) -> list[Row]:
    """Oldest first. With `window`, none from before /new or /reset."""
    return list(reversed(SQL.lines.rows(db, chat=chat_id, limit=limit, window=window)))


def decisions(
    db: Db, chat_id: int | None, limit: int, offset: int = 0, outcome: str | None = None
) -> list[Row]:
    return SQL.decisions.rows(db, chat=chat_id, outcome=outcome, limit=limit, offset=offset)


def watch(
    db: Db,
    env: Env,
    chat_id: int,
    people: list[int],
    *,
    words: Sequence[str] = (),
    decision: int | None = None,
) -> None:
    until = env.clock.now() + env.settings.proactive.follow_up_ttl * MINUTE
    SQL.watch.run(
        db, chat=chat_id, people=people, words=list(words), decision=decision, until=until
    )


def is_on(env: Env, state: State) -> bool:
    rules = env.settings.proactive
    if state.private:
        return bool(rules.enabled and rules.check_ins and state.invited)
    return bool(rules.enabled and state.enabled)


def may_open(env: Env, state: State) -> bool:
    """Whether the switches allow openers in this group, or check-ins in this private chat."""
    return is_on(env, state) and bool(state.private or env.settings.proactive.proactive_enabled)


def keep_timer(db: Db, env: Env, state: State) -> None:
    if may_open(env, state):
        jobs.ensure(db, OPEN, state.chat_id, at=env.clock.now())


def is_muted(period: str, clock: Clock) -> bool:
    if not period:
        return False
    numbers, now = [int(number) for number in re.findall(r"\d+", period)], clock.local()
    start, end, time = numbers[:2], numbers[2:], [now.hour, now.minute]
    return start <= time < end if start <= end else not end <= time < start


def silenced(env: Env, state: State) -> str:
    """What rules out every kind of decision."""
    rules = env.settings.proactive
    limits = {
        "off": not is_on(env, state),
        "barred": state.is_barred(env.clock.now()),
        "muted": is_muted(rules.mute_period, env.clock),
        "cooldown": env.clock.now() < state.cooldown_until,
    }
    return next((code for code, reached in limits.items() if reached), "")


def opener_limit(env: Env, state: State, last_line_at: int, *, plan: bool) -> str:
    """What rules out an opener or a check-in."""
    rules, now = env.settings.proactive, env.clock.now()
    quiet = rules.proactive_quiet_minutes
    if state.drifted_at >= last_line_at - rules.follow_up_ttl * MINUTE:
        quiet = min(quiet, rules.proactive_drift_delay)
    # A group that stays dead is asked about ever more rarely, unless there is news.
    most_doublings = MOST_DOUBLINGS_WITH_PLAN if plan else MOST_DOUBLINGS
    retry = RETRY_OPENER * 2 ** min(max(state.declined - 1, 0), most_doublings)
    most_ignored = 1 if state.private else rules.proactive_max_streak
    limits = {
        "openers_off": not may_open(env, state),
        "nothing_to_ask": state.private and not plan,
        "unsociable_hour": state.private and env.clock.local().hour not in CHECK_IN_HOURS,
        "no_history": not last_line_at,
        "awaiting": state.awaits_answer(rules, now),
        "ignored": state.unanswered >= most_ignored,
        "daily": state.openers_today(env.clock) >= rules.proactive_max_per_day,
        "spacing": now < state.opened_at + rules.proactive_min_interval * MINUTE,
        "not_quiet": now < last_line_at + quiet * MINUTE,
        "declined": state.declined and now < state.decided_at + retry,
    }
    return silenced(env, state) or next((code for code, reached in limits.items() if reached), "")
