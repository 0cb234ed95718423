"""Dates, clock times and durations as they appear in prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_YEAR = r"(?:19[7-9]|20\d)\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_RANGE = rf"(?: ?(?:[-–&]|to|and) ?{_DAY}(?![\d:]))?"
_DATE = re.compile(
    rf"(?<![a-z\d:.])(?:(?P<y1>{_YEAR})(?P<gap>[-/._]?)(?P<m1>\d\d|(?<=\D)(?:\d|{_MONTH}))"
    r"(?P=gap)(?P<d1>\d\d|(?<=\D)\d)"
    rf"|(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<y2>{_YEAR}|(?<=/)\d\d)"
    rf"|(?P<d3>{_DAY}){_RANGE}(?:\.? (?:of )?|[-/])?(?P<m3>{_MONTH})(?:(?:,? |[-/])?(?P<y3>{_YEAR}))?"
    rf"|(?P<m4>{_MONTH})[ -](?:the )?(?P<d4>{_DAY})(?!\d|:\d){_RANGE}(?:(?:,? |[-,])(?P<y4>{_YEAR}))?)(?!\d)",
    re.IGNORECASE | re.ASCII,
)
_CLOCK = re.compile(r"(?i)(?<![\d:+])([01]?\d|2[0-3]):([0-5]\d)(?::\d\d(?:\.\d+)?)?(?: ?([ap])\.?m\b)?")
_STAMP_PART = re.compile(
    r"[\s\[(~@,*]{0,5}(?:(?:at|on|around|approx\.?|to) |[-–/] ?|T(?=\d))?"
    r"(?:(?P<clock>\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?|\d\d?(?:\.\d\d)? ?[ap]m\b"
    r"|[0-2]\d\.[0-5]\d(?= (?-i:[-–A-Z]))|\d{4}(?= ?(?:UTC|Z\b))|\d\d/\d\d(?= \d))"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|(?-i:(?:UTC|GMT)(?:[+-]\d\d?)?|Z|[A-Z]{1,2}[SD]T|[PECM]T|CET|BST|IST|JST)\b|(?=(?P<date>\w)))",
    re.IGNORECASE | re.ASCII,
)
_AMOUNT = re.compile(
    r"(?<![\w.,])(\d{1,7}(?:\.\d{1,3})?"
    r"|(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|half an)(?= ))"
    r"[ -]?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])",
    re.IGNORECASE | re.ASCII,
)
_NUMBERS = {"a": 1, "an": 1, "half an": 0.5} | {
    word: number
    for number, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
_MINUTES = {"d": 1440, "h": 60, "m": 1, "s": 1 / 60}


class Day(NamedTuple):
    """A date as written, which may lack its year or leave the order of day and month open."""

    year: int | None
    month: int
    day: int
    order: str = ""  # of a date in figures with the year last: "dmy", "mdy", or "either"

    def readings(self, year: int | None, order: str) -> list[date]:
        """Return the dates that this can mean, given the document's year and its order of day and month."""
        pairs = [(self.month, self.day), (self.day, self.month)]
        if self.order != "either" or order:
            pairs = [pairs[self.order == "either" and order == "dmy"]]
        found = []
        for month, day in pairs:
            with suppress(ValueError):
                found.append(date(self.year or year or 0, month, day))
        return found


def find_days(text: str) -> Iterator[Day]:
    for match in _DATE.finditer(text):
        if match["first"]:
            yield _in_figures(int(match["first"]), int(match["second"]), match["y2"], match["mark"])
            continue
        year, month, day = (match[f"{part}1"] or match[f"{part}3"] or match[f"{part}4"] for part in "ymd")
        if month != "may" or year:
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3].casefold()) + 1
            yield Day(int(year) if year else None, number, int(day.lower().rstrip("stndrh")))


def _in_figures(first: int, second: int, digits: str, mark: str) -> Day:
    year = int(digits) if len(digits) == 4 else 2000 + int(digits)
    if second > 12:
        return Day(year, first, second, "mdy")
    if first > 12 or mark == ".":
        return Day(year, second, first, "dmy")
    return Day(year, first, second, "" if first == second else "either")


def without_dates(text: str) -> str:
    return _DATE.sub("", text)


def find_clock(text: str) -> time | None:
    if not (match := _CLOCK.search(text)):
        return None
    hour = int(match[1])
    return time(hour % 12 + 12 * (match[3].lower() == "p") if match[3] else hour, int(match[2]))


def leading_stamp(text: str) -> str:
    """The date and time with which a timeline entry begins, or nothing."""
    end, dated = 0, False
    while part := _STAMP_PART.match(text, end):
        day = _DATE.match(text, part.end()) if part["date"] else None
        if part["date"] and not day:
            break
        dated = dated or bool(day or part["clock"])
        end = day.end() if day else part.end()
    return text[:end] if dated else ""


def find_minutes(text: str) -> float | None:
    """The first duration in the text, such as `1h 10m` or `two hours and 5 minutes`."""
    total, end, unit = 0.0, None, float("inf")
    for match in _AMOUNT.finditer(re.sub(r"(?<=\d[dhm])(?=\d)", " ", text)):
        size = _MINUTES[match[2].casefold()[0]]
        if end is not None and (size >= unit or match.start() - end > len(", and ")):
            break
        total += size * (_NUMBERS.get(match[1].casefold()) or float(match[1]))
        end, unit = match.end(), size
    return None if end is None else round(total, 2)
