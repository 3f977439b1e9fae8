import gzip
import io
import json
import random
import zipfile
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from schemas.problems import Refusal
from workers import limits
from workers.tables.reading import packing


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


def json_lines(frame):
    return "".join(json.dumps(row) + "\n" for row in frame.to_dict("records"))


SAVED = {
    "with its index": lambda frame: frame.to_csv(),
    "Excel's UTF-8": lambda frame: frame.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": lambda frame: frame.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "German": lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda frame: frame.to_csv(index=False, decimal=","),
    "pipes": lambda frame: frame.to_csv(index=False, sep="|"),
    "all quoted": lambda frame: frame.to_csv(index=False, quoting=1),
    "padded": lambda frame: frame.to_csv(index=False).replace(",", " , "),
    "titled": lambda frame: "Events, monthly\n\n" + frame.to_csv(index=False) + "\nSource: simulated\n",
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode()),
    "zip from macOS": lambda frame: zipped(**{"a/b.csv": frame.to_csv(index=False), "__MACOSX/a/._b.csv": "x"}),
    "Parquet": lambda frame: frame.to_parquet(),
    "zipped Parquet": lambda frame: zipped(table=frame.to_parquet(index=True)),
    "JSON": lambda frame: json.dumps(frame.to_dict("records"), indent=2),
    "JSON by column": lambda frame: json.dumps(frame.to_dict("list")),
    "JSON split": lambda frame: json.dumps(frame.to_dict("split")),
    "gzipped JSON Lines": lambda frame: gzip.compress(json_lines(frame).encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_example_is_the_same_to_the_last_digit_however_it_is_saved(read, example, way):
    assert read(SAVED[way](example))[0] == example.to_dict("list")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "é"),
        ("cp1252", "£ Müller €"),
        ("utf-8", "挂斥蹲煎挂斥蹲煎"),
        ("utf-16-le", "é"),
        ("cp932", "日経平均株価"),
    ],
)
def test_encodings(read, encoding, name):
    assert read(f"t,name\n1,{name}\n".encode(encoding))[0] == {"t": [1], "name": [name]}


def test_the_encoding_can_be_named(read, refusal):
    content = "t,name\n1,Сбербанк\n".encode("cp1251")
    assert read(content, encoding="cp1251")[0]["name"] == ["Сбербанк"]
    assert "`encoding`" in refusal(content, encoding="utf-8")
    assert "no text encoding" in refusal(content, encoding="zlib")


def test_sheets_are_listed_and_chosen(read, refusal):
    rows = [["day", "x", "id", "up"], [date(2020, 1, 31), 0.1234567890123456, "007", True]]
    rows += [[datetime(2020, 2, 3, 9, 30), "#N/A", "12", False]]
    content = workbook(
        Cover=[["Read me"], ["Please"]],
        Data=[["Title"], [], *[[None, *row] for row in rows]],
        More=[["a", "b"], [1.234, 2]],
    )
    columns, notes = read(content)
    assert columns == {
        "day": ["2020-01-31", "2020-02-03T09:30:00"],
        "x": [0.1234567890123456, None],
        "id": ["007", "12"],
        "up": [True, False],
    }
    assert "`Cover`, `More`" in notes
    assert read(content, sheet="More", decimal="comma")[0] == {"a": [1.234], "b": [2]}
    assert "Did you mean `More`" in refusal(content, sheet="more")


def test_a_cell_in_the_far_corner_does_not_take_the_process_down(refusal):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(buffer := io.BytesIO())
    assert "too large" in refusal(buffer.getvalue())


def test_parquet_types(read):
    columns, notes = read(
        parquet(
            day=[date(2020, 1, 31)],
            text_day=["2020-01-31"],
            price=[Decimal("0.1")],
            gap=[float("nan")],
            small=pa.array([1], pa.uint8()),
            code=pa.array(["12"]).dictionary_encode(),
            country=pa.array(["NA"], pa.large_string()),
            nested=[[1]],
        )
    )
    assert [cells[0] for cells in columns.values()] == ["2020-01-31", "2020-01-31", 0.1, None, 1, "12", "NA"]
    assert "`nested`" in notes


