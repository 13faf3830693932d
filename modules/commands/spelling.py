"""The other ways of typing a command: in Chinese, standing alone, or as a review's answer."""

import re

ROOT = "记忆"
# What follows /记忆, by the command that it stands for.
VERBS = {
    "mem help": "帮助",
    "mem me": "我",
    "mem list": "列表",
    "mem search": "搜索",
    "mem recent": "最近",
    "mem why": "为什么",
    "mem add": "添加",
    "mem edit": "修改",
    "mem forget": "忘掉",
    "mem restore": "恢复",
    "mem share": "共享",
    "mem checkin": "问候",
    "mem alias": "外号",
    "mem unalias": "去掉外号",
    "mem erase": "清除",
    "mem optout": "停止记录",
    "mem optin": "继续记录",
    "mem recap": "省流",
    "mem report": "日报",
    "mem report at": "日报 定时",
    "mem plans": "日程",
    "mem top": "群榜",
    "mem links": "链接",
    "mem stat": "状态",
    "mem images": "图片",
    "mem digest": "整理",
    "mem digest held": "整理 积压",
    "mem dream": "梦境",
    "mem models": "模型列表",
    "mem model": "模型",
    "mem import": "导入",
    "mem export": "导出",
    "mem backup": "备份",
    "mem backup list": "备份 列表",
    "mem backup restore": "备份 恢复",
    "mem backup delete": "备份 删除",
    "mem doctor": "体检",
    "mem doctor rebuild": "体检 重建",
    "mem doctor relink": "体检 改名",
    "iris_reply": "主动",
    "iris_reply help": "主动 帮助",
    "iris_reply enable": "主动 开启",
    "iris_reply disable": "主动 关闭",
    "iris_reply status": "主动 状态",
    "iris_reply reset": "主动 重置",
    "iris_reply cooldown": "主动 冷却",
    "iris_reply willingness": "主动 意愿",
    "iris_reply initiate": "主动 发起",
    "style": "表达",
    "style help": "表达 帮助",
    "style list": "表达 列表",
    "style jargon": "表达 黑话",
    "style stats": "表达 统计",
    "style pending": "表达 待审",
    "style rejected": "表达 已拒绝",
    "style approve": "表达 通过",
    "style reject": "表达 拒绝",
    "style delete": "表达 删除",
    "style add": "表达 添加",
    "style define": "表达 添加黑话",
    "style edit": "表达 修改",
    "style learn": "表达 学习",
    "style template": "表达 模板",
    "style preset": "表达 预设",
}
# These need their slash, since without it they are everyday words.
STANDALONE = {"省流": "mem recap", "日报": "mem report", "日程": "mem plans", "群榜": "mem top"}
FLAGS = {"--yes": "确认", "--group": "本群", "--all": "全部"}
# How the Style Learner's admins answer a review question. It needs no slash.
REVIEW_ANSWER = re.compile(r"(?i)^\s*表达\s*ID\W*([ej]?[0-9]+)\W*(通过|不通过|拒绝)\W*$")

_BY_VERB = {tuple(verb.split()): name for name, verb in VERBS.items()}


def words_of(text: str) -> list[str]:
    """A command's words, with its name as it is declared."""
    if answer := REVIEW_ANSWER.match(text):
        return ["style", "approve" if answer[2] == "通过" else "reject", answer[1]]
    root, *rest = text.split() or [""]
    if root in STANDALONE:
        root, rest = ROOT, [VERBS[STANDALONE[root]], *rest]
    if root not in ("mem", "memory", ROOT):
        return [root, *rest]
    for length in range(min(len(rest), 3), 0, -1):
        if name := _BY_VERB.get(tuple(rest[:length])):
            return [*name.split(), *rest[length:]]
    return ["mem", *rest]


def with_flags(words: list[str], arguments: str) -> list[str]:
    """With 确认 at the end as --yes, and so on, if the command takes that flag on its own."""
    offered = {zh: flag for flag, zh in FLAGS.items() if re.search(rf"{flag}[|\]]", arguments)}
    end = len(words)
    while end and words[end - 1] in offered.keys() | offered.values():
        end -= 1
    return [*words[:end], *(offered.get(word, word) for word in words[end:])]


def in_chinese(name: str) -> str:
    """A command's name. The families that keep another plugin's spelling have no other."""
    return f"{ROOT} {VERBS[name]}" if name in VERBS else name
