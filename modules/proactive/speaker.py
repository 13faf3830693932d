"""The jobs that turn a candidate, or a long quiet, into a decision and perhaps a message."""

from dataclasses import dataclass, replace

from ..core import chats, jobs, log
from ..core.chats import Caller
from ..core.clock import DAY, MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.language import logger
from ..core.models.gateway import ModelError, OverBudget
from ..core.names import Names
from ..core.ports import Incoming, Persona
from ..core.text.stopwords import similarity
from ..core.text.tokens import fit
from ..core.transcript import by_day, message_line
from ..core.visibility import Viewer
from ..prompt import Composer
from ..style import shaping
from . import reading, state
from .decision import INSTRUCTIONS, Decision, Scene, read_answer, write_prompt
from .floor import Floor
from .gate import DECIDE, LATE, LOOK_BACK, OPEN, WEIGHTS, Gate
from .state import SQL, State

DEADLINE = 60  # seconds; a slower answer would come too late anyway
LINE_TOKENS = 200
RELEVANT = 0.8
PLAN_DAYS = 3  # how long after a plan it may still be asked about


@dataclass(frozen=True)
class Place:
    chat: Row
    persona: Persona

    @property
    def id(self) -> int:
        return int(self.chat["id"])

    @property
    def viewer(self) -> Viewer:
        return Viewer(self.id, self.persona.id)


