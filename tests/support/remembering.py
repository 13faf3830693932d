"""Helpers for tests of what a reply is given."""


def later(chat, days=20, **fields):
    """Move everything said so far out of the recent window."""
    chat.clock.advance(days=days)
    chat.chatter(35, **fields)


async def recalled(chat, text, user="bo", **fields):
    return (await chat.ask(user, text, **fields)).recalled


async def digest(chat, answer, user="admin", **fields):
    """Have the waiting lines learned from, with this answer. The first to speak is u1."""
    chat.host.answers.append(answer)
    where = chat.message(user, "", **fields)
    await chat.app.catch_up()
    await chat.app.parts.digest.run_now((await chat.app.caller(where)).chat_id)
    assert not chat.host.answers


async def learn(chat, user, line, text, group="g1", **fact):
    """One line, digested alone, as one fact about its speaker."""
    await chat.app.catch_up()
    chat.sql("UPDATE message SET digest = 'done'")
    chat.say(user, line, group=group, to_bot=True)
    facts = [{"about": "u1", "text": text, "lines": [1]} | fact]
    await digest(chat, {"facts": facts}, user, group=group)
    return chat.sql("SELECT max(id) FROM memory")[0][0]


async def add_memory(chat, text, cites=(), **columns):
    """As by hand, in an SQLite browser."""
    await chat.app.catch_up()
    row = {"chat_id": 1, "text": text, "said_at": chat.clock.now()} | columns
    marks = ", ".join("?" * len(row))
    ((memory,),) = chat.sql(
        f"INSERT INTO memory ({', '.join(row)}) VALUES ({marks}) RETURNING id", *row.values()
    )
    for cited in cites:
        chat.sql(
            "INSERT INTO evidence (item, item_id, message_id) SELECT 'memory', ?, id FROM message WHERE text = ?",
            memory,
            cited,
        )
    return memory
