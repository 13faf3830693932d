"""Events of each platform, built by AstrBot's own adapters, become the same kind of message."""

import asyncio
import json
from dataclasses import replace
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace as Stub
from unittest.mock import AsyncMock

import astrbot
import pytest
from astrbot.api.platform import MessageType

from modules.host import events, platforms
from modules.host.onebot import Receipts
from modules.host.replies.delivery import TURN, Turn
from modules.host.replies.shaping import SendTool, Shaping
from modules.host.services import AstrBotHost
from tools.fake_chat import ADMIN

SENT = datetime(2026, 3, 4, 4, 0, tzinfo=UTC)
AT = int(SENT.timestamp())
NOW = AT + 500


def adapter_of(module, name, **config):
    found = getattr(import_module(f"astrbot.core.platform.sources.{module}"), name)
    return found({"id": "p", **config}, {}, asyncio.Queue())


def read(adapter, converted):
    return events.to_incoming(adapter.create_event(converted), ["/"], NOW)


def summary(message):
    return message.group, message.user, message.name, message.text, message.sent_at


def context_of(*adapters):
    config = {"platform_settings": {"forward_threshold": 1500}, "admins_id": []}
    return Stub(
        get_platform_inst={one.meta().id: one for one in adapters}.get,
        platform_manager=Stub(platform_insts=adapters),
        get_config=lambda session=None: config,
        send_message=AsyncMock(),
    )


def test_the_table_has_every_adapter_that_astrbot_ships():
    sources = Path(astrbot.__file__).parent / "core" / "platform" / "sources"
    shipped = {path.parent.name.replace("qqo", "qq_o") for path in sources.glob("*/*adapter.py")}
    assert shipped == set(platforms.TABLE)


async def test_onebot():
    from aiocqhttp import Event

    adapter = adapter_of(
        "aiocqhttp.aiocqhttp_platform_adapter",
        "AiocqhttpAdapter",
        ws_reverse_host="127.0.0.1",
        ws_reverse_port=0,
    )
    adapter.bot = Stub(call_action=AsyncMock(return_value={"card": "小波"}))
    message = [
        {"type": "at", "data": {"qq": "6"}},
        {"type": "text", "data": {"text": " 看这个"}},
        {"type": "mface", "data": {"summary": "[狗头]"}},
    ]
    raw = {"post_type": "message", "message_type": "group", "self_id": 1, "group_id": 70}
    raw |= {"message_id": 9, "time": AT, "sender": {"user_id": 5, "nickname": "阿林"}}

    incoming = read(adapter, await adapter.convert_message(Event(raw | {"message": message})))
    assert summary(incoming) == ("70", "5", "阿林", "@小波 看这个 [表情: 狗头]", AT)
    assert (incoming.mentions, incoming.account) == (("6",), "1")


async def telegram(number, user, text, **more):
    from telegram import Chat, Message, MessageEntity, Update

    adapter = adapter_of("telegram.tg_adapter", "TelegramPlatformAdapter", telegram_token="1:a")
    words = [word for word in (text or "").split() if word.startswith("@")]
    entities = [MessageEntity("mention", text.index(word), len(word)) for word in words]
    group = Chat(-100, "supergroup", title="Hikers")
    message = Message(number, SENT, group, user, text=text, entities=entities, **more)
    bot = Stub(bot=Stub(username="amber", id=1))
    return read(adapter, await adapter.convert_message(Update(1, message), bot))


def telegram_users():
    from telegram import User

    return User(5, "Lin", False, "Wu"), User(6, "Bo", False, username="Bo_Runs")


async def test_telegram_names_quotes_places_and_forwards():
    from telegram import Chat, Location, Message, MessageOriginHiddenUser, Venue

    lin, bo = telegram_users()
    quoted = Message(8, SENT, Chat(-100, "supergroup"), bo, text="Saturday?")
    incoming = await telegram(9, lin, "works for me", reply_to_message=quoted)
    assert summary(incoming) == ("-100", "5", "Lin Wu", "works for me", AT)
    assert (incoming.reply_to, incoming.quoted_text) == ("8", "Saturday?")
    assert (incoming.mentions, incoming.group_name) == (("6",), "Hikers")

    venue = Venue(Location(120, 30), "North Gate", "1 Lake Road")
    assert (await telegram(10, lin, None, venue=venue)).text == "[位置: North Gate 1 Lake Road]"
    origin = MessageOriginHiddenUser(SENT, "someone")
    assert (await telegram(11, lin, "I quit", forward_origin=origin)).text == "[转发: I quit]"


