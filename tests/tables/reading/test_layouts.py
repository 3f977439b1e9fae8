import pytest

from schemas.reading import ReadOptions
from workers.tables.reading.upload import read_file

HEADER, ROWS = "date,price,volume\n", "2020-01-02,1.5,10\n2020-01-03,2.5,20\n"
TABLE = {"date": ["2020-01-02", "2020-01-03"], "price": [1.5, 2.5], "volume": [10, 20]}


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        ("Prices\n\n" + HEADER + ROWS, 'row 1 "Prices"'),
        ("Prices,,\n,,\n" + HEADER + ROWS, "above the header"),
        ("Prices, volumes, and more\n" + HEADER + ROWS, "above the header"),
        ("2020\n" + HEADER + ROWS, "above the header"),
        ("Exported,2020-02-01\nRows,2\n" + HEADER + ROWS, "Rows, 2"),
        ("# Exported: 2020-02-01\n# a,b,c\n" + HEADER + ROWS, "Exported"),
        ("sep=,\n" + HEADER + ROWS, "sep="),
        ("Key,Values,\n" + HEADER + ROWS, "Key, Values"),
        (HEADER + ",USD,shares\n" + ROWS, "under the header"),
        (HEADER + "-,-,-\n" + ROWS, "under the header"),
        (HEADER + "Decimals,1,0\nSource,us,them\n" + ROWS, "Decimals, 1, 0"),
        (HEADER + ROWS + "\nCopyright 2020, all of us\n", "Copyright"),
        (HEADER + ROWS + "Source: us,,\n", "Source"),
        (HEADER + ROWS + "Total,4.0,30\n", "Total"),
        (HEADER + ROWS + "\nRows,2\nExported,2020-02-01\n", "Rows, 2"),
        (HEADER + ROWS.replace("\n", "\n\n  \n,,\n", 1), "3 empty rows"),
        (HEADER + ROWS.replace("\n", "\n# a pause\n", 1), "a pause"),
        (HEADER + ROWS.replace("\n", "\n" + HEADER, 1), "row 3"),
        ("```csv\n" + HEADER + ROWS + "```\n", "```"),
        (" date , price ,volume \n" + ROWS, ""),
        ((HEADER + ROWS).replace("\n", ",\n"), ""),
        (HEADER + ROWS.replace("\n", ",\n"), ""),
        ((HEADER + ROWS).replace("\n", "\r"), ""),
        (",date,price,volume\n0,2020-01-02,1.5,10\n1,2020-01-03,2.5,20\n", "counts the rows"),
        ('"date","price","volume"\n"1",2020-01-02,1.5,10\n"2",2020-01-03,2.5,20\n', "counts the rows"),
        (",price,volume\n" + ROWS, "made up"),
    ],
)
def test_the_table_is_found_and_the_rest_is_noted(read, text, noted):
    columns, notes = read(text)
    assert columns == TABLE
    assert noted in notes


