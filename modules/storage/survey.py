"""What an erasure would remove, and what it cannot reach."""

from dataclasses import dataclass

from ..core.db.queries import Db, Queries, Row
from ..core.language import Words
from . import deletion
from .deletion import Scope, Target

SQL = Queries("storage/survey")
# What is counted, as "3 条消息" or "messages: 3".
COUNTED = {
    "messages": Words("条消息", "messages"),
    "memories": Words("条记忆", "memories"),
    "episodes": Words("段话题摘要", "topic summaries"),
    "nodes": Words("个图谱节点", "graph nodes"),
    "links": Words("条关系", "relations"),
    "profile_values": Words("项画像", "profile values"),
    "impressions": Words("份印象", "impressions"),
    "favours": Words("份好感度", "favourability scores"),
    "phrases": Words("条表达和黑话", "expressions and terms"),
    "names": Words("个昵称记录", "members' names"),
    "chats": Words("个聊天的名称和开关", "chats' names and switches"),
    "notes": Words("条管理员备注里的名字（备注保留）", "names in admins' notes, which stay"),
}


@dataclass(frozen=True)
class Survey:
    counts: dict[str, int]  # by the keys of COUNTED; none is 0
    others_lines: int  # other members' messages that speak of the person, and stay
    remade: bool  # whether episodes are made again from the lines that stay
    history: bool  # whether turns leave AstrBot's own history


def take(db: Db, area: str, scope: Scope, target: Target) -> Survey:
    everything = not (scope.chat or scope.person)
    (row,) = SQL.counts.rows(db, **vars(target), area=area, everything=everything)
    return Survey(
        counts={name: row[name] for name in COUNTED if row[name]},
        others_lines=row["others_lines"],
        remade=bool(row["episodes"] and target.people),
        history=area in deletion.WITH_LINES,
    )


def is_held(db: Db, request: Row, others: list[str]) -> bool:
    """Whether a copy has anything that an `erasure` row names."""
    area, scope = request["area"], deletion.scope_of(request)
    if area in deletion.ONE_ROW:
        return bool(deletion.find_row(db, request))
    return bool(take(db, area, scope, deletion.locate(db, area, scope, others)).counts)


def out_of_reach(survey: Survey) -> list[Words]:
    beyond = []
    if number := survey.others_lines:
        zh = f"其他成员提到此人的 {number} 条消息（仍能搜到，但不会再从中学习）"
        en = f"other members' messages that mention the person ({number}; still found, no longer learned from)"
        beyond.append(Words(zh, en))
    if not survey.history:
        zh = "原始聊天记录和 AstrBot 的对话历史"
        beyond.append(Words(zh, "the messages themselves, and AstrBot's conversation history"))
    zh = "聊天软件里的记录、AstrBot 自己的日志和备份、导入用的原文件、已经下载或拷走的文件"
    en = "the chat app's own record, AstrBot's logs and backups, imported files, and copies taken elsewhere"
    return [*beyond, Words(zh, en)]
