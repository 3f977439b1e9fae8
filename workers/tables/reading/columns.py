"""Gives the columns of a file their final names and types, and notes what was done to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from schemas.datasets import Annotations
from schemas.problems import InvalidInput
from schemas.reading import Decimal, ReadOptions
from workers.arrays import Positions
from workers.tables.reading.conversion import Ambiguous, Converted, Habits, convert
from workers.tables.reading.dates import compact_dates
from workers.tables.reading.spellings import counted, excerpt, is_time_name
from workers.tables.roles import listed, require_name

MAX_NAME_LENGTH = 500
THREADED_ROWS = 50_000
SERIAL_DAYS = range(10_000, 60_000)

# What pandas calls an index that has no name, in Parquet and after reading its own CSV.
_NO_NAME = ("", "__index_level_0__", "Unnamed: 0")


@dataclass(frozen=True)
class RawTable:
    """Columns of text, or of a type that can be stored, under their names as written."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    row_numbers: Positions
    """For messages: each row's number in its file."""
    notes: list[str] = field(default_factory=list)
    transform_codes: dict[int, int] = field(default_factory=dict)
    missing_codes: list[str] = field(default_factory=list)
    """Numbers that the file itself declares to mean "missing"."""
    missing_marks: list[str] = field(default_factory=list)
    """Marks that were already read as missing."""
    point_is_decimal: bool = True
    true_text: frozenset[int] = frozenset()
    """The columns that the format itself says are text. They never become numbers."""


def finish(raw: RawTable, options: ReadOptions) -> tuple[pa.Table, Annotations]:
    names, notes = _unique_names(raw.names)
    for name in options.text:
        require_name(name, names, pointer="/text")
    results = _convert_all(raw, names, options)
    codes = [*raw.missing_codes, *options.missing]
    habits: dict[str, list[str]] = defaultdict(list)
    columns: dict[str, pa.ChunkedArray] = {}
    for written, name, result in zip(raw.names, names, results, strict=True):
        is_unnamed = written in _NO_NAME
        values, done = _with_numeric_habits("" if is_unnamed else name, result.values, codes)
        if is_unnamed and values.null_count == len(values):
            continue
        if is_unnamed and any(other not in _NO_NAME for other in raw.names) and _counts_rows(values):
            notes.append("A column that has no name and only counts the rows was left out.")
            continue
        if is_unnamed:
            name = "date" if pa.types.is_timestamp(values.type) and "date" not in {*names, *columns} else name
            done.append("A name was made up for want of one")
        columns[name] = values
        for habit in (*result.habits, *done):
            habits[habit].append(name)
    if not columns:
        raise InvalidInput("The file holds no table: none of its columns has a name or a value.")
    notes += [f"{habit}: {listed(where)}." for habit, where in habits.items()]
    notes += _missing_note(columns, [*raw.missing_marks, *(mark for r in results for mark in r.missing_marks)])
    transform_codes = {
        names[at]: code for at, code in raw.transform_codes.items() if at < len(names) and names[at] in columns
    }
    if transform_codes:
        notes.append(f"The transform codes of {len(transform_codes):,} columns were kept for a `features` job.")
    return pa.table(columns), Annotations(notes=[*raw.notes, *notes], transform_codes=transform_codes)


def _unique_names(written: Sequence[str]) -> tuple[list[str], list[str]]:
    tidy = [f"column_{number}" if name in _NO_NAME else name for number, name in enumerate(written, 1)]
    if long := [name for name in tidy if len(name) > MAX_NAME_LENGTH]:
        raise InvalidInput(f'The column name "{excerpt(long[0])}" is longer than {MAX_NAME_LENGTH} characters.')
    taken, seen, names = set(tidy), Counter[str](), []
    for name in tidy:
        seen[name] += 1
        while seen[name] > 1 and f"{name}_{seen[name]}" in taken:
            seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
        taken.add(names[-1])
    renamed = [new for old, new in zip(tidy, names, strict=True) if old != new]
    return names, [f"Columns that repeat a name were numbered: {listed(renamed)}."] if renamed else []


