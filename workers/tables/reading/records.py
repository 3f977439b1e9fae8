"""A table from JSON: a list of objects, JSON Lines, or the rows inside a request."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from schemas.problems import InvalidInput, TooLarge
from workers import limits
from workers.tables.reading.columns import RawTable
from workers.tables.reading.sizes import is_sparse, require_shape
from workers.tables.reading.spellings import excerpt
from workers.tables.reading.text_files import TextFile

Record = Mapping[str, object]

BATCH_CHARACTERS = 2**21


_ARROW_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}


def is_json(text: TextFile) -> bool:
    with text.open() as file:
        start = "".join(file.read(1000).split())
    return start.startswith(("{", "[{", "[[", "[]"))


def read_json(text: TextFile) -> RawTable:
    """Services often write numbers in quotes, so here, unlike in a request, text may turn out to be numbers."""
    with text.open() as file:
        first_line = file.readline(BATCH_CHARACTERS)
        is_lines = first_line.strip().startswith("{") and first_line.strip().endswith("}") and file.read(1000).strip()
    if is_lines:
        return _table(_line_batches(text), notes=[])
    if text.path.stat().st_size > limits.MAX_JSON_BYTES:
        raise TooLarge(
            f"A JSON document may have {limits.MAX_JSON_BYTES // 2**20} MiB. Send JSON Lines, CSV or Parquet instead."
        )
    with text.open() as file:
        records, notes = _records_in(_parsed(file.read(), "The JSON"))
    return _table([records], notes=notes)


def table_of_rows(rows: Sequence[Record]) -> RawTable:
    raw = _table([rows], notes=[])
    is_text = [all(isinstance(row.get(name), str | None) for row in rows) for name in raw.names]
    return RawTable(raw.names, raw.columns, raw.row_numbers, true_text=frozenset(np.flatnonzero(is_text).tolist()))


def _parsed(text: str, what: str) -> object:
    try:
        return from_json(text)
    except ValueError as error:
        raise InvalidInput(f"{what} cannot be read: {error}.") from None


def _line_batches(text: TextFile) -> Iterator[list[object]]:
    """Parsing holds the interpreter, so it goes a line at a time."""
    batch: list[object] = []
    size = 0
    with text.open() as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.MAX_JSON_BYTES), ""), 1):
            if line.strip():
                batch.append(_parsed(line, f"Line {number} of the JSON Lines"))
            if (size := size + len(line)) > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    yield batch


def _records_in(document: object) -> tuple[Sequence[object], list[str]]:
    """The list itself; or the rows that an object wraps, as FRED's does, or holds by column, as pandas' does."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document], []
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(_is_list(row, len(names)) for row in rows):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows], ["The rows were taken from `data`."]
    lists = [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) == 1:
        return document[lists[0]], [f"The rows were taken from `{excerpt(lists[0])}`."]
    first = next(iter(document.values()), None)
    if isinstance(first, list) and all(_is_list(value, len(first)) for value in document.values()):
        return [dict(zip(document, row, strict=True)) for row in zip(*document.values(), strict=True)], []
    if isinstance(first, dict) and all(isinstance(v, dict) and v.keys() == first.keys() for v in document.values()):
        raise InvalidInput(
            'The JSON is an object of objects. Write it as a list of rows (in pandas, orient="records").'
        )
    return [document], []


def _is_list(value: object, length: int) -> bool:
    return isinstance(value, list) and len(value) == length


def _table(batches: Iterable[Sequence[object]], *, notes: list[str]) -> RawTable:
    pieces: list[tuple[int, dict[str, pa.Array]]] = []
    names: dict[str, None] = {}
    rows = values = 0
    for batch in batches:
        records = [record for record in batch if isinstance(record, Mapping)]
        if len(records) < len(batch):
            raise InvalidInput('Each row of JSON must be an object, such as {"date": "2024-01-31", "price": 1.5}.')
        own = dict.fromkeys(chain.from_iterable(records))
        names, rows, values = names | own, rows + len(records), values + sum(map(len, records))
        require_shape(rows=rows, columns=len(names))
        if is_sparse(rows=rows, columns=len(names), values=values):
            raise InvalidInput("The JSON objects hardly share their keys. Give every row the same ones.")
        pieces.append((len(records), {name: _array(name, [record.get(name) for record in records]) for name in own}))
    if not names:
        raise InvalidInput("The JSON holds no rows.")
    columns = [_joined([arrays.get(name) or pa.nulls(length) for length, arrays in pieces]) for name in names]
    return RawTable(list(names), columns, np.arange(1, rows + 1), notes)


def _array(name: str, cells: list[object]) -> pa.Array:
    """Cells of mixed types become text, which is then judged like a column of a CSV."""
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds <= _ARROW_TYPES.keys():
        raise InvalidInput(
            f"`{excerpt(name)}` holds a list or an object. Flatten the rows, so that each cell is one value."
        )
    try:
        if len(kinds) <= 1 or kinds == {int, float}:
            return pa.array(
                cells, pa.float64() if float in kinds else _ARROW_TYPES[kinds.pop()] if kinds else pa.null()
            )
    except (OverflowError, pa.ArrowInvalid):
        pass
    return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _joined(arrays: list[pa.Array]) -> pa.ChunkedArray:
    kinds = {array.type for array in arrays} - {pa.null()}
    kind = kinds.pop() if len(kinds) == 1 else pa.float64() if kinds <= {pa.int64(), pa.float64()} else pa.string()
    return pa.chunked_array([array.cast(kind, safe=False) for array in arrays if len(array)], kind)
