"""The operations behind the dashboard page."""

import io
import itertools
import re

import pytest

from modules import page as routes
from modules.core.db.queries import ROOT
from modules.core.language import Refusal
from modules.page import files, imports
from tests.support.page_data import BO, GAMES, HIKING, LIN, PRIVATE

HISTORY = "time,speaker,text\n2026-01-05 20:01,阿林,帐篷放在储物间\n".encode()


async def upload(chat, name, content):
    file = io.BytesIO(content)

    async def read(size):
        return file.read(size)

    return await imports.receive(chat.env, name, read)


def rows_of(answer):
    return answer["rows"] if isinstance(answer, dict) else answer


async def all_pages(call, name, column, **filters):
    rows, after = [], {}
    while found := rows_of(await call(name, **filters | after, limit=7)):
        rows += found
        after = {"before": found[-1]["id"]} | ({"until": found[-1][column]} if column else {})
    return [row["id"] for row in rows]


async def test_a_new_install_shows_empty_lists(chat):
    call = chat.app.page.call
    assert (await call("overview"))["totals"] == dict.fromkeys(
        ("messages", "people", "memories", "chats"), 0
    )
    for name in ("messages", "memories", "members", "replies", "proactive/decisions"):
        assert rows_of(await call(name)) == []


async def test_the_overview_counts_by_local_day(chat, call):
    overview = await call("overview")
    days = overview["days"]
    assert (days[0]["day"], days[-1]["day"]) == ("2026-02-19", "2026-03-04")
    assert sum(day["messages"] for day in days) == overview["totals"]["messages"]
    assert days[-1]["tokens"] == sum(row["tokens"] for row in overview["spent"]) > 0


async def test_paging_shows_each_matching_message_once_and_in_order(chat, call):
    chat.sql("UPDATE message SET sent_at = sent_at / 600 * 600")  # ties across pages
    await chat.app.catch_up()
    since, until = chat.clock.midnight(-3), chat.clock.midnight(-1)
    for where, who, search in itertools.product((None, GAMES), (None, 6), ("", "上号")):
        expected = chat.sql(
            "SELECT id FROM message WHERE chat_id = ifnull(?, chat_id) AND (? IS NULL OR person_id = 6)"
            " AND instr(text, ?) AND sent_at BETWEEN ? AND ?"
            f" ORDER BY {'' if search else 'sent_at DESC,'} id DESC",
            *(where, who, search, since, until),
        )
        filters = {"chat": where, "person": who, "search": search, "since": since, "until": until}
        found = await all_pages(call, "messages", not search and "sent_at", **filters)
        assert found == [row[0] for row in expected] != []


@pytest.mark.parametrize("search", ['"', "a OR", "NEAR(", "*", "%", "\x00"])
async def test_a_search_is_only_ever_words(call, search):
    assert await call("messages", search=search) == []
    assert rows_of(await call("memories", search=search)) == []


async def test_memories_are_filtered_and_paged(call):
    assert sorted(await all_pages(call, "memories", "said_at")) == list(range(1, 14))
    assert [row["id"] for row in rows_of(await call("memories", state="ended"))] == [1]
    (found,) = rows_of(await call("memories", person=BO, kind="fact", search="胶片", chat=HIKING))
    assert found["subject"] == "小波"


async def test_a_correction_changes_the_prompt_and_keeps_the_history(chat, call, ask):
    new = await call("memory/correct", memory_id=6, text="阿林搬到了昆明")
    assert "昆明" in (await ask("我搬到哪里了？")).recalled
    first = await call("memory", memory_id=1)
    assert [row["id"] for row in first["history"]] == [new, 6, 1]
    assert [row["text"] for row in first["evidence"]] == ["我住杭州，西湖边的线都熟"]


async def test_a_memory_is_added_archived_restored_and_erased(chat, call, ask):
    key = {
        "memory_id": await call("memory/add", chat=HIKING, person=LIN, text="阿林的帐篷是橙色的")
    }
    for step, present in (("archive", False), ("restore", True), ("erase", False)):
        await call(f"memory/{step}", **key)
        assert ("橙色" in (await ask("我的帐篷是什么颜色？")).block) == present
    with pytest.raises(Refusal, match="no memory"):
        await call("memory/restore", **key)


async def test_an_erased_message_leaves_its_memories_and_the_backups(chat, call):
    chat.sql("UPDATE message SET external_id = id")
    name = await call("backup")
    backup = files.downloads(chat.env)[name]
    (message,) = await call("messages", search="花生酱")
    assert "花生酱".encode() in backup.read_bytes()
    await call("message/erase", message_id=message["id"])
    assert rows_of(await call("memories", search="花生")) == []
    await chat.settle(hours=2)
    assert "花生酱".encode() not in backup.read_bytes()


async def test_the_tester_sees_as_the_chat_does_and_records_nothing(chat, call):
    before = chat.sql("SELECT count(*) FROM message")
    question = {"person": LIN, "text": "我在准备什么面试？"}
    assert "跳槽" in (await call("rehearse", chat=PRIVATE, **question))["block"]
    assert "跳槽" not in (await call("rehearse", chat=HIKING, **question))["block"]
    await chat.app.catch_up()
    assert chat.sql("SELECT count(*) FROM message") == before
    assert chat.sql("SELECT sum(recalls), (SELECT count(*) FROM last_recall) FROM memory") == [
        (0, 0)
    ]
    with pytest.raises(Refusal, match="no longer here"):
        await call("rehearse", chat=PRIVATE, person=BO, text="你好")


