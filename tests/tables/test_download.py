import csv
import io
import json
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pytest

from schemas.reading import ReadOptions
from workers.tables import download
from workers.tables.reading.upload import read_file


@pytest.fixture
def downloaded(storage):
    return lambda table, format: b"".join(
        download.table_chunks(storage.open_table(storage.save_dataset(table).id), format)
    )


def test_no_text_becomes_a_formula_and_numbers_stay_numbers(downloaded):
    frame = pd.DataFrame({"=name": ["=1+1", " @x", "-A1", "\tx", "a=b", "007"], "x": -1.5})
    rows = list(csv.reader(io.StringIO(downloaded(frame, "csv").decode())))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "' @x", "'-A1", "'\tx", "a=b", "007"]
    assert rows[1][1] == "-1.5"
    assert json.loads(downloaded(frame, "json"))[0] == {"=name": "=1+1", "x": -1.5}


def test_only_text_beyond_ascii_gets_a_byte_order_mark(downloaded):
    assert downloaded(pa.table({"x": ["e"]}), "csv") == b'"x"\n"e"\n'
    assert downloaded(pa.table({"x": ["é"]}), "csv") == '"x"\n"é"\n'.encode("utf-8-sig")


def test_json_is_strict(downloaded):
    table = pa.table({"x": [float("inf"), None], "day": [datetime(2020, 1, 31), None]})
    assert downloaded(table, "json") == b'[{"x":null,"day":"2020-01-31"},{"x":null,"day":null}]'
    assert downloaded(table[:0], "json") == b"[]"


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_download_reads_back_as_it_was(downloaded, tmp_path, monkeypatch, format):
    monkeypatch.setattr(download, "CELLS_PER_CHUNK", 7)
    table = pa.table(
        {
            "day": [datetime(1871, 1, 1), None, datetime(2020, 2, 29)],
            "moment": [datetime(2020, 1, 1, 9, 30, 0, 5), datetime(2020, 1, 2), None],
            "zoned": [datetime(2020, 1, 1, hour, tzinfo=UTC) for hour in (1, 2, 3)],
            "x": [0.1 + 0.2, None, -1e-300],
            "up": [True, False, None],
            "code": ["007", "NA", 'é, "quoted"\nand more'],
        }
    )
    (tmp_path / "file").write_bytes(downloaded(table, format))
    assert read_file(tmp_path / "file", ReadOptions())[0].equals(table)
