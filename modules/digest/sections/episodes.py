"""The digest's section for episodes: one topic each, with its gist, its cues and its own lines."""

from collections import Counter

import regex

from ...core.db.queries import Db, Queries
from ...core.models.answers import Json, as_cues, as_list
from ...core.models.batch import Batch, Line, Section
from ...core.models.evidence import HANDLE, handled, statement
from ...core.names import Names
from ...core.text.media import without_blanks
from ...core.text.quoting import quote
from ...core.text.stopwords import topic_terms
from ...core.text.tokens import clip_tokens, fit
from ...core.text.topics import main_topics
from ...memory import facts
from ...memory.facts import Fact

SQL = Queries("digest")
INSTRUCTIONS = """\
"episodes":[{"lines":"1-9,14","text":"","cues":""}] one for each topic, with only its own lines; \
none for filler. text: 1-2 sentences on who said, felt or decided what, with the specifics. \
Do not repeat <earlier>. For role-play add "story":true, and tell where the story stands."""

MOST_EPISODES = 20
EARLIER_TOKENS = 150
CONFIDENCE = 0.7
STORY_WORDS = "剧情 故事 角色扮演 story role-play"
RARE = 2  # a term in no more lines than this shows where the gist took it from
_NOISE = regex.compile(
    r"(?:[\W_哈呵嘿嘻嗯哦噢啊额呃草6]|好的|笑死|\b(?:(?:ha)+h?|h+|lol|lmao|233+|ok)\b)*+", regex.I
)


class EpisodesSection(Section):
    def instructions(self) -> str:
        return INSTRUCTIONS if self._env.settings.digest.summaries else ""

    def context(self, db: Db, batch: Batch) -> str:
        latest = SQL.episodes_before.tuples(db, chat=batch.chat_id, at=batch.began_at)
        gists = fit([clip_tokens(quote(str(text)), 100) for _, text in latest], EARLIER_TOKENS)
        batch.shown_memories.update(memory for memory, _ in latest)
        return f"<earlier>{' '.join(reversed(gists))}</earlier>" if gists else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        names, given = Names(db), _given(answer)
        for item in given[:MOST_EPISODES]:
            # Only a batch's one episode can be taken to cover it all.
            numbers = item.get("lines") or (list(batch.lines) if len(given) == 1 else [])
            stored = self._add(db, batch, names, item, batch.lines_at(numbers))
            batch.tally["episodes" if stored else "dropped"] += 1

    def _add(self, db: Db, batch: Batch, names: Names, item: Json, cited: list[Line]) -> bool:
        text = statement(batch, names, item.get("text"), 2 * facts.MAX_CHARACTERS, reported=True)
        mentioned = handled(batch, item.get("text"))
        lines = [line for line in cited if line.person_id in mentioned or not is_noise(line.text)]
        if not (text and any(line.person_id for line in lines)):
            return False
        lines += _drawn_on(batch, names, text, lines)
        times, cues = [line.sent_at for line in lines], as_cues(item.get("cues"))
        is_story = item.get("story") is True
        episode = Fact(
            chat_id=batch.chat_id,
            persona=batch.persona,
            text=text,
            said_at=max(times),
            began_at=min(times),
            source="digest",
            kind="summary",
            confidence=CONFIDENCE,
            keywords=STORY_WORDS if is_story else "",
            cues=cues,
            topics=main_topics(f"{text} {cues}"),
            mentioned=mentioned,
        )
        # Across midnight there is no telling which day a "tomorrow" was said on.
        clock = self._env.clock
        if clock.day(min(times)) == clock.day(max(times)) and not is_story:
            episode = facts.dated(episode, clock, names)
        facts.save(db, episode, [line.message_id for line in lines])
        return True


def is_fiction(batch: Batch, answer: Json, fact: Json) -> bool:
    """Whether a fact comes from lines that the model itself took for role-play.

    People step into and out of a story in mid-line, so its first and last may hold real news.
    """
    cited = set(batch.lines_at(fact.get("lines")))
    for story in _given(answer):
        lines = batch.lines_at(story.get("lines"))
        if story.get("story") is True and cited.issubset(lines):
            spoken = [line for line in lines if line.person_id]
            words = {term for term in _terms_of(fact) if len(term) > 1}
            at_an_edge = cited <= {*spoken[:1], *spoken[-1:]}
            if not at_an_edge or not words.isdisjoint(_terms_of(story)):
                return True
    return False


def _terms_of(item: Json) -> list[str]:
    return topic_terms(HANDLE.sub(" ", str(item.get("text"))))


def _given(answer: Json) -> list[Json]:
    """A gist that comes bare is an episode all the same."""
    given = as_list(answer.get("episodes"))
    return [item if isinstance(item, dict) else {"text": item} for item in given]


def is_noise(text: str) -> bool:
    """Laughter and the like, which a range of lines sweeps up. Its sender took no part in the talk."""
    return bool(_NOISE.fullmatch(without_blanks(text)))


def _drawn_on(batch: Batch, names: Names, text: str, cited: list[Line]) -> list[Line]:
    """Lines that the gist plainly repeats, though not cited. It must go when they do."""
    terms = {line: set(topic_terms(line.text[:2000])) for line in batch.lines.values()}
    spread = Counter(term for found in terms.values() for term in found)
    unexplained = {term for term in topic_terms(text) if len(term) > 1 and spread[term] <= RARE}
    unexplained.difference_update(*(terms[line] for line in cited))
    unexplained.difference_update(*(topic_terms(names[one]) for one in batch.people.values()))
    return [line for line, found in terms.items() if len(found & unexplained) >= 2]
