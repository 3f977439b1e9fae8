"""Turns one column of text into numbers, dates or booleans, or says which cell prevents it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from schemas.problems import InvalidInput
from schemas.reading import DateOrder, Decimal
from workers.arrays import Integers, Mask, Positions
from workers.tables.reading.dates import EARLIEST, ORDER_NAMES, Days, WrittenDates, regular_orders
from workers.tables.reading.numbers import Numerals, are_identifiers, holds, matches
from workers.tables.reading.spellings import MISSING, MISSING_TEXT, excerpt, is_written_date

BOOLEANS = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,18}(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?)?")
_ISO_TIME = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?")
_CODE_NAME = re.compile(r"(?i)ticker|symbol|^tic$|country|region|continent|iso|code")


class Ambiguous(InvalidInput):
    """The column alone does not settle how it is written. Its file's other columns may."""


@dataclass(frozen=True)
class Habits:
    """How a file is written, as far as its options say."""

    row_numbers: Positions
    missing: Sequence[str] = ()
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    point_is_decimal: bool = False
    """Whether 1.234 needs no further proof, as between commas or in JSON."""
    may_hold_numbers: bool = True
    """False where the format itself tells text from numbers."""


@dataclass(frozen=True)
class Converted:
    values: pa.ChunkedArray
    habits: list[str] = field(default_factory=list)
    """What was done, worded so that the columns' names can follow."""
    missing_marks: list[str] = field(default_factory=list)
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    """These two are set only where the column proves them."""


def convert(name: str, column: pa.ChunkedArray, habits: Habits) -> Converted:
    first = _without_marks(column[:2000])[0].drop_null()[:8].to_pylist() if not habits.missing else []
    with suppress(pa.ArrowInvalid):
        if first and all(map(_ISO_TIME.fullmatch, first)):
            stamps = column.cast(pa.timestamp("us"))
            if pc.min(stamps).value >= EARLIEST:
                return Converted(stamps)
        elif first and habits.may_hold_numbers and all(map(_PLAIN_NUMBER.fullmatch, first)):
            return _plain_numbers(column, habits) or TextColumn(name, column, habits).converted()
    return TextColumn(name, column, habits).converted()


def _plain_numbers(column: pa.ChunkedArray, habits: Habits) -> Converted | None:
    """The usual case, which Arrow parses directly or not at all."""
    with suppress(pa.ArrowInvalid):
        return _whole_numbers(column, [])
    cells, marks = _without_marks(column)
    if not pc.any(pc.match_substring(cells, ".")).as_py():
        return _whole_numbers(cells, marks)
    is_plain = habits.point_is_decimal and habits.decimal != "comma"
    return Converted(cells.cast(pa.float64()), missing_marks=marks, decimal="point") if is_plain else None


def _whole_numbers(cells: pa.ChunkedArray, marks: list[str]) -> Converted | None:
    """None if a cell has a leading zero, in which case more cells start with 0 than are 0."""
    numbers = cells.cast(pa.int64())
    zeros = pc.sum(pc.starts_with(cells, "0")).as_py()
    if zeros and zeros > pc.sum(pc.equal(cells, "0")).as_py():
        return None
    return Converted(numbers, missing_marks=marks)


def _without_marks(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, list[str]]:
    is_mark = pc.is_in(column, pa.array(MISSING))
    marks = pc.unique(column.filter(is_mark)).to_pylist()
    return pc.if_else(is_mark, None, column) if marks else column, [mark for mark in marks if mark]


