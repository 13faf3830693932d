"""Deciding what may come in. It only reads, so a preview and an import go by the same rules."""

from typing import NamedTuple

from ..core import chats, tombstones
from ..core.clock import DAY, MINUTE
from ..core.db.queries import Db
from ..core.env import Env
from ..core.text import secrets
from .logged import SQL, TELLING, Logged, Old, bare, overlaps
from .records import UNKNOWN_MEMBER, Line, Place, Who

ADDED, PRESENT, SKIPPED = "added", "present", "skipped"
ANSWER_SECONDS = MINUTE  # for so long, the bot's next line may answer one that was kept out
RETRACTABLE = 3 * MINUTE  # QQ lets a member withdraw a message for two


class Speaker(NamedTuple):
    person: int  # 0: not in the file yet
    is_out: bool
    erased_at: int
    withheld: list[str]  # the words of forgotten lines that may be theirs


class Screen:
    """For one chat, whose lines must be judged oldest first.

    A `copy` is AstrBot's or the platform's own record, which still holds what Amber let go.
    Any other source is the admin's choice, which may refill a chat that was cleared as a whole.
    With `revives` it may also bring back a person or a line that was erased.
    """

    def __init__(
        self,
        db: Db,
        env: Env,
        place: Place,
        *,
        title: str,
        is_copy: bool,
        revives: bool,
        last_id: int,
    ) -> None:
        self._revives = revives and not is_copy
        self.place, self._env, self._title, self._is_copy = place, env, title, is_copy
        self.refresh(db)
        self._logged = Logged(self.chat, last_id)
        self._question, self._is_question_new = "", False
        self._kept_out: set[str] = set()  # ids
        self._second, self._same_second = 0, set[tuple[str, Who | None]]()
        # The bot's lines stay out until this time, or until a member's line comes in.
        self._muted_until = env.clock.now() if is_copy else 0
        self._owed_until = 0

    def refresh(self, db: Db) -> None:
        """Read again whatever an erasure, a retraction or an opt-out may have changed."""
        place, settings = self.place, self._env.settings
        known = SQL.chat.row(db, **place._asdict()) or {"id": 0, "name": ""}
        self.chat: int = known["id"]
        self.name: str = known["name"] or self._title
        self._speakers: dict[Who | None, Speaker] = {}
        self._retracted = dict(SQL.retractions.tuples(db, chat=self.chat))
        self._withheld = [
            (person, by_stand_in, bare(said))
            for person, by_stand_in, said in SQL.withheld.tuples(db, chat=self.chat)
        ]
        self._last_erasure: int = 0 if self._revives else SQL.last_erasure.value(db)
        self._unheard_until = 0
        if self._is_copy:
            self._unheard_until = SQL.first_heard.value(db, chat=self.chat) or self._env.clock.now()
        self.is_served = place.kind == "unplaced" or settings.general.serves(
            place.platform, place.id, self.name
        )
        self.is_open = self.is_served and not (
            place.kind == "private" and self.speaker(db, Who(place.id)).is_out
        )

    def identity(self, who: Who) -> str:
        """In a group, a nickname gets a stand-in of its own, and never an existing person."""
        if who.id or self.place.kind == "private":
            return who.id or self.place.id
        return tombstones.stand_in(self.place.id, who.name)

    def speaker(self, db: Db, who: Who | None) -> Speaker:
        if who not in self._speakers:
            platform, key = self.place.platform, self.identity(who) if who else None
            is_unknown = who == UNKNOWN_MEMBER and self.place.kind == "group"
            is_out = who and (
                SQL.anyone_opted_out.value(db, platform=platform)
                if is_unknown
                else SQL.opted_out.value(db, platform=platform, chat=self.chat, **who._asdict())
            )
            erased_at = self._erased_at(db, tombstones.ANYONE if is_unknown else key)
            person = (chats.find_person(db, platform, key) if key else None) or 0
            self._speakers[who] = Speaker(
                person, bool(is_out), erased_at, self._withheld_of(who, person)
            )
        return self._speakers[who]

    def _erased_at(self, db: Db, person: str | None) -> int:
        kind, chat = self.place.kind, self.place.id
        if kind == "private" and not person:  # all of it is its person's
            person = chat
        if self._is_copy:
            return tombstones.erased_at(db, kind=kind, chat=chat, person=person)
        if self._revives or not person:
            return 0
        return tombstones.person_erased_at(db, kind=kind, chat=chat, person=person)

    def _withheld_of(self, who: Who | None, person: int) -> list[str]:
        """A file is long, and a short line such as 好的 would be found all over it."""
        shortest = 1 if self._is_copy else TELLING
        return [
            said
            for author, by_stand_in, said in self._withheld
            if len(said) >= shortest and (not (who and who.id) or by_stand_in or author == person)
        ]

    def keeps_out(self, db: Db, who: Who | None, at: int) -> bool:
        """For what is not a line: by or about someone who has opted out, or was erased since."""
        speaker = self.speaker(db, who)
        return speaker.is_out or (speaker.erased_at > 0 and at <= speaker.erased_at)

    def was_erased(self, db: Db, person: str | None, said: str, at: int) -> bool:
        """This one line or memory, by its words."""
        if at > self._last_erasure:
            return False
        erased_at = tombstones.line_erased_at(
            db, kind=self.place.kind, chat=self.place.id, person=person, text=said
        )
        if not erased_at or at > erased_at:
            return False
        return self._is_copy or len(bare(said)) >= TELLING or erased_at - at <= RETRACTABLE

    def judge(self, db: Db, line: Line) -> tuple[str, Line, Old | None]:
        """The verdict, the line as it would be stored, and the log's own line if it has one."""
        old = None
        if not line.text or not self.is_open:
            verdict = SKIPPED
        else:
            speaker = self.speaker(db, line.who)
            person = speaker.person if line.who else None
            # The answer to a new turn is new too, even if the bot said the same a little later.
            if line.who or not (line.between and self._is_question_new):
                old = self._logged.claim(db, person, line)
            masked = line.text if line.who else secrets.answer_form(line.text, self._question)
            if masked != line.text:
                line = line._replace(text=masked)
                old = old or self._logged.claim(db, person, line)
            if speaker.is_out:
                verdict = SKIPPED
            elif (line.id and self._is_repeated(db, person, line)) or old:
                verdict = PRESENT
            else:
                verdict = SKIPPED if self._must_stay_out(db, speaker, line) else ADDED
        self._follow(line, verdict)
        return verdict, line, old

    def _is_repeated(self, db: Db, person: int | None, line: Line) -> bool:
        """By its id: earlier in the same source, or in the log under another time."""
        if line.at != self._second:
            self._second, self._same_second = line.at, set()
        if (line.id, line.who) in self._same_second:
            return True
        self._same_second.add((line.id, line.who))
        return self._is_copy and bool(
            SQL.has_message.value(db, chat=self.chat, id=line.external_id, person=person)
        )

    def _must_stay_out(self, db: Db, speaker: Speaker, line: Line) -> bool:
        if line.id in self._retracted and line.at <= self._retracted[line.id] + MINUTE:
            return True
        if not line.who and (line.at <= self._muted_until or line.reply_to in self._kept_out):
            return True
        return self._was_let_go(db, speaker, line) or (self._is_copy and self._has_lapsed(line))

    def _was_let_go(self, db: Db, speaker: Speaker, line: Line) -> bool:
        """Erased with its speaker, erased or retracted alone, or forgotten."""
        earliest = line.between[0] if line.between else line.at
        if earliest <= speaker.erased_at:
            return True
        if self.was_erased(db, self.identity(line.who) if line.who else None, line.text, earliest):
            return True
        if not speaker.withheld:
            return False
        said = bare(line.text)
        return any(overlaps(said, withheld) for withheld in speaker.withheld)

    def _has_lapsed(self, line: Line) -> bool:
        """Expired or, where it has no id to go by, perhaps retracted or blocked."""
        earliest, latest = line.between or (line.at, line.at)
        days, now = self._env.settings.data.retention_days, self._env.clock.now()
        if days and earliest <= now - days * DAY:
            return True
        # What Amber heard and does not have was taken out of the log, or never let in.
        return bool(line.who and not line.live_ids) and any(
            earliest <= at and latest >= min(self._unheard_until, at - RETRACTABLE)
            for at in self._retracted.values()
        )

    def _follow(self, line: Line, verdict: str) -> None:
        """The bot's answer may repeat its question, so it stays out when that does.

        A copy's answer to a line that the log has is in the log too, unless it was let go.
        """
        if verdict == SKIPPED and line.id and self.is_open:
            self._kept_out.add(line.id)
        if not line.who:
            self._owed_until = 0 if line.text else self._owed_until
            return
        self._question, self._is_question_new = line.text, verdict == ADDED
        if verdict == SKIPPED or (verdict == PRESENT and self._is_copy):
            self._muted_until = self._env.clock.now() if self._is_copy else line.at + ANSWER_SECONDS
            self._owed_until = line.at + ANSWER_SECONDS if line.to_bot else self._owed_until
        elif line.at > self._owed_until:
            self._muted_until = 0
