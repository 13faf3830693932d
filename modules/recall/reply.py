"""Sharing a reply's budget among the search, the lane, the shared past and the graph."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ..core.db.queries import Db
from ..core.env import Env
from ..core.text.tokens import fit
from . import graph_recall, thresholds
from .packing import Block, Item, Wanted, size
from .personal import lane, past
from .question import Question
from .recent import Held

LINES_OF_EPISODE = 2


@dataclass(frozen=True)
class Ask:
    text: str
    tokens: int
    asker: int | None = None
    earlier: list[str] = field(default_factory=list)  # the turns before, for a follow-up
    known: Collection[int] = ()  # ids of messages that the model has already
    held: Held = field(default_factory=Held)
    gated: bool = True  # a reply's block, which shrinks as relevance falls; False: a plain search
    language: str = "en"  # of the marks on each line
    quoted: str = ""  # the line that it quotes
    after_gap: bool = False  # a private chat is being picked up again


class Reply:
    """Fills a block that has its vital notes already, in order of need."""

    def __init__(self, db: Db, env: Env, *, ask: Ask, question: Question, block: Block) -> None:
        self._db, self._env, self._ask, self._question, self._block = db, env, ask, question, block
        self.raised: set[Item] = set()  # what a remark brought up, and no question

    def fill(self, hits: list[Wanted], relevance: float, chosen: lane.Lane) -> list[str]:
        block = self._block
        heading = self._add_shared_past()
        block.add(_wanted(chosen.own_words), self._share(thresholds.OWN_WORDS_SHARE), listed=True)

        before = set(block.found)
        kept_for_lane = min(self._share(chosen.share), chosen.tokens)
        unspent, links = self._add_hits(hits, relevance, block.room - kept_for_lane)
        room = min(self._share(thresholds.EPISODE_SHARE), block.room - kept_for_lane)
        block.add(self._with_lines(chosen.episodes), room)
        self._add_unlearned(min(chosen.share, thresholds.LANE_SHARE_LOOKUP))
        if not self._question.asks:
            self.raised = set(block.found) - before

        block.add(_wanted(chosen.notes), self._share(chosen.share), listed=True)
        if self._question.asks:  # the lane and the graph may have left room
            block.add(hits, unspent)
        unsaid = [link.line for link in links if not block.tells(link.memory_id)]
        return [*heading, *block.lines(), *unsaid]

    def _add_hits(
        self, hits: list[Wanted], relevance: float, room: int
    ) -> tuple[int, list[graph_recall.Link]]:
        """Returns the tokens that the search could still use, and the links, whose room is kept."""
        block, room_before = self._block, self._block.room
        chosen_before = set(block.found)
        allowed = self._search_tokens(hits, relevance)
        tokens = max(min(allowed, room), min(thresholds.SMALLEST_BLOCK, block.room))
        links = self._links(hits, tokens)
        block.add(hits, tokens - size([link.line for link in links]))
        block.drop_told_episodes(but=chosen_before)
        unspent = allowed - (room_before - block.room)
        links = [link for link in links if not block.tells(link.memory_id)]
        block.room -= size([link.line for link in links])
        return unspent, links

    def _add_unlearned(self, share: float) -> None:
        lines = lane.unlearned(self._db, self._question, self._ask.known, self._env.clock.now())
        wanted = [Wanted("message", one.id, one.match, tokens=one.tokens) for one in lines]
        self._block.add(wanted, self._share(share))

    def _share(self, part: float) -> int:
        return int(self._ask.tokens * part)

    def _add_shared_past(self) -> list[str]:
        ask, block = self._ask, self._block
        shared = past.recall(self._db, self._question, self._env.clock, after_gap=ask.after_gap)
        heading = fit(shared.heading, block.room)
        block.room -= size(heading)
        wanted = [
            Wanted(item, item_id)
            for item, item_id in shared.items
            if item == "memory" or item_id not in ask.known
        ]
        block.add(wanted, self._share(shared.share))
        return heading

    def _search_tokens(self, hits: list[Wanted], relevance: float) -> int:
        if not self._question.asks:
            return self._share(relevance * thresholds.REMARK_SHARE)
        return self._share(relevance if hits else 1)  # with no hits, only the graph can use them

    def _links(self, hits: list[Wanted], tokens: int) -> list[graph_recall.Link]:
        links = graph_recall.related(
            self._db,
            self._env,
            self._block.wording.names,
            text=f"{self._ask.text} {self._ask.quoted}",
            people=self._question.people,
            tokens=int(tokens * thresholds.LINK_SHARE),
        )
        # Most links restate a memory that is about to be given.
        likely = {
            one.id for one in hits[: tokens // thresholds.TYPICAL_LINE] if one.item == "memory"
        }
        return [link for link in links if link.memory_id not in likely]

    def _with_lines(self, episodes: list[lane.Ranked]) -> list[Wanted]:
        """Each episode, and the speaker's fullest lines in it."""
        ask, wanted = self._ask, []
        for episode in _wanted(episodes):
            lines = lane.SQL.lines_of_episode.column(
                self._db, episode=episode.id, person=ask.asker, limit=LINES_OF_EPISODE
            )
            wanted.append(episode)
            wanted += [
                Wanted("message", one, episode.score) for one in lines if one not in ask.known
            ]
        return wanted


def _wanted(ranked: list[lane.Ranked]) -> list[Wanted]:
    return [Wanted("memory", one.id, one.match, tokens=one.tokens) for one in ranked]
