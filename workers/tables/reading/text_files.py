"""A text file's encoding, its delimiter and its cells."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import mode

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from schemas.problems import InvalidInput
from workers.tables.reading.heading import Row
from workers.tables.reading.sizes import fits, is_sparse, require_shape
from workers.tables.reading.spellings import excerpt

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
# Other single-byte code pages cannot be told from cp1252 by a few accents among numbers.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932", "gb18030"]
SAMPLE_BYTES = 2**22
HEAD_CHARACTERS = 2**23

csv.field_size_limit(HEAD_CHARACTERS)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @classmethod
    def of(cls, path: Path, encoding: str | None) -> "TextFile":
        if encoding is None:
            with path.open("rb") as file:
                sample = file.read(SAMPLE_BYTES)
            encoding = (
                chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"] or "utf-8"
            )
        try:
            b"\0\0\0\0".decode(encoding)
        except (LookupError, UnicodeError):
            raise InvalidInput(f"`{encoding}` is no text encoding. Try `cp1252`.", pointer="/encoding") from None
        return cls(path, "utf-8-sig" if re.fullmatch(r"(?i)utf[-_]?8([-_]sig)?|ascii", encoding) else encoding)

    def open(self) -> io.TextIOWrapper:
        return self.path.open(encoding=self.encoding, newline="")

    def first_lines(self, count: int) -> list[str]:
        lines: list[str] = []
        room = HEAD_CHARACTERS
        with self.open() as file:
            while len(lines) < count and (line := file.readline(room)) and (room := room - len(line)):
                lines.append(line)
        if not room and len(lines) < 3:
            raise InvalidInput("The file's first lines run to millions of characters, so it is not a table.")
        return lines

    def count_lines(self) -> int:
        ends = np.zeros(2, dtype=np.int64)
        with self.path.open("rb") as file:
            while (block := np.frombuffer(file.read(2**18), dtype=np.uint8)).size:
                ends += [np.count_nonzero(block == end) for end in b"\r\n"]
        return int(ends.max())

    def undecodable(self) -> InvalidInput:
        return InvalidInput(
            f"The file is not CSV, Parquet, Excel or JSON, or its text is not in {self.encoding.removesuffix('-sig')}. "
            "If it is text, name its `encoding`, such as cp1252, or save it as UTF-8.",
            pointer="/encoding",
        )


def detect_delimiter(lines: Sequence[str]) -> str:
    # Lines from all over the head, so that a long preamble cannot outvote the table.
    filled = [line.rstrip("\r\n")[:250].replace("\0", "") for line in lines if line.strip()]
    sample = "\n".join(filled[:: len(filled) // 8 + 1])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(DELIMITERS.values()))
    return str(dialect.delimiter) if dialect and dialect.delimiter in DELIMITERS.values() else ","


def parse_rows(lines: Sequence[str], delimiter: str) -> tuple[list[Row], list[int]]:
    """The rows, and how many lines precede each: a quoted cell can span several."""
    reader = csv.reader(lines, delimiter=delimiter)
    rows, lines_before = [], [0]
    for number, cells in enumerate(reader, 1):
        require_shape(rows=1, columns=len(cells))
        rows.append(Row(number, cells))
        lines_before.append(reader.line_num)
    return rows, lines_before


def rewrite_aligned(text: TextFile, destination: Path) -> TextFile:
    """A file whose cells are set apart by runs of spaces, as a CSV."""
    with text.open() as source, destination.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(csv.reader((line.strip() for line in source), delimiter=" ", skipinitialspace=True))
    return TextFile(destination, "utf-8-sig")


@dataclass(frozen=True)
class CellReader:
    """Reads all rows from the first row of data on, one for each row of the file."""

    text: TextFile
    delimiter: str
    skipped_lines: int
    first_rows: Sequence[Row]
    missing: Sequence[str]

    @cached_property
    def width(self) -> int:
        return mode(len(row.raw) for row in self.first_rows if row.raw)

    def read(self, floats: Collection[int]) -> pa.Table:
        """Parses the `floats` columns on the way if they hold nothing else. Every other cell stays text."""
        # Even an empty line takes a cell in every column.
        if not fits(rows=self.text.path.stat().st_size, columns=self.width):
            require_shape(rows=self.text.count_lines(), columns=self.width)
        with suppress(pa.ArrowInvalid):
            return self._read(floats)
        if floats:
            with suppress(pa.ArrowInvalid):
                return self._read_ragged(floats)
        try:
            return self._read_ragged(())
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise self.text.undecodable() from None
            raise InvalidInput("The file has a row of several megabytes. Look for a quote that never closes.") from None

    def _read(self, floats: Collection[int], odd_rows: list[pyarrow.csv.InvalidRow] | None = None) -> pa.Table:
        width = self.width
        types = {str(index): pa.float64() if index in floats else pa.string() for index in range(width)}
        longest = max(sum(map(len, row.raw)) + width for row in self.first_rows)
        block_size = min(max(2**20, 2000 * width, 64 * longest), 2**26)
        encoding = "utf8" if self.text.encoding == "utf-8-sig" else self.text.encoding
        # Only a single thread knows the odd rows' numbers.
        use_threads = odd_rows is None and self.text.path.stat().st_size > block_size
        with pa.OSFile(str(self.text.path)) as file:
            return pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=use_threads,
                    block_size=block_size,
                    skip_rows=self.skipped_lines,
                    column_names=list(types),
                    encoding=encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=None if odd_rows is None else partial(_set_aside, odd_rows),
                ),
                pyarrow.csv.ConvertOptions(column_types=types, null_values=list(self.missing)),
            )

    def _read_ragged(self, floats: Collection[int]) -> pa.Table:
        """Arrow sets aside each row with another number of cells; they are put back in their places."""
        self._require_decodable()
        odd_rows: list[pyarrow.csv.InvalidRow] = []
        regular = self._read(floats, odd_rows)
        if not odd_rows:
            return regular
        rows = [self._split(row) for row in odd_rows]
        width = max(regular.num_columns, *map(len, rows))
        count = regular.num_rows + len(rows)
        require_shape(rows=count, columns=width)
        if is_sparse(rows=count, columns=width, values=regular.num_rows * regular.num_columns + sum(map(len, rows))):
            raise InvalidInput(f"Some rows have {width:,} cells and most have far fewer. Give every row the same ones.")
        odd = {str(i): pa.array([row[i] if i < len(row) else None for row in rows], pa.string()) for i in range(width)}
        odd |= {str(index): odd[str(index)].cast(pa.float64()) for index in floats if index < regular.num_columns}
        table = pa.concat_tables([regular, pa.table(odd)], promote_options="default")
        is_odd = np.zeros(table.num_rows, dtype=bool)
        is_odd[[row.number - self.skipped_lines - 1 for row in odd_rows]] = True
        if not is_odd[: regular.num_rows].any():
            return table
        return table.take(np.where(is_odd, regular.num_rows + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1)

    def _require_decodable(self) -> None:
        """Arrow cannot hand over an odd row that is not text."""
        with self.text.open() as file:
            while file.read(SAMPLE_BYTES):
                pass

    def _split(self, row: pyarrow.csv.InvalidRow) -> list[str]:
        if "\n" in row.text and row.text.count('"') % 2:
            raise unclosed_quote(row.number, row.text)
        return next(csv.reader(io.StringIO(row.text, newline=""), delimiter=self.delimiter), [])


def _set_aside(odd_rows: list[pyarrow.csv.InvalidRow], row: pyarrow.csv.InvalidRow) -> str:
    odd_rows.append(row)
    return "skip"


def unclosed_quote(number: int, text: str) -> InvalidInput:
    return InvalidInput(f"Row {number} opens a quote that never closes: {excerpt(text)}. Close or remove it.")
