"""A person's switch for check-ins: the bot writing first in private, to ask how something went."""

from ..core.chats import Logged
from ..core.db.queries import Db
from ..core.env import Env
from . import consent, state
from .state import SQL


def switch(db: Db, env: Env, person_id: int, *, wanted: bool) -> None:
    SQL.set_check_ins.run(db, person=person_id, wanted=wanted)
    for chat_id in SQL.private_chats.column(db, person=person_id):
        state.keep_timer(db, env, state.load(db, chat_id))


def hear(db: Db, env: Env, logged: Logged) -> None:
    """A line in a private chat. Whatever they write answers the last check-in."""
    if not logged.person_id:
        return
    if (wanted := consent.asked_for(logged.text)) is not None:
        switch(db, env, logged.person_id, wanted=wanted)
    chat = state.load(db, logged.chat_id)
    state.keep_timer(db, env, chat)
    if chat.unanswered or chat.declined:
        with state.changing(db, logged.chat_id) as chat:
            chat.unanswered = chat.declined = 0


def hear_in_group(db: Db, env: Env, logged: Logged) -> None:
    """Telling the bot to stop counts wherever it is said. Starting is asked for in private."""
    if logged.person_id and logged.message.to_bot and consent.asked_for(logged.text) is False:
        switch(db, env, logged.person_id, wanted=False)
