"""How the time of splitting and Markdown removal grows with the length of hostile input."""

import itertools
import time
import timeit
from collections.abc import Callable
from functools import partial

from modules.style import markdown, splitting

PIECES = [
    *'*_~`#>-|[]()“”"。\n a1好',
    "**",
    "```",
    "](",
    "https://",
    "<https://",
    "- ",
    "> ",
    "~~~a",
]
STEPS: dict[str, Callable[[str], object]] = {
    "Markdown removal": markdown.remove,
    "splitting": partial(splitting.split, most=3),
}
PROBE, SHORT, LONG, WORST = 4000, 25_000, 400_000, 12


def seconds(step: Callable[[str], object], shape: tuple[str, str], length: int, runs: int) -> float:
    head, unit = shape
    text = head + unit * (length // len(unit)) + "!x"
    return min(timeit.repeat(lambda: step(text), timer=time.process_time, number=1, repeat=runs))


def main() -> None:
    pairs = list(itertools.product(PIECES, repeat=2))
    shapes = [*pairs, *(("", one + other) for one, other in pairs)]
    shapes += [
        ("", unit) for unit in ("[a](https://", "[a](https://(", " *a", " _a", "。(a", "|-:")
    ]
    for name, step in STEPS.items():
        slowest = sorted(shapes, key=lambda shape: seconds(step, shape, PROBE, 2))[-WORST:]
        times = [(seconds(step, s, SHORT, 3), seconds(step, s, LONG, 2), s) for s in slowest]
        _, most, shape = max(times, key=lambda timed: timed[1])
        print(
            f"{name}: of {len(shapes)} inputs, the slowest {shape!r} takes "
            f"{most / LONG * 1e6:.1f} µs a character; {LONG // SHORT} times the length takes "
            f"at most {max(long / short for short, long, _ in times):.0f} times as long"
        )


main()
