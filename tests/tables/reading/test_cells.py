import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.problems import InvalidInput
from workers.tables.reading.upload import read_rows


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "-0,25"], [1.5, -0.25]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1,234,567", "12"], [1234567, 12]),
        (["12,34,567.5"], [1234567.5]),
        (["1\N{NO-BREAK SPACE}234,5", "1 000"], [1234.5, 1000]),
        (["1'234.50"], [1234.5]),
        (["$1,200.50", "-$3", "($4.25)", "$-5", "$ (6)"], [1200.5, -3, -4.25, -5, -6]),
        (["1,5 €", "2 €"], [1.5, 2]),
        (["5.1%", "-0.07 %", "(3%)"], [0.051, -0.0007, -0.03]),
        (["\N{MINUS SIGN}1.5", "2.5-", "+3"], [-1.5, -2.5, 3]),
        (["1.25M", "300K", "2.1B"], [1_250_000, 300_000, 2_100_000_000]),
        (["1.5E+03", "1e-3", "-inf"], [1500, 0.001, -math.inf]),
        (["1.5", ".", "NA", "#N/A", "", " - "], [1.5, *[None] * 5]),
        (["9007199254740993", "NA"], [9007199254740993, None]),
    ],
)
def test_numbers(column, cells, numbers):
    assert column(cells) == numbers


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "123"],
        ["123", "0x1F"] + ["word"] * 2,
        ["123456789", "92343V104", "234567890"],
        ["12345E108", "123456789"],
        ["12345678901234567890", "1"],
        ["3M", "6M", "1Y"],
        ["US", "NA", "null"],
        ["yes", "no"],
        ["2019-20", "2020-21"],
    ],
)
def test_text_stays_text(column, cells):
    assert column(cells) == cells


def test_a_column_of_nothing_but_na_is_text_only_if_it_is_named_like_codes(column):
    assert column(["NA", "NA"], name="country") == ["NA", "NA"]
    assert column(["NA", "NA"], name="price") == [None, None]


def test_booleans(column):
    assert column(["TRUE", "false", "", "WAHR"]) == [True, False, None, True]


def test_a_stray_word_is_refused_and_each_cure_works(column):
    cells = ["1.50", "2.5", "n.v."]
    with pytest.raises(InvalidInput, match=r'Row 4 of `x` holds "n.v.".*`missing=n.v.`.*`text=x`'):
        column(cells)
    assert column(cells, missing=["n.v."]) == [1.5, 2.5, None]
    assert column(cells, text=["x"]) == cells


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1.234", "5.678"], "`decimal`"),
        (["1,234", "5"], "`decimal`"),
        (["1,5", "2,5", "3.5"], "decimal comma"),
        (["$1", "€2"], "mixes"),
        (["2020-01-01 10:00Z", "9999-12-31 23:59-05:00"], "not a date"),
        (["01/02/2024", "03/04/2024"], "`date_order`"),
        (["1/1/2024", "2/1/2024", "3/1/2024"], "`date_order`"),
        (["13/02/2024", "14/02/2024", "02/15/2024"], "day first"),
        (["2024-02-28", "2024-02-30", "2024-03-01"], "not a date"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"], "zone"),
    ],
)
def test_doubt_is_refused(column, cells, cause):
    with pytest.raises(InvalidInput, match=cause):
        column(cells)


def test_options_settle_doubt(column):
    assert column(["1.234"], decimal="point") == [1.234]
    assert column(["1.234"], decimal="comma") == [1234]
    assert column(["01/02/2024"], date_order="dmy") == ["2024-02-01"]
    assert column(["01/02/2024"], date_order="mdy") == ["2024-01-02"]
    assert column(["01/02/03"], date_order="ymd") == ["2001-02-03"]


def test_other_columns_settle_doubt(read):
    columns, _ = read("a;b;from;to\n1.234;0,5;01/02/2024;13/02/2024\n")
    assert (columns["a"], columns["from"]) == ([1234], ["2024-02-01"])
    assert read('a,b\n"1.234","0,5"\n')[0]["a"] == [1234]
    assert read('a,b\n"1,234",0.5\n')[0]["a"] == [1234]


DAYS = pd.bdate_range("1999-12-01", periods=40)
MONTHS = pd.date_range("1926-07-01", "2018-12-01", freq="MS")
QUARTERS = pd.period_range("1999Q3", periods=8, freq="Q")


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%-m/%-d", "%Y%m%d", "%d/%m/%Y", "%-m/%-d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y"),
        *("%d%b%Y", "%-d %B %Y", "%b %-d, %Y", "%A, %B %d, %Y", "%-m/%-d/%Y 12:00:00 AM", "%Y-%m-%d 00:00:00-05:00"),
    ],
)
def test_days(column, form):
    assert column(DAYS.strftime(form)) == list(DAYS.strftime("%Y-%m-%d"))


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m",
        "%Y%m",
        "%YM%m",
        "%Ym%-m",
        "%Y:%m",
        "%m/%Y",
        "%b %Y",
        "%b-%y",
        "%Y %b",
        "%-m/1/%Y",
        "01/%m/%Y",
        "%m/1/%y",
    ],
)
def test_months(column, form):
    assert column(MONTHS.strftime(form)) == list(MONTHS.strftime("%Y-%m-%d"))


@pytest.mark.parametrize("form", ["%YQ%q", "%Y-Q%q", "%Y:q%q", "Q%q %Y", "%qQ%y", "%Y%q"])
def test_quarters(column, form):
    assert column(QUARTERS.strftime(form), name="quarter") == list(QUARTERS.start_time.strftime("%Y-%m-%d"))


def test_months_written_as_fractions_of_a_year(column):
    assert column(["1871.09", "1871.1", "1871.11"], name="Date") == ["1871-09-01", "1871-10-01", "1871-11-01"]


def test_identifiers_that_resemble_months_stay_numbers(column):
    assert column(map(str, range(200101, 200111))) == list(range(200101, 200111))
    assert column(["2001", "2002"], name="year") == [2001, 2002]
    assert column(["2001.01", "1999.1"], name="sentiment") == [2001.01, 1999.1]
    assert column(["200101", "200102"], name="consolidated") == [200101, 200102]
    assert column(["200101", "200102"], name="datadate") == ["2001-01-01", "2001-02-01"]


def test_times_of_day(column):
    assert column(["1/13/2020 1:05 PM", "1/13/2020 12:30 AM"]) == ["2020-01-13T13:05:00", "2020-01-13T00:30:00"]
    assert column(["2020-03-06 16:00:00.25-05:00", "2020-03-09T16:00+0530"]) == [
        "2020-03-06T21:00:00.250000+00:00",
        "2020-03-09T10:30:00+00:00",
    ]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_a_decimal_comma_loses_no_digit(numbers):
    rows = [{"x": repr(number).replace(".", ",")} for number in (*numbers, 0.5)] + [{"x": 1}]
    assert read_rows(rows)[0]["x"].to_pylist() == [*numbers, 0.5, 1]


def test_inline_text_is_text_unless_it_is_dates():
    table, _ = read_rows([{"day": "2020-01-31", "id": "12", "x": 1}, {"day": "2020-02-29", "id": "NA", "x": 2.5}])
    assert list(map(str, table.schema.types)) == ["timestamp[us]", "string", "double"]
    assert table["id"].to_pylist() == ["12", "NA"]
    with pytest.raises(InvalidInput, match='Row 3 of `x` holds "oops"'):
        read_rows([{"x": 1}, {"x": 2}, {"x": "oops"}])
