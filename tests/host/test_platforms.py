"""Events of each platform, built by AstrBot's own adapters, become the same kind of message."""

import asyncio
from datetime import UTC, datetime
from types import SimpleNamespace as Stub

import pytest
from astrbot.api.event import AstrMessageEvent
from astrbot.api.platform import MessageType, PlatformMetadata

from modules.host.events import to_incoming

SENT = datetime(2026, 3, 4, 4, 0, tzinfo=UTC)
NOW = int(SENT.timestamp()) + 500


def read(adapter, message):
    meta = PlatformMetadata(name=adapter, description="", id=f"my-{adapter}")
    event = AstrMessageEvent(
        message.message_str, message, meta, getattr(message, "session_id", "s")
    )
    return to_incoming(event, ["/"], NOW)


def summary(message):
    return message.group, message.user, message.name, message.text, message.sent_at


async def test_telegram():
    from astrbot.core.platform.sources.telegram.tg_adapter import TelegramPlatformAdapter
    from telegram import Chat, Message, MessageEntity, Update, User

    adapter = TelegramPlatformAdapter({"id": "tg", "telegram_token": "1:a"}, {}, asyncio.Queue())
    group = Chat(-100, "supergroup", title="Hikers")
    quoted = Message(8, SENT, group, User(6, "Bo", False, username="bo"), text="Saturday?")
    message = Message(
        9,
        SENT,
        group,
        User(5, "Lin", False, username="lin"),
        text="@bo works for me",
        entities=[MessageEntity("mention", 0, 3)],
        reply_to_message=quoted,
    )
    converted = await adapter.convert_message(
        Update(1, message), Stub(bot=Stub(username="amber", id=1))
    )

    incoming = read("telegram", converted)
    assert summary(incoming) == ("-100", "5", "lin", "@bo works for me", SENT.timestamp())
    assert (incoming.reply_to, incoming.group_name) == ("8", "Hikers")
    assert "6" in incoming.mentions


async def test_discord():
    from astrbot.core.platform.sources.discord.discord_platform_adapter import (
        DiscordPlatformAdapter,
    )

    adapter = DiscordPlatformAdapter({"id": "dc"}, {}, asyncio.Queue())
    adapter.client, adapter.bot_self_id = Stub(user=Stub(id=1)), "1"
    guild = Stub(id=3, name="Club", get_member=lambda _: None)
    message = Stub(
        id=9,
        content="ask <@6> about it",
        author=Stub(id=5, display_name="Lin"),
        channel=Stub(id=70, name="general", guild=guild),
        guild=guild,
        mentions=[Stub(id=6, display_name="Bo")],
        role_mentions=[],
        attachments=[
            Stub(content_type="image/png", url="https://example.invalid/a.png", filename="a.png")
        ],
        reference=None,
        created_at=SENT,
    )

    incoming = read("discord", await adapter.convert_message({"message": message}))
    assert summary(incoming) == ("70", "5", "Lin", "ask @Bo about it [图片]", SENT.timestamp())
    assert incoming.mentions == ("6",)


@pytest.mark.parametrize("in_group", [True, False])
async def test_qq_official(in_group):
    from astrbot.core.platform.sources.qqofficial.qqofficial_platform_adapter import (
        QQOfficialPlatformAdapter,
    )
    from botpy.message import C2CMessage, GroupMessage

    data = {
        "id": "m1",
        "content": " 周六爬山",
        "timestamp": "2026-03-04T12:00:00+08:00",
        "author": {"member_openid": "U5", "user_openid": "U5"},
        "group_openid": "G1",
    }
    raw = (GroupMessage if in_group else C2CMessage)(None, "e", data)
    kind = MessageType.GROUP_MESSAGE if in_group else MessageType.FRIEND_MESSAGE
    converted = await QQOfficialPlatformAdapter._parse_from_qqofficial(raw, kind)

    incoming = read("qq_official", converted)
    assert summary(incoming) == ("G1" * in_group, "U5", "", "周六爬山", SENT.timestamp())
    assert incoming.mentions == ()


async def test_webchat():
    from astrbot.core.platform.sources.webchat.webchat_adapter import WebChatAdapter

    payload = {"message": [{"type": "plain", "text": "你好"}], "message_id": "m1"}
    converted = await WebChatAdapter({}, {}, asyncio.Queue()).convert_message(
        ("lin", "c1", payload)
    )

    assert summary(read("webchat", converted)) == ("", "lin", "lin", "你好", NOW)
