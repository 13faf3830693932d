"""Importing chat history, other plugins' data and Amber's own exports."""

from .operations import Progress, found, preview, run
from .reading import Options
from .report import Report
from .wording import describe

__all__ = ["Options", "Progress", "Report", "describe", "found", "preview", "run"]
