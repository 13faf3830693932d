"""Captions in a real AstrBot, streaming off and on."""

import base64
import json

import pytest

from tests.support.pictures import drawing, encoded
from tools.real_host import segment, wait_for

VISION = {"images": {"provider": "stand-in/chat"}}
TEXT_ONLY = {"agent_runner": {"config": {"model": {"provider_id": "stand-in/second"}}}}
HOST_PROMPT = "Please describe the image"


def picture(seed):
    return segment("image", file=f"base64://{base64.b64encode(encoded(drawing(seed))).decode()}")


def chat(request):
    if request.is_reply:
        return "好的"
    if HOST_PROMPT in request.text:
        return "宿主看到[一只]柴犬"
    return "一只橘猫趴在键盘上" if "You caption images" in request.text else "{}"


def own_calls(host):
    return [request for request in host.model.requests if "You caption images" in request.text]


def logged(host, group):
    query = "SELECT text FROM message JOIN chat ON chat.id = chat_id WHERE chat.external_id = ?"
    return [text for (text,) in host.sql(query + " ORDER BY message.id", str(group))]


@pytest.fixture(scope="module", params=[False, True], ids=["whole", "streaming"])
def host(request, shared):
    settings = TEXT_ONLY | {"provider_settings": {"streaming_response": request.param}}
    host = shared.reset(host=settings, plugin=VISION)
    host.model.chat = chat
    return host


def test_an_image_is_described_once_and_reaches_the_next_reply(host):
    before = len(own_calls(host))
    first = host.say(1, [segment("text", text="看"), picture(1)], 301)
    wait_for(lambda: logged(host, 301) == ["看 [图片: 一只橘猫趴在键盘上]"])
    host.say(2, [picture(1)], 301)
    wait_for(lambda: logged(host, 301)[1:] == ["[图片: 一只橘猫趴在键盘上]"])

    (call,) = own_calls(host)[before:]
    assert "data:image/jpeg;base64," in json.dumps(call.body)
    host.ask(3, "刚才那是什么", 301)
    assert "橘猫" in host.model.last_reply_request.texts[-1]

    host.retract(first)
    wait_for(lambda: logged(host, 301)[0] == "[图片]")


def test_a_model_that_cannot_see_is_given_the_caption(host):
    host.ask(4, [picture(2), segment("text", text="这是啥")], None)
    assert "[图片: 一只橘猫趴在键盘上]" in host.model.last_reply_request.texts


def test_a_path_that_a_message_names_is_not_read(host):
    before = len(own_calls(host))
    (host.data / "temp").mkdir(exist_ok=True)
    for path in (host.root / "own.png", host.data / "temp" / "other.png"):
        path.write_bytes(encoded(drawing(3)))
        host.say(1, [segment("image", file=str(path))], 302)
        host.say(1, [segment("image", file=path.as_uri())], 302)
    wait_for(lambda: "已清理: 4" in host.ask(1, "/mem images", 302))
    assert len(own_calls(host)) == before


@pytest.mark.parametrize("plugin", [None, VISION], ids=["no model", "own model"])
def test_the_hosts_captions_are_kept_and_not_paid_for_again(shared, plugin):
    settings = {
        "provider_settings": {"default_image_caption_provider_id": "stand-in/chat"},
        "provider_ltm_settings": {
            "group_icl_enable": True,
            "image_caption": True,
            "image_caption_provider_id": "stand-in/chat",
        },
    }
    host = shared.reset(host=TEXT_ONLY | settings, plugin=plugin)
    host.model.chat = chat
    host.say(1, [picture(1)], 303)
    wait_for(lambda: logged(host, 303) == ["[图片: 宿主看到(一只)柴犬]"])
    host.ask(5, [picture(2)], None)
    wait_for(lambda: logged(host, 5) == ["[图片: 宿主看到(一只)柴犬]", "好的"])
    assert not own_calls(host)
