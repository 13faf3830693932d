"""Posting a group's daily report at the hour that an admin chose."""

from datetime import timedelta

from ..core import chats, jobs
from ..core.clock import DAY, HOUR, MINUTE
from ..core.db.queries import Db
from ..core.env import Env
from ..core.language import Refusal
from ..core.names import Names
from ..core.visibility import Viewer
from ..recall.recap.report import make_report
from ..recall.recap.scope import SQL, Scope
from ..recall.recap.spans import Span
from ..recall.recap.wording import Wording

JOB = "report"
LEAST_LINES = 30
LATEST = 3 * HOUR  # after its hour, as when AstrBot was off; any later, the day is skipped
RETRY = 10 * MINUTE  # while the bot cannot post there


class DailyReport:
    def __init__(self, env: Env) -> None:
        self._env = env
        env.jobs.register(JOB, self._run)

    def resume(self, db: Db) -> None:
        for chat_id in SQL.reporting_chats.column(db):
            jobs.schedule(db, JOB, chat_id, at=self._env.clock.now())

    async def hour(self, chat_id: int) -> int | None:
        """None while it is off."""
        row = await self._env.db.read(None, SQL.report_hour.row, chat=chat_id)
        return row["hour"] if row else None

    async def set_hour(self, chat_id: int, hour: int | None) -> None:
        """None turns it off. The first report comes when that hour next does."""
        env = self._env
        chat = await env.db.read(Viewer(chat_id, alone=True), chats.get_chat, chat_id)
        if not chat or chat["kind"] != "group":
            raise Refusal("定时日报只能在群里设置。", "A daily report can only be set in a group.")
        if hour is None:
            await env.db.write(None, SQL.stop_report.run, chat=chat_id)
            return
        if chat["session"] and not await env.host.can_send(chat["session"]):
            raise Refusal(
                "机器人在这个平台上不能主动发消息，所以没法定时发日报。/日报 仍然可以用。",
                "The bot cannot post unprompted on this platform. /mem report still works.",
            )

        def save(db: Db) -> None:
            last = self._last_due(hour)
            SQL.set_report_hour.run(db, chat=chat_id, hour=hour)
            SQL.take_report_day.run(db, chat=chat_id, day=env.clock.day(last))
            jobs.schedule(db, JOB, chat_id, at=env.clock.now())

        await env.db.write(None, save)

    def _last_due(self, hour: int, days_on: int = 0) -> int:
        now = self._env.clock.local()
        due = now.replace(hour=hour, minute=0, second=0, microsecond=0)
        return int((due + timedelta(days_on if due <= now else days_on - 1)).timestamp())

    async def _run(self, chat_id: int) -> int | None:
        env = self._env
        if not (row := await env.db.read(None, SQL.report_hour.row, chat=chat_id)):
            return None
        due, following = self._last_due(row["hour"]), self._last_due(row["hour"], days_on=1)
        day, now = env.clock.day(due), env.clock.now()
        if row["sent_on"] >= day or now > due + LATEST:
            return following
        chat = await env.db.read(Viewer(chat_id, alone=True), chats.get_chat, chat_id)
        if not (
            chat
            and chat["session"]
            and await env.host.may_speak(chat["session"], chat["external_id"])
        ):
            return following
        if chat["muted_until"] > now or not await env.host.can_send(chat["session"]):
            return now + RETRY
        viewer = Viewer(chat_id, (await env.host.persona(chat["session"])).id)
        text = await env.db.read(viewer, self._write, Scope(chat_id, Span(due - DAY, due)))
        # The day is taken first: a crash may lose a report, but cannot repeat one.
        taken = await env.db.write(None, SQL.take_report_day.value, chat=chat_id, day=day)
        if taken and text and not await env.host.send(chat["session"], text):
            why = env.say("平台没有发出日报", "the platform did not send the report")
            env.db.later(jobs.note_fault, JOB, now, why)
        return following

    def _write(self, db: Db, scope: Scope) -> str:
        """Nothing, for a quiet day."""
        settings, clock = self._env.settings, self._env.clock
        report = make_report(db, scope, clock, approved_jargon_only=settings.style.approved_only)
        if report.members.total() < LEAST_LINES:
            return ""
        return "\n".join(Wording(Names(db), clock, settings.general.language).report(report))
