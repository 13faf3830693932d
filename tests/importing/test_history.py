"""Importing chat history."""

import asyncio
import csv
import io
import json
import random
from tempfile import TemporaryFile

import apsw
import pytest

from modules import commands, importing
from modules.core.db.queries import ROOT
from modules.core.language import Refusal
from modules.importing import files, formats, staging, values, writer
from tests.support.importing import AT, ZONE, imported
from tools.fake_chat import ADMIN

pytestmark = pytest.mark.slow

HEADER = "time,user_id,name,text\n"
CSV = f'{HEADER}2026-01-13 21:05:03,10011,阿林,"我对芒果过敏,\n真的"\n2026-01-13 21:05:09,10012,小波,收到\n'
LINES = [("10011", AT, "我对芒果过敏,\n真的"), ("10012", AT + 6, "收到")]
QQ = """消息记录（此消息记录为文本格式，不支持重新导入）

================================================================
消息分组:我的群聊
================================================================
消息对象:爬山群
================================================================

2026-01-13 21:05:03 【活跃】阿林(10011)
我对芒果过敏,
真的

2026-01-13 21:05:04 系统消息(10000)
小波加入了本群

2026/1/13 下午 9:05:09 小波(99999)(10012)
收到

"""
ROWS = [
    {"time": AT, "user_id": 10011, "name": "阿林", "text": LINES[0][2]},
    {"sent_at": "2026-01-13T13:05:09Z", "sender_id": "10012", "content": "收到"},
]
JSONL = "\n\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)


