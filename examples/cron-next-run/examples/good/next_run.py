import sys
from datetime import datetime, timedelta

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
NAMES = {name: n for n, name in enumerate(MONTHS, 1)} | {name: n for n, name in enumerate(DAYS)}


def expand(field: str, low: int, high: int) -> list[int]:
    values = set()
    for item in field.lower().split(","):
        span, _, step = item.partition("/")
        ends = [low, high] if span == "*" else [int(NAMES.get(end, end)) for end in span.split("-")]
        values.update(range(ends[0], ends[-1] + 1, int(step or 1)))
    return sorted(values)


def next_run(after: datetime, minute: str, hour: str, day: str, month: str, weekday: str) -> datetime:
    days, months, weekdays = expand(day, 1, 31), expand(month, 1, 12), {n % 7 for n in expand(weekday, 0, 7)}
    combine = all if day.startswith("*") or weekday.startswith("*") else any
    date = after
    while True:
        if date.month in months and combine([date.day in days, date.isoweekday() % 7 in weekdays]):
            for h in expand(hour, 0, 23):
                for m in expand(minute, 0, 59):
                    if (moment := date.replace(hour=h, minute=m)) > after:
                        return moment
        date += timedelta(days=1)


for line in filter(str.strip, sys.stdin):
    start, *fields = line.split()
    print(next_run(datetime.fromisoformat(start), *fields).isoformat(timespec="minutes"))
