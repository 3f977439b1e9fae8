"""How cells are written: what marks a missing value, and what looks like a number, a date or a word.

The patterns are read by both Python and Arrow, so they keep to what the two have in common.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

# In a column of text only these mean "missing", because NA is also a ticker and a country.
MISSING_TEXT = ("", "#N/A", "N/A", "n/a", "NaN", "nan", "<NA>", "\\N", "#N/A N/A", "#NV")
MISSING = (
    *MISSING_TEXT,
    *("NA", "na", "N.A.", "n.a.", "ND", "NAN", "-nan", "NaT", "null", "NULL", "Null", "None", "none"),
    *(".", "..", "...", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", ":"),
    *("#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#N/A Field Not Applicable", "#WERT!"),
)

CURRENCY = r"(?:(?:US|[ACRS]|HK|NZ)?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK)"
MINUS_SIGNS = "\N{MINUS SIGN}\N{EN DASH}"
GROUPING = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_SIGNS = rf"[-+( {MINUS_SIGNS}]{{0,3}}"
_NUMBER = (
    rf"{_SIGNS}{CURRENCY}?{_SIGNS}[.,]?[0-9][0-9.,{GROUPING}]*(?:e[-+]?[0-9]+)?(?:%|{CURRENCY})?[-)%]{{0,2}}"
    r"|[-+]?[0-9]+[.,][0-9]+[KMBT]|[-+]?inf(?:inity)?"
)

MONTH_NUMBERS = {
    name: number
    for number, names in enumerate(
        (
            *("january jan januar", "february feb februar", "march mar märz mär mrz", "april apr", "may mai"),
            *("june jun juni", "july jul juli", "august aug", "september sept sep", "october oct oktober okt"),
            *("november nov", "december dec dezember dez"),
        ),
        start=1,
    )
    for name in names.split()
}
_MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR, _ANY_YEAR = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:[ t,]{1,3}(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
# For lower-case text. `first` and `middle` are a day and a month, in an order that the whole column must settle.
DATE_FORMS = (
    rf"{_YEAR}[-/.](?P<month>\d{{1,2}})[-/.](?P<day>\d{{1,2}}){_TIME}",
    rf"(?P<first>\d{{1,2}})[-/.](?P<middle>\d{{1,2}})[-/.]{_ANY_YEAR}{_TIME}",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d){_TIME[:-1]}",
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_ANY_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY},?[-/ ]{_ANY_YEAR}{_TIME}",
    rf"{_YEAR}[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
    rf"{_MONTH},?[-/ ']?{_ANY_YEAR}",
    rf"{_YEAR}(?:[-/:]|[- ]?m)(?P<month>\d{{1,2}})",
    rf"(?P<month>\d{{1,2}})[-/]{_YEAR}",
    rf"{_YEAR}[-/:. ]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-/ ']{{0,2}}{_ANY_YEAR}",
    rf"(?P<quarter>[1-4])q[- ]?{_ANY_YEAR}",
)
_DATE = re.sub(r"\?P<\w+>", "?:", "|".join(DATE_FORMS))
_VALUE = rf"(?i)^(?:{_NUMBER}|{_DATE})$"

_is_value = re.compile(_VALUE).match
is_written_date = re.compile(rf"(?i)^(?:{_DATE})$").match
is_date = re.compile(rf"(?i)^(?:{_DATE}|(?:1[89]|20)\d\d(?:[01]\d(?:[0-3]\d)?)?)$").match
# At a word's start or end, as in `timestamp` and `datadate`, but not in `sentiment`.
is_time_name = re.compile(
    r"(?i)(?<![a-z])(?:date|datum|time)|(?:date|datum|time)s?(?![a-z])"
    r"|^(?:origin|period|month|quarter|qtr|day|year|ym|dt|caldt|label_available|yyyy\w*)$"
).search

_LONGEST_VALUE = 400


def is_value(cell: str) -> bool:
    """Whether a trimmed cell looks like a number or a date."""
    return len(cell) < _LONGEST_VALUE and _is_value(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_value(cell)


def are_values(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(cells, _VALUE)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def excerpt(cells: list[str] | str, *, length: int = 60) -> str:
    """A row or a cell, short enough for a message."""
    text = cells if isinstance(cells, str) else ", ".join(cell for cell in cells[:length] if cell)
    return " ".join(text[: length + 1].split()) + "..." * (len(text) > length + 1)
