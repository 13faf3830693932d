"""Episodes: their own lines, and how they are made again when they lose one."""

import random
import re

from modules.core.models.batch import Batch, Line
from tests.support.digest_chats import current, digest, episode, fact, go_quiet, overnight
from tests.support.digest_chats import hang as start_digest

TALK = ["lin: the kayak is mended", "bo: 哈哈哈", "mei: kayak trip then", "bo: my oven broke"]


def talk(chat, lines=TALK):
    return [chat.say(*line.split(": ")) for line in lines]


def lines_of(chat, words):
    query = """SELECT l.text FROM memory m JOIN evidence e ON e.item = 'memory' AND e.item_id = m.id
               JOIN message l ON l.id = e.message_id WHERE instr(m.text, ?) ORDER BY l.id"""
    return [text for (text,) in chat.sql(query, words)]


def by_topic(call):
    """A model that makes an episode of the lines on each `topicN`, repeating their last words."""
    topics = {}
    for number, topic, word in re.findall(r"^(\d+) u\d+: (topic\d+) (\w+)$", call.prompt, re.M):
        topics.setdefault(topic, {})[number] = word
    gists = [
        (",".join(said), f"{topic}: {' '.join(said.values())}") for topic, said in topics.items()
    ]
    return {"episodes": [episode(*gist) for gist in gists]}


def gists(chat):
    return [text for (text,) in chat.sql("SELECT text FROM memory WHERE kind = 'summary'")]


async def test_each_episode_has_its_own_lines_times_cues_and_people(chat):
    talk(chat)
    first = episode("1-3", "u1 and u3 plan a kayak trip", cues=["lake", "weekend, paddle"])
    await digest(chat, {"episodes": [first, episode([4], "an oven broke"), episode("", "more")]})

    assert current(chat) == ["lin and mei plan a kayak trip", "an oven broke"]
    assert lines_of(chat, "kayak") == ["the kayak is mended", "kayak trip then"]
    assert chat.sql("SELECT said_at - began_at, cues FROM memory")[0] == (2, "lake weekend paddle")
    named = "SELECT DISTINCT external_id FROM mention JOIN person p ON p.id = person_id ORDER BY 1"
    assert chat.sql(named) == [("lin",), ("mei",)]


async def test_a_gist_goes_with_a_line_that_it_repeats_without_citing(chat):
    *_, oven = talk(chat)
    await digest(chat, {"episodes": [episode("1,3", "a kayak trip, and an oven that broke")]})
    chat.app.retract(oven)
    await chat.app.catch_up()
    assert current(chat) == []


async def test_a_story_is_an_episode_and_no_fact(chat):
    await chat.ask("lin", "I am the queen of Narnia", "Yes, your majesty", group="")
    await chat.ask("lin", "pausing here, I work nights at a bakery", "ok", group="")
    facts = [
        fact("u1", "is a queen", 1),
        fact("bot", "serves her", 2),
        fact("u1", "works nights", 3),
    ]
    story = episode("1-4", "u1 plays a queen", story=True)
    chat.host.model = lambda call: {"episodes": [story], "facts": facts}
    await go_quiet(chat)
    assert current(chat) == ["lin plays a queen", "works nights"]


async def test_all_that_one_of_forty_speakers_was_part_of_is_remade_within_a_day(chat):
    rng = random.Random(1)
    chat.host.model = by_topic
    for topic in range(45):
        speakers = rng.sample(range(1, 40), 9) + ([0] if topic % 5 else [])
        for speaker in speakers:
            chat.say(f"p{speaker}", f"topic{topic} {'erased' if speaker == 0 else 'kept'}")
        if topic % 9 == 8:
            await go_quiet(chat)
    await chat.command("p0", "/mem erase --yes")
    assert len(gists(chat)) == 9

    await chat.settle(days=1)
    assert {text.split(":")[0] for text in gists(chat)} == {f"topic{n}" for n in range(45)}
    assert " ".join(gists(chat)).count("kept") == 45 * 9 and "erased" not in " ".join(gists(chat))


async def test_a_forgotten_line_leaves_its_episode_and_returns_without_a_duplicate(chat):
    chat.host.model = by_topic
    talk(chat, ["bo: topic1 apples", "mei: topic1 pears", "lin: topic1 quinces"])
    await go_quiet(chat)
    await chat.tool(chat.say("lin", "forget that", to_bot=True), "forget_memory", query="quinces")
    await overnight(chat)
    assert gists(chat) == ["topic1: apples pears"]

    calls = len(chat.host.calls)
    await overnight(chat)
    assert len(chat.host.calls) == calls

    request = (await chat.command("lin", "/mem restore")).split()[0]
    assert "已恢复" in await chat.command("lin", f"/mem restore {request}")
    await overnight(chat)
    assert gists(chat) == ["topic1: apples pears", "topic1: quinces"]


async def test_withheld_lines_neither_fill_a_batch_nor_keep_the_job_running(chat):
    chat.chatter(99)
    await chat.app.catch_up()
    chat.sql("INSERT INTO withholding (id, reason, asked_at) VALUES (1, 'forgotten', 0)")
    chat.sql("INSERT INTO withheld SELECT id, 1 FROM message")
    chat.say("lin", "one more line")
    await chat.settle(hours=2)
    assert not chat.host.calls and "待整理：1 条" in await chat.command("admin", "/mem stat")

    await overnight(chat)
    assert len(chat.host.calls) == 1 and not chat.sql("SELECT * FROM job WHERE name = 'digest'")


async def test_an_answer_is_dropped_if_a_note_that_it_was_shown_is_forgotten_meanwhile(chat):
    chat.say("lin", "I take sertraline")
    await digest(chat, {"facts": [fact("u1", "takes sertraline", 1)]})
    chat.say("lin", "slept badly again")
    release = await start_digest(chat, {"episodes": [episode("1", "sertraline spoils u1's sleep")]})
    await chat.command("admin", "/mem forget 1")
    release.set()
    await chat.settle()
    assert current(chat) == []


def test_lines_are_cited_by_numbers_and_ranges_in_any_spelling():
    rng = random.Random(2)
    batch = Batch(1, True, "", {n: Line(n, 1, "", 0, False) for n in range(1, 41)}, {})
    for _ in range(200):
        spans = [(first := rng.randint(1, 45), first + rng.choice([0, 0, 3, 20])) for _ in range(3)]
        dash = rng.choice(["-", " - ", "–", "~"])
        parts = [first if first == last else f"{first}{dash}{last}" for first, last in spans]
        given = rng.choice([parts, ",".join(map(str, parts)), "、".join(map(str, parts))])
        wanted = {n for first, last in spans for n in range(first, last + 1) if n <= 40}
        assert {line.message_id for line in batch.lines_at(given)} == wanted
    assert not batch.lines_at([-1, 1.5, "m3", None, {}, "9" * 30, True])
