"""The leaks that public data sets really have, found with nothing but the roles given."""

import numpy as np
import pandas as pd

UNTIMED = {"time": None, "label_delay": None}


def fred_md(path):
    table = pd.read_csv(path, skiprows=[1]).dropna(subset="sasdate")
    return table.rename(columns={"sasdate": "time"}).astype({"time": "datetime64[us]"})


def test_the_parts_of_the_bike_count(audit, real_data):
    table = pd.read_csv(real_data / "bike_hourly.csv", parse_dates=["dteday"])
    assert audit(table, target="cnt", **UNTIMED).findings == {"target_rebuilt": ("violation", ["casual", "registered"])}


def test_the_back_filled_market_cap(audit, real_data):
    table = pd.read_csv(real_data / "equity_panel.csv", parse_dates=["DATE"])
    table["target"] = table.groupby("TICKER").RETURN.shift(-1)
    outcome = audit(table, time="DATE", entity="TICKER")
    assert {"MARKETCAP", "P2B"} <= set(outcome["backfill"].features)
    assert not any("RETURN" in names for _, names in outcome.findings.values())
    table["MARKETCAP"] = table.MARKETCAP.where(table.DATE.dt.month % 3 == 0).groupby(table.TICKER).ffill()
    assert audit(table, time="DATE", entity="TICKER", features=["MARKETCAP", "RETURN"]).findings == {}


def test_the_revisions_between_two_vintages(audit, real_data):
    new, old = fred_md(real_data / "fred_md_2024-07.csv"), fred_md(real_data / "fred_md_2024-02.csv")
    check = audit(new, rebuilds=[(None, old)], target=None, label_delay=None)["rebuild"]
    shared = old.columns.intersection(new.columns).drop("time")
    differs = (new[shared][: len(old)].fillna(np.inf) != old[shared].fillna(np.inf)).sum()
    counts = {finding.features[0]: finding.rows for finding in check.evidence if finding.status == "violation"}
    assert counts == differs[differs > 0].to_dict()
    assert len(counts) >= 75


def test_duration_tops_the_bank_file(audit, real_data):
    result = audit(pd.read_csv(real_data / "bank_marketing.csv", sep=";"), target="y", **UNTIMED).result
    assert (result.strength[0].feature, round(result.strength[0].score, 2)) == ("duration", 0.82)
    assert result.verdict != "violation"


def test_the_equity_premium_table_shows_only_its_interpolated_dividends_and_earnings(audit, real_data):
    table = pd.read_csv(real_data / "goyal_welch_monthly_2018.csv", thousands=",")
    outcome = audit(table.assign(target=(table.CRSP_SPvw - table.Rfree).shift(-1)), time="yyyymm")
    assert outcome.findings == {"interpolation": ("suspicious", ["D12", "E12"])}
    assert outcome["future_perturbation"].status == "passed"