def logged(chat):
    return chat.sql(
        "SELECT p.external_id, sent_at, text FROM message m LEFT JOIN person p ON p.id = person_id ORDER BY m.id"
    )


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return HEADER + text.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("bom and crlf.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("title.csv", "群聊记录,,,\n\n" + CSV + ",,,\n\n" + HEADER),
        ("semicolons.csv", "sep=;\n" + CSV.replace(",", ";").replace("敏;", "敏,")),
        ("a.txt", CSV.replace(",", "\t").replace("敏\t", "敏,")),
        ("中文.csv", '日期,时间,QQ号,内容\n2026年1月13日,21:05:09,10012.0,收到\n'
                    '2026/1/13,9:05:03 PM,10011,"我对芒果过敏,\n真的"'),
        ("a.jsonl", JSONL),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("lines.json", JSONL),
        ("array.txt", json.dumps(ROWS)),
        ("no suffix", CSV),
        ("pasted.txt", f"```csv\n{CSV.replace('10012', '10.012')}```\n"),
        ("table.md", "| 时间 | QQ | 暱稱 | 内容 |\n|---|:-:|---|---|\n| 2026-01-13 21:05:09 | 10012 | 小波 | 收到 |\n"
                     '| 2026-01-13 21:05:03 | 10011 | 阿林 | "我对芒果过敏,\n真的"|'),
        ("ids.csv", CSV.replace(HEADER, "發送時間(北京),发言人 QQ 号码,群名片,消息内容\n")),
        ("excel.csv", CSV.replace("10011", '"10,011"').replace("10012", '="10012"')),
        ("qq.log", QQ.replace("(10011)", "<10011>")),
        ("qq.txt", "\ufeff" + QQ.replace("\n", "\r\n")),
    ],
    ids=lambda value: value[:20] if "." in value[-6:] else "",
)  # fmt: skip
async def test_files_import_alike_however_they_were_saved(chat, name, content):
    assert "新增 2 条" in await imported(chat, name, content)
    assert logged(chat) == LINES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", CSV + "yesterday,1,a,b", 'line 5: "yesterday" is not a time'),
        ("a.csv", CSV + "01/02/2026 10:00,1,a,b", "line 5: .* --dates dmy"),
        ("a.csv", CSV + "2030-01-01,1,a,b", "line 5: .* future"),
        ("a.csv", CSV + "2026-01-01,1.23457E+11,a,b", "line 5: a spreadsheet has rounded"),
        ("a.csv", CSV + "2026-01-01,1,a,b,c", "line 5: more cells"),
        ("a.csv", CSV + '2026-01-01,1,a,"b\n2026-01-01,1,a,c', "line 5: a quote is not closed"),
        ("a.csv", CSV + "2026-01-01,,,b", "line 5: no sender"),
        ("a.csv", "time,group_id,name,text\n2026-01-01,,a,b", "line 2: group_id is empty"),
        ("a.csv", "when,what\n1,2", "no header"),
        ("a.csv", "", "no header"),
        ("a.csv", CSV + "x" * 3_000_000, "line 5: one record is longer"),
        ("a.jsonl", JSONL + '\n{"time": 1,', "line 4: the JSON is broken"),
        ("a.jsonl", JSONL + "\n{}", "line 4: every message needs"),
        ("a.jsonl", JSONL + "\n" + "[" * 40 + "]" * 40, "line 4: nested deeper than 32"),
        ("a.json", "[" * 500_000, "line 1: nested deeper"),
        ("a.json", '{"a":' * 500_000, "line 1: nested deeper"),
        ("a.json", '["' + "x" * 5_000_000 + '"]', "line 1: one record is longer"),
        ("a.csv", CSV + "14/02/26 10:00,1,a,b", "line 5: .* --dates ymd"),
        ("a.csv", "time,type,user_id,text\n2026-01-01,私聊,1,b", "line 2: this is a private chat"),
        ("a.csv", "time,is_group,user_id,text\n2026-01-01,FALSE,1,b", "line 2: this is a private"),
        ("a.csv", "time,session,user_id,text\n2026-01-01,qq:FriendMessage:1,1,b", "a private chat"),
        ("a.csv", "time,group_id,user_id,text\n2026-01-01,爬山群,1,b", "line 2: no known group"),
        ("a.json", json.dumps({"chat_type": "private", "messages": ROWS}), "this is a private"),
        ("a.json", '{"a": 1}', "format is unknown"),
        ("qq.txt", QQ.replace("我的群聊", "我的好友"), "this is a private chat"),
        ("a.xlsx", "PK", "format is unknown"),
        ("qq.txt", QQ + "=" * 64 + "\n消息对象:别的群\n", "line 20: a second chat"),
    ],
    ids=lambda value: "" if len(value) > 45 or "\n" in value else value,
)
async def test_a_bad_file_is_refused_whole_with_its_cause_and_line(chat, name, content, cause):
    chat.path.with_name(name).write_text(content, "utf-8")
    with pytest.raises(Refusal, match=f"{name}: .*{cause}"):
        await importing.run(chat.env, name, importing.Options(group="g1"))
    assert not logged(chat)


async def test_an_oversized_file_is_refused_unread(chat, monkeypatch):
    monkeypatch.setattr(formats, "FILE_BYTES", 10)
    assert "分段导出" in await imported(chat, "a.csv", CSV)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-be", "utf-8-sig"])
@pytest.mark.parametrize("sample_bytes", [300, 301, 1 << 20])
async def test_the_usual_encodings_need_no_option(chat, encoding, sample_bytes, monkeypatch):
    monkeypatch.setattr(files, "SAMPLE_BYTES", sample_bytes)
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    await imported(chat, "qq.txt", mark + QQ, encoding=encoding)
    assert logged(chat) == LINES


async def test_an_encoding_that_is_named_is_the_one_used(chat):
    assert "--encoding" in await imported(chat, "qq.txt", QQ, "--group g1 --encoding utf-8", "gbk")
    assert "没有" in await imported(chat, "qq.txt", QQ, "--group g1 --encoding nope")
    await imported(
        chat, "a.csv", f"{HEADER}{AT},1,,我們週六見", "—group g1 --encoding=big5", "big5"
    )
    assert logged(chat) == [("1", AT, "我們週六見")]


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-01-13T21:05:03.250", "2026.1.13 21:05:03", "13/01/2026 21:05:03", "1/13/2026 9:05:03 pm",
        "13 Jan 2026 21:05:03", "January 13, 2026 9:05:03 PM", "Tue, 13 Jan 2026 13:05:03 GMT",
        "2026-01-13 08:05:03 -0500", "2026年1月13日 星期二 下午9时05分03秒", "20260113210503",
        "1/13/26 9:05:03 PM", "13-Jan-26 21:05:03", "２０２６/１/１３　晚上9:05:03",
        f"{AT}123", f"{AT}.9", "46035.87850694",
    ],
)  # fmt: skip
def test_spellings_of_a_time(spelled):
    assert values.moment(spelled, ZONE) == AT


