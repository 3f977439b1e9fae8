"""A sheet of an Excel or OpenDocument workbook, read by way of CSV so that one set of rules finds its table."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from schemas.problems import InvalidInput, TooLarge
from schemas.reading import ReadOptions
from workers.tables.reading.columns import RawTable
from workers.tables.reading.delimited import read_delimited
from workers.tables.reading.text_files import TextFile
from workers.tables.roles import listed, require_name

MEMORY_BYTES = 4 * 2**30
SECONDS = 300


def read_workbook(path: Path, options: ReadOptions, scratch: Path) -> RawTable:
    sheets, chosen = _export(path, scratch / "sheet", options)
    if options.sheet is not None:
        require_name(options.sheet, sheets, pointer="/sheet", what="sheet")
    if chosen is None:
        raise InvalidInput(f"The sheet `{options.sheet}` is empty." if options.sheet else "The workbook is empty.")
    others = [name for name in sheets if name != chosen]
    listing = [f"This is the sheet `{chosen}`. The others are chosen with `sheet`: {listed(others, most=50)}."] * bool(
        others
    )
    try:
        raw = read_delimited(
            TextFile(scratch / "sheet", "utf-8-sig"), options.model_copy(update={"delimiter": "comma"})
        )
    except InvalidInput as error:
        raise InvalidInput(" ".join([error.detail, *listing]), pointer=error.pointer) from None
    return replace(raw, notes=[*listing, *raw.notes])


def _export(path: Path, destination: Path, options: ReadOptions) -> tuple[list[str], str | None]:
    arguments = [MEMORY_BYTES, str(path), str(destination), options.sheet, "," if options.decimal == "comma" else "."]
    # -P keeps this folder, whose `numbers.py` would hide the standard one, off the path.
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_to_csv.py"))]
    too_large = TooLarge(
        "The sheet is too large to read. Clear any stray cell far outside the table, or save it as CSV."
    )
    try:
        child = subprocess.run(command, input=json.dumps(arguments), capture_output=True, text=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large from None
    if child.returncode < 0 or re.search("MemoryError|limit exceeded", child.stderr):
        raise too_large
    if child.returncode:
        raise InvalidInput("The workbook is damaged, has a password, or is no spreadsheet. Save it again, or as CSV.")
    answer = json.loads(child.stdout)
    return answer["sheets"], answer["chosen"]
