"""What the learning call asks for, and how each part of its answer is stored."""

from ...core.env import Env
from ...core.models.batch import Section
from ...style.learning import Learning
from .facts import FactsSection, SummarySection
from .graph import GraphSection
from .impressions import ImpressionsSection
from .profiles import ProfilesSection


def all_sections(env: Env, style: Learning) -> list[Section]:
    """Facts come first, since profile fields and links attach to their memories."""
    return [
        FactsSection(env),
        SummarySection(env),
        ProfilesSection(env),
        ImpressionsSection(env),
        GraphSection(env),
        style,
    ]
