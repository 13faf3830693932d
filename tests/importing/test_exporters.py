"""Chat exporters' files, each built to its program's layout."""

import json

import pytest

from modules.importing.formats import qq_exporter
from tests.support.importing import AT, imported
from tools.fake_chat import ADMIN

READ = """SELECT c.kind || ' ' || c.external_id, p.external_id, sent_at - ?, m.text,
    (SELECT text FROM message WHERE id = m.reply_to)
    FROM message m JOIN chat c ON c.id = chat_id LEFT JOIN person p ON p.id = person_id ORDER BY m.id"""
# Every file holds this talk, a notice and, where the format can, a message that was recalled.
TALK = [("1", 0, "钥匙在哪", None), ("2", 60, "在门垫下", "钥匙在哪"), ("2", 120, "[图片]", None)]
NAMES = {"1": "阿林", "2": "小波"}


def qq_messages(version):
    def message(n, user, text, quoted=None, **flags):
        sender = {"uid": f"u_{user}", "uin": user, "name": NAMES[user]}
        if version == 4:
            content = {"text": text, "reply": quoted and {"referencedMessageId": quoted}}
            old = {"isSystemMessage": flags.get("system"), "isRecalled": flags.get("recalled")}
            time = f"2026-01-13T13:{5 + n:02}:03.000Z"
            return {
                "messageId": f"m{n}",
                "timestamp": time,
                "sender": sender,
                "receiver": {"uid": "100"},
                "content": content,
            } | old
        elements = [{"type": "reply", "data": {"referencedMessageId": quoted}}] if quoted else []
        content = {"text": text, "elements": elements}
        return {
            "id": f"m{n}",
            "timestamp": (AT + 60 * n) * 1000,
            "sender": sender,
            "content": content,
        } | flags

    mark = "[回复消息]" if version == 6 else "[回复 阿林: [图片] 钥匙\n在哪]\n"
    return [
        message(0, "1", "钥匙在哪"),
        message(1, "2", f"{mark}在门垫下", "m0"),
        message(2, "2", "[图片:a.jpg]" if version == 6 else "[图片: a.jpg]"),
        message(3, "1", "有人入群", system=True),
        message(4, "1", "说错了", recalled=True),
    ]


def qq(version, kind="group"):
    ids = {"peerUid": "100", "peerUin": "1", "selfUin": "2"} if version == 6 else {}
    info = {"name": "爬山群", "type": kind} | ids
    return {
        "messages": qq_messages(version),
        "metadata": {"name": "QQChatExporter"},
        "chatInfo": info,
    }


def discord(kind="GuildTextChat"):
    def message(n, user, text, kind="Default", **more):
        author = {"id": user, "name": "handle", "nickname": NAMES[user], "isBot": user == "2"}
        time = f"2026-01-13T08:{5 + n:02}:03.5-05:00"
        return {
            "id": str(n + 1),
            "type": kind,
            "timestamp": time,
            "content": text,
            "author": author,
        } | more

    messages = [
        message(0, "1", "钥匙在哪", "20"),
        message(1, "2", "在门垫下", "Reply", reference={"messageId": "1"}),
        message(2, "2", "", attachments=[{"fileName": "a.PNG"}]),
        message(3, "1", "Pinned a message.", "ChannelPinnedMessage"),
        message(4, "1", "boosted", "8"),
    ]
    return {
        "guild": {"id": "5"},
        "channel": {"id": "100", "type": kind, "name": "爬山群"},
        "messages": messages,
    }


def chatlab(kind="group"):
    rows = [
        ("1", 0, "钥匙在哪"),
        ("2", 25, "在门垫下"),
        ("2", 1, "a.jpg"),
        ("1", 80, "入群"),
        ("1", 81, "撤回"),
    ]
    messages = [
        {
            "sender": user,
            "timestamp": AT + 60 * n,
            "type": code,
            "content": text,
            "platformMessageId": str(n + 1),
        }
        | ({"replyToMessageId": "1"} if code == 25 else {})
        for n, (user, code, text) in enumerate(rows)
    ]
    return {
        "chatlab": {"version": "0.0.2"},
        "meta": {
            "name": "爬山群",
            "platform": "qq",
            "type": kind,
            "groupId": "100" if kind == "group" else None,
        },
        "members": [
            {"platformId": user, "accountName": "x", "groupNickname": name}
            for user, name in NAMES.items()
        ],
        "messages": messages,
    }


