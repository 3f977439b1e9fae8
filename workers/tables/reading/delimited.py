"""A table from a file of delimited text, as people lay one out."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from schemas.problems import InvalidInput
from schemas.reading import ReadOptions
from workers.arrays import Positions
from workers.tables.reading.body import Body, Cells, find_body, is_filled, rows_at
from workers.tables.reading.columns import RawTable
from workers.tables.reading.heading import GLANCE, HEAD_ROWS, Heading, find_heading
from workers.tables.reading.sizes import require_shape
from workers.tables.reading.spellings import MISSING, counted, excerpt, is_value
from workers.tables.reading.text_files import (
    DELIMITERS,
    CellReader,
    TextFile,
    detect_delimiter,
    parse_rows,
    unclosed_quote,
)

_FRACTION = re.compile(r" *-?\d*\.\d+(?:[eE][-+]?\d+)? *")
_DECIMAL_COMMA = re.compile(r" *-?(?:[\d.]*\d,(?:\d{1,2}|\d{4,})|0,\d+|\d+\.\d{3},\d+) ?[%€]? *")
_MAYBE_THOUSANDS = re.compile(r" *-?[1-9]\d{0,2}\.\d{3} *")


def read_delimited(text: TextFile, options: ReadOptions) -> RawTable:
    lines = text.first_lines(HEAD_ROWS + (options.header_row or 0))
    if any("\0" in line for line in lines[:1]):
        raise text.undecodable()
    if re.match(r"(?i)\s*<(?:!doctype|html|\?xml)", "".join(lines[:3])):
        raise InvalidInput("The file is a web page or XML, not a table. A download may have failed; save it as CSV.")
    delimiter = DELIMITERS[options.delimiter] if options.delimiter else detect_delimiter(lines)
    rows, lines_before = parse_rows(lines, delimiter)
    heading = find_heading(rows, options.header_row if options.table == 1 or options.header_row == 0 else None)
    first_rows = rows[heading.start :]
    if not any(row.cells for row in first_rows):
        raise InvalidInput(f"The file has a header ({excerpt(heading.names or [])}) but no rows of data.")
    reader = CellReader(text, delimiter, lines_before[heading.start], first_rows, [*MISSING, *options.missing])
    glimpse = [(index, cell) for row in first_rows[:GLANCE] for index, cell in enumerate(row.raw)]
    expects_point = delimiter == "," and not any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for _, cell in glimpse)
    floats = _float_columns(glimpse, expects_point, options)
    raw = _chosen_table(Cells(reader.read(floats), heading.start + 1), heading, options)
    marks = set(reader.missing) - {""}
    seen = [
        cell for row in first_rows if not marks.isdisjoint(row.raw) for at, cell in enumerate(row.raw) if at in floats
    ]
    notes = [] if text.encoding == "utf-8-sig" else [f"The text was read as {text.encoding}; `encoding` changes that."]
    return replace(
        raw, notes=[*notes, *raw.notes], missing_marks=sorted(marks.intersection(seen)), point_is_decimal=expects_point
    )


def _float_columns(glimpse: list[tuple[int, str]], expects_point: bool, options: ReadOptions) -> set[int]:
    """The columns that start like plain fractions. Whole numbers wait, as one may yet have a leading zero."""
    if options.table > 1 or options.decimal == "comma" or options.text:
        return set()
    fractions = (pair for pair in glimpse if _FRACTION.fullmatch(pair[1]))
    return {index for index, cell in fractions if expects_point or not _MAYBE_THOUSANDS.fullmatch(cell)}


def _chosen_table(cells: Cells, heading: Heading, options: ReadOptions) -> RawTable:
    _refuse_open_quote(cells)
    body, codes = find_body(cells, heading), heading.missing_codes
    others = [f'{number} "{title}"' for number, (_, title) in enumerate(body.later_tables, 2)]
    listing = f"The others are chosen with `table`: {', '.join(others[:50])}." if others else "It is the only one."
    if options.table > len(others) + 1:
        raise InvalidInput(f"There is no table {options.table}, but there is table 1. {listing}", pointer="/table")
    notes = [f"The file holds {len(others) + 1} tables, and this is table {options.table}. {listing}"] if others else []
    if options.table > 1:
        starts = [*(start for start, _ in body.later_tables), len(cells)]
        cells = cells.slice(starts[options.table - 2], starts[options.table - 1])
        heading = find_heading(cells.rows(range(min(HEAD_ROWS, len(cells)))), options.header_row or None)
        cells = cells.slice(heading.start)
        body = find_body(cells, heading)
    raw = _raw_table(cells, heading, body)
    return replace(raw, notes=[*notes, *raw.notes], missing_codes=list(dict.fromkeys([*codes, *heading.missing_codes])))


def _raw_table(cells: Cells, heading: Heading, body: Body) -> RawTable:
    if not body.rows.size:
        raise InvalidInput(f"The file has a header ({excerpt(heading.names or [])}) but no rows of data.")
    table, numbers = rows_at(cells.table, body.rows), body.rows + cells.first_number
    names, notes = heading.names, [*heading.notes, *body.notes]
    if names is None:
        names = [""] * table.num_columns
        notes.append("The file has no header; if it does, name its `header_row`.")
    elif len(names) == table.num_columns - 1 and _counts_rows(table.column(0)) and is_filled(table.columns[-1]).any():
        # R leaves its row names out of the header.
        names = ["", *names]
    _refuse_long_rows(table, names, numbers)
    _refuse_unsplit(table, names)
    require_shape(rows=table.num_rows, columns=len(names))
    columns = [*table.columns, *[pa.chunked_array([pa.nulls(len(table), pa.string())])] * len(names)][: len(names)]
    last_named = columns[max((index for index, name in enumerate(names) if name), default=0)]
    if pa.types.is_string(last_named.type) and last_named.null_count:
        first = numbers[pc.index(pc.is_null(last_named), True).as_py()]
        notes.append(f"Filled up {counted(last_named.null_count, 'short row')} with gaps, from row {first} on.")
    return RawTable(names, columns, numbers, notes, transform_codes=heading.transform_codes)


def _counts_rows(column: pa.ChunkedArray) -> bool:
    return bool(column[:GLANCE].to_pylist() == [str(number + 1) for number in range(min(GLANCE, len(column)))])


def _refuse_long_rows(table: pa.Table, names: list[str], numbers: Positions) -> None:
    for column in table.columns[len(names) :]:
        if (long := np.flatnonzero(is_filled(column))).size:
            raise InvalidInput(
                f"Row {numbers[long[0]]} has more cells than the header ({excerpt(names)}) has names. Put quotes "
                "around any cell that holds the separator, or set `delimiter` or `header_row` if they were misjudged."
            )


def _refuse_unsplit(table: pa.Table, names: list[str]) -> None:
    first = str(table.column(0)[0].as_py()).strip()
    if table.num_columns > 1:
        return
    if re.search(r"[,;|\t]\S", names[0]) or (not is_value(first) and any(map(is_value, first.split()))):
        raise InvalidInput(
            f'Each row is a single cell, such as "{excerpt(first)}". Set `delimiter` (it may be `space`), '
            "or remove the quotes around whole rows.",
            pointer="/delimiter",
        )


def _refuse_open_quote(cells: Cells) -> None:
    """Such a quote makes the rest of the file one cell, which then ends with the file's own line end."""
    for row in cells.rows(range(len(cells))[-1:]):
        if row.raw and row.raw[-1].endswith(("\n", "\r")) | (row.raw[-1].count("\n") > GLANCE):
            raise unclosed_quote(row.number, row.raw[-1])
