"""Following a profile value, or the end of a link, from a memory's text into its correction."""

import regex

from .matter import Matter, clauses, without_anchors

_TOKEN = regex.compile(r"(?V1)[\w--\p{Han}]+|\S")
_DENIAL = regex.compile(
    r"不(?![错少])|没|讨厌|并非|戒|\b(?:not|no|never|hates?|dislikes?|quit)\b|n['’]t\b", regex.I
)
_AND_NOT = regex.compile(
    r"[，,;；(（]\s*(?:而?不是|并非|而非|不在|(?:and |but )?not\b)([^，,;；。()（）]+)[)）]?"
    r"|^(?:不是|并非)([^，,;；。]+)[，,;；]\s*而?是?",
    regex.I,
)
_PREAMBLE = regex.compile(
    r"^(?:其实|应该|现在|已经|改成|改到|搬到|搬去|是|在|了|(?:actually|now|it['’]s|is|an?|in)\b|\s)+",
    regex.I,
)
_ENDING = regex.compile(r"[了。.!！\s]+$")


def without_denial(new: str, old: str) -> str:
    """住在苏州，不是武汉 as 住在苏州: the correction would itself keep the wrong value alive."""

    def kept(found: regex.Match[str]) -> str:
        return "" if Matter.of(found[1] or found[2]).is_stated_by(old) else found[0]

    return _AND_NOT.sub(kept, new).strip() or new


def follow(value: str, old: str, new: str) -> str:
    """What stands in `new` where `value` stood in `old`; '' if nothing does."""
    old, new = without_anchors(old), without_anchors(new)
    matter = Matter.of(value)
    if matter.is_stated_by(new) or (not matter and value in new):
        return value if _denies(old, matter) == _denies(new, matter) else ""
    before, after = _around(value, old, new)
    for clause in sorted(clauses(new), key=lambda one: -Matter.of(old).share_in(one)):
        if bool(_DENIAL.search(clause)) == _denies(old, matter):
            return _between(clause, before, after)
    return ""


def _tokens(text: str) -> list[str]:
    return ["a" if token == "an" else token for token in map(str.lower, _TOKEN.findall(text))]


def _denies(text: str, matter: Matter) -> bool:
    clause = max(clauses(text), key=matter.share_in, default="")
    return bool(_DENIAL.search(clause))


def _around(value: str, old: str, new: str) -> tuple[list[str], list[str]]:
    """The tokens on either side of the value or, if it is worded otherwise, of what changed."""
    before, found, after = old.lower().partition(value.lower())
    if found:
        return _tokens(before), _tokens(after)
    tokens, kept = _tokens(old), set(_tokens(new))
    changed = [at for at, token in enumerate(tokens) if token not in kept]
    return (tokens[: changed[0]], tokens[changed[-1] + 1 :]) if changed else ([], [])


def _between(clause: str, before: list[str], after: list[str]) -> str:
    """What lies between the longest end of `before` and the longest start of `after`."""
    spans = list(_TOKEN.finditer(clause))
    tokens = _tokens(clause)
    start = _after_longest_end(tokens, before)
    end = len(tokens) - _after_longest_end(list(reversed(tokens[start:])), list(reversed(after)))
    if start >= end:
        return ""
    middle = clause[spans[start].start() : spans[end - 1].end()]
    return _ENDING.sub("", _PREAMBLE.sub("", middle))


def _after_longest_end(tokens: list[str], context: list[str]) -> int:
    for length in range(len(context), 0, -1):
        for at in range(len(tokens) - length):
            if tokens[at : at + length] == context[-length:]:
                return at + length
    return 0
