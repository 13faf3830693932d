"""The running features, as operations see them."""

from dataclasses import dataclass

from ..core import jobs
from ..core.chat_lists import ChatLists
from ..core.db.queries import Db
from ..core.env import Env
from ..digest.digest import Digest
from ..dream.dream import Dream
from ..proactive.report import DailyReport
from ..proactive.speaker import Speaker
from ..prompt import Composer
from ..recall.recall import Recall
from ..recall.recap.turns import Turns
from ..storage import upkeep
from ..style.learning import Learning
from ..style.review import Review


@dataclass(frozen=True, kw_only=True)
class Parts:
    env: Env
    chat_lists: ChatLists
    recall: Recall
    composer: Composer
    digest: Digest
    dream: Dream
    style: Learning
    style_review: Review
    speaker: Speaker
    daily_report: DailyReport
    turns: Turns

    def resume(self, db: Db) -> None:
        """Have background work go by the present settings: at the start, and after a change."""
        jobs.SQL.clear_waits.run(db)  # what made a job fail or meet the cap may have been mended
        upkeep.resume(db, self.env)
        self.digest.resume(db)
        self.dream.resume(db)
        self.style_review.resume(db)
        self.speaker.resume(db)
        self.daily_report.resume(db)
        self.recall.vectors.wake(db)