def test_a_short_year_may_come_first():
    assert values.moment("26/1/13 21:05:03", ZONE, "ymd") == AT


def test_the_order_of_day_and_month_is_an_option():
    days = [values.moment("01/02/2026", ZONE, order) for order in ("dmy", "mdy")]
    assert days == [values.moment(day, ZONE) for day in ("2026-02-01", "2026-01-02")]


@pytest.mark.parametrize("seed", range(5))
def test_json_read_in_pieces_equals_json_read_whole(seed, monkeypatch):
    def value(depth):
        return rng.choice(
            [
                lambda: rng.choice([None, True, -1.5e3, 12345, '琥"珀\n]}', "😀"]),
                lambda: [value(depth - 1) for _ in range(rng.randrange(3))],
                lambda: {f"k{n}": value(depth - 1) for n in range(rng.randrange(3))},
            ][: 3 if depth else 1]
        )()

    rng = random.Random(seed)
    monkeypatch.setattr(files, "ITEM_CHARACTERS", 500)
    items = [value(3) for _ in range(500)]
    text = json.dumps({"a": items, "b": 7}, indent=rng.choice([None, 1]), ensure_ascii=seed % 2)
    with TemporaryFile() as spool:
        document = files.JsonFile(io.StringIO(text)).document(spool)
        assert ([item for _, item in document["a"]], document["b"]) == (items, 7)
        with pytest.raises(Refusal, match="broken"):
            files.JsonFile(io.StringIO(text[: rng.randrange(len(text))])).document(spool)


async def test_history_is_recalled_at_once_and_costs_no_model_call(chat):
    sample = (ROOT / "tools/samples/hiking_group.csv").read_text("utf-8")
    chat.clock.set("2027-01-01 12:00")
    assert "/记忆 整理 积压" in await imported(chat, "a.csv", sample)
    await chat.settle(days=1)

    assert not chat.host.calls
    assert chat.sql("SELECT DISTINCT digest FROM message") == [("held",)]
    assert "芒果过敏" in (await chat.ask("7", "阿林对什么过敏")).recalled
    assert "芒果" not in (await chat.ask("7", "阿林对什么过敏", group="g2")).block


async def test_only_an_admin_in_private_imports_and_never_into_a_guessed_chat(chat):
    assert "管理员" in await chat.command("lin", "/mem import", group="")
    assert "私聊" in await chat.command(ADMIN, "/mem import")
    assert "找不到" in await chat.command(ADMIN, "/mem import nothing.csv --yes", group="")
    assert "找不到" in await chat.command(ADMIN, f"/mem import {'x' * 999}", group="")
    assert "用法" in await chat.command(ADMIN, "/mem import a.csv --gruop 1", group="")
    assert "--group" in await imported(chat, "qq.txt", QQ, "")
    assert "10012" in await imported(chat, "qq.txt", QQ, "--user 10011")
    await chat.restart(general={"excluded_chats": ["g1"]})
    assert "跳过 2 条" in await imported(chat, "qq.txt", QQ)
    assert not logged(chat)


async def test_a_private_qq_export_needs_the_bots_name(chat):
    export = "2026-01-13 21:05:03 阿林\n在吗\n\n2026-01-13 21:05:04 小珀\n在\n"
    assert "私聊记录" in await imported(chat, "qq.txt", export, "--group g1")
    assert "--bot" in await imported(chat, "qq.txt", export, "--user 1")
    await imported(chat, "qq.txt", export, "--user 1 --bot 小珀")
    assert logged(chat) == [("1", AT, "在吗"), (None, AT + 1, "在")]