def chatlab_lines():
    whole = chatlab()
    rows = [{"_type": "header", "chatlab": whole["chatlab"], "meta": whole["meta"]}]
    rows += [{"_type": kind} | one for kind in ("member", "message") for one in whole[f"{kind}s"]]
    return "".join(f"# a comment\n{json.dumps(row)}\n" for row in rows)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (qq(6), ""),
        (qq(5), "--group 100"),
        (qq(4), ""),
        (discord(), "--platform qq"),
        (chatlab(), ""),
        (chatlab_lines(), ""),
    ],
    ids=["qq 6", "qq 5", "qq 4", "discord", "chatlab", "chatlab lines"],
)
async def test_a_groups_export_is_known_by_its_content(chat, content, options):
    content = content if isinstance(content, str) else json.dumps(content)
    assert "新增 3 条" in await imported(chat, "export.txt", content, options)
    assert chat.sql(READ, AT) == [("group 100", *line) for line in TALK]
    assert chat.sql("SELECT DISTINCT chat, speaker FROM browse_messages") == [
        ("爬山群", name) for name in NAMES.values()
    ]
    assert "新增 0 条" in await imported(chat, "export.txt", content, options)
    assert "群聊记录" in await imported(
        chat, "export.txt", content, "--user 1 --bot 2 --platform qq"
    )


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (qq(6, "private"), "--bot 2"),
        (qq(5, "temp"), "--user 1 --bot 2"),
        (discord("DirectTextChat"), "--user 1 --platform qq"),
        (chatlab("private"), "--bot 2"),
    ],
    ids=["qq 6", "qq 5", "discord", "chatlab"],
)
async def test_a_private_export_goes_to_no_group(chat, content, options):
    content = json.dumps(content)
    assert "私聊记录" in await imported(chat, "a.json", content, "--group 100 --platform qq")
    assert "--user" in await imported(chat, "a.json", content, "--platform qq")
    await imported(chat, "a.json", content, options)
    assert chat.sql(READ, AT) == [
        ("private 1", "1" if user == "1" else None, *rest) for user, *rest in TALK
    ]


@pytest.mark.parametrize("kind", ["group", "private"])
async def test_qq_exporters_folder_is_read_across_its_chunks(chat, tmp_path, kind):
    manifest = qq(6, kind)
    messages = manifest.pop("messages")
    (tmp_path / "out/chunks").mkdir(parents=True)
    for name, part in (("a", messages[:1]), ("b", messages[1:])):
        (tmp_path / f"out/chunks/{name}.jsonl").write_text("\n".join(map(json.dumps, part)))

    async def preview(source, *paths):
        chunks = [{"relativePath": path} for path in paths or ("chunks/a.jsonl", "chunks\\b.jsonl")]
        (tmp_path / "out/manifest.json").write_text(
            json.dumps(manifest | {"chunked": {"chunks": chunks}})
        )
        return await chat.command(ADMIN, f"/mem import {source}", group="")

    if kind == "private":
        assert "私聊记录" in await preview("out/chunks/a.jsonl --group 100")
        return
    (tmp_path / "outside.jsonl").write_text(json.dumps(messages[0]))
    assert "缺少" in await preview("out", "../outside.jsonl")
    assert "--group" in await preview("out/chunks/a.jsonl")
    await preview("out --yes")
    await chat.settle()
    assert chat.sql(READ, AT) == [("group 100", *line) for line in TALK]


async def test_qq_exporters_text_loses_its_labels(chat):
    rule = "=" * 40
    content = (
        f"[QQChatExporter V5]\n\n{rule}\n聊天名称: 爬山群\n聊天类型: 群聊\n导出时间: 2026-02-01 10:00:00\n\n\n"
        "[群主] 阿林:\n时间: 2026-01-13 21:05:03\n内容: 安排如下:\n时间: 9 点\n\n\n带水\n提及: 小波\n\n\n"
        "小波:\n时间: 2026-01-13 21:06:03\n内容: [回复 阿林: 安排]\n[文件: 路线.pdf]\n"
        "资源: 1 个文件\n  - file: 路线.pdf\n回复: 阿林 - 安排\n\n"
        f"{rule}\n   导出完成\n{rule}\n总计导出 2 条消息\n"
    )
    assert "私聊记录" in await imported(chat, "a.txt", content.replace("群聊", "临时会话"))
    await imported(chat, "a.txt", content)
    assert chat.sql("SELECT speaker, text FROM browse_messages") == [
        ("阿林", "安排如下:\n时间: 9 点\n\n\n带水"),
        ("小波", "[文件: 路线.pdf]"),
    ]


