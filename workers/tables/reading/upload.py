"""An upload as a table that can be stored. The format is told from the content."""

import csv
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from schemas.datasets import Annotations
from schemas.problems import InvalidInput
from schemas.reading import ReadOptions
from workers.tables.reading.columns import RawTable, finish
from workers.tables.reading.delimited import read_delimited
from workers.tables.reading.packing import format_of, unpack
from workers.tables.reading.parquet import read_parquet
from workers.tables.reading.records import Record, is_json, read_json, table_of_rows
from workers.tables.reading.text_files import TextFile, rewrite_aligned
from workers.tables.reading.workbooks import read_workbook


def read_file(path: Path, options: ReadOptions) -> tuple[pa.Table, Annotations]:
    with TemporaryDirectory(prefix="signalprint-") as scratch:
        return finish(_raw_table(path, options, Path(scratch)), options)


def read_rows(rows: Sequence[Record]) -> tuple[pa.Table, Annotations]:
    return finish(table_of_rows(rows), ReadOptions())


def _raw_table(path: Path, options: ReadOptions, scratch: Path) -> RawTable:
    if (format := format_of(path)) in ("gzip", "zip"):
        unpack(path, format, path := scratch / "unpacked")
        if (format := format_of(path)) in ("gzip", "zip"):
            raise InvalidInput("The file is packed twice. Send the one inside it.")
    if format == "workbook":
        return read_workbook(path, options, scratch)
    if options.sheet is not None:
        raise InvalidInput("Only a workbook has sheets. For stacked tables, use `table`.", pointer="/sheet")
    return (
        read_parquet(path) if format == "parquet" else _read_text(TextFile.of(path, options.encoding), options, scratch)
    )


def _read_text(text: TextFile, options: ReadOptions, scratch: Path) -> RawTable:
    try:
        if is_json(text):
            return read_json(text)
        if options.delimiter == "space":
            return read_delimited(
                rewrite_aligned(text, scratch / "aligned"), options.model_copy(update={"delimiter": "comma"})
            )
        return read_delimited(text, options)
    except (UnicodeError, csv.Error):
        raise text.undecodable() from None
