"""Gathering what a decision is shown: the latest lines, and what the bot remembers."""

from dataclasses import dataclass

from ..core.chats import Caller
from ..core.env import Env
from ..core.ports import Incoming
from ..core.text.tokens import fit
from ..core.transcript import by_day, message_line
from ..prompt import Composer
from .decision import Place, Scene, write_prompt

LINE_TOKENS = 200
QUERY_LINES = 3  # the last lines, which an opener without a plan recalls by


@dataclass(frozen=True)
class Briefing:
    prompt: str
    shown_from: int  # the time of the oldest thing in it


async def brief(env: Env, composer: Composer, place: Place, scene: Scene) -> Briefing:
    known, oldest = "", env.clock.now()
    if scene.mode != "watch":
        shown = {line["id"] for line in scene.lines}
        known, oldest = await composer.for_decision(_as_caller(env, place, scene), shown)
    times = [oldest, *(line["sent_at"] for line in scene.lines)]
    if scene.plan:
        times.append(scene.plan["said_at"])
    if scene.anchor:
        times.append(scene.anchor["shown_from"])
    prompt = write_prompt(
        env, scene, persona=place.persona.prompt, transcript=_transcript(env, scene), known=known
    )
    return Briefing(prompt, min(times))


def _as_caller(env: Env, place: Place, scene: Scene) -> Caller:
    """The message that a reply on the same matter would be answering."""
    if scene.candidate:
        about, person = [scene.candidate], scene.candidate["person_id"]
    elif scene.plan:
        about, person = [scene.plan], scene.plan["person_id"]
    else:
        about, person = scene.lines[-QUERY_LINES:], 0
    chat = place.chat
    message = Incoming(
        platform=chat["platform"],
        group="" if scene.private else chat["external_id"],
        user=chat["external_id"] if scene.private else "",
        name="",
        text=" ".join(str(row["text"]) for row in about),
        sent_at=env.clock.now(),
        persona=place.persona.id,
    )
    return Caller(message, place.id, person_id=person, message_id=None)


def _transcript(env: Env, scene: Scene) -> list[str]:
    """The latest lines that fit, with the candidate marked."""
    newest_first = list(reversed(scene.lines))
    rendered = []
    for line in newest_first:
        mark = "▶ " if line == scene.candidate else ""
        time = env.clock.local(line["sent_at"])
        rendered.append(f"{mark}{time:%H:%M} {message_line(line, scene.names, LINE_TOKENS)}")
    fitting = fit(rendered, env.settings.proactive.max_token)
    timed = [(line["sent_at"], text) for line, text in zip(newest_first, fitting, strict=False)]
    return by_day(reversed(timed), env.clock)
