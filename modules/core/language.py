"""Text for people, in both of Amber's languages."""

import logging
from typing import NamedTuple

logger = logging.getLogger("amber")


class Words(NamedTuple):
    zh: str
    en: str

    def in_language(self, language: str) -> str:
        return self.en if language == "en" else self.zh


class Refusal(Exception):
    """Something that cannot be done, with a reason fit to show whoever asked."""

    def __init__(self, zh: str, en: str) -> None:
        super().__init__(en)
        self.words = Words(zh, en)
