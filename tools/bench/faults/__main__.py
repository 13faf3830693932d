"""Kills Amber at random moments, damages its file, and fills or write-protects its disk. Linux only.

python3 tools/dev.py bench faults [--kills 200] [--seed 1] [--only PHASE ...]

A worker reports its committed progress as it goes. After each kill the file must be sound and hold
all that was reported. Workers are restarted until one finishes, and the result must then equal that
of an undisturbed run.
"""

import argparse
import asyncio
import logging
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from modules.core.language import logger
from modules.core.text.tokens import count_tokens

from .disks import bad_disk, little_room, zip_then_edit
from .kills import kill_often
from .phases import PHASES


def show(name: str, tally: Counter[str]) -> bool:
    print(f"{name}: " + ", ".join(f"{key} {value}" for key, value in tally.items()), flush=True)
    return not (tally["lost"] or tally["twice"] or tally["unsound"])


def main() -> bool:
    faults = [*PHASES, "backup", "full", "read-only", "little-room"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="shared among the phases")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=faults, default=faults)
    parser.add_argument("--mounted", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.mounted:
        (name,), folder = options.only, options.mounted
        fault = little_room(folder) if name == "little-room" else bad_disk(folder, name)
        return show(name, asyncio.run(fault))
    logger.setLevel(logging.ERROR)  # each restore and repair would be announced
    count_tokens("loaded once, for every worker")
    rng, passed = random.Random(options.seed), []
    with tempfile.TemporaryDirectory() as root:
        for name in options.only:
            if name in PHASES:
                kills = math.ceil(options.kills / len(PHASES.keys() & options.only))
                passed.append(show(name, kill_often(Path(root, name), PHASES[name], kills, rng)))
            elif name == "backup":
                passed.append(show(name, zip_then_edit(Path(root, name))))
            else:
                again = [
                    sys.executable,
                    "-m",
                    "tools.bench.faults",
                    "--only",
                    name,
                    "--mounted",
                    root,
                ]
                passed.append(not subprocess.call(["unshare", "-rm", *again]))
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main())
