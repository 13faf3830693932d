"""The words for codes that commands and the page both show."""

from ..core.env import Env
from ..core.language import Words

# Jobs, and the purposes of model calls.
WORK = {
    "digest": Words("整理聊天", "learning"),
    "history": Words("整理导入的记录", "learning from imports"),
    "dream": Words("梦境整理", "the dream"),
    "embedding": Words("生成向量", "embedding"),
    "images": Words("看图", "describing images"),
    "proactive": Words("主动发言", "speaking unprompted"),
    "speak": Words("主动发言", "speaking unprompted"),
    "initiate": Words("开话题", "opening a topic"),
    "style": Words("表达", "style"),
    "style_learn": Words("学习表达", "learning style"),
    "style_check": Words("审核表达", "checking style"),
    "style_selection": Words("挑选表达", "choosing expressions"),
    "style_question": Words("请管理员审核", "asking for a review"),
    "relearn": Words("重新整理", "learning again"),
    "gap": Words("补上漏掉的消息", "fetching missed messages"),
    "offer": Words("提示导入", "offering an import"),
    "report": Words("定时日报", "the daily report"),
    "import": Words("导入", "importing"),
    "erasure": Words("删除数据", "erasing"),
    "snapshot": Words("备份", "backing up"),
    "retention": Words("清理旧消息", "removing old messages"),
    "index": Words("建立索引", "indexing"),
    "upload": Words("清理上传的文件", "removing uploads"),
    "edit": Words("手动修改的数据", "rows edited by hand"),
    "doctor": Words("体检", "the check"),
    "alerts": Words("提醒管理员", "telling admins"),
    "choices": Words("更新备份", "updating backups"),
    "turns": Words("清理对话历史", "clearing conversation history"),
}
SECTIONS = {
    "recent": Words("近期消息", "recent lines"),
    "recalled": Words("回忆", "recall"),
    "people": Words("人物", "people"),
    "style": Words("表达", "style"),
}
NODE_LABELS = {
    "Person": "人物", "Location": "地点", "Item": "物品", "Group": "团体", "Event": "事件",
    "Skill": "技能", "Topic": "话题", "Preference": "喜好", "Trait": "特点", "Goal": "目标",
    "Belief": "观点", "Concept": "概念",
}  # fmt: skip
# Iris's. Any other relation is in the chat's own words.
RELATIONS = {
    "knows": "认识", "has preference": "喜好", "has skill": "会", "has trait": "特点是",
    "has goal": "目标是", "has belief": "认为", "participated in": "参加", "located at": "位于",
    "happened at": "发生在", "part of": "属于", "leads to": "导致", "contradicts": "矛盾",
    "supports": "支持", "related to": "相关",
}  # fmt: skip
PLUGINS = {"Stardust Diary": "星尘手账", "Style Learner": "表达风格学习"}
_NAMES = {code: words.zh for code, words in (WORK | SECTIONS).items()}
_NAMES |= NODE_LABELS | RELATIONS | PLUGINS
# Any other source is an importer.
SOURCES = {
    "digest": Words("从聊天里学到", "learned from the chat"),
    "tool": Words("聊天时记下", "saved in a conversation"),
    "dream": Words("梦境整理时得出", "worked out in a dream"),
    "manual": Words("手动填写", "written by hand"),
}
IMPORTED = Words("导入", "imported")
# Why something that came close was not given to a reply.
MISSES = {
    "forgotten": Words("已忘掉", "forgotten"),
    "wrong": Words("已更正", "corrected"),
    "elsewhere": Words("在别的聊天里", "in another chat"),
    "gate": Words("不够相关", "not relevant enough"),
    "budget": Words("放不下了", "no room left"),
    "repeat": Words("和另一条重复", "another line says the same"),
    "held": Words("对话里已经有了", "already in the conversation"),
    "raised": Words("刚提过", "brought up lately"),
}
CHAT_KINDS = {
    "group": Words("群", "Group"),
    "private": Words("私聊", "Private"),
    "unplaced": Words("来源不明", "Of unknown origin"),
}
STYLE_KINDS = {"expression": Words("表达", "expression"), "jargon": Words("黑话", "jargon")}
REVIEWS = {
    "pending": Words("待审核", "pending"),
    "checked": Words("模型通过", "checked"),
    "approved": Words("已通过", "approved"),
    "rejected": Words("已拒绝", "rejected"),
}
OUTCOMES = {
    "merged": Words("合并重复", "repeats merged"),
    "anchored": Words("标上日期", "dates anchored"),
    "ended": Words("转为历史", "outdated"),
    "patterns": Words("发现规律", "patterns found"),
    "links": Words("新增关系", "links added"),
    "cued": Words("补上联想词", "given cues"),
    "forgotten": Words("淡忘（可用 /记忆 恢复 找回）", "forgotten (/mem restore undoes it)"),
    "dropped": Words("未采纳的模型建议", "suggestions rejected"),
}
_KINDS = {
    "fact": ("事实", "fact", "facts"),
    "state": ("近况", "state", "states"),
    "plan": ("计划", "plan", "plans"),
    "event": ("事件", "event", "events"),
    "summary": ("摘要", "summary", "summaries"),
    "pattern": ("规律", "pattern", "patterns"),
    "wish": ("心愿", "wish", "wishes"),
    "own": ("机器人自己的话", "the bot's own words", "the bot's own words"),
}
KIND = {code: Words(zh, one) for code, (zh, one, _) in _KINDS.items()}
KINDS = {code: Words(zh, many) for code, (zh, _, many) in _KINDS.items()}
STATES = {
    "current": Words("有效", "current"),
    "expired": Words("已过期", "expired"),
    "ended": Words("已过时", "no longer current"),
    "wrong": Words("已更正", "corrected"),
    "archived": Words("已忘掉（可恢复）", "forgotten (restorable)"),
}


def name(env: Env, code: str) -> str:
    return env.say(_NAMES.get(code, code), code)


def when(env: Env, at: int) -> str:
    return f"{env.clock.local(at):%Y-%m-%d %H:%M}"
