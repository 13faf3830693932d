"""Whose word a change rests on, and how far that word goes."""

from dataclasses import dataclass

from ...core.chats import Caller, get_chat
from ...core.db.queries import Db, Row
from ...core.language import Refusal
from ...memory import facts

NOT_YOURS = ("只能改动自己的记忆。", "You can change only your own memories.")


@dataclass(frozen=True, kw_only=True)
class Asker:
    person_id: int | None
    is_admin: bool
    line_id: int | None = None  # the message that asks; a command is not logged
    chat_id: int | None = None
    in_private: bool = False

    @classmethod
    def of(cls, caller: Caller) -> "Asker":
        return cls(
            person_id=caller.person_id,
            is_admin=caller.message.is_admin,
            line_id=caller.message_id,
            chat_id=caller.chat_id,
            in_private=not caller.message.group,
        )

    def may_withhold(self, line: Row) -> bool:
        """A member's word withholds only their own lines and the bot's."""
        return self.is_admin or line["person_id"] in (None, self.person_id)

    def may_forget(self, memory: Row) -> bool:
        """What is by or about them, and anything of their private chat."""
        return (
            self.is_admin
            or self.person_id in (memory["subject_id"], memory["speaker_id"])
            or (self.in_private and memory["chat_id"] == self.chat_id)
        )


PAGE = Asker(person_id=None, is_admin=True)


def stored(db: Db, memory_id: int) -> Row:
    """A memory in sight, whatever its state."""
    if not (row := facts.SQL.stored.row(db, id=memory_id)):
        raise Refusal(f"这里没有 #{memory_id} 这条记忆。", f"There is no memory #{memory_id} here.")
    return row


def require_served(db: Db, chat_id: int) -> None:
    """Nothing is added to an excluded chat. Call it as that chat's viewer."""
    if not get_chat(db, chat_id):
        raise Refusal(
            "这个聊天已被排除，不能再往里添加或修改。",
            "That chat is excluded, so nothing in it can be added or edited.",
        )
