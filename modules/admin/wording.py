"""The words for codes that commands and the page both show."""

from ..core.env import Env
from ..core.language import Words

# Jobs and purposes of calls, a prompt's sections, the graph's labels, Iris's relations, plugins.
_NAMES = {
    "digest": "整理聊天", "history": "整理导入的记录", "dream": "梦境整理", "embedding": "生成向量",
    "images": "看图", "proactive": "主动发言", "speak": "主动发言", "initiate": "开话题",
    "style_learn": "学习表达", "style_check": "审核表达", "style_selection": "挑选表达",
    "relearn": "重新整理", "gap": "补上漏掉的消息", "offer": "提示导入", "report": "定时日报",
    "style_question": "请管理员审核", "import": "导入", "erasure": "删除数据", "snapshot": "备份",
    "retention": "清理旧消息", "index": "建立索引", "upload": "清理上传的文件", "edit": "手动修改的数据",
    "doctor": "体检", "alerts": "提醒管理员", "choices": "更新备份", "turns": "清理对话历史",
    "recent": "近期消息", "recalled": "回忆", "people": "人物", "style": "表达",
    "Person": "人物", "Location": "地点", "Item": "物品", "Group": "团体", "Event": "事件",
    "Skill": "技能", "Topic": "话题", "Preference": "喜好", "Trait": "特点", "Goal": "目标",
    "Belief": "观点", "Concept": "概念",
    "knows": "认识", "has preference": "喜好", "has skill": "会", "has trait": "特点是",
    "has goal": "目标是", "has belief": "认为", "participated in": "参加", "located at": "位于",
    "happened at": "发生在", "part of": "属于", "leads to": "导致", "contradicts": "矛盾",
    "supports": "支持", "related to": "相关", "Stardust Diary": "星尘手账", "Style Learner": "表达风格学习",
}  # fmt: skip
OUTCOMES = {
    "merged": Words("合并重复", "repeats merged"),
    "anchored": Words("标上日期", "dates anchored"),
    "ended": Words("转为历史", "outdated"),
    "patterns": Words("发现规律", "patterns found"),
    "links": Words("新增关系", "links added"),
    "cued": Words("补上联想词", "given cues"),
    "forgotten": Words("淡忘（可用 /mem restore 找回）", "forgotten (/mem restore undoes it)"),
    "dropped": Words("未采纳的模型建议", "suggestions rejected"),
}
KINDS = {
    "fact": Words("事实", "facts"),
    "state": Words("近况", "states"),
    "plan": Words("计划", "plans"),
    "event": Words("事件", "events"),
    "summary": Words("摘要", "summaries"),
    "pattern": Words("规律", "patterns"),
    "wish": Words("心愿", "wishes"),
    "own": Words("机器人自己的话", "the bot's own words"),
}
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
