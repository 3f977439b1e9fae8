"""Finds a table's header and its first row of data, among titles and metadata."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from schemas.problems import InvalidInput
from workers.tables.reading.spellings import MISSING, MISSING_TEXT, excerpt, is_date, is_time_name, is_value, is_word

HEAD_ROWS = 200
# So many cells of a row, and rows of a column, show what it holds.
GLANCE = 12

_METADATA_LABEL = re.compile(r"(?i).*:$|(?:transform|tcode|factors|units?)$")
_MISSING_CODE = re.compile(r"(?<![\w.])(-\d+(?:\.\d+)?|9{3,}(?:\.9+)?)(?![\w-])")


@dataclass(frozen=True)
class Row:
    number: int
    """Counted from 1 at the top of the file."""
    raw: Sequence[str]

    @cached_property
    def cells(self) -> list[str]:
        """Trimmed, and up to the last one that is filled."""
        cells = [cell.strip() for cell in self.raw]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    @cached_property
    def values(self) -> set[int]:
        return {index for index, cell in self._glimpse if is_value(cell)}

    @cached_property
    def words(self) -> set[int]:
        return {index for index, cell in self._glimpse if index not in self.values and cell not in MISSING}

    @property
    def _glimpse(self) -> list[tuple[int, str]]:
        cells = list(enumerate(self.cells))
        return cells if len(cells) <= 4 * GLANCE else cells[: 2 * GLANCE] + cells[-2 * GLANCE :]

    @property
    def is_comment(self) -> bool:
        """Not so #N/A, or a rank such as #1."""
        return self.cell(0).partition(" ")[0] in ("#", "##")

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True)
class Heading:
    names: list[str] | None
    """As written; None if there is no header."""
    start: int
    """The position of the first row of data."""
    typed: list[int]
    """Columns in which the first rows hold numbers or dates."""
    missing_codes: list[str]
    transform_codes: dict[int, int]
    """By column position."""
    notes: list[str]


def find_heading(rows: Sequence[Row], header_row: int | None) -> Heading:
    """`rows` are the first of a file, or of one of its stacked tables. `header_row` is the option of that name."""
    if not any(row.cells for row in rows):
        raise InvalidInput("The file holds no table: it is empty.")
    stated = next((index for index, row in enumerate(rows) if row.number == header_row), None)
    if header_row and (stated is None or not rows[stated].cells):
        raise InvalidInput(f"Row {header_row} of this table is empty or absent.", pointer="/header_row")
    first_value = _first_value_row(rows, 0 if stated is None else stated + 1)
    typed = _typed_columns(rows, first_value)
    header = stated if header_row is not None else _header_position(rows, first_value, typed)
    if header is None:
        start = first_value or 0
        return Heading(
            None, start, typed, _declared_missing(rows[:start]), {}, _skipped("above the table", rows[:start])
        )
    start = _data_start(rows, header, first_value, typed)
    names, merged = _names(rows[header:start])
    under = rows[header + merged : start]
    notes = _skipped("above the header", rows[:header]) + _skipped("under the header", under)
    if merged > 1:
        notes.append(f"The column names come from a header of {merged} rows.")
    return Heading(names, start, typed, _declared_missing([*rows[:header], *under]), _transform_codes(under), notes)


def _first_value_row(rows: Sequence[Row], start: int) -> int | None:
    """The first row with a number or a date that is neither a line of the preamble, a header, nor metadata."""
    for index in range(start, len(rows)):
        row = rows[index]
        if row.values and not _is_preamble(rows, index) and not _is_labelled(rows, index):
            typed = set(_typed_columns(rows, index + 1))
            if 0 in row.values or len(row.words & typed) < max(len(row.values & typed), 1):
                return index
    return None


def _is_preamble(rows: Sequence[Row], index: int) -> bool:
    """Such as `Rows,237` or a lone date, when a header follows with rows that are wider or start with a value."""
    row = rows[index]
    if row.is_comment:
        return True
    if len(row.cells) > (2 if 0 in row.words else 1):
        return False
    later = [other for other in rows[index + 1 : index + 3 * GLANCE] if other.cells]
    if later and not rows[index + 1].cells and len(later[0].cells) > 2 and len(later[0].values) > 1:
        return _names_columns_by_number(later[0])
    return any(
        len(header.cells) > 1 and not header.values and data.values and (len(data.cells) > 2 or 0 in data.values)
        for header, data in pairwise(later)
    )


