"""Tells a table's rows of data from the empty rows, remarks, footers and further tables among and below them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workers.arrays import Mask, Positions
from workers.tables.reading.heading import GLANCE, Heading, Row, skipped_note
from workers.tables.reading.spellings import MISSING, MISSING_TEXT, are_values, counted, excerpt, is_word

FOOTER_ROWS = 30

_PROSE = r"^(?:# |```|©|(?i:copyright))|: |:$|(?:\S+ +){5}"
_SUMMARY = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|average|mean)\b")


@dataclass(frozen=True)
class Cells:
    """Rows of a file. A cell that a short row lacks is null. Columns of plain numbers may be parsed already."""

    table: pa.Table
    first_number: int
    """The first row's number in the file."""

    def __len__(self) -> int:
        return int(self.table.num_rows)

    def slice(self, start: int, end: int | None = None) -> "Cells":
        return Cells(self.table[start:end], self.first_number + start)

    def rows(self, positions: Sequence[int] | Positions) -> list[Row]:
        columns = [column.to_pylist() for column in rows_at(self.table, np.asarray(positions, dtype=np.int64)).columns]
        return [
            Row(self.first_number + int(position), _as_written(cells))
            for position, *cells in zip(positions, *columns, strict=True)
        ]


@dataclass(frozen=True)
class Body:
    rows: Positions
    later_tables: list[tuple[int, str]]
    """Where each further table starts, titles included, and its title or header."""
    notes: list[str]


def find_body(cells: Cells, heading: Heading) -> Body:
    is_blank, is_remark, is_worded = _classify(
        cells.table, [at for at in heading.typed if at < cells.table.num_columns]
    )
    is_data = ~(is_blank | is_remark | is_worded)
    later_tables, repeats = _headers_below(cells, heading, is_data, is_worded)
    end = later_tables[0][0] if later_tables else len(cells)
    is_remark[repeats] = True
    # A row with a word in place of a number stays, so that its column refuses it by name.
    rows = np.flatnonzero(~(is_blank | is_remark)[:end])
    rows = rows[: len(rows) - _footer_length(cells, heading, rows, is_blank)]
    is_skipped = ~is_blank[:end]
    is_skipped[rows] = False
    skipped = np.flatnonzero(is_skipped)
    quoted = [(row.number, row.cells) for row in cells.rows(skipped[:GLANCE])]
    notes = skipped_note("as no part of the data", quoted, count=len(skipped))
    if blanks := int(is_blank[: rows[-1] if rows.size else 0].sum()):
        notes.append(f"Skipped {counted(blanks, 'empty row')}, from row {cells.first_number + is_blank.argmax()} on.")
    return Body(rows, later_tables, notes)


def _classify(table: pa.Table, typed: list[int]) -> tuple[Mask, Mask, Mask]:
    """Among the rows with no value in a typed column: the empty ones, the remarks, and the others with words there."""
    suspects = _rows_without_values(table, typed)
    is_blank, is_remark, is_worded = np.zeros((3, table.num_rows), dtype=bool)
    if not suspects.size:
        return is_blank, is_remark, is_worded
    columns = rows_at(table, suspects).columns
    filled = np.array([is_filled(c, MISSING if at in typed else MISSING_TEXT) for at, c in enumerate(columns)])
    has_word = filled[typed].any(axis=0)
    is_blank[suspects] = ~filled.any(axis=0)
    is_prose = _mask(pc.match_substring_regex(columns[0].cast(pa.string()), _PROSE))
    # A name alone in its row is data that lacks its values, unless the row is short or stands apart.
    is_lone = filled[0] & ~filled[1:].any(axis=0) & (len(columns) > 1)
    is_short = np.logical_and.reduce([_mask(column.is_null()) for column in columns[1:]])
    is_apart = np.append(False, is_blank)[suspects] | (is_short & pa.types.is_string(columns[-1].type))
    is_remark[suspects] = (is_lone & (has_word | is_prose | is_apart)) | (has_word & is_prose)
    is_worded[suspects] = has_word & ~is_remark[suspects]
    return is_blank, is_remark, is_worded


def is_filled(column: pa.ChunkedArray, marks: Sequence[str] = ("",)) -> Mask:
    trimmed = pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
    return ~_mask(pc.is_in(trimmed, pa.array(marks)))


