"""Dates, months and quarters spelled as text."""

from __future__ import annotations

import calendar
import datetime
import functools
import re

import numpy as np

from duckts.kernels.limits import MAX_TIME_TEXT
from duckts.kernels.runtime import Ints, Ragged, Remarks
from duckts.series.rows import NULL_TIME

_EPOCH = datetime.date(1970, 1, 1).toordinal()
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: n for n, name in enumerate(_NAMES.split(), 1) for size in (3, 9)} | {"sept": 9}
_FIELDS = {
    "Y": "(?P<year>[0-9]{4})",
    "M": "(?P<month>[0-9]{1,2})",
    "N": "(?P<month>[0-9]{2})",
    "B": f"(?P<name>{'|'.join(_MONTHS)})",
    "D": "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?",
    "E": "(?P<day>[0-9]{2})",
    "Q": "(?P<quarter>[1-4])",
    "-": "(?:[-/.,] ?| )",
    "~": "(?:[-/.,] ?| )?",
}
_MIDNIGHT = re.compile(r"[ t]0?0:00(:00(\.0+)?)?z?$")


def _patterns(*layouts: str) -> list[re.Pattern[str]]:
    return [re.compile("".join(_FIELDS.get(letter, letter) for letter in layout)) for layout in layouts]


_PLAIN = _patterns(
    *("Y-M-D", "YNE", "Y-B-D", "D~B~Y", "B~D-Y"),
    *("Y-M", "YN", "Y~mM", "M-Y", "Y~B", "B~Y"),
    *("Y~qQ", "qQ~Y", "Qq~Y", "Y"),
)
_DAY_FIRST, _MONTH_FIRST = _patterns("D-M-Y", "M-D-Y")
Days = tuple[int, int]  # the first and the last that a text covers


@functools.lru_cache(maxsize=1 << 16)
def readings(text: str) -> tuple[Days | None, Days | None]:
    """What the text means where the day comes before the month, and where after."""
    if len(text := text.strip()) > MAX_TIME_TEXT:
        return None, None
    text = _MIDNIGHT.sub("", " ".join(text.lower().split()))
    for pattern in _PLAIN:
        if days := _days(pattern, text):
            return days, days
    return _days(_DAY_FIRST, text), _days(_MONTH_FIRST, text)


def days_spelled(text: str) -> Days | None:
    """The days that one text covers, unless it spells none or is ambiguous."""
    found = set(readings(text)) - {None}
    return found.pop() if len(found) == 1 else None


def read_days(codes: Ragged, texts: list[str | None], remarks: Remarks) -> Ints:
    """Day numbers for rows that index `texts`. One date such as 31/01/2024 settles its series' order."""
    blank = np.array([not (text and text.strip()) for text in texts], bool)[codes.flat]
    starts = [[days[0] if days else NULL_TIME for days in readings(text or "")] for text in texts]
    day_first, month_first = np.array(starts, np.int64).reshape(-1, 2).T[:, codes.flat]

    def fail(rows: np.ndarray, trouble: str) -> None:
        def message(series: int) -> str:
            example = min(texts[code] or "" for code in codes[series][codes.like(rows)[series]])
            return f"the time '{example[:40]}' {trouble}"

        remarks.fail(codes.count(rows) > 0, message)

    unread = (day_first == NULL_TIME) & (month_first == NULL_TIME) & ~blank
    fail(unread, "spells no date, month or quarter; correct it, or convert the column to DATE or TIMESTAMP")
    not_day_first = codes.spread(codes.count((day_first == NULL_TIME) & (month_first != NULL_TIME)) > 0)
    not_month_first = codes.spread(codes.count((month_first == NULL_TIME) & (day_first != NULL_TIME)) > 0)
    unsettled = (not_day_first == not_month_first) & (day_first != month_first)
    fail(unsettled, "may have its day or its month first; convert the column with strptime")
    return np.where(unsettled, NULL_TIME, np.where(not_day_first, month_first, day_first))


def _days(pattern: re.Pattern[str], text: str) -> Days | None:
    if not (match := pattern.fullmatch(text)):
        return None
    fields = match.groupdict()
    year, first, last = int(fields["year"]), 1, 12
    if "quarter" in fields:
        first, last = 3 * int(fields["quarter"]) - 2, 3 * int(fields["quarter"])
    elif "name" in fields or "month" in fields:
        first = last = _MONTHS[fields["name"]] if "name" in fields else int(fields["month"])
    try:
        start = datetime.date(year, first, int(fields.get("day", 1)))
        end = start if "day" in fields else datetime.date(year, last, calendar.monthrange(year, last)[1])
    except ValueError:
        return None
    return start.toordinal() - _EPOCH, end.toordinal() - _EPOCH
