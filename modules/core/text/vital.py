"""What a friend never loses sight of: an allergy, an illness, a subject that must not come up."""

import regex

from .relatives import opens_with_relative
from .terms import simplified

_CONDITION = regex.compile(
    r"过敏|不耐受?|忌口|不能(?:吃|喝|碰)|[吃喝碰]不[了得](?![太那这])|哮喘|癫痫|痛风|乙肝|甲[亢减]|贫血|结石|偏头痛"
    r"|[高低]血[压糖脂]|高尿酸|(?:糖尿|心脏|冠心|慢性|遗传|蚕豆|白血|帕金森|克罗恩|[胃肾肝肺])病|癌|肿瘤|化疗|透析"
    r"|(?:抑郁|焦虑|强迫|恐惧|躁郁|自闭|孤独|厌食|暴食|多动|失眠|分裂|恐高)症|[中重轻]度(?:抑郁|焦虑)|双相|惊恐"
    r"|慢性.{0,3}炎|[胃肠]溃疡|红斑狼疮|类风湿|[腰颈]椎?间盘|确诊|患有|怀孕|孕期|残疾|轮椅|失[聪明]|色盲"
    r"|(?:长期|每天|一直)(?:在|要)?(?:服用|[吃服].{0,4}药)|胰岛素|舍曲林|西汀|西酞普兰|唑仑|优甲乐|二甲双胍"
    r"|\b(?:allerg(?:y|ies|ic)|anaphyla\w+|intoleran\w+|co?eliac|asthma\w*|diabet\w+|epilep\w+|gout"
    r"|cancer|tumou?r|chemo\w*|dialysis|hypertension|high blood pressure|heart (?:disease|condition)"
    r"|an?aemi\w+|anemi\w+|migraines?|arthritis|lupus|crohn\w*|ibs|chronic|diagnosed|pregnant|wheelchair"
    r"|depression|bipolar|ptsd|ocd|adhd|autis\w+|(?:anxiety|eating|panic) (?:disorder|attack)s?"
    r"|insulin|antidepressants?|sertraline|epipen|(?:can['’]?t|cannot|must not) (?:eat|drink))\b",
    regex.I,
)
_TABOO = regex.compile(
    r"(?:别|不要|不想|不愿意?|不喜欢|不许|不准|不希望|讨厌|忌讳)(?:再|被|别?人|有人|[跟和对].{1,2}){0,2}"
    r"(?:提(?![前醒交高升供问])|聊(?![天了])|谈(?!恋爱)|问[起到及])|禁忌|雷[区点]"
    r"|\b(?:(?:not|never|\w+n['’]t|hates?|dislikes?|avoids?) (?:\w+ ){0,3}"
    r"(?:(?:talk\w*|asked) about"
    r"|mention\w*|bring\w* up|brought up|discuss\w*)|taboo|sore subject|off[- ]limits)\b",
    regex.I,
)
# Before a condition, these show that it is not one that the person has.
_NOT_THEIRS = regex.compile(
    r"(?:不|没有?|无|并非|不是|不再|排除了?)(?:对.{1,6}|什么|任何|食物|药物|得)?$|研究|治疗.{0,2}的|科普|预防|担心|害怕|怕得"
    r"|\b(?:not|no|never|\w+n['’]t|no longer|without)(?: \w+){0,2} $"
    r"|\b(?:research|stud(?:y|ies)|treats|afraid of|charity)",
    regex.I,
)
_OVER = regex.compile(
    r"痊愈|治好|好了|康复了|\b(?:cured|recovered|outgr[eo]w|research|charity)", regex.I
)


def is_vital(text: str) -> bool:
    """Whether a statement about a person gives such a thing of their own."""
    text = simplified(text)
    if _TABOO.search(text):
        return True
    if opens_with_relative(text) or _OVER.search(text):
        return False
    return any(not _NOT_THEIRS.search(text[: found.start()]) for found in _CONDITION.finditer(text))
