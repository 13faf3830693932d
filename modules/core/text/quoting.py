"""Members' text made safe to store, and to show as data."""

import regex

_BREAKS = regex.compile(r"[\s\p{Cc}]+")
_TAG_OPENING = regex.compile(r"<(?=[\s\p{Cf}]*/|\p{Cf}*[A-Za-z|])")
_UNSTORABLE = regex.compile(r"[\x00\p{Cs}]")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]")
_NAME_MARKS = str.maketrans("[]<>:：#→", "()‹›    ")


def clip(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"


def storable(text: str) -> str:
    """Without NULs and the lone surrogates that a cut emoji leaves, which SQLite cannot take."""
    return _UNSTORABLE.sub("", text)


def quote(text: str) -> str:
    """Members' text as data: one line that can neither open nor close a section."""
    if not text.isprintable() or "  " in text:
        text = _BREAKS.sub(" ", text)
    return _TAG_OPENING.sub("‹", text.strip()) if "<" in text else text.strip()


def quote_name(name: str) -> str:
    """A nickname without the marks that give a transcript its structure, or hide in it."""
    return clip(quote(_INVISIBLE.sub("", name).translate(_NAME_MARKS)), 32)
