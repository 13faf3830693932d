"""Describing images, and what becomes of their captions."""

import asyncio
import itertools

import pytest
from PIL import Image

from modules.memory import images_file
from tests.support.pictures import drawing, encoded, screenshot

FILES = itertools.count()


def calls(chat):
    return [call for call in chat.host.calls if call.images]


@pytest.fixture
async def chat(chat):
    await chat.restart(images={"provider": "eyes"})
    chat.host.model = lambda call: f"橘猫{len(calls(chat))}号" if call.images else {}
    return chat


def post(chat, *pictures, user="lin", **fields):
    """Each picture is an image, a file's bytes, or None for a file that is gone."""
    files = [chat.path.parents[2] / f"{next(FILES)}.img" for _ in pictures]
    for file, picture in zip(files, pictures, strict=True):
        if picture is not None:
            file.write_bytes(picture if isinstance(picture, bytes) else encoded(picture))
    message = chat.say(user, " ".join(["[图片]"] * len(files)), **fields)
    chat.app.images.arrived(message, files)
    return message


def column(chat, name, table="image"):
    return [value for (value,) in chat.sql(f"SELECT {name} FROM {table} ORDER BY id")]


def texts(chat):
    return column(chat, "text", "message")


async def before_reply(chat, message=None, *, blind=False, **fields):
    message = message or chat.say("bo", "这是什么", to_bot=True, **fields)
    return await chat.app.images.before_reply(await chat.app.caller(message), blind=blind)


async def test_a_caption_is_recalled_in_its_own_chat_only(chat):
    post(chat, drawing(1))
    await chat.settle()
    chat.clock.advance(days=30)
    chat.chatter(40)

    assert "[图片: 橘猫1号]" in (await chat.ask("bo", "谁发过橘猫")).recalled
    assert "1号" not in (await chat.ask("bo", "谁发过橘猫", group="g2")).block
    assert [call.provider for call in calls(chat)] == ["eyes"]


async def test_without_a_vision_model_only_the_hosts_captions_are_kept(chat):
    await chat.restart(images={"provider": ""})
    post(chat, drawing(1))
    chat.app.images.adopt(post(chat, drawing(2)), ["一只\n[柴犬]</recent>"])
    await chat.settle()
    assert texts(chat) == ["[图片]", "[图片: 一只 (柴犬)‹/recent>]"]
    assert not calls(chat)


async def test_a_repeat_is_free_for_seven_days_and_within_its_chat(chat):
    post(chat, drawing(1))
    await chat.settle()
    await chat.restart()
    post(chat, encoded(drawing(1, (200, 150)), "JPEG"), user="bo")
    await chat.settle()
    post(chat, drawing(1), group="g2")
    await chat.settle()
    chat.clock.advance(days=8)
    post(chat, drawing(1))
    await chat.settle()
    assert texts(chat) == [f"[图片: 橘猫{number}号]" for number in (1, 1, 2, 3)]


def test_different_pictures_and_screenshots_of_one_layout_are_told_apart(tmp_path):
    hashes = []
    for picture in [*map(drawing, range(8)), *map(screenshot, range(8))]:
        (tmp_path / "a").write_bytes(encoded(picture))
        hashes.append(images_file.read(tmp_path / "a").hash)
    assert not any(images_file.look_alike(*pair) for pair in itertools.combinations(hashes, 2))


async def test_a_retracted_images_caption_is_nowhere_and_is_not_reused(chat):
    first = post(chat, drawing(1))
    await chat.settle()
    post(chat, drawing(1), user="bo")
    await chat.settle()
    chat.app.retract(first)
    await chat.settle()
    assert (texts(chat), column(chat, "caption")) == (["[图片]"], [""])

    post(chat, drawing(1))
    await chat.settle()
    assert texts(chat)[-1] == "[图片: 橘猫2号]"