async def test_weflow_needs_a_platform_and_its_pictures_take_no_room(chat):
    rows = [
        ("wxid_a", "文本消息", "早"),
        ("7@chatroom", "文本消息", "公告"),
        ("wxid_b", "动画表情", None),
        ("wxid_b", "文件消息", "[文件] a.pdf"),
    ]
    export = {
        "weflow": {},
        "session": {"wxid": "7@chatroom", "type": "群聊"},
        "avatars": {str(n): "A" * 100_000 for n in range(30)},
        "messages": [
            {
                "localId": n,
                "createTime": AT + n,
                "type": kind,
                "content": text,
                "senderUsername": user,
            }
            for n, (user, kind, text) in enumerate(rows)
        ],
    }
    assert "--platform" in await imported(chat, "a.json", json.dumps(export), "")
    await imported(chat, "a.json", json.dumps(export), "--platform qq")
    assert [row[1:4] for row in chat.sql(READ, AT)] == [
        ("wxid_a", 0, "早"),
        ("wxid_b", 2, "[表情]"),
        ("wxid_b", 3, "[文件: a.pdf]"),
    ]
    export["session"] = {"wxid": "wxid_a", "type": "私聊"}
    assert "私聊记录" in await imported(
        chat, "a.json", json.dumps(export), "--platform qq --group 1"
    )


@pytest.mark.parametrize(
    "time",
    [
        "January 13, 2026 9:05pm",
        "2026-01-13T13:05:00.000Z",
        (AT - 3) * 1000,
        "2026-1-13@21h05m00s",
        "2026-1-13 @21h 5m 0s 682ms",
    ],
)
async def test_sillytavern_is_one_persons_private_talk(chat, time):
    rows = [
        {"user_name": "unused", "character_name": "unused", "chat_metadata": {}},
        {"name": "我", "is_user": True, "send_date": time, "mes": "晚安"},
        {"name": "System", "is_system": True, "send_date": time, "mes": "note"},
        {
            "name": "小珀",
            "is_user": False,
            "send_date": time,
            "mes": "好梦",
            "swipes": ["草稿", "好梦"],
        },
    ]
    content = "\n".join(map(json.dumps, rows))
    assert "私聊记录" in await imported(chat, "a.jsonl", content)
    await imported(chat, "a.jsonl", content, "--user 1")
    assert chat.sql(READ, AT) == [
        ("private 1", "1", -3, "晚安", None),
        ("private 1", None, -3, "好梦", None),
    ]


async def test_exporters_spreadsheets_keep_their_ids_and_lose_what_is_not_talk(chat):
    await imported(
        chat,
        "qq.csv",
        "时间,发送者,发送者QQ号,消息类型,消息内容,是否撤回,资源数量\n"
        f"{AT},阿林,1,图片,[图片:a.jpg],否,1\n{AT},阿林,1,文本,说错了,是,0\n{AT},,,系统消息,入群,否,0",
    )
    await imported(
        chat,
        "d.csv",
        f"AuthorID,Author,Date,Content,Attachments,Reactions\n2,bo,{AT},看,files/a.png?ex=1,",
    )
    assert [row[1:4] for row in chat.sql(READ, AT)] == [("1", 0, "[图片]"), ("2", 0, "看 [图片]")]


def with_first(export, **message):
    return export | {"messages": [export["messages"][0] | message, *export["messages"]]}


@pytest.mark.parametrize(
    "content",
    [
        with_first(qq(6), sender={"uid": "", "uin": "0", "name": ""}),
        with_first(qq(6), id="x", recalled=True, content=None),
        with_first(qq(6), id="x", recalled=True, timestamp=0),
        with_first(qq(4), isSystemMessage=True, receiver=None),
        with_first(chatlab(), platformMessageId="x", sender=None, type=81),
        with_first(chatlab(), sender=None),
    ],
)
async def test_a_notice_that_lacks_fields_does_not_cost_the_file(chat, content):
    assert "新增 3 条" in await imported(chat, "a.json", json.dumps(content), "")


@pytest.mark.parametrize(
    "quoted", ["[图片]\n钥匙", "看[图片: a.jpg]\n[表情]\n在哪", "a]b", "a[b\nc", ""]
)
def test_no_part_of_a_quotation_becomes_the_repliers_words(quoted):
    assert qq_exporter.plain(f"[回复 阿林: {quoted}]\n好 [1]\n行") == "好 [1]\n行"


async def test_a_nickname_in_chatlabs_place_for_an_id_is_no_id(chat):
    export = with_first(chatlab(), sender="老 何🌲", accountName=None, groupNickname=None)
    await imported(chat, "a.json", json.dumps(export), "")
    assert chat.sql("SELECT 1 FROM person WHERE external_id = 'nick:100:老 何🌲'")
