"""When a chat's waiting lines are worth a call. Each call pays for the instructions again."""

from datetime import timedelta

import regex

from ..core.clock import HOUR, MINUTE, Clock
from ..core.db.queries import Db, Row
from ..core.settings import Settings
from ..core.text.dates import find_dates
from ..core.text.media import own_words
from ..core.text.stopwords import topic_terms
from ..core.text.terms import simplified
from ..core.text.vital import is_vital
from .request import SQL

SOON = 50 * MINUTE  # leaves time for a retry within the hour
READ_CHARACTERS = 500
_WISH = regex.compile(
    r"(?:叫|喊|称呼)[我你]|(?:以后|今后|从今|从现在|下次|每次).{0,12}(?:别|不要|不许|不准|要|请|用|记得|都)"
    r"|(?:别|不要|不许|不准|不用|少|能不能不?|可以不?|请)再?(?:总是?|老是?|一直|每句话?)?(?:[用发带加]|说教|这么|那么)"
    r"|(?:回复|回答|说话|语气).{0,8}(?:一?点|一?些|别|不要)"
    r"|\b(?:call (?:me|you)|address me|from now on|going forward|in future"
    r"|stop (?:using|calling|saying|asking|being|adding)"
    r"|(?:don['’]?t|do not|never|always) (?:use|say|call|reply|answer|speak|write)|no more"
    r"|(?:keep|make) (?:it (?:short|brief|simple|casual)\w*|(?:your )?(?:replies|answers))"
    r"|(?:reply|answer|speak) (?:only )?in)\b",
    regex.I,
)
_CALLED_OFF = regex.compile(
    r"取消了|改期|推迟|延期|不去了|\b(?:cancel+ed|postponed|rescheduled|called off)\b", regex.I
)
# Today is named all day long. It holds a plan only with an hour.
_AN_HOUR = regex.compile(r"[\d两三四五六七八九十]点|\d[:：]\d\d|\d ?[ap]m\b|\bat \d", regex.I)
_PARTING = regex.compile(r"明天(?:再?[见聊说]|继续)|\b(?:see you|talk|chat) tomorrow", regex.I)


class Timing:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock

    def due_at(self, db: Db, chat_id: int, delivered_late_at: int) -> int | None:
        """None if nothing is waiting. Lines that are delivered late do not make a chat quiet."""
        digest, now = self._settings.digest, self._clock.now()
        rows = SQL.in_state.rows(db, chat=chat_id, state="waiting", limit=digest.batch_messages)
        if not rows:
            return None
        if len(rows) == digest.batch_messages or self.first_impression_due(db, chat_id):
            return now
        idle = digest.idle_minutes * MINUTE
        quiet = rows[-1]["sent_at"] + idle
        times = [self.night_after(rows[0]["sent_at"])]
        if self.is_worth_a_call(len(rows)):
            times.append(quiet)
        if pressing := next(filter(self.cannot_wait, rows), None):
            times += [quiet, pressing["sent_at"] + SOON]
        return int(max(min(times), delivered_late_at + min(idle, SOON)))

    def is_worth_a_call(self, lines: int) -> bool:
        """Whether so many lines are digested as soon as the chat falls quiet."""
        return 2 * lines >= self._settings.digest.batch_messages

    def night_after(self, at: int) -> int:
        """An hour before the dream, so that the dream sees what is learned."""
        moment = self._clock.local(min(at, self._clock.now()) + HOUR)
        dream = moment.replace(hour=self._settings.dream.hour, minute=0, second=0, microsecond=0)
        if dream <= moment:
            dream += timedelta(days=1)
        return int(dream.timestamp()) - HOUR

    def first_impression_due(self, db: Db, chat_id: int) -> bool:
        people = self._settings.people
        return (people.impressions or people.favour) and bool(
            SQL.newcomer_answered.value(db, chat=chat_id, times=people.impression_exchanges)
        )

    def cannot_wait(self, line: Row) -> bool:
        """A dated plan, a wish or an allergy: the next replies need them, and words will not find them."""
        if not line["person_id"]:
            return False
        text = simplified(own_words(str(line["text"]))[:READ_CHARACTERS])
        if _CALLED_OFF.search(text) or (line["to_bot"] and (_WISH.search(text) or is_vital(text))):
            return True
        said = self._clock.local(min(line["sent_at"], self._clock.now()))
        text = _PARTING.sub(" ", text)
        for when in find_dates(text, said, ahead=True):
            later_today = when.end > said and _AN_HOUR.search(text)
            first, last = when.position
            if not when.vague and (when.start > said or later_today):
                return bool(topic_terms(f"{text[:first]} {text[last:]}"))
        return False