def _is_labelled(rows: Sequence[Row], index: int) -> bool:
    """Such as FRED-MD's `Transform:,5,5`, which has a label where the rows below have their dates."""
    if 0 in rows[index].values:
        return False
    keys = [row.cell(0) for row in rows[index + 1 : index + 2 * GLANCE] if row.values]
    if not keys or not is_value(keys[-1]) or 2 * sum(map(is_value, keys)) < len(keys):
        return False
    label = rows[index].cell(0)
    if _METADATA_LABEL.match(label):
        return True
    return is_word(label) and not re.search(r"\d", label) and all(is_date(key) for key in keys if is_value(key))


def _typed_columns(rows: Sequence[Row], start: int | None) -> list[int]:
    sample = [] if start is None else [row for row in rows[start : start + GLANCE] if row.values]
    columns = sorted({index for row in sample for index in row.values})
    return [c for c in columns if sum(c in row.values for row in sample) >= sum(c in row.words for row in sample)]


def _header_position(rows: Sequence[Row], first_value: int | None, typed: list[int]) -> int | None:
    if first_value is None:
        width = max(len(row.cells) for row in rows)
        full = (index for index, row in enumerate(rows) if len(row.raw) >= width and 2 * _filled(row) > width)
        return next(full, next(index for index, row in enumerate(rows) if row.cells))
    width = min(len(row.cells) for row in rows[first_value : first_value + GLANCE] if row.values)
    above = [index for index in range(first_value) if rows[index].cells]
    wide = [i for i in above if 2 * _filled(rows[i]) > width and (rows[i].words or rows[i].values)]
    # A header may lack a name, but hardly that and an empty row below it too.
    least = width - bool(first_value and rows[first_value - 1].cells)
    if all(len(rows[index].cells) < least for index in wide):
        if _names_columns_by_number(rows[first_value]) or _heads_unnamed_dates(rows[first_value : first_value + 2]):
            return first_value
        wide = wide or [index for index in above if index == first_value - 1 and " " not in rows[index].cells[0]]
    if not wide:
        return None
    return _best_header(rows, wide, is_keyed=0 in typed)


def _best_header(rows: Sequence[Row], wide: list[int], *, is_keyed: bool) -> int:
    """The fullest of the wide rows in the last block of text. Prose has a space after its commas."""
    block_start = max((index for index in range(wide[-1]) if not rows[index].cells), default=-1)
    block = [index for index in wide if index > block_start and not _METADATA_LABEL.match(rows[index].cell(0))] or wide

    def merit(index: int) -> tuple[int, bool, bool, bool, int]:
        row = rows[index]
        names_time = is_keyed and bool(is_time_name(row.cells[0])) and len(row.cells[0]) < 20
        is_prose = row.is_comment or any(cell.startswith(" ") for cell in row.raw[1:GLANCE])
        is_distinct = len(set(row.cells)) == len(row.cells)
        return _filled(row), not is_prose, is_distinct, names_time, -index

    best = max(block, key=merit)
    return next((index for index in block if index < best and _is_level(rows[index], rows[index + 1])), best)


def _filled(row: Row) -> int:
    """An unnamed first column counts, since an index often has no name."""
    return sum(cell not in MISSING or cell == "NA" for cell in row.cells[1:]) + bool(row.cells)


def _names_columns_by_number(row: Row) -> bool:
    """Such as `country,2019,2020`, or the 0,1,2 of a frame with no names."""
    numbered = [row.cells[index] for index in sorted(row.values)]
    if numbered == [str(number) for number in range(len(row.cells))][: len(numbered)] and len(numbered) > 1:
        return True
    is_rising = all(map(str.isdecimal, numbered)) and all(int(a) < int(b) for a, b in pairwise(numbered))
    return (
        0 not in row.values and (is_rising or all(map(is_date, numbered))) and (len(numbered) > 1 or not row.cells[0])
    )


