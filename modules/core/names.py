"""What people are called, and whom a name means."""

import regex

from . import roll
from .db.queries import Db
from .language import Refusal
from .roll import SQL, Member
from .text import nicknames
from .text.quoting import quote_name
from .text.stopwords import topic_terms

BOT = "[me]"  # no nickname can pass for it, since quoted names have no square brackets
MOST_ALIASES = 10  # of one member
ALIAS_CHARACTERS = 12
# After an everyday word, these show that it means a person: 火锅说了什么.
_AS_A_PERSON = regex.compile(
    r"\s?(?:[刚才昨今天之前上次]{0,4}(?:说[了过的啥]|问|提[到过])|是谁|的生日|这个?人)"
)


class Names:
    """The people in sight. Once built, it needs the database no more."""

    def __init__(self, db: Db) -> None:
        self._rolls = [
            roll.of_member(db, chat, person) if person else roll.of_chat(db, chat)
            for chat, person in SQL.in_sight.tuples(db)
        ]
        self._shown: dict[int | None, str] = {None: BOT}

    def __getitem__(self, person_id: int | None) -> str:
        """Their name, safe to print. An id is added to one that someone else has or had."""
        if person_id is not None and person_id not in self._shown:
            name, external_id, _ = self._member(person_id)
            plain = nicknames.plain(name)
            holders = {person for one in self._rolls for person in one.holders.get(plain, ())}
            unique = name and holders == {person_id}
            self._shown[person_id] = name if unique else f"{name}#{quote_name(external_id)}"
        return self._shown[person_id]

    def called_in(self, text: str) -> dict[int, list[str]]:
        """The people whom a text calls by a name, a part of one or an alias, with those words."""
        called: dict[int, list[str]] = {}
        for one in self._rolls:
            for form, at in one.forms_in(text):
                written = text[at : at + len(form)]
                if not nicknames.is_everyday(form) or _means_a_person(text, at, written):
                    for person in self._bearing(form):
                        if written not in called.setdefault(person, []):
                            called[person].append(written)
        return called

    def named_in(self, text: str) -> set[int]:
        return set(self.called_in(text))

    def meant_by(self, word: str) -> list[int]:
        """Whom a word may stand for: an id, `name#id`, a user name, a name, or a spoken form."""
        word = word.strip().removeprefix("@")
        plain, key = nicknames.plain(quote_name(word)), word.rpartition("#")[2]
        members = [pair for one in self._rolls for pair in one.members.items()]
        by_id = {person for person, member in members if member.external_id in (word, key)}
        by_handle = {person for person, member in members if member.handle.lower() == plain}
        by_name = {person for person, member in members if nicknames.plain(member.name) == plain}
        return sorted(by_id or by_handle or by_name or self._bearing(plain)) if plain else []

    def find(self, word: str) -> int:
        """The one person whom a word stands for, or a refusal that says why there is none."""
        found = self.meant_by(word)
        if len(found) > 1:
            choices = ", ".join(self[person] for person in found[:5])
            raise Refusal(
                f"不止一个人叫这个名字（{choices}），请用 @ 或 ID。",
                f"Several people match ({choices}); use their id or an @.",
            )
        if not found:
            raise Refusal("这里没见过这个人。", "Nobody here has that name or id.")
        return found[0]

    def _member(self, person_id: int) -> Member:
        known = (one.members[person_id] for one in self._rolls if person_id in one.members)
        return next(known, Member("", f"p{person_id}", ""))

    def _bearing(self, form: str) -> set[int]:
        """A part that several cards have, like 研二, is nobody's name."""
        bearers = [b for one in self._rolls for b in one.bearers.get(form, ()) if b.is_current]
        people = {bearer.person for bearer in bearers}
        return people if len(people) == 1 else {bearer.person for bearer in bearers if bearer.whole}


def _means_a_person(text: str, at: int, written: str) -> bool:
    if text[:at].endswith("@"):
        return True
    if written.isascii():
        return written.istitle() and at > 0
    return bool(topic_terms(written) and _AS_A_PERSON.match(text, at + len(written)))


def add_alias(db: Db, chat_id: int, person_id: int, name: str, *, source: str, at: int) -> int:
    """Have a chat know a member by another name. Returns the row's id, for its evidence."""
    name, members = quote_name(name), roll.of_chat(db, chat_id)
    forms = nicknames.spoken_forms(name)
    if not forms or len(name) > ALIAS_CHARACTERS or nicknames.is_everyday(forms[0]):
        raise Refusal(
            f"外号要有 2–{ALIAS_CHARACTERS} 个字，而且不能是常用词。",
            f"An alias takes 2–{ALIAS_CHARACTERS} characters, and cannot be an everyday word.",
        )
    if any(b.is_current and b.person != person_id for b in members.bearers.get(forms[0], ())):
        raise Refusal(f"这里已经有别人叫{name}了。", f"Someone else here is called {name}.")
    alias = {"chat": chat_id, "person": person_id, "name": name}
    if known := SQL.find_alias.value(db, **alias):
        return int(known)
    if SQL.count_aliases.value(db, **alias) >= MOST_ALIASES:
        raise Refusal(
            f"一个人最多 {MOST_ALIASES} 个外号。", f"A member has at most {MOST_ALIASES} aliases."
        )
    return int(SQL.add_alias.value(db, **alias, source=source, at=at))
