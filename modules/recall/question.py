"""Reading a message for what it wants recalled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

import regex

from ..core.clock import DAY
from ..core.names import Names
from ..core.text.dates import find_dates
from ..core.text.media import without_blanks
from ..core.text.stopwords import CHARACTERS, topic_terms
from ..core.text.terms import simplified
from . import intent

MAX_CHARACTERS = 600
MAX_TERMS = 48
ASIDE = 0.35  # the weight of what is said around the question itself
BORROWED = 0.7  # the weight of what a follow-up takes from the turns before it
FEW_TERMS = 7  # a message with no more cannot stand without what it quotes or follows
SOME_TIME = 30 * DAY  # what "before" covers, in "what did we talk about before?"

_SENTENCE_END = regex.compile(r"(?<=[。！？!?：\n]|\. )")
_ASKS = regex.compile(
    r"[?？]|吗|呢|什么|啥|谁|哪|几[个点号月岁次天]?(?<![好这前近十]几.?)|多[少久大]|怎[么样]|如何|干嘛|咋"
    r"|来着|总结|回顾|记得|解释|介绍|([是有行好能会要对])[不没]\1|[查找搜]一?下|[说讲]{2}|何|[誰]|どこ|いつ|っけ"
    r"|\b(?:what|when|where|who|whose|which|why|how|remember|remind|recap|summar\w+|tell me about|explain)\b"
    r"|^(?:did|does|do|is|are|was|were|has|have you)\b",
    regex.I,
)
_LOOKS_BACK = regex.compile(
    r"记得|来着|之前|以前|上次|上回|那次|当时|[说聊提讲]过|有人|大家|群里|那个|(?<!其)[他她]|っけ"
    r"|\b(?:remember|remind|said|told|mention\w*|earlier|last time|again|we|our|anyone|someone|everyone"
    r"|he|she|they|him|her|his|them|their)\b",
    regex.I,
)
_ABOUT_TALK = regex.compile(
    r"聊天(?:记录)?|聊|说|讲|谈|讨论|发生|话题|消息|总结|回顾|(?:重要|主要)(?:的?事[情儿]?)?|[什么啥大新鲜]+事|错过"
    r"|\b(?:talk\w*|discuss\w*|happen\w*|say|said|chat\w*|recap|summar\w+|miss\w*|important"
    r"|topics?|conversations?|group|go(?:ing)? on|went on|catch me up)\b",
    regex.I,
)
_DOINGS = regex.compile(
    r"[干做忙][了过些]*(?:啥|嘛|什么)|\b(?:up to|do(?:ing)?\b(?! [a-z]+ [a-z]))", regex.I
)
_SOME_TIME_AGO = regex.compile(r"之前|以前|上次|上回|\b(?:earlier|before|last time)\b", regex.I)
_ABOUT_BOT = regex.compile(
    r"[你您](?!们|知|说|[觉记晓]得|能|可以|帮)|(?<!(?:can|could) )\byour?\b(?! know)", regex.I
)
_REQUEST = regex.compile(r"帮我|给我|麻烦|\b(?:give|tell|show) me\b", regex.I)
_FIRST_PERSON = regex.compile(r"(?<![帮给诉])我(?!们|错过)|\b(?:I(?! miss)|my|mine)\b", regex.I)
_WHEN = regex.compile(
    r"什么时候|啥时候|哪天|几[号点月]|多久|いつ"
    r"|\b(?:when|how long|(?:what|which) (?:year|month|day|date|time))\b",
    regex.I,
)
_POINTS_BACK = regex.compile(
    r"^\s*(?:请问?|那么?)?(?:这[件个些事]|具体|[他她它])|请具体|\b(?:it|that|this|they|them|he|she)\W*$",
    regex.I,
)
_CLOCK_WORDS = regex.compile(r"几[点号]|哪天|多久")
_LEANS_BACK = regex.compile(
    r"(?<!其)[他她它]|呢[?？]?$|^(?:那(?!个)|然后|后来|还有)"
    r"|\b(?:he|she|it|they|him|her|his|them|their|that)\b|^(?:and|what about|how about)\b",
    regex.I,
)


@dataclass(frozen=True)
class Question:
    """A message to the bot, whether or not it asks anything."""

    text: str  # in simplified characters, with 某某 for a member's name, and with what it quotes
    topic: str  # its words, less dates and members' names
    point: str  # the sentences that ask, or else all of it
    date: str  # the words of a calendar date, which a line may itself hold
    terms: dict[str, float]  # with weights
    named: dict[int, list[str]]  # the members whom it names, with the terms that do so
    asker: int | None
    asks: bool
    looks_back: bool  # it points to the chat's past, or to people known there
    first_person: bool
    about_bot: bool  # like "what do you like?"
    asks_when: bool
    span: tuple[int, int] | None
    about_talk: bool  # it asks what was said or done

    @property
    def vague(self) -> bool:
        """It asks what went on in a span of time, and names no topic."""
        return bool(self.span and self.about_talk and not self.terms)

    @property
    def is_bare_words(self) -> bool:
        """As 登山鞋 is, and 登山鞋多少钱 is not."""
        return bool(self.terms) and not _ASKS.search(self.text)

    @property
    def wants_all(self) -> bool:
        """It asks what is known of the speaker, or of a member."""
        return bool(intent.WANTS_ALL.search(self.text))

    @property
    def on_beginning(self) -> bool:
        """It asks how long the speaker and the bot have known each other, or how that began."""
        return self.asks and not self.named and bool(intent.ON_BEGINNING.search(self.text))

    @property
    def resumes(self) -> bool:
        return bool(intent.RESUMES.search(self.text))

    @property
    def goes_on(self) -> bool:
        return bool(intent.GOES_ON.search(self.text))

    @property
    def on_story(self) -> bool:
        return bool(intent.STORY.search(self.text))

    @property
    def on_bots_words(self) -> bool:
        return bool(intent.ON_BOTS_WORDS.search(self.text))

    @property
    def feels(self) -> bool:
        return bool(intent.FEELING.search(self.text))

    @property
    def is_lookup(self) -> bool:
        """It asks for something on record, which the search is better at than the lane."""
        on_others = bool(self.named) and not self._tells_of_life
        return self.asks and (on_others or bool(intent.ASKS_RECORD.search(self.point)))

    @property
    def is_task(self) -> bool:
        """It sets a task, or asks for general knowledge."""
        return not (self.feels or self._tells_of_life) and bool(intent.TASK.search(self.point))

    @property
    def is_personal(self) -> bool:
        """The answer may depend on who is asking: it is no task, and no bare question."""
        has_context = bool(intent.CLAUSE_BREAK.search(self.text))
        return not self.is_task and (not self.asks or self._tells_of_life or has_context)

    @property
    def _tells_of_life(self) -> bool:
        return bool(_FIRST_PERSON.search(self.text) or intent.ADVICE.search(self.text))

    @property
    def people(self) -> set[int]:
        """Whom it is about."""
        return {*self.named, *([self.asker] if self.first_person and self.asker else [])}


def shorten(text: str) -> str:
    """A long message's two ends, where its question usually is."""
    text = without_blanks(text).strip()
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]} {text[-half:]}"