def test_a_clean_file_has_no_notes(read):
    assert read(HEADER + ROWS) == (TABLE, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Source,FRED\nDATE,GDP\n2020-01-01,1\n2020-04-01,2\n", {"DATE": ["2020-01-01", "2020-04-01"], "GDP": [1, 2]}),
        ("country,2019,2020\nUS,1,2\nNA,3,4\n", {"country": ["US", "NA"], "2019": [1, 3], "2020": [2, 4]}),
        ("Date,1,5\n2020-01-02,1.5,2.5\n", {"Date": ["2020-01-02"], "1": [1.5], "5": [2.5]}),
        ("name,size,2020\na,1.5,2\nb,2.5,3\n", {"name": ["a", "b"], "size": [1.5, 2.5], "2020": [2, 3]}),
        (",14593,10107\n2020-01-02,1.5,2.5\n", {"date": ["2020-01-02"], "14593": [1.5], "10107": [2.5]}),
        (",0.25,1\n2020-01-02,1.5,2.5\n", {"date": ["2020-01-02"], "0.25": [1.5], "1": [2.5]}),
        ("0,1,2\n1.5,2.5,3.5\n", {"0": [1.5], "1": [2.5], "2": [3.5]}),
        ("1.5,2\n2.5,3\n", {"column_1": [1.5, 2.5], "column_2": [2, 3]}),
        ("name,x,y\nA,NA,NA\nB,1,2\nC,,\n", {"name": ["A", "B", "C"], "x": [None, 1, None], "y": [None, 2, None]}),
        ("name,x,y\nA,1,\nB,2,\nC,3,4\n", {"name": ["A", "B", "C"], "x": [1, 2, 3], "y": [None, None, 4]}),
        ("code,x\nABC,1\n7203,2\nDEF,3\n", {"code": ["ABC", "7203", "DEF"], "x": [1, 2, 3]}),
        ("name,x\nTotal,1\nShell,2\nTotal,3\n", {"name": ["Total", "Shell", "Total"], "x": [1, 2, 3]}),
        ("name,x\nA,1\nB,2\n\nC,3\nD,4\n", {"name": ["A", "B", "C", "D"], "x": [1, 2, 3, 4]}),
        ("name,x,y\nA,1,2\nB,3,4\nSource: us\n", {"name": ["A", "B"], "x": [1, 3], "y": [2, 4]}),
        ("a,b\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("name,1,5\na\nb\n", {"name": ["a", "b"], "1": [None, None], "5": [None, None]}),
        ("a,,c\nx,y,z\n", {"a": ["x"], "column_2": ["y"], "c": ["z"]}),
        ("rank,x\n#1,1\n#2,2\n", {"rank": ["#1", "#2"], "x": [1, 2]}),
        ("x,y\n#N/A,1\n2,2\n#N/A,3\n", {"x": [None, 2, None], "y": [1, 2, 3]}),
        ("name,x,y\nA,1,2\n\nB,3,\n", {"name": ["A", "B"], "x": [1, 3], "y": [2, None]}),
        (
            "Source,Bank,\n\nUpdated,2024-06-28,\n\nCode,1960,1961\nAW,,\nNA,1.5,2.5\n",
            {"Code": ["AW", "NA"], "1960": [None, 1.5], "1961": [None, 2.5]},
        ),
        ("x,x,x_2\n1,2,3\n", {"x": [1], "x_3": [2], "x_2": [3]}),
        ("t,a,b\n1,2,3\n2,4\n3,5,6\n", {"t": [1, 2, 3], "a": [2, 4, 5], "b": [3, None, 6]}),
        ('"a\nb",c\n1,"x\ny"\n2,z\n', {"a\nb": [1, 2], "c": ["x\ny", "z"]}),
    ],
)
def test_no_row_of_data_is_taken_for_anything_else(read, text, expected):
    assert read(text)[0] == expected


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Price,Close,Open\nTicker,SPY,SPY\nDate,,\n", ["Date", "Close", "Open"]),
        ("Price,Close,Close\nTicker,SPY,QQQ\nDate,,\n", ["Date", "Close_SPY", "Close_QQQ"]),
        ("Ticker,SPY,QQQ\nPrice,Close,Close\nDate,,\n", ["Date", "Close_SPY", "Close_QQQ"]),
        (",Close,Close\n,SPY,QQQ\nDate,,\n", ["Date", "Close_SPY", "Close_QQQ"]),
        ("Price,Close,Close\nTicker,7203,6758\nDate,,\n", ["Date", "Close_7203", "Close_6758"]),
        ("Price,Close,Open\nTicker,SPY,SPY\n", ["date", "Close", "Open"]),
        ("Price,Date,Close,Close\nTicker,,SPY,QQQ\n", ["Date", "Close_SPY", "Close_QQQ"]),
    ],
)
def test_yfinance_headers(read, header, names):
    rows = "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.split())) if "Price,Date" in header else ROWS
    assert read(header + rows)[0] == dict(zip(names, TABLE.values(), strict=True))


