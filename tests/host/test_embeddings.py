"""Recall through a real AstrBot embedding provider: working, slow and dead."""

import threading

import pytest

from modules.recall.vectors import JOB
from tools.fake_chat import toy_vector

SETTINGS = {
    "recall": {"embedding_provider": "stand-in-embedding", "embedding_timeout": 3},
    "context": {"recent_messages": 0},
}


def with_synonyms(texts):
    return [toy_vector("汽车" if "轿子" in text or "座驾" in text else text) for text in texts]


@pytest.fixture(scope="module")
def host(shared):
    host = shared.reset(plugin=SETTINGS)
    host.model.embed = with_synonyms
    host.say(1, "新提的小轿子是墨绿色", name="阿林")
    for number in range(12):
        host.say(2, f"打卡第{number}轮")
    host.hurry(JOB)
    assert host.sql("SELECT count(*) FROM vector") == [(13,)]
    return host


def given(host, text):
    assert host.ask(3, text) == "好的"
    return host.model.last_reply_request.texts[-1]


def test_other_words_find_a_line(host):
    assert "墨绿色" in given(host, "谁换座驾了？")


def test_a_slow_and_then_a_dead_provider_leave_keywords_and_vectors_come_later(host):
    released = threading.Event()
    host.model.embed = lambda texts: released.wait(120) and with_synonyms(texts)
    assert "墨绿色" in given(host, "小轿子是谁的？")
    assert "no answer within 3 s" in host.log

    def dead(texts):
        raise OSError("out of service")

    host.model.embed = dead
    released.set()
    host.configure()
    host.say(1, "仓库钥匙放在花盆底下")
    assert "花盆底下" in given(host, "仓库钥匙在哪？")
    assert "out of service" in host.log

    host.model.embed = with_synonyms
    embedded = "SELECT 1 FROM vector JOIN entry USING (key) JOIN message m ON m.id = item_id WHERE text LIKE '%花盆%'"
    host.hurry(JOB)
    assert host.sql(embedded)
