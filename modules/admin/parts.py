"""The running features, as operations see them."""

from dataclasses import dataclass

from ..core.env import Env
from ..digest.digest import Digest
from ..memory.dream import Dream
from ..memory.recall import Recall
from ..proactive.speaker import Speaker
from ..style.learning import Learning


@dataclass(frozen=True)
class Parts:
    env: Env
    recall: Recall
    digest: Digest
    dream: Dream
    style: Learning
    speaker: Speaker