STACKED = """Made from the 2020 database.
Missing data are indicated by -99.99 or -999.

  Monthly
,A,B
201911,  1.00, -99.99
201912,  2.00,   3.00

  Annual
,A,B,C
  2018,  -999,   4.00, 5.00
  2019,  6.00,   7.00, 8.00

Copyright 2020 Someone
"""


def test_stacked_tables_are_listed_and_chosen(read, refusal):
    first, notes = read(STACKED)
    assert first == {"date": ["2019-11-01", "2019-12-01"], "A": [1, 2], "B": [None, 3]}
    assert '2 "Annual"' in notes
    assert "-99.99 was read as missing" in notes
    second, notes = read(STACKED, table=2)
    assert second == {"column_1": [2018, 2019], "A": [None, 6], "B": [4, 7], "C": [5, 8]}
    assert "Copyright" in notes
    assert "no table 3" in refusal(STACKED, table=3)


def test_transform_codes_are_kept_by_column(tmp_path):
    (path := tmp_path / "upload").write_text("sasdate,A,B\nfactors,0,1\nTransform:,5,2\n1959-03-01,1.5,2\n,,\n")
    table, annotations = read_file(path, ReadOptions())
    assert (len(table), annotations.transform_codes) == (1, {"A": 5, "B": 2})


def test_empty_lines_under_a_wide_header_count_towards_the_limit(refusal):
    row = ",".join(["1.5"] * 2000)
    assert "larger than the limit" in refusal(row.replace("1.5", "x") + "\n" + row + "\n" * 10**6)


def test_a_code_that_nobody_declared_is_a_number(read):
    assert read("t,x\n1,-99.99\n")[0]["x"] == [-99.99]
    assert read("t,x\n1,-99.990\n2,1.5\n", missing=["-99.99"])[0]["x"] == [None, 1.5]


def test_header_row_overrules_the_layout(read):
    assert read("a,b\nc,d\n1,2\n", header_row=2)[0] == {"c": [1], "d": [2]}
    assert read("7,5\n1,2\n", header_row=1)[0] == {"7": [1], "5": [2]}
    assert read("0,1\n1,2\n", header_row=0, text=["column_1"])[0] == {"column_1": ["0", "1"], "column_2": [1, 2]}


def test_aligned_columns_need_the_delimiter(read, refusal):
    text = "date        price volume\n2020-01-02    1.5     10\n2020-01-03    2.5     20\n"
    assert "`delimiter`" in refusal(text)
    assert read(text, delimiter="space")[0] == TABLE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\n,,\n", "empty"),
        (HEADER, "no rows"),
        (HEADER + ROWS + "2020-01-04,1,234.5,30\n", "Row 4 has more cells"),
        (HEADER + '2020-01-01,"1.5,5\n' + ROWS, "Row 2 opens a quote"),
        ('t,name\n1,a\n2,"b\n3,c\n', "Row 3 opens a quote"),
        ('"t,x"\n"1,2.5"\n"2,3.5"\n', "single cell"),
        ("x\n3,5\n7,25\n", "more cells"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        ("name,x\nA,1\nB,oops\nC,3\n", 'Row 3 of `x` holds "oops"'),
        ("name,x\nA,1\nB,2\nC,oops\n", 'Row 4 of `x` holds "oops"'),
        ("name,x\nA,oops\nB,2\nC,3\n", 'Row 2 of `x` holds "oops"'),
        (HEADER + ROWS + "soon,3.5,30\n", 'Row 4 of `date` holds "soon"'),
    ],
)
def test_refusals_name_the_cause(refusal, text, cause):
    assert cause in refusal(text)


def test_what_comes_after_the_first_block_still_counts(read, refusal):
    start = "id,x,code\n" + "".join(f"{row},0.{row},{row}\n" for row in range(1, 70_000))
    columns, _ = read(start + "70000,NA,007\n\nThe end\n")
    assert (columns["x"][-2:], columns["code"][-2:]) == ([0.69999, None], ["69999", "007"])
    assert 'Row 70001 of `x` holds "oops"' in refusal(start + "70000,oops,7\n")
