"""The gate, which weighs each logged message and picks the few that deserve a decision."""

from itertools import takewhile

from ..core import jobs
from ..core.chats import Logged
from ..core.clock import MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.text.stopwords import topic_terms
from ..core.text.terms import fold
from . import check_ins, distress, reading, state
from .state import DECIDE, SQL, State

LOOK_BACK = 20  # lines
LATE = 3 * MINUTE  # after this, a message is not worth answering
WATCH_DELAY = 20  # seconds
DEAF_BACKOFF = 3  # from this level, not even its name overdraws
SPARE_DECISIONS = 2  # in hand, before one is spent on watching
TURN_LINES = 3  # how many of a speaker's lines continue a turn that the bot answered
SUBSTANCE = 3  # topic terms
WEIGHTS = {
    "name": 2.0,
    "opener": 2.0,  # the first line after the bot opened a topic
    "distress": state.STRONG,  # says that they are having a hard time
    "turn": 0.8,  # from someone whom the bot has just answered
    "next": 0.4,  # straight after the bot's line
    "echo": 0.3,  # takes up words of that line
    "watched_person": 0.8,
    "watched_word": 0.8,
    "question": 0.5,
    "to_the_room": 0.4,
    "advice": 0.3,
    "substance": 0.2,
    "memory": 0.3,  # looked up later, and only where it would tip the balance
    "to_one": -0.4,  # asks a "you" that is not the bot
    "engaged": -0.6,  # another member is talking with them
    "talkative": -0.3,  # the bot has had over a third of the recent lines
}
FOLLOWING = {"opener", "turn", "next", "watched_person", "watched_word"}