def test_delta_encoded_text(read):
    options = {"use_dictionary": False, "column_encoding": {"s": "DELTA_BYTE_ARRAY"}}
    pq.write_table(pa.table({"s": ["ab", "ac"]}), buffer := io.BytesIO(), **options)
    assert read(buffer.getvalue())[0] == {"s": ["ab", "ac"]}


def test_midnights_in_milliseconds_are_dates(read):
    assert read('[{"date": 1577836800000, "size": 86400000}]')[0] == {"date": ["2020-01-01"], "size": [86400000]}


def test_a_period_index_is_dates(read):
    frame = pd.DataFrame({"x": [1, 2]}, pd.period_range("2020-01", periods=2, freq="M", name="month"))
    assert read(frame.to_parquet())[0]["month"] == ["2020-01-01", "2020-02-01"]


def test_the_rows_of_a_service_answer(read):
    answer = {
        "count": 2,
        "observations": [{"date": "2020-01-01", "value": "1.5"}, {"date": "2020-02-01", "value": "."}],
    }
    assert read(json.dumps(answer))[0] == {"date": ["2020-01-01", "2020-02-01"], "value": [1.5, None]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(a="x\n1", b="x\n2"), "2 files"),
        (gzip.compress(b"x\n1\n" * 100)[:-9], "cut short"),
        (gzip.compress(gzip.compress(b"x\n1\n")), "twice"),
        (parquet(x=[1.0])[:-9], "cut short"),
        (parquet(x=pa.array([], pa.int64())), "no rows"),
        (b"\xd0\xcf\x11\xe0 and no more", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", "not CSV"),
        ('[{"a": 1},', "JSON cannot be read"),
        ('{"a": 1}\n{"a": \n', "Line 2"),
        ('[{"a": {"b": 1}}]', "Flatten"),
        ("[" * 10_000, "JSON cannot be read"),
        ("[]", "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals_name_the_cause(refusal, content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"x\n" + b"1\n" * 10**6),
        zipped(table="x\n" + "1\n" * 10**6),
        parquet(x=pa.repeat(1.0, 10**6)),
        parquet(x=pa.repeat("long" * 1000, 1000)),
    ],
    ids=["gzip", "zip", "Parquet rows", "Parquet words"],
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(refusal, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    assert len(content) < 10**5
    assert "larger than the limit" in refusal(content)


def test_unpacking_stops_as_soon_as_its_rate_shows_that_the_file_will_not_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**30)
    monkeypatch.setattr(packing, "TRIAL_BYTES", 2**22)
    (tmp_path / "packed").write_bytes(gzip.compress(bytes(2**20)) * 40_000)
    with pytest.raises(Refusal, match="larger than the limit"):
        packing.unpack(tmp_path / "packed", "gzip", tmp_path / "unpacked")
    assert (tmp_path / "unpacked").stat().st_size < 2**25


@pytest.mark.parametrize("way", ["German", "Parquet", "JSON"])
def test_too_many_columns_are_refused(refusal, monkeypatch, example, way):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 6)
    assert "7 columns" in refusal(SAVED[way](example))


@pytest.mark.parametrize("way", ["titled", "Excel's Unicode text", "zip from macOS", "Parquet", "JSON"])
def test_damage_gives_a_table_or_a_refusal(read, example, way):
    saved, generator, refused = SAVED[way](example.head(4).assign(day="1/31/2020")), random.Random(0), 30
    for _ in range(30):
        content = bytearray(saved.encode() if isinstance(saved, str) else saved)
        for _ in range(3):
            content[generator.randrange(len(content))] = generator.choice(b'\0\n",;-e9\xff')
        with suppress(Refusal):
            assert read(bytes(content))[0]
            refused -= 1
    assert refused > 0
