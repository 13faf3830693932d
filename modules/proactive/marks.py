"""Taking out of a model's message the transcript marks that it has copied."""

from collections.abc import Iterable

import regex

from ..core.text import media

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?[\])]?"
_DAY = r"\[(?:\d{4}-)?\d\d-\d\d(?: \w{3})?\]"
_ME = r"[\[【]\s*(?:me|我)\s*[\]】]"
_ARROW = r"\s*(?:→|->|=>)\s*"
_NOTE = r"\[(?:note|summary|inferred)(?:,[^\[\]]{0,200})?\]"
_TAG = r"</?(?:message|transcript|persona|plan|promise|now|anchor|recalled|people|style)>"
_ANYWHERE = regex.compile(rf"(?i)▶(?!\ufe0f)|{_DAY}|{_NOTE}|{_TAG}")


def remove(message: str, *, members: Iterable[str], bot_names: Iterable[str]) -> str:
    """Only the bot's own words. Where the model went on to write others' lines, those are cut."""
    bot = "|".join([_ME, *map(regex.escape, ["me", "我", *filter(None, bot_names)])])
    # (?!) matches nothing, for a transcript without members.
    member = "|".join(["(?!)", *map(regex.escape, filter(None, members))])
    colon = r"\s*[:：]\s*"
    own_label = regex.compile(
        rf"(?i)(?:{_TIME}\s*)?(?:"
        rf"(?:{bot})?{_ARROW}(?:{member}){colon}"
        rf"|{_ME}{_ARROW}(?:[^:：]{{1,40}}{colon}|(?:{member})\s*)"
        rf"|(?:{bot}){colon}"
        rf"|{_ME}\s*)"
    )
    their_label = regex.compile(
        rf"(?P<time>{_TIME}\s*)?(?:{member})(?P<arrow>{_ARROW}(?:{member}|{bot}))?{colon}"
    )
    lines = _ANYWHERE.sub("", media.PLACEHOLDER.sub("", message)).splitlines()
    lines = [line.strip() for line in lines if line.strip()]
    is_script = any(own_label.match(line) for line in lines)

    kept: list[str] = []
    for line in lines:
        if label := own_label.match(line):
            kept.append(line[label.end() :])
        elif not (label := their_label.match(line)):
            kept.append(line)
        elif is_script or label["time"] or label["arrow"]:
            if kept:
                break
        elif len(lines) == 1:  # whom it is for, written as a speaker would be
            kept.append(line[label.end() :])
        else:  # a list, such as who brings what
            kept.append(line)
    return regex.sub(rf"(?i){_ME}[:：]?", "", "\n".join(kept)).strip()
