"""Writes one sheet of a workbook as CSV. It runs as a short-lived process, and imports nothing of ours to start fast.

A tiny workbook with one cell far from the rest makes its reader ask for gigabytes, a damaged one can abort it, and
turning cells into objects holds the interpreter throughout. None of that may happen inside the API.
"""

import csv
import json
import resource
import sys
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MAX_CELLS = 30_000_000


def export(workbook_path: str, destination: str, sheet: str | None, decimal_mark: str) -> dict[str, object]:
    """Returns the workbook's sheets, and the one that was written if there was one."""
    with Path(workbook_path).open("rb") as source, CalamineWorkbook.from_filelike(source) as workbook:
        sheets = [entry for entry in workbook.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        names = [entry.name for entry in sheets]
        visible = [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]
        chosen = None
        for name in visible if sheet is None else [sheet] * (sheet in names):
            cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if (cells.total_height + 1) * (cells.total_width + 1) > MAX_CELLS:
                raise MemoryError
            # A cover sheet has a single column of text.
            if (is_table := cells.width > 1 and cells.height > 1) or (chosen is None and cells.height):
                chosen = cells
            if is_table:
                break
        if chosen is not None:
            with Path(destination).open("w", encoding="utf-8", newline="") as file:
                rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
                margin = (chosen.start or (0, 0))[1]
                csv.writer(file).writerows([_written(cell, decimal_mark) for cell in row[margin:]] for row in rows)
    return {"sheets": names, "chosen": chosen.name if chosen else None}


def _written(cell: object, decimal_mark: str) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e18 else repr(cell).replace(".", decimal_mark)
    return getattr(cell, "value", cell)


if __name__ == "__main__":
    memory, *arguments = json.load(sys.stdin)
    # macOS does not let a process lower this limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(export(*arguments), sys.stdout)
