"""Leaks that lie in a column, each beside its honest twins."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from benchmarks.leakage_corpus import HONEST, LEAKS, TARGETS, hodrick_prescott, table_of, true_predictors


@pytest.mark.parametrize(
    ("leak", "kind", "check", "status"),
    [
        ("copy", "log return", "target_copy", "violation"),
        ("monotone transform", "simple return", "target_copy", "violation"),
        ("unpublished lag", "announced late", "unpublished_target", "violation"),
        ("mean of unpublished lags", "overlapping", "unpublished_target", "violation"),
        ("wrong shift", "log return", "future_targets", "violation"),
        ("wrong shift", "direction", "future_targets", "violation"),
        ("next price", "simple return", "future_targets", "violation"),
        ("unshifted rolling mean", "log return", "future_targets", "violation"),
        ("unshifted expanding mean", "log return", "future_targets", "violation"),
        ("centred mean", "log return", "future_targets", "violation"),
        ("centred mean", "direction", "future_targets", "suspicious"),
        ("centred mean, rounded", "log return", "future_targets", "violation"),
        ("centred mean of the level", "simple return", "future_targets", "violation"),
        ("price over its centred mean", "log return", "future_targets", "suspicious"),
        ("centred volatility", "log return", "future_targets", "suspicious"),
        ("Hodrick-Prescott trend", "log return", "future_targets", "violation"),
        ("Hodrick-Prescott cycle", "overlapping", "future_targets", "violation"),
        ("zero-phase filter", "log return", "future_targets", "violation"),
        ("back-filled quarter ends", "log return", "backfill", "violation"),
        ("back-filled quarter ends", "simple return", "backfill", "suspicious"),
        ("back-filled warm-up", "log return", "backfill", "suspicious"),
        ("interpolated gaps", "log return", "interpolation", "suspicious"),
        ("standardised", "log return", "whole_sample_scaling", "violation"),
        ("mean-filled gaps", "log return", "whole_sample_scaling", "violation"),
        ("whole-sample percentile", "log return", "whole_sample_scaling", "violation"),
        ("gaps at bad outcomes", "log return", "missingness", "violation"),
        ("gaps mostly at bad outcomes", "direction", "missingness", "suspicious"),
    ],
)
@pytest.mark.parametrize("assets", [1, 4])
def test_a_leak_is_named_with_evidence_and_a_cure(audit, make_world, leak, kind, check, status, assets):
    world = make_world(kind, assets=assets)
    table = table_of(world, {"leak": LEAKS[leak](world), "twin": world.noise(0.9)})
    outcome = audit(table, entity="asset", label_delay=world.delay)
    found = outcome[check]
    assert found.features == ["leak"]
    # Each entity's price has a scale of its own, so a panel can leave a suspicion where one series gives proof.
    assert found.status == status or assets > 1
    assert "leak" in found.detail
    assert found.cure
    assert len(found.evidence[0].plot.traces[0].x) > 1
    assert outcome.result.verdict != "passed"


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize(("rows", "assets"), [(300, 1), (60, 12)])
def test_honest_features_stay_quiet(audit, make_world, kind, rows, assets):
    world = make_world(kind, rows, assets)
    features = {name: frame for name, recipe in HONEST.items() if (frame := recipe(world)) is not None}
    assert audit(table_of(world, features), entity="asset", label_delay=world.delay).findings == {}


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("is_level", [False, True])
def test_true_drivers_stay_quiet(audit, random, is_binary, is_level):
    case = true_predictors(random, rows=1000, is_binary=is_binary, is_level=is_level)
    assert audit(case.table, **case.data).findings == {}


def test_false_alarms_do_not_pile_up_on_600_columns(audit, random, plain):
    persistence = np.linspace(0, 1, 600)
    columns = {f"x{at}": signal.lfilter([1], [1, -one], random.normal(size=300)) for at, one in enumerate(persistence)}
    table = pd.DataFrame(columns).mask(random.random((300, 600)) < np.arange(600) % 3 * 0.05)
    assert audit(pd.concat([plain, table], axis=1)).findings == {}


def test_the_lead_of_a_centred_window_is_reported(audit, plain):
    table = plain.assign(smooth=plain.target.shift(1).rolling(21, center=True).mean())
    assert audit(table)["future_targets"].evidence[0].measures["lead"] == 9


def test_a_wrong_shift_is_proved_although_rows_were_dropped_afterwards(audit, plain):
    table = plain.assign(smooth=plain.target.rolling(3, center=True).mean()).drop(index=[40, 130, 220])
    assert audit(table).findings == {"future_targets": ("violation", ["smooth"])}


def test_a_filter_is_proved_against_a_direction_where_the_table_holds_the_price(audit, plain):
    trend = hodrick_prescott(np.log(plain[["price"]]), 1600).price
    table = plain.assign(trend=trend, target=(plain.target > 0).astype(float).where(plain.target.notna()))
    assert audit(table).findings == {"future_targets": ("violation", ["trend"])}


def test_a_centred_median_holds_later_values_and_a_trailing_one_does_not(audit, plain):
    columns = {"price": plain.price, "return": plain.target.shift(1)}
    centred = {f"centred {name}": column.rolling(9, center=True).median() for name, column in columns.items()}
    trailing = {f"trailing {name}": column.rolling(9).median() for name, column in columns.items()}
    outcome = audit(plain.assign(**centred, **trailing))
    assert outcome.findings == {"future_targets": ("violation", list(centred))}


def test_a_filter_is_found_where_the_target_is_the_next_price(audit, plain):
    trend = hodrick_prescott(plain[["price"]], 1600).price.round(2)
    table = plain.assign(trend=trend, average=plain.price.rolling(9).mean(), target=plain.price.shift(-1))
    assert audit(table).findings == {"future_targets": ("suspicious", ["trend"])}


def test_an_unrelated_report_shows_its_direction_of_filling_at_the_ends(audit, plain):
    reports = (50 + plain.noise).where(plain.time % 3 == 2)[:-1]
    table = plain[:-1].assign(backwards=reports.bfill(), forwards=reports.ffill())
    assert audit(table).findings == {"backfill": ("suspicious", ["backwards"])}


def test_explosive_but_honest_recursions_stay_quiet(audit, plain):
    past = plain.target.shift(1).fillna(0)
    account = signal.lfilter([1], [1, -1.02], past + 0.1)
    growing_weights = signal.lfilter(1.3 ** np.arange(12), [1], past)
    assert audit(plain.assign(account=account, weighted=growing_weights)).findings == {}


def test_a_lagged_target_leaks_only_until_it_is_published(audit, plain):
    table = plain.drop(columns="price").assign(two=plain.target.shift(2), three=plain.target.shift(3))
    assert audit(table, label_delay=3).findings == {"unpublished_target": ("violation", ["two"])}
    assert audit(table, label_delay=2).findings == {}
    assert audit(table, label_delay=None)["unpublished_target"].status == "not_checked"


def test_a_state_joined_as_of_its_varying_publication_time_is_honest(audit, random):
    time = np.arange(600)
    state = (signal.lfilter([1], [1, -0.9], random.normal(size=600)) > 1).astype(float)
    known = time + np.where(time % 100 < 80, 4, 9)
    latest = [state[known <= now][-1] if now >= 4 else np.nan for now in time]
    table = pd.DataFrame({"time": time, "target": state, "known": known, "as_of": latest})
    roles = {"label_delay": None, "label_available": "known"}
    assert audit(table, **roles).findings == {}
    outcome = audit(table.assign(shifted=table.target.shift(4)), **roles)
    assert outcome.findings == {"unpublished_target": ("violation", ["shifted"])}


def test_a_trending_level_and_its_lags_are_honest(audit, random):
    level = pd.Series(np.exp(np.cumsum(0.003 + signal.lfilter([1e-5], [1, -0.95], random.normal(size=400)))))
    lags = {f"lag{lag}": level.shift(lag) for lag in (1, 2, 3)}
    assert audit(pd.DataFrame({"time": range(400), "target": level, **lags})).findings == {}


def test_a_label_that_spells_the_target_is_a_copy(audit, plain, random):
    words = {"mood": np.where(plain.target > 0, "up", "down"), "day": random.choice(["a", "b", "c"], 300)}
    assert audit(plain.assign(**words).dropna()).findings == {"target_copy": ("violation", ["mood"])}


def test_a_same_date_rank_of_the_target_is_a_copy(audit, make_world):
    world = make_world(rows=40, assets=10)
    ranks = {"of_target": world.target.rank(axis=1), "of_past": world.returns.rank(axis=1)}
    assert audit(table_of(world, ranks), entity="asset").findings == {"target_copy": ("violation", ["of_target"])}


@pytest.mark.parametrize("parts", [2, 5])
def test_parts_of_the_target_are_found_among_others_with_no_time(audit, random, parts):
    table = pd.DataFrame(random.normal(size=(400, 40))).add_prefix("x").mask(random.random((400, 40)) < 0.02)
    table["target"] = table.iloc[:, :parts].fillna(1) @ np.arange(1, parts + 1)
    expected = {"target_rebuilt": ("violation", [f"x{at}" for at in range(parts)])}
    assert audit(table, time=None, label_delay=None).findings == expected
    table["target"] += random.normal(0, 0.1, 400)
    assert audit(table, time=None, label_delay=None).findings == {}


@pytest.mark.parametrize("outcome", [lambda ratio: ratio - 1, np.log, lambda ratio: ratio > 1])
def test_two_prices_give_their_return(audit, random, outcome):
    entry = np.exp(random.normal(4, 1, 500))
    table = pd.DataFrame({"noise": random.normal(size=500), "entry": entry})
    table["exit"] = entry * np.exp(random.normal(0, 0.02, 500))
    table["target"] = outcome(table.exit / table.entry)
    assert audit(table, time=None, label_delay=None).findings == {"target_rebuilt": ("violation", ["entry", "exit"])}


def test_a_part_of_the_sum_that_follows_from_published_targets_is_not_named(audit, plain):
    table = plain[["time", "target"]].assign(last=plain.target.shift(1), hidden=plain.noise)
    table["rest"] = table["target"] - table["last"] - table["hidden"]
    check = audit(table)["target_rebuilt"]
    assert (check.status, check.features) == ("violation", ["hidden", "rest"])
    assert list(check.evidence[0].measures) == ["last", "hidden", "rest"]


def test_a_group_mean_of_the_target_leaks_and_an_earlier_sample_does_not(audit, plain, random):
    groups = random.integers(6, size=300)
    early = plain.target[:100].groupby(groups[:100]).mean()
    table = plain.assign(everyone=plain.target.groupby(groups).transform("mean"), earlier=early[groups].to_numpy())
    assert audit(table).findings == {"target_encoding": ("violation", ["everyone"])}


def test_interpolation_is_told_from_a_trailing_mean_of_the_same_reports(audit, plain, random):
    reports = pd.Series(random.normal(50, 5, 300)).where(plain.time % 3 == 0)
    table = plain.assign(
        line=reports.interpolate().round(3), held=reports.ffill(), mean=reports.ffill().rolling(6).mean()
    )
    assert audit(table).findings == {"interpolation": ("suspicious", ["line"])}


def test_interpolation_by_the_calendar_is_found(audit, plain, random):
    days = pd.bdate_range("2020-01-01", periods=300)
    line = pd.Series(random.normal(size=300), days).where(days.day_of_week != 0).interpolate("time")
    assert audit(plain.assign(time=days, line=line.to_numpy())).findings == {"interpolation": ("suspicious", ["line"])}


@pytest.mark.parametrize("period", [2, 3, 12])
@pytest.mark.parametrize("strength", [0.3, 1, 3])
def test_a_forward_filled_report_that_truly_predicts_is_honest(audit, random, period, strength):
    report = strength * np.repeat(random.normal(size=600 // period), period)
    table = pd.DataFrame({"time": range(600), "report": report, "target": report + random.normal(size=600)})
    assert not any("report" in names for _, names in audit(table).findings.values())


@pytest.mark.parametrize(
    ("scale", "status"),
    [
        (lambda x, seen: (x - seen.mean()) / seen.std(ddof=0), "violation"),
        (lambda x, seen: (x - seen.median()) / (seen.quantile(0.75) - seen.quantile(0.25)), "violation"),
        (lambda x, seen: (x - seen.min()) / (seen.max() - seen.min()), "suspicious"),
        (lambda x, seen: x - seen.mean(), "suspicious"),
        (lambda x, seen: x.where(x.index % 10 > 0, seen[seen.index % 10 > 0].median()), "suspicious"),
    ],
)
def test_scaling_leaks_on_all_rows_but_not_on_the_first(audit, plain, scale, status):
    raw = plain.noise + plain.time / 50
    table = plain.assign(whole=scale(raw, raw), early=scale(raw, raw[:100]))
    assert audit(table).findings == {"whole_sample_scaling": (status, ["whole"])}


def test_scaling_shows_after_rows_are_dropped(audit, plain, random):
    raw = pd.DataFrame(random.normal(3, 2, (300, 8))).add_prefix("x")
    table = pd.concat([plain, (raw - raw.mean()) / raw.std()], axis=1)
    assert audit(table[:-1]).findings == {"whole_sample_scaling": ("violation", list(raw))}
    status, names = audit(table[5:-1]).findings["whole_sample_scaling"]
    assert status == "suspicious"
    assert len(set(names) & set(raw)) >= 6


def test_lags_of_one_nearly_standard_column_are_one_coincidence(audit, plain):
    x = (plain.noise - plain.noise.mean()) / plain.noise.std() + 0.005
    assert audit(plain.assign(**{f"lag{lag}": x.shift(lag) for lag in range(6)})).findings == {}


def test_ranks_that_repeat_by_chance_are_not_filled(audit, make_world):
    world = make_world(rows=100, assets=40)
    ranks = {f"rank{width}": world.returns.rolling(width).mean().rank(axis=1) for width in (1, 2, 3, 12)}
    assert audit(table_of(world, ranks), entity="asset").findings == {}


def test_prices_filled_backwards_over_scattered_gaps(audit, make_world):
    world = make_world(rows=600)
    gapped = world.prices.mask(world.chance(0.15))
    table = table_of(world, {"backwards": gapped.bfill(), "forwards": gapped.ffill()})
    assert audit(table, entity="asset")["backfill"].features == ["backwards"]


def test_a_series_that_starts_late_does_not_give_a_persistent_target_away(audit, plain):
    table = plain.assign(target=plain.time + 5 * plain.noise, late=plain.price.where(plain.time > 100))
    assert audit(table, features=["late"])["missingness"].status == "passed"
