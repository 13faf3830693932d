"""Chinese for the English names and marks that the code, the file and the model go by."""

import re

from ...core.env import Env

_ARGUMENTS = {
    "n": "条数", "id": "编号", "page": "页码", "words": "关键词", "minutes": "分钟", "text": "内容",
    "user": "某人", "someone": "某人", "number": "群号", "plugin": "插件名", "file": "文件名",
    "provider": "提供商ID", "default": "默认", "old": "旧名字", "new": "新名字",
    "emotion": "情绪", "term": "词", "on": "开", "off": "关", "low": "低", "medium": "中",
    "high": "高", "learning": "学习", "full": "完整",
}  # fmt: skip
# Jobs and purposes of calls, a prompt's sections, the graph's labels, Iris's relations, plugins.
_NAMES = {
    "digest": "整理聊天", "history": "整理导入的记录", "dream": "梦境整理", "embedding": "生成向量",
    "images": "看图", "proactive": "主动发言", "speak": "主动发言", "initiate": "开话题",
    "style_learn": "学习表达", "style_check": "审核表达", "style_selection": "挑选表达",
    "relearn": "重新整理",
    "style_question": "请管理员审核", "import": "导入", "erasure": "删除数据", "snapshot": "备份",
    "retention": "清理旧消息", "index": "建立索引", "upload": "清理上传的文件", "edit": "手动修改的数据",
    "recent": "近期消息", "recalled": "回忆", "people": "人物", "style": "表达",
    "Person": "人物", "Location": "地点", "Item": "物品", "Group": "团体", "Event": "事件",
    "Skill": "技能", "Topic": "话题", "Preference": "喜好", "Trait": "特点", "Goal": "目标",
    "Belief": "观点", "Concept": "概念",
    "knows": "认识", "has preference": "喜好", "has skill": "会", "has trait": "特点是",
    "has goal": "目标是", "has belief": "认为", "participated in": "参加", "located at": "位于",
    "happened at": "发生在", "part of": "属于", "leads to": "导致", "contradicts": "矛盾",
    "supports": "支持", "related to": "相关", "Stardust Diary": "星尘手账", "Style Learner": "表达风格学习",
}  # fmt: skip
_HEAD = re.compile(r"(\[in [^\]]*\] )?(\[(note|summary|inferred)[^\]]*\] |[^:]*)")
_MARKS = {
    r"\[in group ": "[群 ",
    r"\[in private ": "[私聊 ",
    r"\[in ": "[",
    r"\[me\]": "机器人",
    r", about ": "，关于",
    r", (?:claimed|said) by ([^,\]]*)": r"，\1说的",
    r", no longer current since ([\d-]+)": r"，\1 起已过时",
    r"\[note\] ": "",
    r"\[note，": "[",
    r"\[summary": "[摘要",
    r"\[inferred": "[推测",
}


def name(env: Env, code: str) -> str:
    return env.say(_NAMES.get(code, code), code)


def usage(env: Env, english: str) -> str:
    """A command's usage. Its name and its flags stay as they are typed."""
    chinese = re.sub(
        r"[<\[].*?[>\]]",
        lambda part: re.sub(r"(?<![-\w])\w+", lambda w: _ARGUMENTS.get(w[0], w[0]), part[0]),
        english,
    )
    return env.say(chinese, english)


def line(env: Env, english: str) -> str:
    """A message or memory as the model is shown it. Only the marks before its text change."""
    head = next(_HEAD.finditer(english))
    marks = head[0]
    for pattern, chinese in _MARKS.items():
        marks = re.sub(pattern, chinese, marks)
    return env.say(marks + english[head.end() :], english)


def when(env: Env, at: int) -> str:
    return f"{env.clock.local(at):%Y-%m-%d %H:%M}"
