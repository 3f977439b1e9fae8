from datetime import datetime

import pyarrow.compute as pc
import pytest

from schemas.reading import ReadOptions
from workers.tables.reading.upload import read_file


@pytest.fixture
def public(real_data):
    return lambda name, **options: read_file(real_data / name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "options", "shape", "dates", "text"),
    [
        ("goyal_welch_monthly_2018.csv", {}, (1776, 18), 1, 0),
        ("goyal_welch_2018.xlsx", {}, (1776, 18), 1, 0),
        ("goyal_welch_2018.xlsx", {"sheet": "Quarterly"}, (592, 22), 1, 0),
        ("goyal_welch_2018.xlsx", {"sheet": "Annual"}, (148, 21), 0, 0),
        ("fred_md_2024-07.csv", {}, (787, 127), 1, 0),
        ("fred_md_2024-02.csv", {}, (782, 127), 1, 0),
        ("USREC.csv", {}, (1977, 2), 1, 0),
        ("VIXCLS.csv", {}, (7858, 2), 1, 0),
        ("F-F_Research_Data_Factors.CSV", {}, (1080, 5), 1, 0),
        ("F-F_Research_Data_Factors.CSV", {"table": 2}, (89, 5), 0, 0),
        ("10_Industry_Portfolios.CSV", {}, (1142, 11), 1, 0),
        ("fx_spot_forward.csv", {}, (4545, 19), 1, 0),
        ("equity_panel.csv", {}, (4770, 14), 1, 4),
        ("bundesbank_usd_eur.csv", {}, (8505, 3), 1, 1),
        ("yfinance_spy.csv", {}, (2535, 6), 1, 0),
        ("bike_hourly.csv", {}, (17379, 17), 1, 0),
        ("bank_marketing.csv", {}, (41188, 21), 0, 11),
    ],
)
def test_shape_and_types(public, name, options, shape, dates, text):
    table, _ = public(name, **options)
    types = list(map(str, table.schema.types))
    assert (table.shape, types.count("timestamp[us]"), types.count("string")) == (shape, dates, text)


def test_what_other_readers_get_wrong(public):
    fred, annotations = public("fred_md_2024-07.csv")
    assert fred["sasdate"][1].as_py() == datetime(1959, 2, 1)
    assert len(annotations.transform_codes) == 126
    assert pc.sum(public("USREC.csv")[0]["USREC"]).as_py() == 577
    assert public("VIXCLS.csv")[0]["VIXCLS"].null_count == 272
    assert public("bundesbank_usd_eur.csv")[0].column(1).null_count == 2541
    assert pc.all(pc.equal(pc.utf8_length(public("equity_panel.csv")[0]["CUSIP"]), 9)).as_py()
    assert public("yfinance_spy.csv")[0].column_names[0] == "Date"
    as_text, as_workbook = public("goyal_welch_monthly_2018.csv")[0], public("goyal_welch_2018.xlsx")[0]
    assert as_text["Index"].to_pylist() == pytest.approx(as_workbook["Index"].to_pylist(), abs=0.01)
