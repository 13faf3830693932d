"""What a message is taken to be after."""

import pytest

from modules.recall import intent

# For each kind: messages of that kind, and others that look like it.
WORDINGS = {
    "WANTS_ALL": (
        "你都知道我些啥|你记得关于我的什么|还认得我不|你知道我是谁吗|说说你对我的印象|我在你眼里是啥样"
        "|你记住了我哪些事|我的事你还记得多少|你是不是把我忘了|某某是谁啊|do you know who I am?"
        "|what have you learned about me so far|how well do you know me?",
        "你记得我昨天说的店吗|你知道我在哪吗|我是谁的粉丝|介绍一下北京|你记得我生日吗"
        "|do you remember me telling you about Rome",
    ),
    "ON_BEGINNING": (
        "咱们认识几天了|我俩是哪天认识的|你还记得我们第一次见面吗|我跟你说的第一句话是什么|你陪我多久了"
        "|what did we talk about the first time?|when did we start talking?|how long have you known me",
        "我第一次去日本是哪年|第一次面试聊了什么|你认识周杰伦多久了|when did I first visit Rome",
    ),
    "RESUMES": (
        "接着昨天的故事讲|上次说到哪了|接着上回的|pick up where we left off|keep going with the story",
        "我要继续加班|继续努力|旅行到哪里好|快递到哪了|之前的药还要继续吃吗",
    ),
    "GOES_ON": ("继续|我们继续吧|咱们接着演|let's continue", "继续努力|go on holiday"),
    "ON_BOTS_WORDS": ("你不是说周五问我吗|你欠我什么|you owe me a song", "他答应了|I promised her"),
}


@pytest.mark.parametrize("kind", WORDINGS)
def test_a_kind_is_told_from_its_lookalikes(kind):
    meant, alike = (texts.split("|") for texts in WORDINGS[kind])
    assert [text for text in meant + alike if getattr(intent, kind).search(text)] == meant
