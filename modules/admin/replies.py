"""Operations on the presets for replies, and on images."""

from dataclasses import dataclass

from ..core.env import Env
from ..core.language import Refusal
from ..core.visibility import Viewer
from ..memory import images
from ..style.shaping import PRESETS


@dataclass(frozen=True)
class ImageReport:
    described_today: int  # by Amber's vision model, in all chats
    states: dict[str, int]  # of the last week's images in sight, by image.state


def current_preset(env: Env) -> str | None:
    """None if the settings match neither."""
    current = vars(env.settings.replies).items()
    return next((name for name, values in PRESETS.items() if values.items() <= current), None)


def apply_preset(env: Env, name: str) -> None:
    if name not in PRESETS:
        raise Refusal(
            "预设只有“学习”和“完整”两种。",
            "The presets are learning and full.",
        )
    for setting, value in PRESETS[name].items():
        env.change_setting(f"replies.{setting}", value)


async def image_report(env: Env, viewer: Viewer) -> ImageReport:
    states = await env.db.read(viewer, images.SQL.states.tuples, now=env.clock.now())
    return ImageReport(await images.described_today(env), dict(states))
