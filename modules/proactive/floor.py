"""Which messages the host is still busy with, so that none is answered twice."""

from ..core.clock import MINUTE
from ..core.db.queries import Db, Row
from ..core.env import Env
from ..core.ports import Incoming
from . import state

LONGEST_REPLY = 3 * MINUTE

type Key = tuple[str, str, str | None]


def _key(message: Incoming) -> Key:
    return message.platform, message.chat, message.external_id


class Floor:
    """Kept in memory, since the host's work does not outlive its process either."""

    def __init__(self, env: Env) -> None:
        self._env = env
        self._passing: set[Key] = set()
        self._answering: dict[Key, int] = {}  # until when

    def entered(self, message: Incoming) -> None:
        """It is on its way through the host's pipeline, where anything may yet answer it."""
        self._passing.add(_key(message))

    def answering(self, message: Incoming) -> None:
        """The host's model has been asked."""
        now = self._env.clock.now()
        self._answering = {key: until for key, until in self._answering.items() if until > now}
        self._answering[_key(message)] = now + LONGEST_REPLY

    def left(self, message: Incoming, *, taken: bool) -> None:
        """The host is done with it. `taken`: something answered it, or took it as a command."""
        self._passing.discard(_key(message))
        if (self._answering.pop(_key(message), 0) or taken) and message.group:
            self._env.db.later(self._drop_candidate, message)

    def is_busy(self, chat: Row, candidate: Row | None = None) -> bool:
        """Whether the host is answering anyone in this chat, or may yet answer the candidate."""
        here, now = (chat["platform"], chat["external_id"]), self._env.clock.now()
        answering = any(key[:2] == here and until > now for key, until in self._answering.items())
        return answering or bool(candidate and (*here, candidate["external_id"]) in self._passing)

    def _drop_candidate(self, db: Db, message: Incoming) -> None:
        dropped_in = state.SQL.drop_candidate_for.column(
            db, platform=message.platform, group=message.group, external_id=message.external_id
        )
        for chat_id in dropped_in:
            with state.changing(db, chat_id) as group:
                group.hold("taken", self._env.clock.now())
