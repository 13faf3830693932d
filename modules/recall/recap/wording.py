"""The operations' rows as plain text: for a chat in its language, or for a model."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...core.clock import DAY, LAST_TIME, WEEKDAYS, Clock
from ...core.language import Words
from ...core.names import Names
from ...core.text import media
from ...core.text.dates import name_of_part
from ...core.text.quoting import clip, quote
from ...memory.facts import loose_time
from .links import LINK, Shared
from .plans import Plan
from .report import Report
from .spans import Span
from .topics import Topic

RANKED, REPORT_RANKED, REPORT_LINKS, REPORT_PLANS, BUSIEST_HOURS = 10, 5, 5, 5, 3
TITLE, SENTENCE, ADDRESS = 40, 80, 200  # characters
_KINDS = {
    LINK: "link",
    media.CARD: "card",
    media.FILE: "file",
    media.PLACE: "place",
    media.FORWARD: "forwarded chat",
    media.VIDEO: "video",
}


@dataclass(frozen=True)
class Wording:
    names: Names
    clock: Clock
    language: str

    def say(self, zh: str, en: str) -> str:
        return Words(zh, en).in_language(self.language)

    def join(self, items: Sequence[str]) -> str:
        return self.say("、", ", ").join(items)

    def day(self, at: int) -> str:
        moment = self.clock.local(at)
        this_year = moment.year == self.clock.local().year
        zh_year, en_year = ("", "") if this_year else (f"{moment.year}年", f"{moment.year}-")
        return self.say(
            f"{zh_year}{moment.month}月{moment.day}日 周{'一二三四五六日'[moment.weekday()]}",
            f"{en_year}{moment:%m-%d} {WEEKDAYS[moment.weekday()]}",
        )

    def time(self, at: int) -> str:
        return f"{self.clock.local(at):%H:%M}"

    def moment(self, at: int) -> str:
        """Midnight stands for the whole day."""
        return self.day(at) if self.time(at) == "00:00" else f"{self.day(at)} {self.time(at)}"

    def span(self, span: Span) -> str:
        if span.start < DAY or span.end >= LAST_TIME:
            return self.say("全部记录", "all that is logged")
        first, now = self.moment(span.start), self.clock.now()
        if abs(span.end - now) <= 1:
            return self.say(f"{first} 至今", f"{first} until now")
        last = self.day(span.end - 1) if self.time(span.end) == "00:00" else self.moment(span.end)
        return first if first == last else self.say(f"{first} 至 {last}", f"{first} to {last}")

    def people(self, people: Sequence[int], most: int) -> str:
        named = self.join([self.names[person] for person in people[:most]])
        more = len(people) - most
        return named + self.say(f"等{len(people)}人", f" +{more}") if more > 0 else named

    def ranking(
        self, counts: Counter[int], also: Collection[int] = (), most: int = RANKED
    ) -> list[str]:
        """Equal counts share a place. Those in `also` are listed wherever they stand."""
        lines: list[str] = []
        places: dict[int, int] = {}
        for number, (person, count) in enumerate(counts.most_common(), 1):
            place = places.setdefault(count, number)
            if number <= most or person in also:
                lines.append(
                    f"{place}. {self.names[person]} " + self.say(f"{count} 条", f"({count})")
                )
        silent = (self.names[person] for person in also if person not in counts)
        return lines + [self.say(f"{name} 0 条", f"{name} (0)") for name in silent]

    def total(self, counts: Counter[int]) -> str:
        lines, members = counts.total(), len(counts)
        return self.say(f"{members} 人，共 {lines} 条", f"messages: {lines}, members: {members}")

    def plan(self, plan: Plan) -> str:
        when = self._time_of(plan)
        subject = self.names[plan.subject_id] if plan.subject_id else ""
        text = clip(quote(plan.text), SENTENCE)
        if plan.message_id:
            speaker, day = self.names[plan.speaker_id], self.day(plan.said_at)
            return f"· {when} " + self.say(
                f"{speaker}（{day}）说：{text}", f"{speaker} said on {day}: {text}"
            )
        if not text:
            text = self.say(f"{subject}的生日", f"{subject}'s birthday")
        elif subject not in text and plan.subject_id != plan.speaker_id:
            text = self.say(f"{subject}：{text}", f"{subject}: {text}")
        if plan.speaker_id:
            speaker = self.names[plan.speaker_id]
            text += self.say(f"（{speaker}说的）", f" (said by {speaker})")
        return f"· {when} {text}"

    def _time_of(self, plan: Plan) -> str:
        """No more exact than it was said: 明天上午 is not five o'clock."""
        if not plan.at:
            return self.say("时间未定", "no date")
        if not (loose := loose_time(plan.text, plan.said_at, plan.at, self.clock)):
            return self.moment(plan.at)
        if part := self.say(name_of_part(loose, zh=True), name_of_part(loose, zh=False)):
            return f"{self.day(plan.at)} {part}"
        if (loose.end - loose.start).days:
            return self.span(Span(plan.at, int(loose.end.timestamp())))
        return self.day(plan.at)  # English has no word for 中午 or 凌晨

    def shared(self, one: Shared) -> str:
        kind, title = self.say(one.kind, _KINDS[one.kind]), clip(quote(one.title), TITLE)
        parts = (self.day(one.sent_at), self.names[one.person_id], f"[{kind}]", title)
        return " ".join(filter(None, ("·", *parts, clip(quote(one.address), ADDRESS))))

    def report(self, report: Report) -> list[str]:
        several_days = report.span.end - report.span.start > DAY + 1
        hours = [
            self.say(f"{hour} 点（{lines} 条）", f"{hour:02}:00 ({lines})")
            for hour, lines in report.hours.most_common(BUSIEST_HOURS)
        ]
        sections = {
            Words("主要话题", "Main topics"): [
                self._main_topic(topic, dated=several_days) for topic in report.topics
            ],
            Words("发言最多", "Talked most"): self.ranking(report.members, most=REPORT_RANKED),
            Words("最热闹的时段", "Busiest hours"): [self.join(hours)] if hours else [],
            Words("回复最多的一句", "Most answered"): self._most_answered(report),
            Words("新黑话", "New jargon"): [
                f"· {quote(row['term'])} = {clip(quote(row['meaning']), TITLE)}"
                for row in report.jargon
            ],
            Words("分享", "Shared"): [self.shared(one) for one in report.links[:REPORT_LINKS]],
            Words("接下来", "Coming up"): [self.plan(one) for one in report.plans[:REPORT_PLANS]],
        }
        title = self.say("聊天报告" if several_days else "日报", "Report")
        lines = [f"{title} · {self.span(report.span)}", self.total(report.members)]
        for heading, body in sections.items():
            if body:
                lines += ["", self.say(f"【{heading.zh}】", f"{heading.en}:"), *body]
        return lines

    def _main_topic(self, topic: Topic, *, dated: bool) -> str:
        when = self.day(topic.began_at) if dated else self.time(topic.began_at)
        said = topic.gist or f"{self.names[topic.lines[0].person_id]}: {topic.lines[0].text}"
        people = self.people(topic.people, 3)
        who = self.say(f"（{people}）", f" ({people})") if people else ""
        return f"· {when} {clip(quote(said), SENTENCE)}{who}"

    def _most_answered(self, report: Report) -> list[str]:
        if not (row := report.most_answered):
            return []
        said = f"{self.names[row['person_id']]}: {clip(quote(row['text']), SENTENCE)}"
        return [said + self.say(f"（{row['answers']} 人回复）", f" ({row['answers']} answered)")]
