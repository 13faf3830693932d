"""A span's topics within a number of tokens: shorter first, and only then fewer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.text.quoting import quote
from ...core.text.tokens import clip_tokens, count_tokens
from .topics import Topic, by_need
from .wording import Wording


class Detail(NamedTuple):
    people: int  # named for each topic
    tokens: int  # of a gist or a line


# From the briefest up. Where not even the first has room for every topic, COARSE is used.
DETAILS = (Detail(1, 30), Detail(2, 42), Detail(2, 56), Detail(3, 80), Detail(5, 150))
COARSE = Detail(2, 48)
SMALLEST_TOPIC = 20  # tokens
MINOR = 0.15  # a thread's share of the weight that the leading topics have, below which it can wait
FURTHER_LINE = 3  # how fast the worth of a thread's further lines falls


class Cited(NamedTuple):
    item: str  # "message" or "memory"
    id: int
    said_at: int
    line: str


@dataclass(frozen=True)
class Fitted:
    lines: list[str] = field(default_factory=list)
    cited: list[Cited] = field(default_factory=list)
    left_out: int = 0  # topics


def fit_topics(
    topics: Sequence[Topic], wording: Wording, tokens: int, places: Mapping[int, str] | None = None
) -> Fitted:
    """`places` are the marks of other chats than the reader's, by id."""
    needed = by_need(topics)[: tokens // SMALLEST_TOPIC]
    if not needed:
        return Fitted(left_out=len(topics))
    weights = sorted((topic.weight for topic in needed), reverse=True)
    minor = MINOR * weights[len(weights) // 4]
    main = [topic for topic in needed if topic.gist or topic.weight >= minor]
    page = None
    for detail in DETAILS:
        fuller = _Page(wording, detail, tokens, places or {})
        if not all(map(fuller.add, main)):
            break
        page = fuller
    if not page:
        page = _Page(wording, COARSE, tokens, places or {})
        for topic in main:
            page.add(topic)
    offers = [
        (topic.weight / (1 + FURTHER_LINE * number), topic)
        for topic in needed
        for number in range(1 if topic in main else 0, len(topic.lines))
    ]
    for _, topic in sorted(offers, key=lambda offer: -offer[0]):
        page.add(topic)
    return page.fitted(len(topics))


class _Page:
    def __init__(
        self, wording: Wording, detail: Detail, tokens: int, places: Mapping[int, str]
    ) -> None:
        self._wording, self._detail, self._room, self._places = wording, detail, tokens, places
        self._told: dict[Topic, list[Cited]] = {}
        self._days: set[str] = set()

    def add(self, topic: Topic) -> bool:
        """A topic's gist, or its next best line, if there is room."""
        if self._room < SMALLEST_TOPIC:
            return False
        told = self._told.get(topic, [])
        cited = self._cite(topic, len(told))
        day = self._header(topic)
        cost = count_tokens(f"  {cited.line}\n" if told else self._first_line(topic, cited) + "\n")
        if day not in self._days:
            cost += count_tokens(day) + 1
        if cost > self._room:
            return False
        self._room -= cost
        self._days.add(day)
        self._told[topic] = [*told, cited]
        return True

    def fitted(self, of: int) -> Fitted:
        lines: list[str] = []
        for topic in sorted(self._told, key=lambda topic: topic.began_at):
            if (day := self._header(topic)) not in lines:
                lines.append(day)
            first, *rest = sorted(self._told[topic], key=lambda one: (one.said_at, one.id))
            lines += [self._first_line(topic, first), *(f"  {one.line}" for one in rest)]
        cited = [one for told in self._told.values() for one in told]
        return Fitted(lines, cited, left_out=of - len(self._told))

    def _header(self, topic: Topic) -> str:
        return f"[{self._wording.day(topic.began_at)}]"

    def _cite(self, topic: Topic, number: int) -> Cited:
        if topic.memory_id:
            gist = clip_tokens(quote(topic.gist), self._detail.tokens)
            return Cited("memory", topic.memory_id, topic.began_at, gist)
        line = topic.lines[number]
        text = clip_tokens(quote(line.text), self._detail.tokens)
        return Cited(
            "message", line.id, line.sent_at, f"{self._wording.names[line.person_id]}: {text}"
        )

    def _first_line(self, topic: Topic, cited: Cited) -> str:
        """Who took part stands before the words, where no member's text can imitate it."""
        wording, most = self._wording, self._detail.people
        head = f"{wording.time(topic.began_at)} {self._places.get(topic.chat_id, '')}"
        if topic.people and (topic.gist or len(topic.people) > 1):
            head += f"[{wording.people(topic.people, most)}] "
        return head + cited.line
