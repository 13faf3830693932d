"""Answering a request, for whichever reader: each kind's default span, operation and words."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...core.clock import DAY, MINUTE
from ...core.db.queries import Db
from ...core.env import Env
from ...core.language import Refusal
from ...core.names import Names
from ...core.text.quoting import quote
from ...core.text.tokens import count_tokens, fit
from ...core.transcript import place_mark
from .counts import lines_by_member
from .fitting import Cited, Fitted, fit_topics
from .links import Shared, find_links
from .phrases import BIRTHDAYS
from .plans import coming_days, find_plans
from .report import make_report
from .requests import Request
from .scope import SQL, Scope, in_time, since_last_spoke
from .spans import Span, past
from .topics import find_topics
from .wording import Wording

MOST_LINKS, MOST_PLANS = 10, 30
BIRTHDAYS_AHEAD = 60  # days, where only they are asked for
NOTE_TOKENS = 45  # for the line that says what was left out
ASKED_WITHIN = 10 * MINUTE


@dataclass(frozen=True)
class Reader:
    tokens: int
    asker: int | None = None
    language: str = "en"
    for_model: bool = False  # which is answering the asker's latest line to the bot


def answer(db: Db, env: Env, names: Names, request: Request, reader: Reader) -> Fitted:
    """For the viewer's own chat. Raises a Refusal where the request cannot be met."""
    return _Answer(db, env, names, request, reader).give()


