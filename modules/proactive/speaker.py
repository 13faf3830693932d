"""The jobs that turn a candidate, or a long quiet, into a decision and perhaps a message."""

import asyncio
from dataclasses import replace

from ..core import chats, jobs
from ..core.clock import MINUTE
from ..core.db.queries import Db
from ..core.env import Env
from ..core.language import logger
from ..core.models.gateway import ModelError, OverBudget
from ..core.visibility import Viewer
from ..prompt import Composer
from ..style import shaping
from . import conclusion, state
from .briefing import brief
from .decision import CHECK_IN_INSTRUCTIONS, INSTRUCTIONS, Decision, Place, Scene, read_answer
from .floor import Floor
from .gate import Gate
from .scenes import Scenes
from .state import DECIDE, OPEN, SQL

DEADLINE = 60  # seconds; a slower answer would come too late anyway
OPENERS_AT_ONCE = 4  # every quiet chat falls due together when the mute hours end


class Speaker:
    def __init__(self, env: Env, composer: Composer) -> None:
        self._env, self._composer = env, composer
        self.gate, self.floor = Gate(env), Floor(env)
        self.scenes = Scenes(env, composer, self.gate)
        self._opening = asyncio.Semaphore(OPENERS_AT_ONCE)
        env.jobs.register(DECIDE, self._answer_candidate, side_by_side=True)
        env.jobs.register(OPEN, self._check_quiet, side_by_side=True)

    def resume(self, db: Db) -> None:
        """Openers wait a little, since the host's platforms and providers come up after Amber."""
        for chat_id in SQL.enabled_chats.column(db):
            if state.may_open(self._env, state.load(db, chat_id)):
                jobs.schedule(db, OPEN, chat_id, at=self._env.clock.now() + MINUTE, postpone=True)

    async def initiate(self, chat_id: int, *, forced: bool) -> str:
        """Try an opener or a check-in. Returns the outcome, or the limit that stood in the way."""
        place = await self._place(chat_id)
        if isinstance(place, str):
            return place
        if place.is_private and self.floor.is_busy(place.chat):
            return "not_quiet"
        scene = await self._env.db.write(place.viewer, self.scenes.for_opener, place, forced=forced)
        return scene if isinstance(scene, str) else await self._decide(place, scene)

    async def _check_quiet(self, chat_id: int) -> int | None:
        env = self._env
        if not state.may_open(env, await env.db.read(None, state.load, chat_id)):
            return None
        async with self._opening:
            await self.initiate(chat_id, forced=False)
        return env.clock.now() + env.settings.proactive.proactive_check_interval * MINUTE

    async def _answer_candidate(self, chat_id: int) -> int | None:
        env = self._env
        place = await self._place(chat_id)
        if isinstance(place, str):
            env.db.later(self._give_up, chat_id, place)
            return None
        if not (candidate := await env.db.read(place.viewer, SQL.candidate.row, chat=chat_id)):
            return None
        if env.clock.now() < candidate["due_at"] or self.floor.is_busy(place.chat, candidate):
            return max(int(candidate["due_at"]), env.clock.now() + 1)
        await env.db.flush()  # the host may have taken it a moment ago
        if scene := await env.db.write(place.viewer, self.scenes.for_candidate, place, candidate):
            await self._decide(place, scene)
        return None

    def _give_up(self, db: Db, chat_id: int, why: str) -> None:
        SQL.drop_candidate.run(db, chat=chat_id)
        SQL.hold.run(db, chat=chat_id, why=why, now=self._env.clock.now())

    async def _place(self, chat_id: int) -> Place | str:
        """The place, or what keeps the bot out of it."""
        host = self._env.host
        chat = await self._env.db.read(Viewer(chat_id, alone=True), chats.get_chat, chat_id)
        if not chat or not chat["session"]:
            return "host_off"
        group = chat["external_id"] if chat["kind"] == "group" else ""
        if not await host.may_speak(chat["session"], group):
            return "host_off"
        if not await host.can_send(chat["session"]):
            return "cannot_send"
        return Place(chat, await host.persona(chat["session"]))

    async def _decide(self, place: Place, scene: Scene) -> str:
        env = self._env
        briefing = await brief(env, self._composer, place, scene)
        decision = await self._ask(place, scene, briefing.prompt)
        if decision.outcome == "spoke" and self.floor.is_busy(place.chat):
            decision = replace(decision, outcome="moved_on")
        await env.db.flush()
        outcome = await env.db.write(
            place.viewer,
            conclusion.conclude,
            env,
            place=place,
            scene=scene,
            decision=decision,
            shown_from=briefing.shown_from,
        )
        if outcome == "spoke" and not await self._send(place, decision.message):
            await env.db.write(place.viewer, conclusion.take_back, env, place=place, scene=scene)
            outcome = "unsent"
        logger.debug("Chat %d: %s, %s", place.id, scene.mode, outcome)
        return outcome

    async def _ask(self, place: Place, scene: Scene, prompt: str) -> Decision:
        env, settings = self._env, self._env.settings
        try:
            answer = await env.models.ask(
                "proactive",
                system=CHECK_IN_INSTRUCTIONS if scene.private else INSTRUCTIONS,
                prompt=prompt,
                session=place.chat["session"],
                chat_id=place.chat["id"],
                provider=settings.proactive.provider,
                seconds=min(DEADLINE, settings.general.model_timeout),
            )
            decision = read_answer(
                answer,
                scene,
                longest=settings.proactive.proactive_max_message_len,
                bot_names=settings.general.bot_names,
            )
        except OverBudget:
            return Decision("over_budget")
        except ModelError as error:
            env.db.later(jobs.note_fault, DECIDE, env.clock.now(), error)
            return Decision("failed")
        adapter = env.host.platforms().get(place.chat["platform"], "")
        (message,) = shaping.shape(decision.message, settings.replies, adapter, may_split=False)
        return replace(decision, message=message)

    async def _send(self, place: Place, text: str) -> bool:
        try:
            return await self._env.host.send(place.chat["session"], text)
        except Exception as error:  # each platform's library has its own kinds
            self._env.db.later(jobs.note_fault, DECIDE, self._env.clock.now(), error)
            return False
