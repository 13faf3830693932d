"""Matters that do not follow a person from chat to chat, even when they share their profile."""

import regex

from .terms import simplified
from .topics import topics_of

_TOPICS = {"health", "money"}
_SIGNS = regex.compile(
    # health
    r"[病症癌药孕]|抑郁|焦虑|障碍|过敏|不耐|手术|治疗|确诊|残疾|血[压糖脂]|心理|戒[烟酒毒]|舍曲林|西汀|唑仑|胰岛素"
    r"|\b(?:allerg|intoleran|diagnos|disorder|disab|therap|medic|pregnan|depress|anxi|diabet|adhd|autis|hiv)"
    # money
    r"|工资|薪|收入|存款|[债贷]|欠|破产|低保|失业|\d\s*[万千kw元块]|[$¥￥€£]"
    r"|\b(?:salary|income|debt|loan|mortgage|bankrupt|savings|unemployed)"
    # sexuality
    r"|[同双异无泛]性|性[取向癖生别]|出柜|跨性|拉拉|男同|女同|\b(?:gay|lesbian|bi|\w*sex\w*|trans|transgender|queer|lgbt\w*)\b"
    # an address, or a number to reach them by
    r"|住[在址]|地址|家在|小区|公寓|宿舍|号楼|单元|\d\s*[号室栋幢弄]|[路街巷]\s*\d|\d{7}"
    r"|\b(?:lives?|living|address|street|avenue|road|apartment|flat)\b",
    regex.I,
)
_DAY_OF_MONTH = regex.compile(r"月\s*\d+\s*号")


def is_sensitive(text: str) -> bool:
    """Whether it touches on health, money, sexuality or an address."""
    text = _DAY_OF_MONTH.sub(" ", simplified(text))
    return bool(_SIGNS.search(text)) or not _TOPICS.isdisjoint(topics_of(text))