def leans_back(text: str) -> bool:
    """Whether it is a follow-up, like "那她呢", that needs the turns before it."""
    text = simplified(shorten(text))
    return (
        bool(_LEANS_BACK.search(text) and _ASKS.search(text))
        and len(topic_terms(text)) <= FEW_TERMS
    )


def read_question(
    text: str,
    names: Names,
    *,
    asker: int | None,
    now: datetime,
    earlier: Sequence[str] = (),
    quoted: str = "",
    is_search: bool = False,
) -> Question:
    """A search asks, however it is worded. A quoted line takes the place of the `earlier` turns."""

    def read(words: str, *, is_search: bool = False) -> Question:
        return _read(shorten(words), names, asker=asker, now=now, search=is_search)

    question = read(text, is_search=is_search)
    if topic_terms(shorten(quoted)):
        return _with_quote(question, read(quoted))
    if question.vague or not (earlier and leans_back(text)):
        return question
    turns = [read(turn) for turn in earlier]
    if question.span and not question.terms and any(turn.vague for turn in turns):
        return replace(question, about_talk=True)  # "那前天呢"
    borrowed = [(term, weight * BORROWED) for turn in turns for term, weight in turn.terms.items()]
    return replace(
        question,
        terms=dict(borrowed[-MAX_TERMS // 2 :]) | question.terms,
        topic=question.topic if question.terms else " ".join(turn.topic for turn in turns),
        named=question.named or {k: v for turn in turns for k, v in turn.named.items()},
        looks_back=True,
    )


def term_weights(text: str) -> dict[str, float]:
    return {term: _weight(term) for term in topic_terms(text)}


def _with_quote(question: Question, quote: Question) -> Question:
    leans = len(question.terms) <= FEW_TERMS
    share = BORROWED if leans else ASIDE
    borrowed = [(term, weight * share) for term, weight in quote.terms.items()]
    return replace(
        question,
        text=f"{quote.text}\n{question.text}",
        terms=dict(borrowed[-MAX_TERMS // 2 :]) | question.terms,
        topic=f"{quote.topic} {question.topic}".strip() if leans else question.topic,
        named=question.named or quote.named,
        looks_back=question.looks_back or leans,
    )


def _read(text: str, names: Names, *, asker: int | None, now: datetime, search: bool) -> Question:
    called = names.called_in(text)
    text = unnamed = simplified(text)
    topic = point = text if search else _point(text)
    asks = search or bool(_ASKS.search(text))
    dates = [when for when in find_dates(point, now) if when.start <= now]
    for when in reversed(dates):
        topic = f"{topic[: when.position[0]]} {topic[when.position[1] :]}"
    # In "what was new with her lately, in March?", lately means then.
    dates = [when for when in dates if not when.vague] or dates
    for word in chain(*called.values()):
        name = rf"(?i)@?(?<![a-z]){regex.escape(simplified(word))}(?:['’]s)?(?![a-z])"
        topic, unnamed = regex.sub(name, " ", topic), regex.sub(name, "某某", unnamed)

    first_person = bool(_FIRST_PERSON.search(point))
    # What a member did yesterday is in the log; what the bot is doing today is small talk.
    subject = _DOINGS.sub(" 聊 ", topic) if called or first_person else topic
    about_talk = bool(_ABOUT_TALK.search(subject)) or (search and not topic_terms(topic))
    subject = _REQUEST.sub(" ", _ABOUT_TALK.sub(" ", subject))
    wants_account = about_talk and not topic_terms(_SOME_TIME_AGO.sub(" ", subject))
    span = None
    if dates and (asks or wants_account):
        first, last = min(when.start for when in dates), max(when.end for when in dates)
        span, topic = (int(first.timestamp()), int(last.timestamp())), subject
    elif asks and wants_account and _SOME_TIME_AGO.search(text):
        span, topic = (int(now.timestamp()) - SOME_TIME, int(now.timestamp()) + 1), ""

    topic = _CLOCK_WORDS.sub(" ", topic)
    days = [when for when in dates if not when.relative and (when.end - when.start).days <= 1]
    date = " ".join(point[slice(*when.position)] for when in days if not wants_account)
    aside = topic_terms(f"{text.replace(point, ' ')} {date}")[-MAX_TERMS // 2 :]
    terms = {term: ASIDE * _weight(term) for term in aside if not (span and wants_account)}
    terms |= term_weights(topic)
    return Question(
        text=unnamed,
        point=point,
        topic=" ".join(topic.split()),
        date=date,
        terms=dict(list(terms.items())[-MAX_TERMS:]),
        named={person: topic_terms(" ".join(words[:1])) for person, words in called.items()},
        asker=asker,
        asks=asks or bool(span),
        looks_back=search or bool(_LOOKS_BACK.search(text)),
        first_person=first_person,
        about_bot=bool(_ABOUT_BOT.search(point)),
        asks_when=bool(_WHEN.search(point)),
        span=span,
        about_talk=about_talk,
    )


def _point(text: str) -> str:
    """The last run of sentences that ask, with those that they lean on. All, if none asks."""
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    asking = [at for at, one in enumerate(sentences) if _ASKS.search(one) and topic_terms(one)]
    if not asking:
        return text
    first = last = asking[-1]
    while first and (first - 1 in asking or _POINTS_BACK.search(sentences[first])):
        first -= 1
    return "".join(sentences[first : last + 1])


def _weight(term: str) -> float:
    """A character, or a pair that is half grammar, says less than a word."""
    if term.isascii():
        return 1
    return 0.6 if len(term) == 1 or not CHARACTERS.isdisjoint(term) else 1
