import asyncio

import pytest

from modules.core.language import Words
from modules.core.ports import Provider
from modules.storage import deletion, doctor
from tests.support.filled import OTHER, SECRET, contents, fill
from tools.fake_chat import ADMIN, FakeChat

pytestmark = pytest.mark.slow


@pytest.fixture
async def chat(chat):
    await chat.restart(general={"language": "en"})
    await fill(chat)
    return chat


async def problems(chat, **where):
    report = await chat.command(ADMIN, "/mem doctor", **where)
    return "\n".join(line for line in report.splitlines() if not line.startswith("✓"))


async def found(chat):
    lines = (await chat.command("bo", f"/mem search {OTHER}")).splitlines()
    return {text for _, text in (line.split(" ", 1) for line in lines) if OTHER in text}


async def test_a_sound_setup_passes_and_each_fault_is_named(chat):
    assert await problems(chat) == ""
    chat.host.plugin_names.append("astrbot_plugin_LivingMemory")
    await chat.restart(recall={"embedding_provider": "gone"})
    chat.sql("DROP TRIGGER chat_deleted; INSERT INTO memory (chat_id, text) VALUES (99, 'lost')")
    found = await problems(chat)
    for fault in ("LivingMemory", "embedding_provider = gone", "chat_deleted", "memory → chat: 1"):
        assert fault in found


@pytest.mark.parametrize(
    "harm", ["DELETE FROM entry", "INSERT INTO entry_terms (entry_terms) VALUES ('delete-all')"]
)
async def test_an_emptied_index_is_found_and_rebuilt(chat, harm):
    before = await found(chat)
    chat.sql(harm)
    await chat.restart()
    assert "rebuild" in await problems(chat)
    await chat.command(ADMIN, "/mem doctor rebuild")
    assert await problems(chat) == ""
    assert await found(chat) == before and len(before) > 4


INDEX_HARMS = [
    "UPDATE entry_terms_data SET block = zeroblob(length(block)) WHERE id > 10",
    "UPDATE entry_terms_data SET block = x'ffffffffffffffffff' WHERE id = 10",
    "DELETE FROM entry_terms_data",
    "UPDATE entry_terms_config SET v = 99 WHERE k = 'version'",
    "DROP TABLE entry_terms_idx",
    "DROP TABLE entry_terms",
]


@pytest.mark.parametrize("harm", INDEX_HARMS)
async def test_a_damaged_index_is_told_in_plain_words(chat, harm):
    await chat.app.catch_up()
    chat.sql(harm)
    report = doctor.report(chat.env, await doctor.check_file(chat.env))
    assert "✗ The search index is damaged. /mem doctor rebuild" in report
    assert "entry_terms" not in report and "restore" not in report


@pytest.mark.parametrize("reload", [False, True])
@pytest.mark.parametrize("harm", INDEX_HARMS)
async def test_a_damaged_index_is_rebuilt_by_itself_while_logging_goes_on(chat, harm, reload):
    await chat.restart(recall={"embedding_provider": "embed"}, digest={"enabled": False})
    await chat.settle()
    await chat.settle(minutes=1)
    before, vectors = await found(chat), chat.sql("SELECT * FROM vector")
    chat.sql(harm)
    if reload:
        await chat.restart()
    chat.say("cy", "a quokka", group="g9")
    await chat.settle()
    assert chat.sql("SELECT 1 FROM message WHERE text LIKE 'a quokka%'")
    assert vectors and chat.sql("SELECT * FROM vector") == vectors
    await found(chat)  # damage is met by a search, or else by the daily snapshot
    await chat.settle(hours=1)
    assert await found(chat) == before
    assert "✓ The index matches" in await chat.command(ADMIN, "/mem doctor")


async def test_each_model_in_use_gets_one_tiny_call_and_a_dead_one_is_named(chat):
    chat.host.provider_list += [Provider(name, "chat", name) for name in ("dead", "idle")]
    chat.host.platform_limits = [Words("不能主动发言", "WeCom cannot speak first")]
    await chat.restart(
        digest={"provider": "dead"},
        images={"provider": "dead"},
        dream={"provider": "idle", "enabled": False},
        recall={"embedding_provider": "embed"},
    )
    chat.host.model = lambda call: RuntimeError("401 key-7") if call.provider == "dead" else "ok"
    report = await chat.command(ADMIN, "/mem doctor", group="")
    assert sorted(call.provider for call in chat.host.calls) == ["", "dead"]
    assert len(chat.host.embedded) == 1 and "WeCom cannot speak first" in report
    assert "✗ The model dead fails" in report and "✓ The model embed answers" in report
    assert "key-7" in report and "key-7" not in await chat.command(ADMIN, "/mem doctor")


async def test_members_with_sessions_of_their_own_share_one_group(chat):
    chat.say("lin", "the meet-up is at West Lake", session="qq:GroupMessage:lin_g1")
    chat.chatter(25)
    given = await chat.ask("bo", "where is the meet-up", session="qq:GroupMessage:bo_g1")
    assert "West Lake" in given.recalled
    assert chat.sql("SELECT count(*) FROM chat WHERE external_id LIKE '%g1'") == [(1,)]


async def test_a_renamed_platform_is_noticed_and_merged_with_what_was_said_since(chat):
    chat.host.platform_ids = {"my qq": "aiocqhttp"}
    new = {"platform": "my qq"}
    for number in range(2 * deletion.BATCH + 5):
        chat.say("bo", f"since then {number}", **new)
    await chat.command("lin", "/mem optout", **new)
    chat.sql("INSERT INTO memory (chat_id, text) SELECT max(id), 'a quokka' FROM chat")
    before = contents(chat)
    assert "/mem doctor relink qq <my qq>" in await problems(chat, **new)
    assert "Usage" in await chat.command(ADMIN, "/mem doctor relink qq typo", **new)

    await chat.command(ADMIN, "/mem doctor relink qq my qq", **new)

    assert await problems(chat, **new) == ""
    for name in ("message", "memory", "edge", "profile", "evidence"):
        assert len(contents(chat)[name]) == len(before[name])
    for word in (OTHER, "quokka", "since"):
        assert word in await chat.command("bo", f"/mem search {word}", **new)
    assert SECRET in await chat.command("lin", f"/mem search {SECRET}", group="", **new)
    assert chat.sql("SELECT opted_out FROM person WHERE external_id = 'lin'") == [(1,)]
    assert not chat.sql("SELECT 1 FROM chat WHERE session LIKE 'qq:%'")

    await chat.command("lin", "/mem erase --yes", **new)
    await chat.settle()
    (snapshot,) = chat.path.parent.glob("backups/*")
    assert SECRET.encode() not in snapshot.read_bytes()


async def test_twenty_groups_talk_and_are_answered_while_maintenance_runs(tmp_path):
    async with FakeChat(tmp_path / "busy", digest={"enabled": False}) as chat:
        chat.chatter(1500, group="old")
        await chat.app.catch_up()

        async def maintain():
            for text in (
                "/mem backup",
                "/mem doctor",
                "/mem export",
                "/iris_mem all clear -g --yes",
            ):
                await chat.command(ADMIN, text, group="old")
            await chat.settle()

        maintaining, rounds = asyncio.create_task(maintain()), 0
        while not maintaining.done():
            rounds += 1
            for group in range(20):
                chat.say("lin", f"round {rounds}", group=f"g{group}")
            assert f"round {rounds}" in (await chat.ask("bo", "and?", group="g7")).block
            await asyncio.sleep(0.02)
        await maintaining
        await chat.app.catch_up()
        assert rounds > 3 and chat.sql("SELECT count(*) FROM message") == [(21 * rounds,)]
