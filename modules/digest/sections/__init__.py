"""What the learning call asks for, and how each part of its answer is stored."""

from ...core.env import Env
from ...core.models.batch import Section
from ...style.learning import Learning
from .aliases import AliasesSection
from .episodes import EpisodesSection
from .facts import FactsSection, NotesSection
from .graph import GraphSection
from .impressions import ImpressionsSection
from .profiles import PortraitsSection, ProfilesSection

# The answer's keys, each with the keys by which an item that has strayed from it is known.
SHAPES = {
    "impressions": {"about", "favour"},
    "profiles": {"field", "value"},
    "aliases": {"about", "name"},
    "facts": {"about", "text"},
    "episodes": {"text", "lines"},
    "expressions": {"style"},
    "jargon": {"term"},
    "ends": None,
    "confirms": None,
    "portraits": None,
}


def all_sections(env: Env, style: Learning) -> list[Section]:
    """Links and profile values follow the facts, of which they are part."""
    return [
        EpisodesSection(env),
        FactsSection(env),
        GraphSection(env),
        ProfilesSection(env),
        NotesSection(env),
        AliasesSection(env),
        PortraitsSection(env),
        ImpressionsSection(env),
        style,
    ]
