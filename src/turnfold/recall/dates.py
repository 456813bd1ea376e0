"""The spans of days that a question names: "in March", "two weeks ago", 上周五."""

import re
from calendar import monthrange
from datetime import date
from types import ModuleType

from turnfold.recall.wording import LANGUAGES

Days = tuple[int, int]
"""The first and the last, as ordinals."""

_PATTERNS = [(re.compile(r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)", re.ASCII), LANGUAGES[0])]
_PATTERNS += [(re.compile(pattern), language) for language in LANGUAGES for pattern in language.DATES]
_MOST_SPANS = 4


def named_days(text: str, today: date) -> tuple[list[Days], str]:
    """The spans in a lower-case text, and the text without the words that name them."""
    spans: list[Days] = []
    for pattern, language in _PATTERNS:
        while len(spans) < _MOST_SPANS and (found := pattern.search(text)):
            text = f"{text[: found.start()]} {text[found.end() :]}"
            fields = {name: value for name, value in found.groupdict().items() if value}
            read = _on_calendar if "month" in fields or "year" in fields else _counted_back
            if span := read(fields, today, language):
                spans.append(span)
    return spans, text


def _on_calendar(fields: dict[str, str], today: date, language: ModuleType) -> Days | None:
    name = fields.get("month", "0")
    month = int(name) if name.isdigit() else _position(name, language.MONTHS) + 1
    # Without a year it is the latest such month.
    year = int(fields.get("year", today.year - (month > today.month)))
    try:
        if not month:
            return date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal()
        first, last = (int(fields.get("day", edge)) for edge in (1, monthrange(year, month)[1]))
        return date(year, month, first).toordinal(), date(year, month, last).toordinal()
    except ValueError:
        return None


def _counted_back(fields: dict[str, str], today: date, language: ModuleType) -> Days | None:
    now = today.toordinal()
    if "named" in fields:
        day = now - language.DAYS_BACK[fields["named"]]
        return day, day
    if "weekday" in fields:
        since = today.weekday() - _position(fields["weekday"], language.WEEKDAYS)
        day = now - (since + 7 if "week_before" in fields else since % 7 or 7)
        return day, day
    unit = language.UNIT_DAYS[fields["unit"]]
    if "count" not in fields:
        return now - 2 * unit + 1, now - 1
    count = dict(pair.split(":") for pair in language.COUNTS.split()).get(fields["count"], fields["count"])
    if not count.isdecimal():
        return None
    return now - int(count) * unit - unit // 2, now - int(count) * unit + unit // 2


def _position(name: str, names: str) -> int:
    return next(at for at, whole in enumerate(names.split()) if whole.startswith(name))
