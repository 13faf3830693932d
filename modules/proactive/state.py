"""A group's counters, and the limits that they set. A limit is named by a code; '' is none."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from ..core.clock import MINUTE, Clock
from ..core.db.queries import Db, Queries, Row
from ..core.env import Env
from ..core.settings.proactive import Proactive

SQL = Queries("proactive")
# How fast decisions are earned, and the score that a message needs.
WILLINGNESS = {"low": (0.5, 0.95), "medium": (1.0, 0.7), "high": (2.5, 0.45)}
MOST_IN_HAND, MOST_OVERDRAWN = 3, 2
MOST_BACKOFF = 5
STRONG = 1.2  # a score that may overdraw
RETRY_OPENER = 30 * MINUTE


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
        earned = WILLINGNESS[self.willingness][0] / rules.default_n
        self.seen, self.allowance = self.seen + 1, min(self.allowance + earned, MOST_IN_HAND)

    def spend(self, rules: Proactive, now: int, cost: int) -> None:
        self.allowance = max(self.in_hand(rules, now) - cost, -MOST_OVERDRAWN)
        self.backoff, self.decided_at = self.backoff_now(rules, now), now

    def bar(self, rules: Proactive, now: int, *, in_talk: bool) -> float:
        """The score that a message needs. The last calls in hand are kept for the best ones,
        and the very last for someone who is talking with the bot."""
        hand = self.in_hand(rules, now)
        if hand < (1 - MOST_OVERDRAWN if in_talk else 0):
            return float("inf")
        usual = WILLINGNESS[self.willingness][1] * 1.05 ** self.backoff_now(rules, now)
        if hand < 1:
            return max(usual, STRONG)
        thrift = 1 + 0.3 * (MOST_IN_HAND - hand)
        return min(usual * thrift * self.boost(rules, now), max(usual, STRONG))

    def openers_today(self, clock: Clock) -> int:
        return self.openers if self.opened_at >= clock.midnight() else 0

    def awaits_answer(self, rules: Proactive, now: int) -> bool:
        patience = rules.proactive_pending_timeout * MINUTE
        return bool(self.unanswered) and now < self.opened_at + patience


def load(db: Db, chat_id: int) -> State:
    return State(**SQL.state.row(db, chat=chat_id) or {"chat_id": chat_id})


@contextmanager
def changing(db: Db, chat_id: int) -> Iterator[State]:
    yield (state := load(db, chat_id))
    SQL.save.run(db, **asdict(state))


def lines(db: Db, chat_id: int, limit: int, *, window: bool = False) -> list[Row]:
    """Oldest first. With `window`, none from before /new or /reset."""
    return SQL.lines.rows(db, chat=chat_id, limit=limit, window=window)[::-1]


def decisions(
    db: Db, chat_id: int | None, limit: int, offset: int = 0, outcome: str | None = None
) -> list[Row]:
    return SQL.decisions.rows(db, chat=chat_id, outcome=outcome, limit=limit, offset=offset)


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
        "off": not (rules.enabled and state.enabled),
        "muted": is_muted(rules.mute_period, env.clock),
        "cooldown": env.clock.now() < state.cooldown_until,
    }
    return next((code for code, reached in limits.items() if reached), "")


def opener_limit(env: Env, state: State, last_line_at: int, *, plan: bool) -> str:
    """What rules out an opener."""
    rules, now = env.settings.proactive, env.clock.now()
    quiet = rules.proactive_quiet_minutes
    if state.drifted_at >= last_line_at - rules.follow_up_ttl * MINUTE:
        quiet = min(quiet, rules.proactive_drift_delay)
    # A group that stays dead is asked about ever more rarely, unless there is news.
    retry = RETRY_OPENER << min(max(state.declined - 1, 0), 2 if plan else 10)
    limits = {
        "openers_off": not rules.proactive_enabled,
        "no_history": not last_line_at,
        "awaiting": state.awaits_answer(rules, now),
        "ignored": state.unanswered >= rules.proactive_max_streak,
        "daily": state.openers_today(env.clock) >= rules.proactive_max_per_day,
        "spacing": now < state.opened_at + rules.proactive_min_interval * MINUTE,
        "not_quiet": now < last_line_at + quiet * MINUTE,
        "declined": state.declined and now < state.decided_at + retry,
    }
    return silenced(env, state) or next((code for code, reached in limits.items() if reached), "")
