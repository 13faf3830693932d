"""A search's results, as the chat command and the command line both list them."""

from collections.abc import Callable

from ..core.env import Env
from ..core.language import Words
from ..recall.recall import Found, Recalled

SHOWN_NEAR = 3  # beside exact matches
ONLY_NEAR = Words("没有完全对得上的，最接近的是：", "No exact match. The nearest:")
ALSO_NEAR = Words("可能有关的：", "Perhaps related:")


def listed(env: Env, recalled: Recalled, line: Callable[[Found], str], most: int) -> str:
    """The exact matches, and then what is only near, under a heading that says so."""
    exact = [one for one in recalled.found if one not in recalled.near][:most]
    near = recalled.near[: min(most - len(exact), SHOWN_NEAR) if exact else most]
    heading = [env.say(*(ALSO_NEAR if exact else ONLY_NEAR))] if near else []
    lines = [*map(line, exact), *heading, *map(line, near)]
    return "\n".join(lines) or env.say("没有找到。", "Nothing found.")