@pytest.mark.parametrize(("handle", "left"), [("@bo_runs", 1), ("@nobody_here", 2)])
async def test_on_telegram_a_user_name_erases_its_owner_and_nobody_else(chat, handle, left):
    lin, bo = telegram_users()
    chat.app.observe(await telegram(1, bo, "my knee hurts"))
    chat.app.observe(await telegram(2, lin, "sunny today"))
    text = f"iris_mem all clear {handle} --yes"
    order = await telegram(3, lin, text)

    answer = await chat.command(ADMIN, text, platform="p", group="-100", handles=order.handles)
    await chat.settle()
    assert len(chat.sql("SELECT 1 FROM message")) == left
    assert chat.sql("SELECT 1 FROM message WHERE text = 'sunny today'")
    assert ("已" in answer) == (left == 1), answer


def discord_adapter():
    adapter = adapter_of("discord.discord_platform_adapter", "DiscordPlatformAdapter")
    adapter.client, adapter.bot_self_id = Stub(user=Stub(id=1)), "1"
    return adapter


async def test_discord():
    adapter = discord_adapter()
    guild = Stub(id=3, name="Club", get_member=lambda _: None)
    message = Stub(
        id=9,
        content="ask <@6> about it <:blobwave:123>",
        author=Stub(id=5, display_name="Lin"),
        channel=Stub(id=70, name="general", guild=guild),
        guild=guild,
        mentions=[Stub(id=6, display_name="Bo")],
        role_mentions=[],
        attachments=[Stub(content_type="text/plain", url="unused", filename="route.gpx")],
        reference=None,
        created_at=SENT,
    )

    incoming = read(adapter, await adapter.convert_message({"message": message}))
    text = "ask @Bo about it [表情: blobwave] [文件: route.gpx]"
    assert summary(incoming) == ("70", "5", "Lin", text, AT)
    assert incoming.mentions == ("6",)


async def test_discords_bare_slash_command_is_a_command():
    import discord

    from modules.host.pipeline import is_own_command

    adapter = discord_adapter()
    interaction = Stub(id=9, type=discord.InteractionType.application_command)
    author = Stub(id=5, display_name="Lin")
    asked = Stub(channel=None, guild_id=3, channel_id=70, author=author, interaction=interaction)
    asked.defer, asked.followup = AsyncMock(), Stub()
    await adapter._create_dynamic_callback("mem")(asked)

    event = adapter._event_queue.get_nowait()
    assert event.message_str == "mem" and is_own_command(event, ["/"])


@pytest.mark.parametrize("group", ["G1", ""])
async def test_qq_official(group):
    module = import_module("astrbot.core.platform.sources.qqofficial.qqofficial_platform_adapter")
    adapter = adapter_of(
        "qqofficial.qqofficial_platform_adapter",
        "QQOfficialPlatformAdapter",
        appid="1",
        secret="s",
        enable_group_c2c=True,
        enable_guild_direct_message=False,
    )
    data = {
        "id": "m1",
        "content": "<@B0T> 叫上 <@U6> 周六爬山" if group else "周六爬山",
        "timestamp": "2026-03-04T12:00:00+08:00",
        "author": {"member_openid": "U5", "user_openid": "U5"},
        "group_openid": "G1",
        "mentions": [{"id": "B0T", "is_you": True}, {"id": "U6", "username": "小波"}]
        if group
        else [],
    }
    raw = (module.PatchedGroupMessage if group else module.PatchedC2CMessage)(None, "e", data)
    kind = MessageType.GROUP_MESSAGE if group else MessageType.FRIEND_MESSAGE
    converted = await adapter._parse_from_qqofficial(raw, kind)
    converted.session_id = group or "U5"

    incoming = read(adapter, converted)
    assert summary(incoming) == (
        group,
        "U5",
        "",
        "叫上 @小波 周六爬山" if group else "周六爬山",
        AT,
    )
    assert incoming.mentions == (("U6",) if group else ())
    assert platforms.can_send(context_of(adapter), incoming.session) == (not group)
    adapter.remember_session_scene("G1", "group")
    assert platforms.can_send(context_of(adapter), incoming.session)