async def test_profile_edits_reach_the_prompt_and_stay_in_their_chat(chat, call, ask):
    lin = {"chat": HIKING, "person": LIN}
    await call("profile/set", chat=PRIVATE, person=LIN, field="location", value="拉萨")
    values = {row["value"]: row["id"] for row in await call("profile", **lin)}
    await call("profile/set", **lin, field="location", value="昆明", old=values["成都"])
    await call("profile/set", **lin, field="allergies", value="", old=values["花生"])
    await call("profile/set", chat=HIKING, person=None, field="blacklist_topics", value="彩票")
    people = (await ask("你好")).people
    assert "昆明" in people and "彩票" in people
    assert not re.search("成都|花生|拉萨", people)
    assert [row["value"] for row in await call("profile", chat=PRIVATE, person=LIN)] == ["拉萨"]


async def test_a_refused_edit_changes_nothing(call):
    lin = {"chat": HIKING, "person": LIN}
    before = await call("profile", **lin)
    with pytest.raises(Refusal, match="characters"):
        await call("profile/set", **lin, field="location", value="长" * 101, old=before[0]["id"])
    with pytest.raises(Refusal, match="0 to 100"):
        await call("standing/set", **lin, favour="101")
    assert await call("profile", **lin) == before


async def test_an_impression_and_favour_are_edited(chat, call, ask):
    changes = {"relationship": "rival", "traits": ["shy"], "impression": "总是迟到", "favour": "12"}
    await call("standing/set", chat=HIKING, person=LIN, **changes)
    (member,) = rows_of(await call("members", chat=HIKING, search="20001"))
    assert {key: member[key] for key in changes} == changes | {"traits": "shy", "favour": 12}
    assert "总是迟到" in (await ask("你好")).people


async def test_an_upload_is_previewed_imported_and_then_discarded(chat, call):
    source = await upload(chat, "../../elsewhere/history.CSV", HISTORY)
    assert re.fullmatch(r"uploads/\d+\.csv", source)
    wanted = {"source": source, "options": {"group": "100"}}
    assert (await call("import/preview", **wanted))["found"] == 1
    assert await call("messages", search="帐篷") == []
    await call("import/start", **wanted)
    await chat.settle()
    assert [row["chat_id"] for row in await call("messages", search="帐篷")] == [HIKING]
    await chat.settle(minutes=61)
    assert list(chat.path.parent.glob("uploads/*")) == []


async def test_an_upload_too_large_or_of_another_kind_leaves_nothing(chat, monkeypatch):
    monkeypatch.setattr(imports, "UPLOAD_BYTES", len(HISTORY) - 1)
    for name, reason in (("a.csv", "at most"), ("main.py", "Only these"), ("", "Only these")):
        with pytest.raises(Refusal, match=reason):
            await upload(chat, name, HISTORY)
    assert list(chat.path.parent.glob("uploads/*")) == []


async def test_a_person_is_exported_and_erased(chat, call):
    name = await call("export", chat=HIKING, person=BO)
    exported = files.downloads(chat.env)[name].read_text("utf-8")
    assert "前端" in exported and "花生" not in exported
    assert [file["name"] for file in await call("exports")] == [name]
    await call("erase", area="all", chat=HIKING, person=BO)
    assert (
        rows_of(await call("members", search="小波"))
        == rows_of(await call("memories", search="前端"))
        == []
    )
    assert rows_of(await call("memories", search="花生"))


async def test_a_dream_that_fails_is_reported_as_failed(chat, call):
    chat.host.model = lambda call: RuntimeError("no quota")
    with pytest.raises(Refusal, match=r"stopped short.*no quota"):
        await call("dream")
    chat.host.model = lambda call: {}
    assert await call("dream") == []


async def test_a_setting_takes_effect_without_a_reload(chat, call):
    await call("settings/set", path="recall.embedding_provider", value="embed")
    await chat.settle()
    await chat.settle(minutes=5)
    assert chat.host.embedded and chat.host.config["recall"]["embedding_provider"] == "embed"
    with pytest.raises(Refusal, match="cannot be"):
        await call("settings/set", path="general.daily_tokens", value=-1)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("nothing", {}),
        ("memory", {}),
        ("memory", {"memory_id": "1"}),
        ("memory", {"memory_id": 2**70}),
        ("memory/archive", {"memory_id": 2, "owner": 1}),
        ("messages", {"limit": 10**6}),
        ("messages", {"limit": -1}),
        ("style/delete", {"labels": "e1"}),
        ("style/delete", {"labels": [1]}),
        ("erase", {"area": "all", "chat": None}),
        ("erase", {"area": "all", "chat": 99}),
        ("erase", {"area": "job", "chat": 1}),
        ("import/start", {"source": "amber.db", "options": {"colour": "red"}}),
    ],
)
async def test_bad_calls_are_refused(chat, name, arguments):
    with pytest.raises(Refusal):
        await chat.app.page.call(name, **arguments)


def test_the_scripts_call_known_operations_and_build_no_markup():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "pages/amber").rglob("*.*"))
    assert set(re.findall(r'(?:call|change)\("([\w/]+)"', source)) <= {
        *routes.READS,
        *routes.WRITES,
        "place",
    }
    assert not re.search(
        r"(inner|outer|Adjacent)HTML|document\.write|https?://(?!www.w3.org)", source
    )