class _Answer:
    def __init__(self, db: Db, env: Env, names: Names, request: Request, reader: Reader) -> None:
        self._db, self._env, self._request, self._reader = db, env, request, reader
        self._wording = Wording(names, env.clock, reader.language)
        self._say, self._now = self._wording.say, env.clock.now()
        chats = SQL.chats.rows(db)
        if not (here := next((chat for chat in chats if chat["here"]), None)):
            raise Refusal("这里的聊天没有记录。", "This chat is not logged.")
        self._chat_id, self._private = here["id"], here["kind"] == "private"
        # In private, those of which the person's own share is in sight.
        self._groups = [chat for chat in chats if self._private and not chat["here"]]

    def give(self) -> Fitted:
        request = self._request
        if self._private and request.of_group and not self._is_own() and request.kind != "plans":
            raise Refusal(
                "在私聊里看不到群里的聊天，请到群里问。",
                "You cannot see any group's chat from this private chat. They must ask in the group.",
            )
        kinds: dict[str, Callable[[], Fitted]] = {
            "recap": self._recap,
            "report": self._report,
            "plans": self._plans,
            "top": self._counts,
            "mentions": self._counts,
            "links": self._links,
        }
        given = kinds[request.kind]()
        return replace(given, lines=fit(given.lines, self._reader.tokens))

    def _is_own(self) -> bool:
        return self._request.people == {self._reader.asker}

    def _scope(self, default: Span) -> Scope:
        question = None
        if self._reader.for_model:
            since = self._now - ASKED_WITHIN
            question = SQL.question.value(
                self._db, chat=self._chat_id, person=self._reader.asker, since=since
            )
        span = self._request.span or default
        scope = Scope(self._chat_id, span, self._request.people, question_id=question)
        return in_time(self._db, scope)

    def _recap(self) -> Fitted:
        default = past(self._now, DAY)
        if not (self._private or self._request.span or self._request.people):
            default = since_last_spoke(self._db, self._chat_id, self._reader.asker, self._now)
        scope = self._scope(default)
        topics, places = find_topics(self._db, scope), {}
        if self._private and self._is_own():
            for chat in self._groups:
                topics += find_topics(self._db, replace(scope, chat_id=chat["id"]))
                places[chat["id"]] = place_mark(chat, self._reader.language)
        when = self._wording.span(scope.span)
        if not topics:
            if lines := lines_by_member(self._db, scope).total():
                zh, en = f"{lines} 条消息，都是闲聊", f"only small talk, in {lines} messages"
            else:
                zh, en = "没有消息", "nothing was logged"
            return Fitted([self._say(f"{when}：{zh}。", f"[{when}: {en}.]")])
        title = self._say(f"省流 · {when}", f"Topics, {when}, each with [who took part]:")
        room = self._reader.tokens - count_tokens(title) - NOTE_TOKENS
        fitted = fit_topics(topics, self._wording, room, places)
        note = self._say(
            "还有些小话题没列出，缩短时间范围可以看得更细。",
            "[Smaller topics are left out. A shorter span or a keyword gives more.]",
        )
        return replace(fitted, lines=[title, *fitted.lines, *([note] if fitted.left_out else [])])

    def _report(self) -> Fitted:
        scope = replace(self._scope(past(self._now, DAY)), people=frozenset())
        approved_only = self._env.settings.style.approved_only
        report = make_report(self._db, scope, self._env.clock, approved_jargon_only=approved_only)
        return Fitted(self._wording.report(report))

    def _plans(self) -> Fitted:
        request, clock = self._request, self._env.clock
        days = {"days": BIRTHDAYS_AHEAD} if request.only_birthdays else {}
        scope = self._scope(coming_days(clock, **days))
        if self._private:
            scope = replace(scope, people=frozenset())
        plans = find_plans(self._db, scope, clock, undated=not request.span)
        if self._is_own() and not self._private:  # what the whole group has planned is theirs too
            everyone = find_plans(
                self._db, replace(scope, people=frozenset()), clock, undated=not request.span
            )
            plans = [plan for plan in everyone if plan in plans or not plan.subject_id]
        if request.only_birthdays:
            plans = [plan for plan in plans if not plan.text or BIRTHDAYS.search(plan.text.lower())]
        when = self._wording.span(scope.span)
        if not plans and self._reader.for_model:
            return Fitted()  # an ordinary search may know more
        if not plans:
            return Fitted(
                [
                    self._say(
                        f"{when}：没有记下什么安排。", f"{when}: no plans or birthdays are known."
                    )
                ]
            )
        cited = [
            Cited(item, item_id, plan.said_at, self._wording.plan(plan))
            for plan in plans[:MOST_PLANS]
            for item, item_id in (("memory", plan.memory_id), ("message", plan.message_id))
            if item_id
        ]
        title = self._say(f"日程 · {when}", f"Plans and birthdays, {when}:")
        return Fitted(
            self._listed(title, [self._wording.plan(plan) for plan in plans], MOST_PLANS), cited
        )

    def _counts(self) -> Fitted:
        request, wording = self._request, self._wording
        scope = self._scope(Span(0, self._now + 1) if request.words else past(self._now, DAY))
        counts = lines_by_member(self._db, scope, request.words)
        if self._private and request.of_group:  # their own lines, in every group
            counts.clear()
            for chat in self._groups:
                counts += lines_by_member(
                    self._db, replace(scope, chat_id=chat["id"]), request.words
                )
        when, word = wording.span(scope.span), quote(request.words)
        if word:
            title = self._say(
                f"提到“{word}”的消息 · {when}", f'Exact counts of messages with "{word}", {when}:'
            )
        else:
            title = self._say(f"群榜 · {when}", f"Exact counts of messages, {when}:")
        also = {*request.people, *(person for person in counts if person == self._reader.asker)}
        return Fitted([title, wording.total(counts), *wording.ranking(counts, also)])

    def _links(self) -> Fitted:
        request = self._request
        scope = self._scope(Span(0, self._now + 1))
        found = self._find_links(scope, request.words)
        if not found and self._reader.for_model and request.words:
            if not request.span:
                return Fitted()  # an ordinary search also reads the lines around a link
            found = self._find_links(scope)
        if not found:
            return Fitted(
                [
                    self._say(
                        "没有找到链接、卡片或文件。", "No such links, cards or files were found."
                    )
                ]
            )
        lines = [self._wording.shared(one) for one in found]
        cited = [
            Cited("message", one.message_id, one.sent_at, line)
            for one, line in zip(found[:MOST_LINKS], lines, strict=False)
        ]
        title = self._say("分享过的链接、卡片和文件", "Links, cards and files, newest first:")
        return Fitted(self._listed(title, lines, MOST_LINKS), cited)

    def _find_links(self, scope: Scope, words: str = "") -> list[Shared]:
        found = find_links(self._db, scope, words)
        if self._is_own():
            for chat in self._groups:
                found += find_links(self._db, replace(scope, chat_id=chat["id"]), words)
        return sorted(found, key=lambda one: -one.sent_at)

    def _listed(self, title: str, lines: list[str], most: int) -> list[str]:
        shown = fit([title, *lines[:most]], self._reader.tokens - NOTE_TOKENS)
        if len(shown) > len(lines):
            return shown
        more = self._say(
            "还有更多，可以缩小范围再查。",
            "[There are more. A shorter span or a keyword finds them.]",
        )
        return [*shown, more]