def _rows_without_values(table: pa.Table, typed: list[int]) -> Positions:
    """Each column only looks at the rows that the ones before it left open; in a clean table the first leaves none."""
    suspects = np.arange(table.num_rows)
    for index in sorted(typed, key=lambda index: _is_slow_to_judge(table.column(index))):
        if not suspects.size:
            break
        column = table.column(index) if len(suspects) == table.num_rows else table.column(index).take(suspects)
        if not pa.types.is_string(column.type):
            suspects = suspects[_mask(pc.is_null(column))]
            continue
        is_open = ~_mask(pc.ascii_is_decimal(column))
        if (suspects := suspects[is_open]).size:
            suspects = suspects[~_mask(are_values(pc.utf8_trim_whitespace(column.filter(is_open))))]
    return suspects


def _is_slow_to_judge(column: pa.ChunkedArray) -> bool:
    return any(isinstance(cell, str) and not cell.isdecimal() for cell in column[:1].to_pylist())


def _headers_below(
    cells: Cells, heading: Heading, is_data: Mask, is_worded: Mask
) -> tuple[list[tuple[int, str]], list[int]]:
    """The further tables, each a header after a gap or a title; and the rows that merely repeat the header."""
    data, worded = np.flatnonzero(is_data), np.flatnonzero(is_worded)
    worded = worded[(worded > data[0]) & (worded < data[-1])][:10_000] if data.size else worded[:0]
    own_header = Row(0, heading.names or []).cells
    starts: dict[int, None] = {}
    repeats = []
    for position, row in zip(worded.tolist(), cells.rows(worded), strict=True):
        gap_start = int(data[np.searchsorted(data, position) - 1]) + 1
        if not is_worded[gap_start]:
            starts[gap_start] = None
        elif row.cells == own_header:
            repeats.append(position)
    return [(start, _title(cells, start)) for start in list(starts)[:1000]], repeats


def _title(cells: Cells, start: int) -> str:
    rows = cells.rows(range(start, min(start + GLANCE, len(cells))))
    return next((excerpt(row.cells) for row in rows if row.cells), "")


def _footer_length(cells: Cells, heading: Heading, rows: Positions, is_blank: Mask) -> int:
    """How many of the last rows are totals or closing words, though they may hold numbers."""
    if len(rows) < 2:
        return 0
    last = rows[1:][-FOOTER_ROWS:]
    gaps = last[is_blank[last - 1]]
    width = len(heading.names or [])
    for length, position in enumerate(last[::-1].tolist()):
        row = cells.rows([position])[0]
        label = next(cell for cell in [*row.cells, "-"] if cell)
        is_summary = bool(_SUMMARY.match(label)) and (0 in heading.typed or _is_only(cells, row, label))
        is_apart = gaps.size > 0 and position >= gaps[-1] and (not row.values or len(row.raw) < width)
        is_keyless = 0 in heading.typed and not re.search(r"\d", label) and len(row.cells) < width
        if not is_word(label) or not (is_summary or is_apart or is_keyless or row.is_comment or label.endswith(":")):
            return length
    return len(last)


def _is_only(cells: Cells, row: Row, label: str) -> bool:
    """A company called Total has more than one row, or more to its name."""
    column = cells.table.column(row.cells.index(label))
    return bool(_SUMMARY.fullmatch(label)) and pc.sum(pc.equal(column, label)).as_py() == 1


def rows_at(table: pa.Table, positions: Positions) -> pa.Table:
    """`positions` rise. Arrow's `take` would first copy each whole column into one piece."""
    if not positions.size or positions[-1] - positions[0] < len(positions):
        return table.slice(int(positions[0]) if positions.size else 0, len(positions))
    wanted = np.zeros(table.num_rows, dtype=bool)
    wanted[positions] = True
    return table.filter(wanted)


def _as_written(cells: list[str | float | None]) -> list[str]:
    while cells and cells[-1] is None:
        cells.pop()
    return ["" if cell is None else str(cell) for cell in cells]


def _mask(flags: pa.ChunkedArray) -> Mask:
    return np.asarray(flags.fill_null(False).to_numpy(), dtype=bool)
