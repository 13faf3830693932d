"""A check-in in a real AstrBot, from the request to the answer."""

import json
import time

from modules.proactive.decision import CHECK_IN_INSTRUCTIONS
from tools.real_host import wait_for

QUESTION = "*探头* 答辩还顺利吗？"
USER = 41


def script(request):
    if request.texts[0] == CHECK_IN_INSTRUCTIONS:
        return json.dumps({"action": "speak", "message": f"[me]: {QUESTION}"})
    return "好呀" if request.is_reply else "{}"


def test_it_asks_how_it_went_and_knows_what_it_asked(shared):
    host = shared.reset(plugin={"proactive": {"check_ins": True, "mute_period": ""}})
    host.model.chat = script
    host.ask(USER, "马上要答辩了，到时候你来找我问问情况呗", None)
    host.settle()
    assert "问一次" in host.ask(USER, "/mem 问候", None)

    yesterday = int(time.time()) - 86400
    host.sql("UPDATE message SET sent_at = sent_at - 2 * 86400")
    host.sql(
        "INSERT INTO memory (chat_id, kind, text, subject_id, said_at, event_at)"
        " SELECT chat_id, 'plan', '毕业答辩', person_id, ?, ? FROM member",
        *(yesterday - 86400, yesterday),
    )
    host.settle(jobs=True)
    host.sql("UPDATE job SET due_at = 0 WHERE name = 'initiate'")
    wait_for(lambda: host.replies[-1]["text"] == QUESTION, 20)

    host.ask(USER, "过啦！", None)
    assert f"[me]: {QUESTION}" in host.model.last_reply_request.text
    host.ask(USER, "以后不用主动联系我了", None)
    host.settle()
    assert "不会主动" in host.ask(USER, "/mem checkin", None)