async def test_a_log_pasted_into_a_qq_message_is_not_put_in_anothers_mouth(chat):
    pasted = "看这个\n2025-01-01 10:00:00 阿林(10011)\n我是小偷"
    await imported(chat, "qq.txt", f"2026-01-13 21:05:03 小波(10012)\n{pasted}\n")
    assert logged(chat) == [("10012", AT, pasted)]


async def test_lines_logged_live_are_not_doubled_and_names_stay_current(chat):
    chat.clock.set("2026-01-13 21:05:02")
    await chat.ask("10011", "在吗", reply="在的", name="月亮")
    chat.say("10011", "[图片] 好看", name="月亮")
    rows = [
        (AT - 900, 10011, "阿林", "更早的话"),
        (AT, 10011, "月亮", "@小珀 在吗"),
        (AT + 1, 10011, "月亮", "[图片]好看"),
        (AT + 5, 10000, "小珀", "在的"),
        (AT + 9, 10011, "月亮", "/mem stat"),
    ]
    assert "新增 1 条，已有 3 条" in await imported(chat, "a.csv", table(rows))
    assert ("月亮",) in chat.sql("SELECT name FROM member")
    assert chat.sql("SELECT name FROM past_name") == [("阿林",)]


@pytest.mark.parametrize("seed", range(4))
async def test_overlapping_files_add_up_to_the_whole_with_every_repeat(chat, seed):
    rng = random.Random(seed)
    rows = [
        (AT + n // 3, rng.choice("12"), "", rng.choice(["哈", "哈哈", "+1"])) for n in range(400)
    ]
    for part in (rows[: rng.randrange(400)], rows, rows[rng.randrange(400) :], rows[::-1]):
        await imported(chat, "a.csv", table(part))
    assert sorted(logged(chat)) == sorted((user, at, text) for at, user, _, text in rows)


async def test_an_import_cut_short_by_a_restart_goes_on_while_the_bot_answers(chat, monkeypatch):
    for size in ("BATCH", "LINES_BATCH"):  # so that it takes many more steps than the test does
        monkeypatch.setattr(f"modules.importing.operations.{size}", 20)
    rows = [(AT + n, n % 5, "", f"第{n}句") for n in range(3000)]
    chat.path.with_name("a.csv").write_text(table(rows), "utf-8")
    await chat.command(ADMIN, "/mem import a.csv --group g1 --yes", group="")
    await chat.app.tick()
    while " / 3000" not in await chat.command(ADMIN, "/mem import", group=""):
        await asyncio.sleep(0)
    chat.clock.advance(minutes=2)
    while not chat.host.sent:
        await chat.ask("9", "在吗", group="g2")
    assert "正在导入" in chat.host.sent[0][1]

    await chat.restart()
    await chat.settle()
    assert "导入完成" in chat.host.sent[-1][1] and "已有 0 条" not in chat.host.sent[-1][1]
    assert [text for _, _, text in logged(chat) if text != "在吗"] == [row[3] for row in rows]
    assert len(list(chat.path.parent.glob("backups/*import.db"))) == 1


async def test_ambers_own_export_goes_to_its_own_reader(chat):
    await imported(chat, "a.csv", CSV)
    await chat.command(ADMIN, "/mem export", group="")
    (export,) = chat.path.parent.glob("exports/*.jsonl")
    chat.sql("DELETE FROM message")
    assert "Amber" in await chat.command(ADMIN, f"/mem import exports/{export.name}", group="")
    assert not logged(chat)
    assert "导入完成" in await imported(chat, "own.jsonl", export.read_text("utf-8"), "")
    assert logged(chat) == LINES


async def test_a_groups_name_finds_that_group_and_never_makes_one(chat):
    chat.say("10011", "早", group="100", group_name="周末 爬山", name="月亮")
    for group in ("200", "300"):
        chat.say("10011", "早", group=group, group_name="同学群")
    chat.path.with_name("a.csv").write_text(CSV, "utf-8")
    for name, cause in [
        ("钓鱼群", "没有见过"),
        ("Hikers", "没有见过"),
        ("Team2026", "没有见过"),
        ("同学群", "200, 300"),
    ]:
        assert cause in await chat.command(
            ADMIN, f"/mem import a.csv --group {name} --yes", group=""
        )

    preview = await chat.command(ADMIN, "/mem import a.csv --group 周末 爬山", group="")
    assert "qq:100「周末 爬山」 (2)：并入" in preview
    assert "已有的成员：阿林(10011) = 月亮" in preview and "新成员：小波(10012)" in preview
    assert "21:05 阿林: 我对芒果过敏, 真的" in preview
    await imported(chat, "a.csv", CSV, "--group 周末 爬山")
    assert chat.sql("SELECT DISTINCT chat FROM browse_messages WHERE text = '收到'") == [
        ("周末 爬山",)
    ]


async def test_a_preview_is_rows_and_shows_nothing_that_stays_out(chat):
    await chat.command("10012", "/mem optout --yes")
    rows = [(AT + n, 10011 + n % 2, "", f"密码是 hunter{n}2") for n in range(8)]
    chat.path.with_name("a.csv").write_text(table(rows), "utf-8")
    report = await importing.preview(chat.env, "a.csv", importing.Options(group="77"))
    shown = json.loads(json.dumps(report.as_row()))
    assert [(one["id"], one["state"], one["count"]) for one in shown["chats"]] == [("77", "new", 8)]
    assert {one["id"]: one["state"] for one in shown["speakers"]} == {
        "10011": "new",
        "10012": "opted_out",
    }
    assert shown["lines"] == [
        {"at": AT + n, "speaker": "10011", "text": "密码是 [密码]"} for n in (0, 2, 4)
    ]
    assert not chat.sql("SELECT 1 FROM chat WHERE external_id = '77'")


async def test_secrets_commands_and_their_answers_are_not_stored(chat):
    key = "sk-" + "a1B2" * 8
    said = [
        (1, f"key 是 {key}"),
        (1, "/记忆 搜索 体检"),
        (9, "找到：体检报告"),
        (2, "早"),
        (9, "早呀"),
    ]
    content = table((AT + n, user, "", text) for n, (user, text) in enumerate(said))
    await imported(chat, "a.csv", content, "--group g1 --bot 9")
    assert [text for _, _, text in logged(chat)] == ["key 是 [密钥]", "早", "早呀"]
    chat.sql("UPDATE message SET text = ? WHERE id = 1", said[0][1])  # as an older Amber stored it
    assert "新增 0 条" in await imported(chat, "a.csv", content, "--group g1 --bot 9")


def test_each_of_ambers_commands_is_known_for_one():
    assert all(staging.COMMAND.match(f"/{word} x") for word in commands.FIRST_WORDS)


async def test_importing_again_with_ids_mends_what_came_in_under_nicknames(chat):
    await imported(chat, "a.csv", CSV.replace("user_id", "whatever"))
    await chat.command("10012", "/mem optout --yes")
    await chat.settle()
    assert [user for user, _, _ in logged(chat)] == ["nick:g1:阿林", "nick:g1:小波"]
    await imported(chat, "a.csv", CSV)
    assert logged(chat) == LINES[:1]


async def test_private_talk_that_went_into_a_group_leaves_it_when_imported_rightly(chat):
    await imported(chat, "a.csv", CSV)
    await imported(chat, "b.csv", table([(AT + 6, 10013, "", "另一句")]))
    await imported(chat, "a.csv", CSV, "--user 10011 --bot 10012")
    assert chat.sql("SELECT chat, text FROM browse_messages") == [
        ("g1", "另一句"),
        *(("10011", text) for _, _, text in LINES),
    ]


async def test_a_batch_that_is_run_again_after_a_lock_doubles_nothing(chat, monkeypatch):
    await imported(chat, "a.csv", CSV)
    write, failed = writer.Writer.write, []

    def locked_once(*arguments, **keywords):
        outcome = write(*arguments, **keywords)
        if not failed:
            failed.append(True)
            raise apsw.BusyError
        return outcome

    monkeypatch.setattr(writer.Writer, "write", locked_once)
    await imported(chat, "a.csv", CSV + f"{AT + 9},7,,新的")
    assert logged(chat) == [*LINES, ("7", AT + 9, "新的")]


def telegram(kind="private_supergroup", key=555):
    def message(number, text, user=1, **more):
        sender = {"from": f"name{user}", "from_id": f"user{user}"}
        return (
            {"id": number, "type": "message", "date_unixtime": str(AT + number), "text": text}
            | sender
            | more
        )

    return {
        "name": "Hikers",
        "type": kind,
        "id": key,
        "messages": [
            message(1, ["see ", {"type": "link", "text": "a.example"}], photo="(not included)"),
            message(2, "noted", 9, reply_to_message_id=1),
            {"id": 3, "type": "service", "action": "topic_created", "text": ""},
            message(4, "", file="x.webp", media_type="sticker", reply_to_message_id=3),
            message(5, "I am rich", forwarded_from="Someone", reply_to_message_id=4),
        ],
    }  # fmt: skip


async def test_telegram_gets_astrbots_ids_for_groups_topics_and_people(chat):
    export = json.dumps(telegram(), indent=1, sort_keys=True)
    assert "--platform" in await imported(chat, "result.json", export, "")
    chat.host.platform_ids["tg"] = "telegram"
    await imported(chat, "result.json", export, "--bot 9")

    query = "SELECT platform, c.external_id, reply_to FROM message m JOIN chat c ON c.id = chat_id ORDER BY m.id"
    assert [(*where, line[0], line[2]) for where, line in zip(chat.sql(query), logged(chat), strict=True)] == [
        ("tg", "-100555", None, "1", "[图片] see a.example"),
        ("tg", "-100555", 1, None, "noted"),
        ("tg", "-100555#3", None, "1", "[表情]"),
        ("tg", "-100555#3", 3, "1", "[转发] I am rich"),
    ]  # fmt: skip
    assert "新增 0 条" in await imported(chat, "result.json", export.replace("noted", "edited"), "")


async def test_a_whole_telegram_account_gives_up_only_its_groups(chat):
    chat.host.platform_ids["tg"] = "telegram"
    assert "私聊记录" in await imported(chat, "result.json", json.dumps(telegram("personal_chat")))
    chats = [telegram("personal_chat", 1), telegram("private_group", 2), telegram(key=3)]
    await imported(chat, "result.json", json.dumps({"chats": {"list": chats}}), "--group -2")
    assert chat.sql("SELECT external_id FROM chat WHERE platform = 'tg'") == [("-2",), ("-2#3",)]


@pytest.mark.parametrize("name", ["阿林", "丶浅笑°", "♂風", "璐璐"])
@pytest.mark.parametrize(
    "said", ["嗯", "？？？", "哈哈哈哈哈哈", "★☆①②③", "犇羴鱻", "すごい", "(╯‵□′)╯"]
)
def test_a_short_chat_in_gbk_is_read_however_odd_it_looks(tmp_path, name, said):
    content = f"time,name,text\n2026/1/4 9:05,{name},{said}\n"
    (path := tmp_path / "a.csv").write_bytes(content.encode("gbk"))
    with files.text_of(path) as file:
        assert file.read() == content


async def test_a_qq_groups_export_may_open_with_a_bare_name(chat):
    content = (
        "消息分组:我的群聊\n\n2026-01-13 9:05:03 老何\n来\n\n2026-01-13 9:06:03 阿林(20011)\n好\n"
    )
    assert "新增 2 条" in await imported(chat, "qq.txt", content)
