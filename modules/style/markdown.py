"""Markdown as plain text. Only marks go; where one could be content, it stays.

Time is linear: each pattern is bounded, or stops at the next character that could start it again.
"""

import re

# Adapters that show a message's text as it is.
PLAIN_PLATFORMS = {"aiocqhttp", "satori", "line", "wecom", "weixin_official_account"}

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+(?=[a-z]|$))[\w+#.-]{0,20}+\s*+", re.ASCII)
_RULE = re.compile(r" {0,3}(?:-{3,}+|\*{3,}+|_{3,}+|(?:[-*] ){2,}+[-*])\s*+")
_TABLE_RULE = re.compile(r"\s*+\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:?)?\s*+")
# Before a digit, > and - compare and negate. "- -" and "> <" are faces.
_QUOTE_AND_HEADING = re.compile(r"(?: {0,3}>++(?: (?![\d<])|$))*+(?: {0,3}#{1,6} ++)?")
_BULLET = re.compile(r"^(\s*+)(?:\*|-(?! ++\d)) ++(?![-*_.](?:\s|$))(?=\S)")
_INLINE = re.compile(
    r"""(?P<kept>
        [(（][^()（）\n\u4e00-\u9fff0-9A-Za-z]{1,16}[)）]  # a kaomoji
      | \\[*_`~]
      | (?<![*\w])\*{1,2}(?:[a-z_]++(?=\))|(?:kw)?args\b(?!\*))  # unpacked arguments
      | https?://(?:[^\s*`<>\x80-\U0010ffff]|\*++(?=[0-9A-Za-z/.&=]))*+
    )
    | (?<!`)(?P<ticks>`{1,3}+)(?P<code>[^`]++)(?P=ticks)(?!`)
    | !?\[(?P<label>[^\[\]]*+)\]\((?P<url>(?:https?://|mailto:)(?:[^\s()]|\([^\s()]*+\))++)\)
    | <(?P<bare>https?://[^\s<>]++)>
    | (?P<mark>\*++|_++|~++)""",
    re.VERBOSE,
)
_MARKS = {"*", "**", "***", "_", "__", "~~"}
_OPERANDS = re.compile(r"[0-9A-Za-z)\]][0-9A-Za-z(\[-]")
_NAME_AHEAD = re.compile(r"[0-9A-Za-z]++(?:_[0-9A-Za-z]++){0,8}+_")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_GESTURE = re.compile(r"(.)\1|[揉摸抱拍戳笑哭叹眨歪点摇捂挥蹭亲递挠托耸躲瞪望脸]")
_ENGLISH_ACTION = re.compile(
    r"(?:[a-z]+ly )?(?!(?:this|his|its|was|has|does|yes|always|\w*thing)\b)"
    r"(?:[a-z]{2,}(?:[^siu\W]s|ing)|sigh|hug|gasp|cough|shrug|wink|yawn|blush|nod|pat|facepalm)\b",
    re.IGNORECASE,
)
LONGEST_STRESS = 4  # Chinese characters that are stressed inside a sentence


def is_unwanted(setting: str, adapter: str) -> bool:
    return setting == "always" or (setting == "auto" and adapter in PLAIN_PLATFORMS)


def remove(text: str) -> str:
    """A text of nothing but marks is returned as it is."""
    lines: list[str] = []
    fence = ""
    for line in text.split("\n"):
        edge = _FENCE.fullmatch(line)
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
            else:
                lines.append(line)
        elif edge and (edge[1][0] == "`" or line.strip() != edge[1]):  # a bare ~~~ is a tone
            fence = edge[1]
        elif not _RULE.fullmatch(line) and not _TABLE_RULE.fullmatch(line):
            lines.append(_inline(_without_block_marks(line)))
    plain = "\n".join(lines)
    return plain.strip("\n") if plain.strip() and plain != text else text


def _without_block_marks(line: str) -> str:
    if line.startswith("| ") and line.rstrip().endswith(" |"):
        return line.rstrip()[2:-2]
    return _BULLET.sub(r"\1• ", _QUOTE_AND_HEADING.sub("", line, count=1))


def _inline(line: str) -> str:
    pieces: list[str] = []
    opened: dict[str, int] = {}  # where in `pieces` each kind of mark awaits its partner
    done = 0
    for found in _INLINE.finditer(line):
        pieces.append(line[done : found.start()])
        done = found.end()
        piece = found["code"] or found["bare"] or found[0]
        if url := found["url"]:
            piece = url if found["label"] in ("", url) else f"{_inline(found['label'])} ({url})"
        elif (mark := found["mark"]) in _MARKS:
            opens, closes = _sides(line, found)
            if closes and mark in opened:
                start = opened.pop(mark)
                if mark != "*" or not _is_action(pieces, start, line[done : done + 2]):
                    piece = pieces[start] = ""
            elif opens:
                opened[mark] = len(pieces)
        pieces.append(piece)
    return "".join(pieces) + line[done:]


def _is_action(pieces: list[str], start: int, rest: str) -> bool:
    """Whether what follows the star at `start` is acted, as *揉揉头* is, rather than stressed."""
    words = "".join(pieces[start + 1 :])
    if not _CHINESE.search(words):
        return bool(_ENGLISH_ACTION.match(words))
    before, after = pieces[start - 1].rstrip(), rest.lstrip()
    inside_sentence = before[-1:].isalnum() and after[:1].isalnum()
    return not inside_sentence or len(words) > LONGEST_STRESS or bool(_GESTURE.search(words))


def _sides(line: str, found: re.Match[str]) -> tuple[bool, bool]:
    """Whether a mark could open emphasis, and whether it could close it."""
    mark, (start, end) = found[0], found.span()
    before, after = line[start - 1 : start] or " ", line[end : end + 1] or " "
    if mark in ("**", "***"):
        power = bool(_OPERANDS.fullmatch(before + after))
        glob = "/" in (before, after) and (before + after).isascii() and after != " "
        return not (power or glob or after.isspace()), not (power or before.isspace())
    # The rest also multiply (长*宽*高), join names (__init__) and lend a tone (好呀~~).
    is_name = mark[0] == "_" and _NAME_AHEAD.match(line, end)
    opens = after.isalnum() and not (before.isalnum() or before in ")]/." or is_name)
    return opens, not before.isspace() and (mark == "~~" or not after.isalnum())
