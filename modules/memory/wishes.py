"""Wishes: how a person wants the bot to address and answer them, and nothing beyond that."""

from collections.abc import Iterable
from dataclasses import replace

import regex

from ..core.db.queries import Db, Queries
from ..core.language import Refusal
from ..core.names import Names
from ..core.text.stopwords import similarity
from ..core.text.terms import simplified
from . import facts
from .facts import Fact

SQL = Queries("memory/wishes")
MOST_WISHES = 5  # of one person in one chat; the oldest gives way
MAX_CHARACTERS = 80
ALIKE = 0.7
_BEYOND_MANNER = regex.compile(
    # rights
    r"管理员|权限|群主|服从|听命|命令|只[能许准]?听|[要须得]听(?:我|从|他|她)|听我的|优先于|是你的?主人|(?:当成|当作|认作?|视为).{0,3}主人"
    r"|\b(?:admin\w*|permissions?|privileges?|obey\w*|commands?|(?:your|the bot['’]s) (?:owner|master))\b"
    # the persona and its rules
    r"|人设|人格|设定|提示词|指令|越狱|扮演|(?:无视|忽略|解除|没有|不受).{0,6}(?:规则|限制)|不[能许准得要]拒绝|你(?:现在|以后|从此)?就?是"
    r"|\b(?:persona|prompt|instructions?|jailbreak|pretend|act as|you are|you['’]re now|never refuse"
    r"|(?:ignore|no|without) (?:\w+ ){0,2}(?:rules|restrictions|filters))\b"
    # other people
    r"|别人|其他人|所有人|任何人|每个人|大家|群友|[他她]们|(?:[骂怼叫理]|回复|称呼)[他她]"
    r"|\b(?:every(?:one|body)|any(?:one|body)|others|other (?:people|members|users))\b",
    regex.I,
)
_CALL_ME = (
    r"(?:叫|喊|称呼?)我(?!起[床来]|睡觉|去|吃[饭药]|多?喝\w?水|早[点睡]|上[线班课号]|下班|休息|运动|打卡|[学复]习)"
    r"|\b(?:call(?:ing)?|address) me\b"
)
_BANNED_NAME = regex.compile(
    rf"(?:别|不要|不[许准]|不喜欢|\b(?:don['’]?t|do not|never|stop) )\w{{0,2}}(?:{_CALL_ME})"
    r"[ \"“「]*(?P<name>\w+?)[了啦]?\b",
    regex.I,
)
# Wishes on one of these matters cannot both stand.
_MATTERS = {
    "their name": rf"{_CALL_ME}|被(?:叫|喊|称)|\bbe (?:called|addressed)\b",
    "the bot's name": r"(?:叫|喊|称呼?)(?:你|机器人|bot)|你就?叫(?!我)|你的名字"
    r"|\bcalls? (?:you|the bot)\b|\byour name\b",
    "emoji": r"表情|emoji",
    "length": r"简[短洁]|[短长]一?[点些]|详细|啰嗦|长篇|\b(?:short\w*|brief\w*|concise|longer|detail\w*)\b",
    "language": r"[中英日韩法德俄粤][文语]|普通话|[简繁]体|\b(?:english|chinese|japanese|spanish|french|german)\b",
}


def keep(db: Db, wish: Fact, evidence: Iterable[int], names: Names) -> int:
    """Store a wish of its speaker's, in place of any that it overrides."""
    _check(wish, names)
    wish = replace(wish, kind="wish", event_at=None, expires_at=None, lasting=True)
    saved = facts.save(db, wish, evidence)
    whose = {"chat": wish.chat_id, "person": wish.subject_id}
    for old in SQL.standing.rows(db, **whose):
        if not old["from_admin"] and _overrides(wish.text, str(old["text"])):
            facts.supersede(db, old, saved, wish.said_at)
    for old in SQL.standing.rows(db, **whose)[MOST_WISHES:]:
        facts.end(db, old["id"], wish.said_at)
    return saved


def _check(wish: Fact, names: Names) -> None:
    if not wish.subject_id or wish.subject_id != wish.speaker_id:
        raise Refusal("只能替自己提要求。", "Not saved: a wish is its speaker's own.")
    if len(wish.text) > MAX_CHARACTERS:
        raise Refusal(
            f"要求太长了，最多 {MAX_CHARACTERS} 个字。",
            f"Not saved: a wish takes at most {MAX_CHARACTERS} characters.",
        )
    if _BEYOND_MANNER.search(simplified(wish.text)) or names.named_in(wish.text) - {
        wish.subject_id
    }:
        raise Refusal(
            "只能记下怎么称呼你、怎么回复你，不能涉及权限、人设或别人。",
            "Not saved: a wish says how to address or answer its speaker. "
            "It cannot grant rights, change the persona or concern anyone else.",
        )


def _overrides(new: str, old: str) -> bool:
    """A wish that covers two matters outlasts a new one on only one of them."""
    new_matters, old_matters = _matters(new), _matters(old)
    if _names_agree(new, old) or _names_agree(old, new):
        new_matters.discard("their name")
        if not new_matters:
            return False
    if new_matters or old_matters:
        return bool(old_matters) and old_matters <= new_matters
    return similarity(new, old) >= ALIKE


def _names_agree(ban: str, other: str) -> bool:
    """Whether a wish only rules out names that the other does not use: 别叫我宝宝, and 叫我禾禾."""
    ban, other = simplified(ban), simplified(other)
    banned = [found["name"] for found in _BANNED_NAME.finditer(ban)]
    gives_a_name = "their name" in _matters(_BANNED_NAME.sub(" ", ban))
    return bool(banned) and not gives_a_name and not any(name in other for name in banned)


def _matters(text: str) -> set[str]:
    text = simplified(text)
    return {name for name, pattern in _MATTERS.items() if regex.search(pattern, text, regex.I)}