async def satori(guild, channel, text, **channel_fields):
    adapter = adapter_of("satori.satori_adapter", "SatoriPlatformAdapter")
    converted = await adapter.convert_satori_message(
        {"id": text, "content": text},
        {"id": "5", "name": "Lin"},
        {"id": channel, "name": channel, **channel_fields},
        guild and {"id": guild, "name": "Club"},
        {"user": {"id": "1"}, "platform": "kook"},
        AT * 1000,
    )
    return read(adapter, converted)


async def test_satoris_channels_are_chats_of_their_own(chat):
    staff = await satori("G", "staff", "we will ban zebracorn on Friday")
    assert summary(staff) == ("G#staff", "5", "Lin", "we will ban zebracorn on Friday", AT)
    chat.app.observe(staff)
    chat.say("5", "zebracorn was warned before", platform="p", group="G")  # as format 1 kept it

    for channel, is_given in (("staff", True), ("public", False)):
        group = (await satori("G", channel, "hi")).group
        given = await chat.ask("6", "what about zebracorn?", platform="p", group=group)
        assert ("Friday" in given.block) == is_given and "warned" not in given.block

    assert (await satori("100", "100", "a QQ group")).group == "100"
    assert (await satori(None, "private:5", "hi", type=1)).group == ""
    assert (await satori(None, "room", "a group with no guild", type=0)).group == "room"
    await chat.restart(general={"excluded_chats": ["G"]})
    assert not chat.app.parts.chat_lists.admits(staff)


@pytest.mark.parametrize(
    ("chat_id", "session", "is_mixed"),
    [("G", "staff", True), ("G#staff", "staff", False), ("100", "100", False)],
)
def test_a_satori_chat_that_mixed_channels_is_told_by_its_session(chat_id, session, is_mixed):
    row = {"kind": "group", "external_id": chat_id, "session": f"p:GroupMessage:{session}"}
    assert platforms.is_whole_guild("satori", row) == is_mixed


async def test_lark():
    from lark_oapi.api.im.v1 import P2ImMessageReceiveV1

    adapter = adapter_of("lark.lark_adapter", "LarkPlatformAdapter", app_id="a", app_secret="s")
    message = {
        "message_id": "om_1",
        "create_time": str(AT * 1000),
        "chat_id": "oc_70",
        "chat_type": "group",
        "message_type": "text",
        "content": json.dumps({"text": "@_user_1 周五上线"}),
        "mentions": [{"key": "@_user_1", "id": {"open_id": "ou_6"}, "name": "小波"}],
    }
    sender = {"sender_id": {"open_id": "ou_5555555555"}}
    await adapter.convert_msg(
        P2ImMessageReceiveV1({"event": {"message": message, "sender": sender}})
    )

    incoming = events.to_incoming(adapter._event_queue.get_nowait(), ["/"], NOW)
    assert summary(incoming) == ("oc_70", "ou_5555555555", "", "@小波 周五上线", AT)
    assert incoming.mentions == ("ou_6",)


async def test_dingtalk():
    from dingtalk_stream import ChatbotMessage

    adapter = adapter_of(
        "dingtalk.dingtalk_adapter", "DingtalkPlatformAdapter", client_id="a", client_secret="s"
    )
    adapter._remember_sender_binding = AsyncMock()
    message = {"msgtype": "text", "text": {"content": " 周五上线"}, "msgId": "m1"}
    message |= {"createAt": AT * 1000, "conversationType": "2", "conversationId": "cid70"}
    message |= {"senderId": "5", "senderNick": "阿林", "chatbotUserId": "1"}
    message |= {
        "conversationTitle": "项目组",
        "atUsers": [{"dingtalkId": "1"}, {"dingtalkId": "6"}],
    }

    incoming = read(adapter, await adapter.convert_msg(ChatbotMessage.from_dict(message)))
    assert summary(incoming) == ("cid70", "5", "阿林", "周五上线", AT)
    assert (incoming.mentions, incoming.group_name) == (("6",), "项目组")
    assert platforms.can_send(context_of(adapter), incoming.session)
    assert not platforms.can_send(context_of(adapter), "p:GroupMessage:5")  # a member's own session


