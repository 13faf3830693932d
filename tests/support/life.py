"""Helpers for the tests of correcting and forgetting."""

from tests.support.digest_chats import digest, fact, field


async def tool(chat, user, said, name, /, reply="", group="g1", **arguments):
    """The model calls a tool while answering `said`, and then answers with `reply`."""
    message = chat.say(user, said, to_bot=True, group=group)
    result = await chat.tool(message, name, **arguments)
    chat.app.finish(message, reply)
    return result


async def known(chat, user, question, **fields):
    """All that a reply, a search, the graph and the profile give of a question."""
    given = await chat.ask(user, question, **fields)
    message = chat.say(user, "查一下", to_bot=True, **fields)
    return "\n".join(
        [
            given.block,
            await chat.tool(message, "search_memory", query=question, top_k=20),
            await chat.tool(message, "search_knowledge_graph", query=question),
            await chat.tool(message, "get_profile"),
            await chat.command(user, "/mem list", **fields),
            await chat.command(user, "/mem recent", **fields),
        ]
    )


async def lives_in_wuhan(chat):
    """A fact, whose id is returned, with its line, profile value, link and episode."""
    await chat.ask("阿林", "我住在武汉", "武汉是个好地方")
    link = ["u1", "住在", "武汉", "Location"]
    await digest(
        chat,
        {
            "facts": [fact("u1", "住在武汉", 1, cues="寄快递", link=link)],
            "profiles": [field("u1", "location", "武汉", 1)],
            "episodes": [{"lines": "1-2", "text": "阿林说自己住在武汉。"}],
        },
    )
    ((fact_id,),) = chat.sql("SELECT id FROM memory WHERE kind = 'fact'")
    return fact_id


def withheld(chat):
    query = "SELECT text FROM message WHERE id IN (SELECT message_id FROM withheld) ORDER BY id"
    return [text for (text,) in chat.sql(query)]


def profile(chat):
    """The values that hold, as a browser shows them."""
    rows = chat.sql("SELECT profile FROM browse_people WHERE profile IS NOT NULL")
    return [entry.partition(": ")[2] for (entries,) in rows for entry in entries.split("; ")]
