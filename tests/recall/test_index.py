"""The keyword index keeps no copy of a message's terms, and must still lose exactly those."""

import random
from contextlib import closing

import apsw
import pytest

from modules.core.text.terms import TermsOf, terms
from modules.recall import index
from tools.fake_chat import ADMIN

WORDS = [
    "熊猫",
    "麻婆豆腐",
    "quokka",
    "Running",
    "C++",
    "привет",
    "ラーメン",
    "臺灣",
    "😀",
    "42",
    "，",
]
EDITS = [
    "UPDATE message SET text = ?2 WHERE id = ?1",
    "UPDATE message SET text = text || ?2 WHERE id <= ?1",
    "UPDATE message SET sent_at = sent_at + length(?2) WHERE id = ?1",
    "DELETE FROM message WHERE id = ?1 AND ?2 IS NOT NULL",
    "INSERT INTO message (chat_id, person_id, text) SELECT 1, 1, ?2 WHERE ?1",
    "INSERT OR IGNORE INTO withheld SELECT id, 1 FROM message WHERE id = ?1 AND ?2 IS NOT NULL",
    "DELETE FROM withheld WHERE message_id <= ?1 AND ?2 IS NOT NULL",
    "INSERT OR IGNORE INTO memory (id, chat_id, text, cues) VALUES (?1, 1, ?2, ?2)",
    "UPDATE memory SET text = ?2, keywords = ?2 WHERE id <= ?1",
    "DELETE FROM memory WHERE id = ?1 AND ?2 IS NOT NULL",
]


def sentence(rng):
    return rng.choice(["", " "]).join(rng.choices(WORDS, k=rng.randint(0, 4)))


def postings(chat):
    """Each term with each row that it finds, but for the mark of a sitting's first line."""
    with closing(apsw.Connection(str(chat.path))) as db:
        return set(
            db.execute(
                "CREATE VIRTUAL TABLE temp.found USING fts5vocab (main, entry_terms, instance);"
                " SELECT term, item, item_id FROM found LEFT JOIN entry ON key = doc WHERE term <> 's0'"
            )
        )


@pytest.mark.parametrize("seed", range(4))
async def test_after_any_edits_it_equals_one_built_afresh(chat, seed, caplog):
    rng = random.Random(seed)
    await chat.restart(digest={"enabled": False})
    for _ in range(12):
        chat.say("lin", f"{sentence(rng)}!")
    await chat.settle()
    chat.sql("INSERT INTO withholding (id, reason, asked_at) VALUES (1, 'forgotten', 1)")
    for _ in range(60):
        edit, row = rng.choice(EDITS), rng.randint(1, 14)
        chat.sql(edit, row, sentence(rng))
        if rng.random() < 0.4:  # a few of the changes, as when a long queue is worked through
            await chat.env.db.write(None, index.sync, chat.clock.now(), rng.randint(1, 4))
    await chat.app.catch_up()
    kept_up = postings(chat)

    assert "rebuilt" not in caplog.text
    assert not chat.sql("SELECT * FROM former_text")
    await chat.command(ADMIN, "/mem doctor rebuild")
    await chat.app.catch_up()
    assert kept_up == postings(chat)


async def test_a_row_replaced_by_hand_leaves_none_of_its_words(chat):
    chat.say("lin", "a quokka")
    chat.say("lin", "a wombat")
    await chat.settle()
    chat.sql("REPLACE INTO message (id, chat_id, person_id, text) VALUES (1, 1, 1, 'a numbat')")
    await chat.settle()

    assert {"numbat", "wombat"} == {term for term, *_ in postings(chat)} & {
        "quokka",
        "numbat",
        "wombat",
    }


def test_looking_for_some_terms_agrees_with_listing_them_all():
    rng = random.Random(0)
    for _ in range(300):
        text, wanted = sentence(rng), terms(sentence(rng))
        assert TermsOf(text).among(wanted) == [term for term in wanted if term in terms(text)]