def _convert_all(raw: RawTable, names: list[str], options: ReadOptions) -> list[Converted]:
    """A column that is ambiguous alone follows the others, if they agree."""
    habits = Habits(raw.row_numbers, options.missing, options.decimal, options.date_order, raw.point_is_decimal)
    kept_text = set(options.text)

    def converted(position: int, habits: Habits) -> Converted:
        name, column = names[position], raw.columns[position]
        if name in kept_text:
            text = column.cast(pa.string())
            return Converted(pc.if_else(pc.is_in(text, pa.array(["", *options.missing])), None, text))
        if not pa.types.is_string(column.type) or column.null_count == len(column):
            return Converted(column.cast(pa.float64()) if pa.types.is_string(column.type) else column)
        return convert(name, column, replace(habits, may_hold_numbers=position not in raw.true_text))

    def attempt(position: int) -> Converted | None:
        with suppress(Ambiguous):
            result = converted(position, habits)
            # The text goes at once, so that a large file is never held twice.
            raw.columns[position] = result.values
            return result
        return None

    has_floats = any(pa.types.is_floating(column.type) and column.null_count < len(column) for column in raw.columns)

    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        results = list((pool.map if len(raw.row_numbers) >= THREADED_ROWS else map)(attempt, range(len(names))))

    marks: set[Decimal] = {"point"} if has_floats else set()
    marks.update(result.decimal for result in results if result and result.decimal)
    orders = {result.date_order for result in results if result and result.date_order}
    settled = replace(
        habits,
        decimal=options.decimal or (marks.pop() if len(marks) == 1 else None),
        date_order=options.date_order or (orders.pop() if len(orders) == 1 else None),
    )
    return [result or converted(position, settled) for position, result in enumerate(results)]


def _with_numeric_habits(name: str, values: pa.ChunkedArray, codes: Iterable[str]) -> tuple[pa.ChunkedArray, list[str]]:
    """NaN and the missing codes become gaps, and numbers that spell dates become dates."""
    if not pa.types.is_floating(values.type) and not pa.types.is_integer(values.type):
        return values, []
    habits = []
    if pa.types.is_floating(values.type) and pc.any(is_nan := pc.is_nan(values)).as_py():
        values = pc.if_else(is_nan, None, values)
    for code in codes:
        with suppress(ValueError):
            if pc.any(is_code := pc.equal(values.cast(pa.float64(), safe=False), float(code))).as_py():
                values = pc.if_else(is_code, None, values)
                habits.append(f"The code {code} was read as missing")
    if dates := compact_dates(name, values):
        first_day = ", each period's first day" * dates[1].endswith(("mm", "q"))
        return dates[0], [*habits, f"Numbers ({dates[1]}) were read as dates{first_day}"]
    if is_time_name(name) and pa.types.is_integer(values.type) and (pc.min(values).as_py() or 0) in SERIAL_DAYS:
        # Excel counts from 1900 or 1904, and SAS and Stata from 1960.
        habits.append("What may be a spreadsheet's day counts stayed whole numbers; format them as dates to get dates")
    return values, habits


def _counts_rows(values: pa.ChunkedArray) -> bool:
    if not pa.types.is_integer(values.type) or values[0].as_py() not in (0, 1):
        return False
    return bool((np.diff(values.to_numpy()) == 1).all())


def _missing_note(columns: dict[str, pa.ChunkedArray], marks: list[str]) -> list[str]:
    if not (gappy := [name for name, values in columns.items() if values.null_count]):
        return []
    count = sum(columns[name].null_count for name in gappy)
    such_as = f", such as {listed(dict.fromkeys(marks))}" if marks else ""
    return [f"Empty or marked as missing{such_as}: {counted(count, 'cell')} of {listed(gappy)}."]
