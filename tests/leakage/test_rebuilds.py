"""A pipeline's table against its builds from cut history, from the cutting to the findings."""

import numpy as np
import pandas as pd
import pytest

from schemas.problems import InvalidInput
from signalprint.rebuilds import build_tables

MONTHS = pd.date_range("2000-01-31", periods=120, freq="ME")
PANEL = {"entity": "asset", "label_delay": "P1M"}


@pytest.fixture
def raw(random):
    prices = pd.DataFrame(np.exp(random.normal(0, 0.05, (120, 4)).cumsum(axis=0)), MONTHS, list("ABCD"))
    prices.loc["2009":, "D"] = np.nan
    return prices.rename_axis(index="time", columns="asset").stack().dropna().rename("price").reset_index()


def honest(raw):
    prices = raw.groupby("asset").price
    table = raw.assign(momentum=prices.pct_change(3), target=prices.shift(-1) / raw.price - 1)
    return table.assign(rank=table.groupby("time").momentum.rank())


@pytest.fixture
def check(audit, raw):
    def run(function, **roles):
        builds = build_tables(function, raw, time="time")
        return audit(builds.full, rebuilds=builds.cuts, **PANEL | roles)["rebuild"]

    return run


@pytest.mark.parametrize(
    "pipeline",
    [
        honest,
        lambda raw: honest(raw).dropna().set_index(["time", "asset"]).iloc[::-1],
        lambda raw: honest(raw).assign(target=lambda table: table.target > 0),
        lambda raw: honest(raw).assign(price=raw.price * (1 + 1e-15 * len(raw))),
    ],
)
def test_an_honest_pipeline_passes(check, pipeline):
    assert check(pipeline).status == "passed"


@pytest.mark.parametrize(
    "leak",
    [
        lambda table: table.price / table.price.max() - table.price.mean(),
        lambda table: table.groupby("asset").price.shift(-1),
        lambda table: table.price.where(table.time.dt.is_quarter_end).groupby(table.asset).bfill(),
        lambda table: np.where(table.groupby("asset").time.transform("max") < table.time.max(), "gone", "listed"),
    ],
)
def test_the_column_that_looks_ahead_is_named(check, leak):
    found = check(lambda raw: honest(raw).assign(leak=leak))
    assert (found.status, found.features) == ("violation", ["leak"])


def test_a_difference_comes_with_counts_a_first_date_and_cells(audit, raw):
    def centred(raw):
        return honest(raw).assign(
            smooth=raw.groupby("asset").price.transform(lambda x: x.rolling(5, center=True).mean())
        )

    builds = build_tables(centred, raw, time="time", cutoffs=["2004-12-31"])
    (evidence,) = audit(builds.full, rebuilds=builds.cuts, **PANEL)["rebuild"].evidence
    assert (evidence.rows, evidence.first, evidence.measures) == (8, "2004-11-30", {"cells_compared": 240})
    expected = raw[raw.asset == "A"].price.iloc[56:61].mean()
    assert evidence.samples[0].model_dump() == {
        "time": "2004-11-30",
        "entity": "A",
        "values": {"full": pytest.approx(expected), "cut": None},
    }


def test_survivors_only(check):
    found = check(lambda raw: honest(raw[raw.asset.isin(raw.asset[raw.time == raw.time.max()])]).drop(columns="rank"))
    assert (found.status, found.features) == ("violation", [])
    assert (found.evidence[0].first, found.evidence[0].samples[0].entity) == ("2000-01-31", "D")


def test_rows_that_need_the_future_to_exist(check):
    def pipeline(raw):
        return honest(raw).assign(later=raw.groupby("asset").price.shift(-4)).dropna()

    assert check(pipeline).evidence[0].measures == {"rows_only_in_full": 12}
    assert check(pipeline, label_delay=None).status == "suspicious"


def test_a_target_counts_where_its_label_was_due(check):
    def two_months(raw):
        return honest(raw).assign(target=raw.groupby("asset").price.shift(-2) / raw.price)

    assert check(two_months).features == ["target"]
    assert check(two_months, label_delay="P2M").status == "passed"


def test_two_vintages_need_no_target_or_cutoff(audit, random):
    new = pd.DataFrame({"time": MONTHS, "output": random.normal(size=120), "rate": random.normal(size=120)})
    old = new[:100].assign(output=new.output[:100] + (np.arange(100) >= 90))
    outcome = audit(new, rebuilds=[(None, old)], target=None, label_delay=None)
    assert outcome.findings == {"rebuild": ("violation", ["output"])}
    assert (outcome["rebuild"].evidence[0].rows, outcome["rebuild"].evidence[0].first) == (10, "2007-07-31")
    assert outcome["target_copy"].status == "not_checked"


def test_repeated_keys_and_columns_that_an_early_build_lacks(audit, plain):
    table = pd.concat([plain, plain[5:8].assign(noise=9.0)]).assign(era=lambda table: table.time > 250)
    cut = table[table.time <= 200].drop(columns=["era", "price"]).iloc[::-1]
    assert audit(table, rebuilds=[(200, cut)]).findings["rebuild"] == ("suspicious", ["price"])


@pytest.mark.parametrize(
    ("change", "cutoff", "message"),
    [
        (lambda table: table.rename(columns={"time": "month"}), 100, "`time`"),
        (lambda table: table[["time", "target"]], 100, "none of the features"),
        (lambda table: table[150:], 100, "no rows up to the cutoff"),
    ],
)
def test_a_rebuild_that_cannot_be_compared_is_refused(audit, plain, change, cutoff, message):
    with pytest.raises(InvalidInput, match=message):
        audit(plain, rebuilds=[(cutoff, change(plain))])


def test_several_frames_are_each_cut_by_their_own_time(raw):
    reports = pd.DataFrame({"published": MONTHS[::3] + pd.Timedelta(days=10), "value": 1.0})
    sources = {"prices": raw.set_index("time"), "reports": reports, "sectors": pd.DataFrame({"asset": list("ABCD")})}
    seen = []

    def pipeline(frames):
        seen.append({name: len(frame) for name, frame in frames.items()})
        del frames["reports"]["value"]
        return frames["prices"]

    times = {"reports": "published", "sectors": None}
    builds = build_tables(pipeline, sources, time="time", raw_time=times, cutoffs=["2000-04-30"])
    assert seen[1] == {"prices": 16, "reports": 1, "sectors": 4}
    assert [cutoff for cutoff, _ in builds.cuts] == ["2000-04-30"]
    assert list(reports) == ["published", "value"]


def test_default_cuts_fall_on_each_month_of_a_quarter_and_inside_gaps(raw):
    cutoffs = [cutoff for cutoff, _ in build_tables(honest, raw, time="time").cuts]
    assert sorted(pd.DatetimeIndex(cutoffs).month % 3) == [0, 1, 2]
    gapped = raw.assign(price=raw.price.mask(raw.time == "2009-02-28"))
    assert [cutoff for cutoff, _ in build_tables(honest, gapped, time="time").cuts] == [*cutoffs, "2009-02-28"]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (honest, {"time": "month"}, "no column or index `month`"),
        (lambda raw: raw.drop(columns="time"), {}, "table has no column"),
        (lambda raw: raw.price, {}, "must return a DataFrame"),
        (honest, {"cutoffs": ["2030-01-01"]}, "must lie within the table"),
        (honest, {"cutoffs": [5]}, "not of the same kind"),
        (honest, {"cutoffs": 0}, "at least one cut"),
    ],
)
def test_a_call_that_cannot_work_says_why(raw, function, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build_tables(function, raw, **{"time": "time"} | options)
