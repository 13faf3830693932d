"""Rules of privacy that one dropped condition would break."""

from modules.core.db.queries import Query
from modules.core.visibility import Viewer
from tools.fake_chat import ADMIN


async def with_shared_hobby(chat):
    """Lin is in g1 but not g2, and shares a profile that was learned in private."""
    chat.say("lin", "早", group="")
    chat.say("lin", "早")
    chat.say("bo", "早", group="g2")
    await chat.app.catch_up()
    chat.sql(
        "UPDATE person SET shares_profile = 1;"
        " INSERT INTO profile (chat_id, person_id, field, value, source)"
        " VALUES (1, 1, 'interests', '陶艺', 'digest')"
    )


async def test_a_shared_profile_reaches_only_its_persons_groups_and_is_not_learned_from(chat):
    await with_shared_hobby(chat)
    values = Query("SELECT value FROM visible_profile").column

    assert await chat.env.db.read(Viewer(2), values) == ["陶艺"]
    assert await chat.env.db.read(Viewer(3), values) == []
    assert await chat.env.db.read(Viewer(2, alone=True), values) == []


async def test_only_the_listed_chats_are_learned_from_embedded_or_searched(chat):
    chat.say("lin", "周末去学陶艺")
    chat.say("lin", "下周去学潜水", group="g2")
    await chat.restart(general={"only_chats": ["g1"]}, recall={"embedding_provider": "embed"})
    await chat.app.catch_up()
    await chat.settle(days=2)

    for shown in (
        str(chat.host.calls),
        str(chat.host.embedded),
        await chat.command(ADMIN, "/mem search 陶艺 潜水", group=""),
    ):
        assert "陶艺" in shown and "潜水" not in shown


async def test_standing_does_not_follow_out_of_an_excluded_group(chat):
    chat.say("lin", "早")
    await chat.app.catch_up()
    chat.sql("INSERT INTO impression (chat_id, person_id, relationship) VALUES (1, 1, 'rival')")

    assert "rival" in (await chat.ask("lin", "你好", group="g2")).people
    await chat.restart(general={"excluded_chats": ["g1"]})
    assert "rival" not in (await chat.ask("lin", "你好", group="g2")).people


async def test_a_past_name_stays_out_of_a_group_that_pools_only_memory(chat):
    await chat.restart(sharing={"memory": ["*"]})
    chat.say("lin", "早", name="暗夜小公主")
    chat.say("lin", "改名了", name="阿林")

    assert "暗夜小公主" in (await chat.ask("lin", "你好", name="阿林")).people
    assert "暗夜小公主" not in (await chat.ask("lin", "你好", name="阿林", group="g2")).block


async def test_nothing_is_learned_about_someone_who_opted_out(chat):
    chat.say("1", "早", name="阿林")
    await chat.command("1", "/mem optout")
    chat.say("2", "阿林在苏州上班")
    about = [{"about": handle, "text": "在苏州上班", "lines": [1, 2]} for handle in ("u1", "u2")]
    chat.host.answers.append({"facts": about})
    await chat.command(ADMIN, "/mem digest")

    assert chat.host.calls
    assert not chat.sql("SELECT 1 FROM memory WHERE subject_id = 1")
