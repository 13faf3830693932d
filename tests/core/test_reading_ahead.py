"""A reply is composed in the transaction that logs its question, and does not wait for the commit."""

from contextlib import closing

import apsw
import pytest

LINE, QUESTION = "周六下午三点在植物园门口集合", "植物园几点集合"


async def test_a_reply_sees_the_last_lines_though_a_reader_holds_up_their_commit(chat):
    with closing(apsw.Connection(str(chat.path))) as browser:
        browser.execute("BEGIN; SELECT count(*) FROM message").fetchall()
        chat.say("lin", LINE)
        prepared = await chat.app.prepare(chat.say("bo", QUESTION, to_bot=True), "", [])
        assert not await chat.env.db.flush()

    assert LINE in prepared.block
    await chat.app.catch_up()
    assert chat.sql("SELECT text FROM message ORDER BY id") == [(LINE,), (QUESTION,)]


async def test_a_reply_has_what_was_committed_while_the_file_is_locked_for_writing(chat):
    chat.say("lin", LINE)
    await chat.app.catch_up()
    with closing(apsw.Connection(str(chat.path))) as browser:
        browser.execute("BEGIN IMMEDIATE")
        prepared = await chat.app.prepare(chat.say("lin", QUESTION, to_bot=True), "", [])

    assert LINE in prepared.block
    await chat.app.catch_up()
    assert chat.sql("SELECT text FROM message ORDER BY id") == [(LINE,), (QUESTION,)]


async def test_a_reply_that_fails_loses_no_line(chat):
    def fail(db):
        raise ValueError

    chat.say("lin", LINE)
    with pytest.raises(ValueError):
        await chat.env.db.read_ahead(fail)

    await chat.app.catch_up()
    assert chat.sql("SELECT text FROM message") == [(LINE,)]