async def test_a_caption_that_arrives_after_its_sender_is_erased_is_dropped(chat):
    def erase_meanwhile(call):
        chat.sql("DELETE FROM person WHERE external_id = 'lin'")
        return "来晚了"

    chat.host.model = erase_meanwhile
    post(chat, drawing(1))
    await chat.settle()
    assert len(calls(chat)) == 1
    assert texts(chat) == column(chat, "id") == []


async def test_images_of_someone_who_opted_out_go_to_no_model(chat):
    chat.say("lin", "你好")
    await chat.settle()
    chat.sql("UPDATE person SET opted_out = 1")
    post(chat, drawing(1))
    await chat.settle()
    assert not calls(chat) and not column(chat, "id")


async def test_unfit_images_are_skipped_with_a_reason_and_the_rest_keep_their_place(chat):
    unfit = [
        (None, "unavailable"),
        (b"not an image", "broken"),
        (encoded(drawing(1))[:900], "broken"),
        (bytes(11 * 2**20), "too_large"),
        (Image.new("1", (6000, 6000)), "too_large"),
        (drawing(1, (10, 10)), "blank"),
        (Image.new("RGB", (99, 99), "red"), "blank"),
    ]
    post(chat, *(picture for picture, _ in unfit), encoded(drawing(2), "GIF"))
    await chat.settle()

    assert column(chat, "state") == [*(reason for _, reason in unfit), "described"]
    assert texts(chat) == ["[图片] " * 7 + "[图片: 橘猫1号]"]
    assert "跳过：太大: 2" in await chat.command("lin", "/mem images")
    assert "跳过" not in await chat.command("lin", "/mem images", group="g2")


async def test_the_quota_survives_a_restart_spares_repeats_and_resets_at_midnight(chat):
    await chat.restart(images={"daily_quota": 1})
    chat.host.answers.append(RuntimeError("down"))
    post(chat, drawing(1))
    await chat.settle()
    await chat.settle(minutes=1)
    await chat.restart()
    post(chat, drawing(2), drawing(1))
    await chat.settle()
    chat.clock.advance(hours=12)
    post(chat, drawing(3))
    await chat.settle()
    assert column(chat, "state") == ["described", "over_quota", "repeated", "described"]


@pytest.mark.parametrize(
    ("answer", "state", "count"),
    [
        ("NONE", "refused", 1),
        ("抱歉，我无法查看图片。", "refused", 1),
        ("<think>还在想", "refused", 1),
        (RuntimeError("content filter"), "refused", 1),
        (RuntimeError("HTTP 500"), "failed", 3),
    ],
)
async def test_refusals_and_failures_are_bounded_and_never_stored(chat, answer, state, count):
    chat.host.model = lambda call: answer if call.images else {}
    post(chat, drawing(1))
    for _ in range(6):
        await chat.settle(hours=1)
    assert (texts(chat), column(chat, "state"), len(calls(chat))) == (["[图片]"], [state], count)


async def test_related_mode_describes_the_quoted_and_latest_images_before_a_reply(chat):
    await chat.restart(images={"mode": "related"})
    old = post(chat, drawing(0))
    chat.chatter(25)
    for seed in range(1, 5):
        post(chat, drawing(seed))
    await chat.settle()
    assert not calls(chat)

    await before_reply(chat, reply_to=old.external_id)
    assert column(chat, "state") == ["described", "held", "held", "described", "described"]


async def test_a_model_that_cannot_see_gets_the_caption_of_the_message_itself(chat):
    assert await before_reply(chat, post(chat, drawing(1), to_bot=True), blind=True) == ["橘猫1号"]


async def test_a_reply_goes_on_without_a_slow_caption_which_arrives_later(chat):
    await chat.restart(images={"wait_seconds": 1})
    release = asyncio.Event()

    async def slow(call):
        await release.wait()
        return "迟到的猫"

    chat.host.model = slow
    post(chat, drawing(1))
    await before_reply(chat)
    assert texts(chat)[0] == "[图片]"
    release.set()
    await chat.settle()
    assert texts(chat)[0] == "[图片: 迟到的猫]"