class Speaker:
    def __init__(self, env: Env, composer: Composer) -> None:
        self._env, self._composer = env, composer
        self.gate, self.floor = Gate(env), Floor(env)
        env.jobs.register(DECIDE, self._answer_candidate)
        env.jobs.register(OPEN, self._check_quiet)

    def resume(self, db: Db) -> None:
        """Openers wait a little, since the host's platforms and providers come up after Amber."""
        if self._env.settings.proactive.proactive_enabled:
            for chat_id in SQL.enabled_chats.column(db):
                jobs.schedule(db, OPEN, chat_id, at=self._env.clock.now() + MINUTE, postpone=True)

    async def initiate(self, chat_id: int, *, forced: bool) -> str:
        """Try an opener. Returns the outcome, or the limit that stood in the way."""
        if not (place := await self._place(chat_id)):
            return "host_off"
        scene = await self._env.db.write(place.viewer, self._open_scene, place, forced)
        return scene if isinstance(scene, str) else await self._decide(place, scene)

    def opener_limit(self, db: Db, group: State) -> str:
        last = max((line["sent_at"] for line in state.lines(db, group.chat_id, 1)), default=0)
        plan = bool(self._past_plan(db, group.chat_id))
        return state.opener_limit(self._env, group, last, plan=plan)

    async def _check_quiet(self, chat_id: int) -> int | None:
        rules = self._env.settings.proactive
        group = await self._env.db.read(None, state.load, chat_id)
        if not (rules.enabled and rules.proactive_enabled and group.enabled):
            return None
        await self.initiate(chat_id, forced=False)
        return self._env.clock.now() + rules.proactive_check_interval * MINUTE

    async def _answer_candidate(self, chat_id: int) -> int | None:
        env = self._env
        if not (place := await self._place(chat_id)):
            env.db.later(SQL.drop_candidate.run, chat=chat_id)
            return None
        if not (candidate := await env.db.read(place.viewer, SQL.candidate.row, chat=chat_id)):
            return None
        if env.clock.now() < candidate["due_at"] or self.floor.is_busy(place.chat, candidate):
            return max(int(candidate["due_at"]), env.clock.now() + 1)
        await env.db.flush()  # the host may have taken it a moment ago
        if scene := await env.db.write(place.viewer, self._candidate_scene, place, candidate):
            await self._decide(place, scene)
        return None

    async def _place(self, chat_id: int) -> Place | None:
        """None where the host's settings, or Amber's, keep the bot out."""
        env = self._env
        chat = await env.db.read(Viewer(chat_id, alone=True), chats.get_chat, chat_id)
        if (
            chat
            and chat["session"]
            and await env.host.may_speak(chat["session"], chat["external_id"])
        ):
            return Place(chat, await env.host.persona(chat["session"]))
        return None

    # Setting the scene. The record and the cost are committed first, so a crash repeats nothing.

    def _candidate_scene(self, db: Db, place: Place, candidate: Row) -> Scene | None:
        if SQL.candidate.row(db, chat=place.id) != candidate:
            return None
        SQL.drop_candidate.run(db, chat=place.id)
        now, signals, score = (
            self._env.clock.now(),
            candidate["signals"].split(),
            candidate["score"],
        )
        lines = state.lines(db, place.id, 100, window=True)
        at = next(
            (n for n, line in enumerate(lines) if line["id"] == candidate["message_id"]), None
        )
        size = self._env.settings.proactive.window_size
        with state.changing(db, place.id) as group:
            if at is None or len(lines) - at > size or now > candidate["due_at"] + LATE:
                why = "moved_on"
            elif candidate["mode"] == "watch":
                why = state.silenced(self._env, group)
            elif why := self.gate.obstacle(group, set(signals), score):
                shown = {line["id"] for line in lines[-size:]}
                if self._composer.relevance(db, lines[at], shown) >= RELEVANT:
                    signals.append("memory")
                    why = self.gate.obstacle(group, set(signals), score + WEIGHTS["memory"])
            if why or at is None:
                group.hold(why, now)
                return None
            return replace(
                self._begin(db, place, group, candidate["mode"], signals), candidate=lines[at]
            )

    def _open_scene(self, db: Db, place: Place, forced: bool) -> Scene | str:
        group = state.load(db, place.id)
        if not forced and (why := self.opener_limit(db, group)):
            return why
        plan = self._past_plan(db, place.id)
        signals = ["forced" if forced else "quiet", *["plan"] * bool(plan)]
        with state.changing(db, place.id) as group:
            group.declined += 1  # until it is known to have spoken
            scene = self._begin(db, place, group, "initiate", signals)
            return replace(scene, plan=plan, forced=forced)

    def _past_plan(self, db: Db, chat_id: int) -> Row | None:
        now = self._env.clock.now()
        return SQL.past_plan.row(db, chat=chat_id, since=now - PLAN_DAYS * DAY, now=now)

    def _begin(self, db: Db, place: Place, group: State, mode: str, signals: list[str]) -> Scene:
        rules, now = self._env.settings.proactive, self._env.clock.now()
        fresh = now - rules.follow_up_ttl * MINUTE
        last = next(iter(state.decisions(db, place.id, 1)), None)
        live = last and last["topic"] and last["decided_at"] > max(fresh, group.drifted_at)
        group.spend(rules, now, cost=mode != "initiate")
        record = SQL.begin.value(
            db,
            chat=place.id,
            persona=place.persona.id,
            now=now,
            mode=mode,
            signals=" ".join(signals),
        )
        lines = state.lines(db, place.id, rules.window_size, window=True)
        last_id = max((line["id"] for line in state.lines(db, place.id, LOOK_BACK)), default=0)
        scene = Scene(record, mode, Names(db), lines, last_id, willingness=group.willingness)
        return replace(scene, anchor=last) if live else scene

    # Deciding

    async def _decide(self, place: Place, scene: Scene) -> str:
        env, rules = self._env, self._env.settings.proactive
        prompt, shown_from = await self._prompt(place, scene)
        try:
            answer = await env.models.ask(
                "proactive",
                system=INSTRUCTIONS,
                prompt=prompt,
                session=place.chat["session"],
                provider=rules.provider,
                seconds=min(DEADLINE, env.settings.general.model_timeout),
            )
            decision = read_answer(answer, scene, rules.proactive_max_message_len)
            message = self._tidy(decision.message, place.chat["platform"])
            decision = replace(decision, message=message)
        except OverBudget:
            decision = Decision("over_budget")
        except ModelError as error:
            env.db.later(jobs.note_fault, DECIDE, env.clock.now(), error)
            decision = Decision("failed")
        if decision.outcome == "spoke" and self.floor.is_busy(place.chat):
            decision = replace(decision, outcome="moved_on")
        await env.db.flush()
        outcome = await env.db.write(
            place.viewer, self._conclude, place, scene, decision, shown_from
        )
        if outcome == "spoke" and not await self._send(place, decision.message):
            await env.db.write(None, SQL.unsay.run, id=scene.id)
            outcome = "unsent"
        logger.debug("Chat %d: %s, %s", place.id, scene.mode, outcome)
        return outcome

    async def _prompt(self, place: Place, scene: Scene) -> tuple[str, int]:
        """The prompt, and the time of the oldest thing in it."""
        env, chat, candidate, plan = self._env, place.chat, scene.candidate, scene.plan
        now, known, oldest = env.clock.now(), "", env.clock.now()
        if scene.mode != "watch":
            about = [candidate] if candidate else [plan] if plan else scene.lines[-3:]
            text = " ".join(str(row["text"]) for row in about)
            message = Incoming(chat["platform"], chat["external_id"], "", "", text, now)
            person = candidate["person_id"] if candidate else plan["subject_id"] if plan else 0
            caller = Caller(replace(message, persona=place.persona.id), place.id, person, None)
            known, oldest = await self._composer.for_decision(
                caller, {m["id"] for m in scene.lines}
            )
        times = [line["sent_at"] for line in scene.lines] + [oldest]
        times += [
            plan["said_at"] if plan else now,
            scene.anchor["shown_from"] if scene.anchor else now,
        ]
        prompt = write_prompt(env, scene, place.persona.prompt, self._transcript(scene), known)
        return prompt, min(times)

    def _transcript(self, scene: Scene) -> list[str]:
        """The latest lines that fit, with the candidate marked."""
        clock, tokens = self._env.clock, self._env.settings.proactive.max_token
        rendered = [
            f"{'▶ ' * (line == scene.candidate)}{clock.local(line['sent_at']):%H:%M} "
            + message_line(line, scene.names, LINE_TOKENS)
            for line in reversed(scene.lines)
        ]
        kept = zip(reversed(scene.lines), fit(rendered, tokens), strict=False)
        return by_day([(line["sent_at"], text) for line, text in kept][::-1], clock)

    def _tidy(self, text: str, platform: str) -> str:
        adapter = self._env.host.platforms().get(platform, "")
        return shaping.shape(text, self._env.settings.replies, adapter, may_split=False)[0]

    async def _send(self, place: Place, text: str) -> bool:
        try:
            return await self._env.host.send(place.chat["session"], text)
        except Exception as error:  # each platform's library has its own kinds
            self._env.db.later(jobs.note_fault, DECIDE, self._env.clock.now(), error)
            return False

    # Concluding. The bot's line is logged before it is sent, so that any answer comes after it.

    def _conclude(
        self, db: Db, place: Place, scene: Scene, decision: Decision, shown_from: int
    ) -> str:
        if not (intact := SQL.is_intact.value(db, id=scene.id)):
            decision = Decision("erased")
        if intact is None:  # the whole chat has gone
            return decision.outcome
        now, outcome, said = self._env.clock.now(), decision.outcome, None
        lines = state.lines(db, place.id, LOOK_BACK)
        with state.changing(db, place.id) as group:
            if outcome == "spoke":
                outcome = self._veto(group, scene, decision.message, lines) or outcome
            if outcome == "spoke":
                at = max([now, *(line["sent_at"] for line in lines)])
                candidate = scene.candidate["id"] if scene.candidate else None
                said = log.add_bot_line(
                    db, place.id, decision.message, at, place.persona.id, candidate
                )
                SQL.drop_candidate.run(db, chat=place.id)
            self._count(group, scene.mode, outcome, decision.cooldown)
        if scene.plan and outcome in ("spoke", "silent", "repeat"):
            SQL.ask_plan.run(db, id=scene.plan["id"])
        record = {"topic": decision.topic, "reason": decision.reason, "shown_from": shown_from}
        SQL.conclude.run(db, id=scene.id, outcome=outcome, said=said, **record)
        if outcome == "drifted":
            SQL.unwatch.run(db, chat=place.id, people=None)
        elif outcome in ("spoke", "silent", "watched"):
            SQL.unwatch_decided.run(db, chat=place.id)
            self.watch(db, place.id, decision.people, decision.words, scene.id)
        return outcome

    def watch(
        self, db: Db, chat_id: int, people: list[int], words: list[str], decision: int | None
    ) -> None:
        until = self._env.clock.now() + self._env.settings.proactive.follow_up_ttl * MINUTE
        SQL.watch.run(db, chat=chat_id, people=people, words=words, decision=decision, until=until)

    def _veto(self, group: State, scene: Scene, text: str, lines: list[Row]) -> str:
        """Why a message that the model wrote is not to be sent after all."""
        if not scene.forced and (why := state.silenced(self._env, group)):
            return why
        if not text or reading.is_command(text, self._env.settings.proactive.command_prefixes):
            return "unusable"
        if any(similarity(text, str(m["text"])) > 0.7 for m in lines if not m["person_id"]):
            return "repeat"
        if scene.candidate:
            return "moved_on" * reading.has_moved_on(scene.candidate, text, lines, scene.last_id)
        return "moved_on" * any(line["id"] > scene.last_id for line in lines)

    def _count(self, group: State, mode: str, outcome: str, cooldown: int) -> None:
        now = self._env.clock.now()
        group.calls += outcome != "over_budget"
        if cooldown:
            group.cool_down(cooldown, now)
        if outcome == "drifted":
            group.drifted_at = now
        if outcome == "spoke":
            group.spoke_at, group.backoff, group.drifted_at = now, 0, 0
        if mode == "initiate" and outcome == "spoke":
            group.openers = group.openers_today(self._env.clock) + 1
            group.opened_at, group.unanswered, group.declined = now, group.unanswered + 1, 0
        elif outcome == "spoke":
            group.streak += 1
        elif mode in ("chime_in", "follow_up"):
            group.backoff = min(group.backoff + 1, state.MOST_BACKOFF)