class Gate:
    def __init__(self, env: Env) -> None:
        self._env = env

    def hear(self, db: Db, logged: Logged) -> None:
        """Runs in the transaction that logs a message."""
        if not logged.message.group:
            check_ins.hear(db, self._env, logged)
            return
        check_ins.hear_in_group(db, self._env, logged)
        if not state.is_on(self._env, state.load(db, logged.chat_id)):
            return
        with state.changing(db, logged.chat_id) as group:
            state.keep_timer(db, self._env, group)
            if not logged.person_id:
                self._hear_bot(db, group, logged)
            elif why := self._hear_member(db, group, logged):
                group.hold(why, self._env.clock.now())

    def obstacle(self, group: State, signals: set[str], score: float) -> str:
        """What keeps a message with this score from a decision, if anything."""
        rules, now = self._env.settings.proactive, self._env.clock.now()
        if why := state.silenced(self._env, group):
            return why
        if group.streak >= rules.max_boosted_replies:
            return "streak"
        # Being called by name, or answered, is heard even when overdrawn, unless that is in vain.
        owed = signals & {"name", "opener"} or (group.streak and {"turn", "next"} <= signals)
        bar = group.bar(rules, now, in_talk=bool(signals & FOLLOWING - {"next"}))
        if score >= bar or (owed and group.backoff_now(rules, now) < DEAF_BACKOFF):
            return ""
        return "weak" if group.in_hand(rules, now) >= 1 else "spent"

    def _hear_bot(self, db: Db, group: State, logged: Logged) -> None:
        """The host has answered someone. A silent decision then notes what to listen for."""
        rules, now = self._env.settings.proactive, self._env.clock.now()
        group.spoke_at, group.backoff = now, max(group.backoff - 1, 0)
        SQL.drop_candidate.run(db, chat=group.chat_id)
        spare = group.in_hand(rules, now) >= SPARE_DECISIONS
        if logged.message.to_bot and spare and not state.silenced(self._env, group):
            self._set_candidate(
                db, group, logged.id, mode="watch", signals=set(), score=0, wait=WATCH_DELAY
            )

    def _hear_member(self, db: Db, group: State, logged: Logged) -> str:
        """Returns why the message did not pass, if that is news."""
        rules, now = self._env.settings.proactive, self._env.clock.now()
        lines = state.lines(db, group.chat_id, LOOK_BACK)
        opener = group.awaits_answer(rules, now)
        group.earn(rules)
        group.declined = 0
        if opener or group.opened_at < self._env.clock.midnight():
            group.unanswered = 0
        rested = now - group.spoke_at > rules.boost_duration * MINUTE
        speakers = {line["person_id"] for line in lines}
        if rested or (None not in speakers and len(speakers) > 1):
            group.streak = 0
        # One that was overtaken on its way is weighed against the lines before it.
        while lines and lines[-1]["id"] != logged.id:
            lines.pop()
        if not lines or now - logged.message.sent_at > LATE:
            return ""
        if logged.message.to_bot:  # the host will answer, with the earlier lines in view
            SQL.drop_candidate.run(db, chat=group.chat_id)
            return ""

        candidate = SQL.candidate.row(db, chat=group.chat_id)
        answered = candidate and self._is_settled(candidate, lines)
        if answered:
            SQL.drop_candidate.run(db, chat=group.chat_id)
        why = self._consider(
            db, group, logged, lines=lines, candidate=None if answered else candidate, opener=opener
        )
        return "answered" if answered else why

    def _is_settled(self, candidate: Row, lines: list[Row]) -> bool:
        signals = set(candidate["signals"].split())
        for_anyone = signals.isdisjoint({"name", "opener", "turn"})
        is_open = for_anyone and bool(signals & {"question", "distress"})
        question = next((line for line in lines if line["id"] == candidate["message_id"]), None)
        return is_open and (not question or reading.settles(question, lines))

    def _consider(
        self,
        db: Db,
        group: State,
        logged: Logged,
        *,
        lines: list[Row],
        candidate: Row | None,
        opener: bool,
    ) -> str:
        rules = self._env.settings.proactive
        text = reading.plain(logged.text)
        if reading.is_command(logged.text, rules.command_prefixes):
            return "command"
        if self._is_for_another(db, logged, text, lines[-1]):
            return "addressed"
        signals = self._signals(db, group, text, lines) | ({"opener"} if opener else set())
        if signals & {"name", "opener", "turn", "next"}:
            signals.discard("to_one")
        expected = signals & {"name", "opener", "watched_person"}
        if reading.quality(text) < rules.quality_threshold and not expected:
            return "trivial"
        wanted = expected or signals & {"watched_word", "to_the_room", "distress"}
        if not wanted and reading.is_tight_exchange(lines):
            return "exchange"
        score = round(sum(WEIGHTS[signal] for signal in signals), 2)
        if why := self.obstacle(group, signals, score + WEIGHTS["memory"]):
            return why
        if not candidate or score > candidate["score"]:
            mode = "follow_up" if signals & FOLLOWING else "chime_in"
            theirs = mode == "chime_in" and "name" not in signals
            wait = rules.question_wait if theirs else rules.follow_up_aggregate_window
            self._set_candidate(
                db, group, logged.id, mode=mode, signals=signals, score=score, wait=wait
            )
        return ""

    def _is_for_another(self, db: Db, logged: Logged, text: str, line: Row) -> bool:
        if text.lstrip("@").startswith(tuple(map(fold, self._env.settings.general.bot_names))):
            return False
        names = SQL.named.column(
            db,
            chat=logged.chat_id,
            speaker=logged.person_id,
            text=logged.text[: reading.MAX_CHARACTERS],
        )
        return bool(logged.message.mentions) or reading.is_for_a_member(line, names)

    def _signals(self, db: Db, group: State, text: str, lines: list[Row]) -> set[str]:
        settings, now = self._env.settings, self._env.clock.now()
        *before, line = lines
        speaker = line["person_id"]
        before = [
            one
            for one in before
            if now - one["sent_at"] <= settings.proactive.follow_up_ttl * MINUTE
        ]
        own = [one for one in before if not one["person_id"]]
        since = list(takewhile(lambda one: one["person_id"], reversed(before)))
        # The lines since the bot last answered this speaker.
        thread = list(
            takewhile(
                lambda one: one["person_id"] or one["replied_person_id"] != speaker,
                reversed(before),
            )
        )
        others = [one for one in thread if one["person_id"] not in (None, speaker)]
        watched = SQL.watched.rows(db, chat=group.chat_id, now=now)
        found = {
            "name": any(reading.contains(text, name) for name in settings.general.bot_names),
            "turn": len(thread) < len(before)
            and sum(one["person_id"] == speaker for one in thread) < TURN_LINES,
            "next": own and len(since) < 2 and all(one["person_id"] == speaker for one in since),
            "echo": own and reading.shares_topic(text, own[-1]["text"]),
            "watched_person": any(one["person_id"] == speaker for one in watched),
            "watched_word": any(reading.contains(text, w["word"]) for w in watched if w["word"]),
            "substance": len(topic_terms(text)) >= SUBSTANCE,
            "distress": distress.is_voiced(text),
            "engaged": any(reading.is_for(one, line) for one in others),
            "talkative": len(own) > max(len(before) / 3, 2),
        }
        return {name for name, present in found.items() if present} | reading.question_signals(text)

    def _set_candidate(
        self,
        db: Db,
        group: State,
        line: int,
        *,
        mode: str,
        signals: set[str],
        score: float,
        wait: int,
    ) -> None:
        gap = self._env.settings.proactive.trigger_min_interval // (2 if mode == "follow_up" else 1)
        due = max(self._env.clock.now() + wait, group.decided_at + gap)
        noticed = " ".join(signal for signal in WEIGHTS if signal in signals)
        SQL.set_candidate.run(
            db,
            chat=group.chat_id,
            message=line,
            mode=mode,
            signals=noticed,
            score=score,
            due_at=due,
        )
        jobs.schedule(db, DECIDE, group.chat_id, at=due)