def _heads_unnamed_dates(rows: Sequence[Row]) -> bool:
    """Such as `,0.25,0.5,1` or `,14593,10107` above a row that starts with a date."""
    return len(rows) == 2 and not rows[0].cell(0) and is_date(rows[1].cell(0)) is not None


def _data_start(rows: Sequence[Row], header: int, first_value: int | None, typed: list[int]) -> int:
    """Under the header, a row is data unless it is plainly metadata, so that a doubtful one is refused, not lost."""
    if first_value is None or first_value <= header:
        return header + 1
    start = first_value
    while start > header + 1 and not _is_metadata(rows, start - 1, typed):
        start -= 1
    return next(index for index in range(start, first_value + 1) if rows[index].cells)


def _is_metadata(rows: Sequence[Row], index: int, typed: list[int]) -> bool:
    row = rows[index]
    if not row.cells:
        return False
    if row.values:
        return row.is_comment or _is_labelled(rows, index)
    is_unkeyed = 0 in typed or row.cell(0) in MISSING_TEXT or len(row.raw) == 1 or _METADATA_LABEL.match(row.cell(0))
    return bool(is_unkeyed) or set(row.cells) == {"-"} or len(row.words.intersection(typed)) > 1


def _is_level(upper: Row, lower: Row) -> bool:
    """Whether two rows are the field and ticker levels of a yfinance header."""
    if len(upper.cells) != len(lower.cells) or not lower.words:
        return False
    if {upper.cell(0), lower.cell(0)} == {"Price", "Ticker"}:
        return True
    pairs = set(zip(upper.cells[1:], lower.cells[1:], strict=True))
    fields = {"Close", "Adj Close"}.intersection([*upper.cells, *lower.cells])
    return bool(fields) and not lower.cell(0) and len(pairs) == len(upper.cells) - 1 and all(map(all, pairs))


def _names(rows: Sequence[Row]) -> tuple[list[str], int]:
    """The names, and how many of the rows they come from. pandas writes an index's name on a row of its own."""
    names, used = [cell.strip() for cell in rows[0].raw], 1
    if len(rows) > 1 and _is_level(rows[0], rows[1]):
        fields, tickers = rows[0].cells[1:], rows[1].cells[1:]
        if rows[0].cell(0) == "Ticker" or {"Close", "Adj Close"}.intersection(tickers):
            fields, tickers = tickers, fields
        joined = (
            fields
            if len(set(tickers) - {""}) == 1
            else [f"{f}_{t}".strip("_") for f, t in zip(fields, tickers, strict=True)]
        )
        names, used = ["" if names[0] in ("Price", "Ticker") else names[0], *joined], 2
    if len(rows) > used and len(rows[used].cells) == 1 and not names[0]:
        names[0], used = rows[used].cells[0], used + 1
    return names, used


def _declared_missing(rows: Sequence[Row]) -> list[str]:
    """The codes in a sentence such as "Missing data are indicated by -99.99 or -999."."""
    sentences = re.split(r"\.\s|\n", "\n".join(" ".join(row.cells) for row in rows))
    codes = (
        code for text in sentences if re.search(r"(?i)missing|no ?data", text) for code in _MISSING_CODE.findall(text)
    )
    return list(dict.fromkeys(codes))


def _transform_codes(rows: Sequence[Row]) -> dict[int, int]:
    row = next((row for row in rows if re.match(r"(?i)transform|tcode", row.cell(0))), Row(0, []))
    return {index: int(cell[0]) for index, cell in enumerate(row.cells) if re.fullmatch(r"[1-7]([.,]0+)?", cell)}


def _skipped(where: str, rows: Sequence[Row]) -> list[str]:
    return skipped_note(where, [(row.number, row.cells) for row in rows if row.cells])


def skipped_note(where: str, rows: Sequence[tuple[int, list[str]]], *, count: int = 0) -> list[str]:
    """Quotes the first few of the numbered rows."""
    quoted = "; ".join(f'row {number} "{excerpt(cells)}"' for number, cells in rows[:GLANCE])
    more = max(count, len(rows)) - GLANCE
    return [f"Skipped {where}: {quoted}{f'; and {more:,} more' if more > 0 else ''}."] if rows else []
