"""Dates and times as people write them: 2026-03-14, 14 Mar 2026, March 14th, 2026 2:30 PM, 14/03/26, 14.03.2026."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

DateOrder = Literal["day", "month"]  # which comes first in 01/02/2024

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for language in _MONTH_NAMES
    for number, name in enumerate(language.split(), 1)
    for length in (3, 4, None)
    if name[:length] != "jui"  # June or July
} | {"mrz": 3}

_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[^\W\d]{3,10})"
_YEAR, _FULL_YEAR = r"(?P<year>\d{4}|'?\d\d)", r"(?P<year>\d{4})"
_GAP = r"(?: of | de |[-/., ]{0,2})"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_FULL_YEAR}[-/.年] ?(?P<month>\d\d?)[-/.月] ?{_DAY}[.日]?",
        rf"{_FULL_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"(?P<first>\d\d?)(?P<gap>[-/])(?P<second>\d\d?)(?P=gap){_YEAR}",
        rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_FULL_YEAR}",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"(?P<month>\d\d?)\.(?P<day>1[3-9]|[23]\d)\.{_FULL_YEAR}",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}[-/, ]{{1,2}}{_YEAR}",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_MONTH}{_GAP}{_FULL_YEAR}",
        rf"{_MONTH}(?:-| ')(?P<year>\d\d)",
        rf"{_FULL_YEAR}[-/](?P<month>\d\d)",
        r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)",
    )
]
_HYPHENS = re.compile("[‐‑‒–−]")
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_CLOCK = re.compile(
    r"(?:^|,? (?:at )?|(?<=\d)t)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_ORDER_PROOFS: dict[DateOrder, re.Pattern[str]] = {
    "day": re.compile(r"\n(?:1[3-9]|2\d|3[01])[-/](?:0?\d|1[0-2])[-/](?:\d\d){1,2}\b"),
    "month": re.compile(r"\n(?:0?\d|1[0-2])[-/](?:1[3-9]|2\d|3[01])[-/](?:\d\d){1,2}\b"),
}
_LONGEST = 60
_SERIAL = re.compile(r"[1-9]\d{4}(\.\d+)?")  # from 1927 to 2173
_DAY_ZERO = datetime(1899, 12, 30)


def read_date(text: str, order: DateOrder | None = None) -> tuple[str, ...]:
    """What the text can mean, in ISO 8601: nothing, one date, month or time, or two where no `order` settles it."""
    if len(text) > _LONGEST:
        return ()
    text = _WEEKDAY.sub("", " ".join(_HYPHENS.sub("-", text).casefold().split()))
    clock = _CLOCK.search(text)
    try:
        moment = _read_time(clock) if clock else time()
    except ValueError:
        return ()
    if clock and not clock.start():
        return (moment.isoformat(),)
    day = text[: clock.start()] if clock else text
    for form in _FORMS:
        if (parts := form.fullmatch(day)) and (readings := _readings(parts.groupdict(), moment)):
            return readings if order is None else (readings[0 if order == "day" else -1],)
    return ()


def read_serial_date(text: str) -> tuple[str, ...]:
    """The date that a spreadsheet stores as this number, which shows once a cell has lost its format."""
    if not _SERIAL.fullmatch(text):
        return ()
    instant = _DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
    return (_iso(instant.date(), instant.time()),)


def date_orders_shown(lines: str) -> set[DateOrder]:
    """The orders that some date proves, as 14/03/2026 does, among cells that each follow a line break."""
    if not re.search(r"\n\d\d?[-/]", lines):  # one quick search rules out most columns
        return set()
    return {order for order, proof in _ORDER_PROOFS.items() if proof.search(lines)}


def _read_time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    offset = clock["zone"] if clock["zone"] and not clock["zone"].isalpha() else ""
    return time.fromisoformat(f"{hour:02}{clock['rest']}{offset}")


def _readings(parts: dict[str, str], moment: time) -> tuple[str, ...]:
    """Each real date that the parts can stand for, the day-first one first."""
    year = int(parts["year"].lstrip("'"))
    if len(parts["year"]) < 4:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    if "first" in parts:
        choices = [(parts["second"], parts["first"]), (parts["first"], parts["second"])]
    else:
        choices = [(parts["month"], parts.get("day", ""))]
    readings = []
    for month, day in choices:
        with suppress(ValueError, OverflowError):
            spelled = _iso(date(year, _MONTHS.get(month) or int(month), int(day or 1)), moment)
            readings.append(spelled if day else spelled[: len("2026-03")])
    return tuple(dict.fromkeys(readings))


def _iso(day: date, moment: time) -> str:
    instant = datetime.combine(day, moment)
    if instant.tzinfo:
        instant = instant.astimezone(UTC).replace(tzinfo=None)
    return instant.isoformat().removesuffix("T00:00:00")
