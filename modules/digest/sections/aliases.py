"""The digest's section for what a chat calls its members."""

from ...core.chats import cite
from ...core.db.queries import Db
from ...core.language import Refusal
from ...core.models.answers import Json, as_statement
from ...core.models.batch import Batch, Section
from ...core.names import ALIAS_CHARACTERS, Names, add_alias
from ...core.text.media import own_words
from ...core.text.relatives import is_relative
from ...core.text.terms import fold
from ...people.vocabulary import claims_rank
from ...style.phrases import is_abusive

INSTRUCTIONS = """\
"aliases":[{"about":"u2","name":"","lines":[4]}] another name that a member plainly goes by here."""
MOST_ALIASES = 10  # in one batch


class AliasesSection(Section):
    def instructions(self) -> str:
        return INSTRUCTIONS if self._env.settings.digest.facts else ""

    def apply(self, db: Db, batch: Batch, answer: Json) -> None:
        for item in batch.items(answer, "aliases", MOST_ALIASES):
            batch.tally["aliases" if _keep(db, batch, item) else "dropped"] += 1


def _keep(db: Db, batch: Batch, item: Json) -> bool:
    person = batch.people.get(str(item.get("about")))
    name = as_statement(item.get("name"), ALIAS_CHARACTERS)
    if not (person and name) or is_abusive(name) or is_relative(name) or claims_rank(name):
        return False
    if Names(db).meant_by(name) == [person]:
        return True
    cited = batch.cited(item.get("lines"))
    using = [line for line in cited if fold(name) in fold(own_words(line.text))]
    # One member cannot name another: its bearer must answer to it, or a second member use it.
    speakers = {line.person_id for line in batch.lines.values() if fold(name) in fold(line.text)}
    present = person in {line.person_id for line in batch.lines.values()}
    if not using or not (present or len(speakers - {None}) > 1):
        return False
    try:
        alias = add_alias(db, batch.chat_id, person, name, source="digest", at=using[0].sent_at)
    except Refusal:
        return False
    cite(db, "alias", alias, [line.message_id for line in using])
    return True
