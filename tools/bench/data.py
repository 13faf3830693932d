"""Conversations with questions, read from JSON Lines files."""

import json
from pathlib import Path
from typing import Any

type Json = dict[str, Any]


def read_sets(folder: Path) -> dict[str, list[Json]]:
    """Each file's conversations, one a line."""
    return {
        path.stem: [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for path in sorted(folder.glob("*.jsonl"))
    }
