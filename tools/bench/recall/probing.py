"""Sending a message to a replayed chat, and seeing which of its lines the reply is given."""

from collections import defaultdict
from statistics import mean
from typing import NamedTuple

from modules.core.text.quoting import quote

from ...fake_chat import FakeChat, Given
from ..data import Json
from .replay import incoming, message_rows


class Outcome(NamedTuple):
    tokens: int  # of <recalled>
    raw: float  # the share of the evidence whose whole text is there
    cited: float  # or that a fact which is there cites; an episode does not count
    block: str


class Prober:
    """Nothing is logged or recorded, so that one question cannot help the next."""

    def __init__(self, chat: FakeChat, talk: Json) -> None:
        self._chat, self._talk = chat, talk
        self._texts = {line["id"]: quote(line["text"]) for line in talk["messages"]}
        keys = dict(zip(message_rows(chat), self._texts, strict=True))
        self._wishes = dict(chat.sql("SELECT id, text FROM memory WHERE kind = 'wish'"))
        self.facts_citing: dict[str, set[int]] = defaultdict(set)  # by the conversation's ids
        for memory, message in chat.sql(
            "SELECT m.id, e.message_id FROM memory m JOIN evidence e ON e.item = 'memory'"
            " AND e.item_id = m.id WHERE m.kind <> 'summary' AND e.role <> 'ending'"
        ):
            self.facts_citing[keys[message]].add(memory)

    async def send(self, speaker: str, text: str, evidence: list[str]) -> Outcome:
        app = self._chat.app
        caller = await app.caller(incoming(self._chat, self._talk, speaker, text, to_bot=True))
        budget, recalled = await app.parts.composer.rehearse(caller)
        given = Given(budget.text(), "", set())
        facts = {
            one.id for one in recalled.found if one.item == "memory" and one.line in given.recalled
        }
        facts |= {wish for wish, words in self._wishes.items() if quote(words) in given.people}
        raw = {key for key in evidence if f": {self._texts[key]}\n" in f"{given.recalled}\n"}
        cited = raw | {key for key in evidence if self.facts_citing[key] & facts}
        shares = [mean([key in found for key in evidence] or [0]) for found in (raw, cited)]
        return Outcome(budget.sizes.get("recalled", 0), *shares, given.block)


def evidence_of(set_name: str, asked: Json) -> list[str]:
    """Of a planted exchange only the asker's line counts, since the other merely answers it."""
    return asked["evidence"][:1] if set_name == "locomoplus" else asked["evidence"]
