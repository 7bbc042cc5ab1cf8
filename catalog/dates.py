"""Dates as librarians write them, read as the period that they name."""

import calendar
import re
from dataclasses import dataclass

CIRCA_YEARS = 5
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_CALENDAR_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"^{_YEAR}[-:/.](?P<month>\d\d?)[-:/.]{_DAY}(?:$|[t ])",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)$",
        rf"^{_YEAR}-(?P<month>\d\d)$",
        rf"^(?:{_DAY}[ -])?{_MONTH},?[ -]{_YEAR}$",
        rf"^{_MONTH} {_DAY},? {_YEAR}$",
        rf"^(?P<day>1[3-9]|[23]\d)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}$",
        rf"^(?P<month>\d\d?)[-/.](?P<day>1[3-9]|[23]\d)[-/.]{_YEAR}$",
    )
]
_BEFORE_CHRIST = re.compile(r"\bb\.? ?c\b|\bb\.?c\.?e\b")
_ANNO_DOMINI = re.compile(r"\ba\.? ?d\b|(?<!b\.)\bc\.?e\b")
_CIRCA = re.compile(r"(?<![a-z.])(c|ca|circa|about|around|approx)\.? ?\d")
_ORDINAL = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b")
# 192- and 19-- in library catalogues, 192u in MARC, 19XX in EDTF.
_UNKNOWN_DIGITS = re.compile(r"(?<![\w-])([12]\d\d(?=[-ux](?![\w-]))|[12]\d(?=(?:--|uu|xx)(?!\w)))[-ux]+")
_YEARS = re.compile(r"(?<!\d)(\d{3,4})('?s)?(?:[-/](\d\d?)(?![\d/-]))?(?!\d)")


@dataclass(frozen=True)
class Period:
    """The first and the last day, each as year × 10,000 + month × 100 + day, which sorts before year 1 too."""

    earliest: int
    latest: int

    @classmethod
    def of_years(cls, first: int, last: int) -> "Period":
        return cls(first * 10_000 + 101, last * 10_000 + 1231)

    def __str__(self) -> str:
        whole_years = (self.earliest % 10_000, self.latest % 10_000) == (101, 1231)
        ends = (_spelled(day, whole_years) for day in (self.earliest, self.latest))
        return " – ".join(dict.fromkeys(ends))


def _spelled(day: int, year_only: bool) -> str:
    year, rest = divmod(day, 10_000)
    if year_only:
        return f"{-year} BC" if year < 0 else str(year)
    return f"{year:04}-{rest // 100:02}-{rest % 100:02}"


def parse_period(text: str) -> Period | None:
    """The period that a date names, or None if it names none ("n.d.").

    Where day and month could be either way round (01/02/2024), the period is the whole year.
    """
    text = re.sub(r"\s*[-‐‑–—]\s*", "-", " ".join(text.lower().split()))
    text = _UNKNOWN_DIGITS.sub(_known_range, text)
    return _calendar_date(text) or _centuries(text) or _years(text)


def sortable_period(text: str) -> tuple[int, int] | tuple[None, None]:
    """An item's `earliest` and `latest`."""
    period = parse_period(text)
    return (period.earliest, period.latest) if period else (None, None)


def _known_range(found: re.Match[str]) -> str:
    return f"{found[1]:0<4}-{found[1]:9<4}"


def _calendar_date(text: str) -> Period | None:
    for pattern in _CALENDAR_DATES:
        if found := pattern.match(text):
            year, name, day = int(found["year"]), found["month"], found.groupdict().get("day")
            month = int(name) if name.isdigit() else _MONTHS.index(name) + 1
            if not (year and 1 <= month <= 12):
                return None
            days = calendar.monthrange(year, month)[1]
            first, last = (int(day), int(day)) if day and 1 <= int(day) <= days else (1, days)
            return Period(year * 10_000 + month * 100 + first, year * 10_000 + month * 100 + last)
    return None


def _centuries(text: str) -> Period | None:
    numbers = [int(number) for number in _ORDINAL.findall(text)]
    if not numbers or not re.search(r"\bc(ent|\b)", text):
        return None
    signed = _with_era(numbers, text)
    starts = [(number - 1) * 100 if number > 0 else number * 100 for number in signed]
    return Period.of_years(min(starts), max(starts) + 99)


def _years(text: str) -> Period | None:
    if _BEFORE_CHRIST.search(text) or _ANNO_DOMINI.search(text):
        years = _with_era([int(number) for number in re.findall(r"\d{1,6}", text.replace(",", ""))], text)
    else:
        years = [year for found in _YEARS.findall(text) for year in _span(*found)]
    if not any(years):
        return None
    margin = CIRCA_YEARS if _CIRCA.search(text) else 0
    return Period.of_years(min(years) - margin, max(years) + margin)


def _span(year: str, plural: str, short_end: str) -> tuple[int, int]:
    first = int(year)
    if plural:
        return first, first + (99 if first % 100 == 0 else 9)
    if short_end:
        last = int(year[: -len(short_end)] + short_end)
        return first, last if last >= first else last + 10 ** len(short_end)
    return first, first


def _with_era(numbers: list[int], text: str) -> list[int]:
    if not _BEFORE_CHRIST.search(text):
        return numbers
    if _ANNO_DOMINI.search(text) and numbers:
        return [-numbers[0], *numbers[1:]]
    return [-number for number in numbers]
