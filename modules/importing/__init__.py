"""Importing other plugins' data, chat history and Amber's own exports."""

from .operations import Progress, found, preview, run
from .reading import Options
from .staging import Report
from .wording import describe

__all__ = ["Options", "Progress", "Report", "describe", "found", "preview", "run"]