class TextColumn:
    """Works on the column's distinct spellings, in the order in which they first appear."""

    def __init__(self, name: str, column: pa.ChunkedArray, habits: Habits) -> None:
        self.name, self.column, self.habits = name, column, habits
        encoded = column.dictionary_encode()
        self.written = encoded.chunks[-1].dictionary
        self.indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
        self.trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(self.written), "\0")
        self.cells = self._without((*MISSING, *habits.missing))
        self.is_filled = np.asarray(self.cells.is_valid())

    def converted(self) -> Converted:
        if not self.is_filled.any():
            is_coded = _CODE_NAME.search(self.name) or not self.habits.may_hold_numbers
            if is_coded and self._without(MISSING_TEXT).null_count < len(self.cells):
                return self._text()
            return self._result(pa.nulls(len(self.cells), pa.float64()))
        if not self.habits.may_hold_numbers:
            return self._dates() or self._text()
        return self._booleans() or self._dates() or self._numbers() or self._text()

    def _text(self, habit: str | None = None) -> Converted:
        if not self.habits.may_hold_numbers:
            return Converted(self.column)
        cells = self._without((*MISSING_TEXT, *self.habits.missing))
        # Some exports guard a code as ="0123". macOS may write an accent as a character of its own.
        cells = pc.utf8_normalize(pc.replace_substring_regex(cells, r'^="(.*)"$', r"\1"), "NFC")
        habits = [habit] if habit else []
        if len(pc.unique(pc.utf8_lower(cells))) < len(pc.unique(cells)):
            habits.append("Labels that differ only in their capitals were kept apart")
        if cells.equals(self.written):
            return Converted(self.column, habits)
        if pc.any(pc.not_equal(cells, self.written)).as_py():
            habits.append("Text was trimmed of padding and guards, and its accents were composed")
        return self._result(cells, habits)

    def _booleans(self) -> Converted | None:
        if len(self.cells) > 100:
            return None
        flags = [BOOLEANS.get((cell or "").lower()) for cell in self.cells.to_pylist()]
        if [flag is not None for flag in flags] != self.is_filled.tolist():
            return None
        return self._result(pa.array(flags, pa.bool_()))

    def _numbers(self) -> Converted | None:
        if not holds(self.cells, r"\d|^-?(?i:inf)"):
            return None
        if are_identifiers(self.cells):
            return self._text("Codes such as those with leading zeros were kept as text")
        numerals = Numerals.of(self.cells)
        marks: list[Decimal] = [self.habits.decimal] if self.habits.decimal else ["point", "comma"]
        is_number = numerals.fits["point"] | numerals.fits["comma"]
        if not self._is_most(is_number):
            return self._text("Numbers among mostly words were kept as text" if is_number.any() else None)
        mark = max(marks, key=lambda mark: np.count_nonzero(numerals.fits[mark]))
        self._require(
            numerals.fits[mark], "a number" if not is_number[self.is_filled].all() else f"written with a decimal {mark}"
        )
        if len(numerals.currencies) > 1:
            raise InvalidInput(f"`{self.name}` mixes {' and '.join(numerals.currencies[:3])}. Use one currency.")
        is_proven = bool((numerals.fits["point"] != numerals.fits["comma"]).any())
        doubtful = np.flatnonzero(matches(numerals.cells, "," if self.habits.point_is_decimal else "[.,]"))
        if not is_proven and self.habits.decimal is None and doubtful.size:
            raise Ambiguous(
                f"{self._cell(doubtful[0])}, and nothing in the file shows whether that mark sets off decimals or "
                "thousands. Set `decimal` to `point` or `comma`.",
                pointer="/decimal",
            )
        return self._result(*numerals.parse(mark), decimal=mark if is_proven else None)

    def _dates(self) -> Converted | None:
        if not any(is_written_date(cell[:100]) for cell in self.cells.drop_null()[:20].to_pylist()):
            return None
        dates = WrittenDates.of(self.cells)
        stated = self.habits.date_order
        readings = {order: dates.days(order) for order in dates.orders()}
        valid = {order: ~np.isnat(days) for order, days in readings.items()}
        best = stated if stated in valid else max(valid, key=lambda order: np.count_nonzero(valid[order]))
        is_date = np.logical_or.reduce(list(valid.values()))
        if not self._is_most(is_date) or not (self.habits.may_hold_numbers or is_date[self.is_filled].all()):
            return self._text("Cells that look like dates but are mostly not were kept as text")
        self._require(valid[best], f"a date with the {ORDER_NAMES[best]}" if len(valid) > 1 else "a date")
        if dates.has("zone").any():
            self._require(dates.has("zone"), "a time with a zone, as the others are")
        orders = [order for order in readings if valid[order][self.is_filled].all()]
        is_same = all(np.array_equal(readings[order], readings[best], equal_nan=True) for order in orders)
        if stated not in valid and not is_same:
            best = self._settled({order: readings[order] for order in orders})
        return self._result(
            *dates.stamps(best), date_order=best if len(valid) > 1 and (len(orders) == 1 or not is_same) else None
        )

    def _settled(self, readings: dict[DateOrder, Days]) -> DateOrder:
        if len(regular := regular_orders(readings)) == 1:
            return regular[0]
        # Nobody puts the month first between dots.
        if "dmy" in readings and not holds(self.cells, r"^\d+[-/]"):
            return "dmy"
        first, second, *_ = readings.values()
        cell = int(np.argmax((first != second) & self.is_filled))
        choices = " or ".join(f"`{order}` ({days[cell]})" for order, days in readings.items())
        raise Ambiguous(
            f"{self._cell(cell)}, and nothing in the file settles which is the day and which the month. "
            f"Set `date_order` to {choices}.",
            pointer="/date_order",
        )

    def _result(
        self,
        values: pa.Array,
        habits: list[str] | None = None,
        *,
        decimal: Decimal | None = None,
        date_order: DateOrder | None = None,
    ) -> Converted:
        marks = [mark for mark in pc.unique(self.trimmed.filter(values.is_null())).to_pylist() if mark]
        return Converted(values.take(self.indices), habits or [], marks, decimal, date_order)

    def _without(self, marks: Sequence[str]) -> pa.Array:
        return pc.if_else(pc.is_in(self.trimmed, pa.array(marks)), None, self.trimmed)

    @cached_property
    def _counts(self) -> Integers:
        return np.bincount(self.indices.drop_null().to_numpy(), minlength=len(self.cells))

    def _is_most(self, fits: Mask) -> bool:
        if fits[self.is_filled].all() or not fits.any():
            return bool(fits.any())
        return bool(self._counts[fits].sum() >= self._counts[self.is_filled & ~fits].sum())

    def _require(self, fits: Mask, what: str) -> None:
        if (strays := np.flatnonzero(self.is_filled & ~fits)).size:
            self._refuse(strays, what)

    def _refuse(self, strays: Positions, what: str) -> NoReturn:
        others = self._counts[strays].sum() - 1
        raise InvalidInput(
            f"{self._cell(strays[0])}, which is not {what}{f' ({others:,} more like it)' if others else ''}. "
            f"Correct it, read it as missing with `missing={excerpt(self.cells[strays[0]].as_py())}`, "
            f"or keep the column as text with `text={self.name}`."
        )

    def _cell(self, spelling: int) -> str:
        row = self.habits.row_numbers[pc.index(self.indices, int(spelling)).as_py()]
        return f'Row {row} of `{self.name}` holds "{excerpt(self.cells[spelling].as_py())}"'