@pytest.mark.parametrize("service", ["", "客服"], ids=["app", "customer service"])
async def test_wecom(service):
    from wechatpy.enterprise.messages import TextMessage

    keys = {"corpid": "c", "secret": "s", "token": "t", "encoding_aes_key": "k" * 43, "port": 0}
    adapter = adapter_of("wecom.wecom_adapter", "WecomPlatformAdapter", kf_name=service, **keys)
    sent = {"Content": "周五上线", "FromUserName": "LinWu", "AgentID": 1, "MsgId": 9}
    await adapter.convert_message(TextMessage(sent | {"CreateTime": AT}))

    incoming = events.to_incoming(adapter._event_queue.get_nowait(), ["/"], NOW)
    assert summary(incoming) == ("", "LinWu", "LinWu", "周五上线", AT)
    assert platforms.can_send(context_of(adapter), incoming.session) == (not service)
    assert ("不能主动" in platforms.limits(context_of(adapter))[0].zh) == bool(service)


async def test_a_private_answer_on_wecom_never_goes_to_the_push_webhook(chat):
    keys = {"token": "t", "encoding_aes_key": "k" * 43, "port": 0, "wecom_ai_bot_name": "小珀"}
    adapter = adapter_of("wecom_ai_bot.wecomai_adapter", "WecomAIBotAdapter", **keys)
    data = {"msgtype": "text", "text": {"content": "我的工资是多少"}, "from": {"userid": "LinWu"}}
    payload = {"message_data": data, "session_id": adapter._extract_session_id(data)}
    event = adapter.create_event(await adapter.convert_message(payload | {"stream_id": "s"}))
    message = replace(events.to_incoming(event, ["/"], NOW), sent_at=chat.clock.now())
    assert platforms.of(event).is_session_of(message.session, "private", "LinWu")
    chat.app.observe(message)

    context = context_of(adapter)
    host = AstrBotHost(context, {})
    tool = SendTool(name="send", description="", parameters={})
    tool.original, tool.shaping = Stub(call=AsyncMock()), Shaping(context, chat.app, host)
    event.set_extra(TURN, Turn(message, chat.env.settings.replies, Receipts(""), guarded=True))
    run, said = Stub(context=Stub(event=event)), [{"type": "plain", "text": "一万二"}]
    await tool.call(run, messages=said)
    assert (await tool.call(run, messages=said, session="other")).startswith("error")

    answer = adapter.queue_mgr.get_or_create_back_queue("s").get_nowait()
    assert answer["data"] == "一万二"
    assert not await host.send(message.session, "早")
    assert not tool.original.call.called and not context.send_message.called
    await chat.settle()
    assert chat.sql("SELECT text FROM message WHERE person_id IS NULL") == [("一万二",)]


async def test_webchat():
    adapter = adapter_of("webchat.webchat_adapter", "WebChatAdapter")
    payload = {"message": [{"type": "plain", "text": "你好"}], "message_id": "m1"}

    incoming = read(adapter, await adapter.convert_message(("lin", "c1", payload)))
    assert summary(incoming)[:4] == ("", "lin", "lin", "你好")


@pytest.mark.parametrize(
    ("adapter", "session", "kind", "chat_id", "expected"),
    [
        ("aiocqhttp", "GroupMessage:5_70", "group", "70", True),
        ("aiocqhttp", "GroupMessage:70_5", "group", "70", False),
        ("aiocqhttp", "GroupMessage:170", "group", "70", False),
        ("aiocqhttp", "FriendMessage:70", "group", "70", False),
        ("lark", "GroupMessage:ou_5%oc_70", "group", "oc_70", True),
        ("misskey", "GroupMessage:room%r1_u5", "group", "r1", True),
        ("telegram", "GroupMessage:-100#4", "group", "-100", False),
        ("wecom", "FriendMessage:lin_wu", "private", "wu", False),
        ("webchat", "FriendMessage:webchat!lin!c1", "private", "lin", True),
        ("webchat", "FriendMessage:webchat!linda!c1", "private", "lin", False),
    ],
)
def test_whose_session_it_is(adapter, session, kind, chat_id, expected):
    assert platforms.TABLE[adapter].is_session_of(f"p:{session}", kind, chat_id) == expected
