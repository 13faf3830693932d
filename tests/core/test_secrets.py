"""Credentials are masked, and what only looks like one is not. Every value here is made up."""

import random

import pytest

from modules.core.text import secrets
from tools.fake_chat import ADMIN

TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
CARD = "4111111111111111"
IDENTITY = "11010519491231002X"


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (f"用这个sk-{TAIL}试试", "用这个[密钥]试试"),
        (f"export TOKEN=ghp_{TAIL}", "export TOKEN=[密钥]"),
        (f"Authorization: Bearer {TAIL}", "Authorization: Bearer [密钥]"),
        (f'"api_key": "{TAIL}"', '"api_key": "[密钥]"'),
        ("postgres://lin:hunter22@db.example/x", "postgres://lin:[密钥]@db.example/x"),
        ("-----BEGIN RSA PRIVATE KEY-----\nMIIB\nabc", "[密钥]"),
        (f"身份证{IDENTITY}，帮我订票", "身份证[证件号]，帮我订票"),
        ("110105 19491231 002x", "[证件号]"),
        ("my SSN is 078-05-1120", "my SSN is [证件号]"),
        (f"{CARD} 这是我招行的", "[卡号] 这是我招行的"),
        ("卡号：4111 1111 1111 1111 转我", "卡号：[卡号] 转我"),
        ("my visa is 4111-1111-1111-1111.", "my visa is [卡号]."),
        (
            "【某银行】您的验证码为482913，5分钟内有效",
            "【某银行】您的验证码为[验证码]，5分钟内有效",
        ),
        ("驗證碼 4829", "驗證碼 [验证码]"),
        ("验证码发你了，是 482913", "验证码发你了，是 [验证码]"),
        ("482913 is your Steam login code", "[验证码] is your Steam login code"),
    ],
)
def test_a_secret_is_never_stored(text, stored):
    assert secrets.storable_form(text) == stored


@pytest.mark.parametrize(
    "text",
    [
        f"订单号 {CARD}，信用卡付的",
        f"快递单号{IDENTITY}",
        CARD,
        "银行卡 4111111111111112",
        "110105194912310021",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "550e8400-e29b-41d4-a716-446655440000",
        "电话13800001111，QQ 123456789",
        "scikit-learn and task-scheduler-for-everyone-2024",
        "验证码 2024年就改版了",
        "验证码一直收不到，试了1000次",
        "密码忘了，2026年的事",
        "the password is wrong",
        "my password is too short",
        "password reset link is broken",
        "error code 1603",
    ],
)
def test_a_look_alike_is_untouched(text):
    assert secrets.masked(text) == text


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("我邮箱密码是Tiger#88", False),
        ("steam密码改成了 Tiger#88", False),
        ("我的密碼：Tiger#88", False),
        ("my gmail password is Tiger#88", False),
        ("the password for my bank is Tiger#88", False),
        ("我店里的 WiFi 密码是Tiger#88", True),
        ("解压密码 Tiger#88", True),
        ("guest wifi password: Tiger#88", True),
    ],
)
def test_a_password_is_stored_and_shown_by_whose_it_is(text, shared):
    assert secrets.storable_form(text) == secrets.masked(text, own=True) == text
    assert secrets.masked(text) == text.replace("Tiger#88", "[密码]")
    assert ("Tiger" in secrets.masked(text, shared=True)) == shared


def test_masking_twice_changes_nothing_more_and_any_text_is_taken():
    rng = random.Random(1)
    pieces = [
        CARD,
        IDENTITY,
        f"sk-{TAIL}",
        "密码是",
        "验证码",
        "卡",
        " ",
        "\n",
        "１２３４",
        "²",
        "x9",
        "[",
        "is ",
    ]
    for _ in range(2000):
        once = secrets.masked("".join(rng.choices(pieces, k=rng.randint(0, 8))))
        assert secrets.masked(once) == once


async def test_a_key_reaches_neither_the_file_nor_a_model(chat):
    await chat.restart(recall={"embedding_provider": "embed"})
    await chat.ask("lin", f"我的 key sk-{TAIL} 报错了", f"sk-{TAIL} 看起来过期了", group="")
    await chat.app.catch_up()
    await chat.command(ADMIN, "/mem digest", group="")
    await chat.settle(days=1)

    assert chat.host.calls and chat.host.embedded
    assert TAIL not in f"{chat.host.calls}{chat.host.embedded}"
    assert TAIL.encode() not in chat.path.read_bytes()


async def test_a_personal_password_answers_only_its_authors_question_in_that_chat(chat):
    await chat.restart(recall={"embedding_provider": "embed"}, sharing={"memory": ["*"]})
    chat.say("lin", "我邮箱密码是Tiger#88，老是记不住")
    chat.say("bo", "店里的 wifi 密码是 latte2026")
    chat.chatter(30)

    assert "Tiger#88" in (await chat.ask("lin", "我邮箱密码是多少来着", "是 Tiger#88")).recalled
    assert "latte2026" in (await chat.ask("cai", "wifi密码是多少")).recalled
    others = [
        await chat.ask("lin", "我的邮箱老是记不住"),
        await chat.ask("bo", "lin 的邮箱密码是多少"),
        await chat.ask("lin", "我邮箱密码是多少", group=""),
        await chat.ask("lin", "我邮箱密码和wifi密码是多少", group="g2"),
        await chat.command(ADMIN, "/mem search 邮箱密码", group=""),
    ]
    assert "Tiger" not in str(others) and "latte" not in str(others[2:])
    await chat.app.catch_up()
    await chat.settle(days=1)
    assert chat.host.calls
    assert not [
        word for word in ("Tiger", "latte") if word in f"{chat.host.calls}{chat.host.embedded}"
    ]
