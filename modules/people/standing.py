"""How the bot stands with a person, as far as the viewer may know."""

from dataclasses import dataclass, replace

from ..core.db.queries import Db, Queries
from ..core.settings.learning import People
from ..core.text.quoting import clip, quote
from . import vocabulary

SQL = Queries("people/impressions")


@dataclass(frozen=True)
class Standing:
    relationship: str = ""
    traits: str = ""
    impression: str = ""
    favour: int | None = None

    def allowed(self, settings: People, persona: str) -> "Standing":
        """Without the parts that are switched off."""
        kept = self if settings.impresses(persona) else Standing()
        return replace(kept, favour=self.favour if settings.favour else None)

    def describe(self) -> str:
        """For a model."""
        favour = self.favour
        parts = {
            "relationship": self.relationship,
            "traits": self.traits,
            "your liking": favour is not None and f"{favour}/100 ({vocabulary.band(favour).en})",
            "your impression": self.impression,
        }
        return "; ".join(f"{name}: {value}" for name, value in parts.items() if value)


def standing(db: Db, person_id: int) -> Standing:
    """This chat's own view comes before one that followed the person here."""
    relationship, traits = next(iter(SQL.standing.tuples(db, person=person_id)), ("", ""))
    # The file can be edited and imported into, so the vocabulary is enforced on the way out too.
    return Standing(
        vocabulary.relationship(relationship),
        vocabulary.traits(str(traits).split(",")),
        clip(quote(str(SQL.impression.value(db, person=person_id) or "")), 200),
        SQL.favour.value(db, person=person_id),
    )
