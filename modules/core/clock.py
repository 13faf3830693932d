"""The time, in the host's zone."""

import time
from datetime import datetime, timedelta, tzinfo

MINUTE, HOUR, DAY = 60, 3600, 86400
LAST_TIME = 32_503_680_000  # the year 3000; a larger value is probably in milliseconds
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Clock:
    def __init__(self, zone: tzinfo | None = None) -> None:
        self.zone = zone  # None: the system's

    def time(self) -> float:
        return time.time()

    def now(self) -> int:
        return int(self.time())

    def local(self, at: float | None = None) -> datetime:
        return datetime.fromtimestamp(self.time() if at is None else at, self.zone)

    def day(self, at: float | None = None) -> str:
        """As 2027-01-02."""
        return self.local(at).date().isoformat()

    def date(self, at: float | None = None) -> str:
        """As 2027-01-02 Sat."""
        moment = self.local(at)
        return f"{moment.date()} {WEEKDAYS[moment.weekday()]}"

    def stamp(self, at: float | None = None) -> str:
        """As 2027-01-02 Sat 09:30."""
        return f"{self.date(at)} {self.local(at):%H:%M}"

    def midnight(self, days_ahead: int = 0) -> int:
        start = self.local().replace(hour=0, minute=0, second=0, microsecond=0)
        return int((start + timedelta(days_ahead)).timestamp())
