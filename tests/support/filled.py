"""A chat with a row in every table that is exported, for tests of the file as a whole."""

from modules.core.db import datafile
from modules.storage.export import EXPORTED

SECRET = "zebracorn"  # in everything that is Lin's; the index keeps such a word whole
OTHER = "marmalade"  # in everything that is Bo's
NOW = 1_772_596_800


async def fill(chat):
    """Lin and Bo talk in g1, and Lin also in g2 and in private. Things are learned from each line."""
    for user, group, word in [
        ("lin", "g1", SECRET),
        ("bo", "g1", OTHER),
        ("lin", "g2", SECRET),
        ("lin", "", SECRET),
    ]:
        chat.say(user, "hello", group=group, name=f"old {word}")
        await chat.ask(
            user, f"my cat is {word}", f"{word}, nice", group=group, name=f"{user} {word}"
        )
        await chat.app.catch_up()
        _learn(chat, word, *chat.sql(
            "SELECT id, chat_id, person_id FROM message WHERE person_id ORDER BY id DESC LIMIT 1"
        )[0])  # fmt: skip
    chat.sql(f"""
        UPDATE message SET digest = 'done';
        INSERT INTO profile (chat_id, field, value) VALUES (1, 'topic', 'pets');
        INSERT INTO retraction VALUES (1, 'gone', {NOW});
        INSERT INTO style_veto VALUES (1, 'abc');
        INSERT OR IGNORE INTO style_progress (chat_id) VALUES (1);
        REPLACE INTO proactive (chat_id, willingness) VALUES (1, 'high');
        INSERT INTO digest VALUES (1, {NOW}, 1, 2, 3, 0);
        INSERT INTO tombstone VALUES ('abc', {NOW});
        INSERT INTO withholding VALUES (1, 'forgotten', 0, {NOW}, NULL);
        INSERT INTO withheld VALUES (1, 1);
        INSERT INTO daily_report (chat_id, hour) VALUES (1, 22);
        INSERT INTO chat_spending VALUES (1, '2026-03-01', 2, 900);
        INSERT INTO spending (day, purpose, calls) VALUES ('2026-03-01', 'digest', 2);
        UPDATE chat SET recent_after = 2 WHERE id = 1;
    """)
    await chat.app.catch_up()


def _learn(chat, word, message, place, person):
    def add(table, **row):
        marks = ", ".join("?" * len(row))
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks}) RETURNING rowid"
        return chat.sql(query, *row.values())[0][0]

    def learn(table, **row):
        added = add(table, chat_id=place, said_at=NOW, **row)
        chat.sql(
            "INSERT INTO evidence (item, item_id, message_id) VALUES (?, ?, ?)",
            table,
            added,
            message,
        )
        return added

    own = {"subject_id": person, "speaker_id": person}
    old = learn("memory", text=f"had a dog, {word}", ended_at=NOW, **own)
    fact = learn("memory", text=f"has a cat, {word}", **own)
    learn("memory", kind="summary", text=f"they spoke of {word}")
    pattern = add("memory", chat_id=place, kind="pattern", text=f"loves {word}", subject_id=person)
    owner = learn("node", label="Person", name=word, person_id=person)
    cat = learn("node", label="Item", name=f"cat {word}")
    learn("edge", source_id=owner, target_id=cat, relation=word, speaker_id=person, memory_id=fact)
    learn("profile", person_id=person, field="interests", value=word)
    learn("impression", person_id=person, text=f"fond of {word}")
    learn("expression", situation="cats", style=f"so {word}", count=5, review="approved")
    learn("jargon", term=word, meaning="a cat", count=5, review="approved")
    learn("alias", person_id=person, name=f"pal {word}")
    add("asked_plan", memory_id=fact)
    add("decision", chat_id=place, decided_at=chat.clock.now(), mode="chime_in", signals="",
        outcome="silent", topic=word, shown_from=NOW)  # fmt: skip
    chat.sql("UPDATE memory SET replaced_by = ? WHERE id = ?", fact, old)
    chat.sql("INSERT INTO mention VALUES ('memory', ?, ?, '')", fact, person)
    chat.sql("INSERT INTO premise VALUES (?, ?)", fact, pattern)
    chat.sql("REPLACE INTO favour VALUES (?, '', 60, ?, 0)", person, NOW)


def contents(chat):
    keys = {name: ", ".join(datafile.blueprint()[name].key) for name in EXPORTED}
    return {name: chat.sql(f"SELECT * FROM {name} ORDER BY {key}") for name, key in keys.items()}


def holding(chat, word):
    """The files of the data folder that have a word in their bytes."""
    files = (path for path in chat.path.parent.rglob("*") if path.is_file())
    return sorted(path.name for path in files if word.encode() in path.read_bytes())
