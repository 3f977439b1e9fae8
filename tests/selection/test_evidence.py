"""Luck, ties, intervals, the walk-forward, importance and redundancy."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import t as student

from tests.selection import reference
from tests.selection.reference import request_for, selection, series, splits_of, validate
from workers.selection.bootstrap import DateBootstrap
from workers.selection.importance import BlockShuffle
from workers.selection.metrics import Yardstick, influence
from workers.selection.plan import plan
from workers.selection.rotation import Rotation, usable_shifts
from workers.selection.setup import prepare
from workers.selection.unit_root import dickey_fuller

RIDGE = {"type": "ridge"}
PAIRS = {"search": {"min_size": 2, "max_size": 2, "top": 1}, "validation": {"folds": 2}}


def persistent(seed, *, effect=0.0, rows=240):
    random = np.random.default_rng(seed)
    values = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=(6, rows)))
    table = pd.DataFrame(values.T).add_prefix("x")
    return table.assign(time=np.arange(rows), target=effect * values[0] + random.normal(size=rows))


def study_of(context, table, **options):
    return prepare(request_for(context.storage, table, **options), context.storage).study


def test_the_luck_test_is_the_search_rerun_on_every_rotation(context):
    table = series(rows=41, columns=3, effects=[0.3])
    options = {"holdout": {"start": 36}, "search": {"filter": {"keep": 2}}, "validation": {"folds": 2}}
    result = selection(context, table, **options, luck={"repeats": 99})
    gains = []
    for shift in range(1, 36):
        rotated = table.assign(target=np.concatenate([np.roll(table.target[:36], shift), table.target[36:]]))
        rerun = selection(context, rotated, **options)
        gains.append(rerun.baseline_score - rerun.ranking[0].score)
    assert result.luck.rerun_gains == pytest.approx(sorted(gains), abs=1e-10)
    assert result.luck.p_value == (1 + np.sum(np.array(gains) >= result.luck.gain)) / 36
    assert "The luck test made 35 reruns, not 99: the target has no more usable shifts." in result.notes


@pytest.mark.parametrize(("effect", "allowed"), [(0.0, range(3)), (0.6, range(9, 13))])
def test_the_luck_test_tells_a_driver_from_persistent_noise(context, effect, allowed):
    results = [selection(context, persistent(seed, effect=effect), **PAIRS, luck={"repeats": 19}) for seed in range(12)]
    assert sum((result.luck.p_value or 1) <= 0.05 for result in results) in allowed


@pytest.mark.parametrize("drift", [0, 0.3])
def test_a_random_walk_gets_no_p_value(context, drift):
    for seed in range(4):
        steps = persistent(seed)
        result = selection(context, (steps + drift).cumsum().assign(time=steps.time), **PAIRS, luck={})
        assert (result.luck.p_value, result.luck.repeats) == (None, 0)
        assert any("Forecast changes instead of levels" in note for note in result.notes)


def test_the_dickey_fuller_statistic_is_a_regression_s():
    level = lfilter([1], [1, -1.5, 0.6], np.random.default_rng(0).normal(size=400))
    change = np.diff(level)
    regressors = np.column_stack([np.ones(398), level[1:-1], change[:-1]])
    coefficients, (squares,), *_ = np.linalg.lstsq(regressors, change[1:])
    error = np.sqrt(squares / 395 * np.linalg.inv(regressors.T @ regressors)[1, 1])
    assert dickey_fuller(1e6 + level) == pytest.approx(coefficients[1] / error)


def test_shifts_that_turn_a_lag_into_the_target_are_left_out(context):
    table = persistent(0, rows=100).assign(one=lambda t: t.target.shift(1), far=lambda t: 5 - t.target.shift(40))
    study = study_of(context, table)
    assert set(range(1, 80)) - set(usable_shifts(study, Rotation(study, 80), 999)) == {1, 40}


def test_a_panel_rotates_within_each_entity_s_known_rows(context):
    table = series(rows=60).assign(entity=["a"] * 30 + ["b"] * 30, time=[*range(30)] * 2)
    shifted = Rotation(study_of(context, table, holdout={"start": 25}), 25).shifted(3).rows
    for entity, rows in enumerate([table[:30], table[30:]]):
        expected = [*np.roll(rows.target[rows.time < 25], 3), *rows.target[rows.time >= 25]]
        assert shifted.target[shifted.entity == entity].tolist() == expected


def test_an_unbalanced_panel_keeps_each_date_s_shock_whole_and_each_entity_s_standing(context):
    lives = [(0, 40), (0, 17), (5, 28), (11, 40), (20, 40)]
    table = pd.DataFrame(
        [(time, one) for one, life in enumerate(lives) for time in range(*life)], columns=["time", "entity"]
    )
    table = table.assign(x=1.0, target=10_000 * table.time + 1000 * (table.entity == 0) + table.entity)
    rows = Rotation(study_of(context, table, data={"label_delay": 0}, holdout=None), 99).shifted(19).rows
    assert (rows.target // 10_000 == (rows.timeline.origin - 19) % 40).all()
    assert (rows.target[rows.entity == 0] % 10_000 == 1000).mean() > 0.9


def test_luck_runs_by_default_only_where_it_is_quick(context):
    assert plan(request_for(context.storage, series(), luck="auto"), context.storage).request["luck"] == {"repeats": 99}
    slow = plan(request_for(context.storage, series(), luck="auto", model={"type": "mlp"}), context.storage)
    assert slow.request["luck"] is None
    assert any('"luck": {"repeats": 99}' in note for note in slow.notes)


def test_the_bootstrap_s_closed_form_matches_resampling(context):
    table = series(rows=64 * 3).assign(entity=np.arange(192) % 3, time=np.arange(192) // 3)
    yardstick = Yardstick.of("mse", study_of(context, table).rows, np.arange(192))
    one, other = np.array(table.x00), np.zeros(192)
    margin = DateBootstrap([yardstick], np.array(table.time), horizon=1).margin([one], [other])
    by_date = ((one - table.target) ** 2 - table.target**2).groupby(table.time).mean().to_numpy()
    starts = np.random.default_rng(0).integers(64, size=(20_000, 16, 1))
    resampled = by_date[(starts + np.arange(4)) % 64].mean(axis=(1, 2))
    assert margin == pytest.approx(student.ppf(0.975, 22.5) * resampled.std() * np.sqrt(16 / 15), rel=0.02)


@pytest.mark.parametrize("metric", ["auc", "rank_ic", "log_loss", "mae"])
def test_a_date_s_influence_is_the_score_s_slope_in_its_weight(context, metric):
    table = reference.awkward_panel(1, binary=True).dropna(subset="target")
    table, rows = table.assign(weight=table.weight / table.weight.mean()), study_of(context, table).rows
    values, on = (
        np.array(1 / (1 + np.exp(-table.signal.round(1)))),
        np.array(table.time == table.target.groupby(table.time).std().idxmax()),
    )
    nudged = table.assign(weight=table.weight * (1 + 1e-6 * on))
    slope = (reference.score(metric, [(nudged, values)]) - reference.score(metric, [(table, values)])) / 1e-6
    found = influence([Yardstick.of(metric, rows, np.arange(len(table)))], [values])[on].sum()
    assert slope != 0
    assert found == pytest.approx(-slope if metric in ("auc", "rank_ic") else slope, rel=1e-4)


def test_only_subsets_with_the_driver_are_tied_and_the_holdout_gain_is_clear(context):
    result = selection(context, series(rows=600, columns=4, effects=[2.0]), search={"max_size": 2})
    assert [one.tied for one in result.ranking] == ["x00" in one.features for one in result.ranking]
    low, high = result.holdout.interval
    assert 0 < low < result.holdout.baseline_score - result.holdout.score < high


def test_a_tiny_holdout_has_no_interval(context):
    result = selection(context, series(), holdout={"start": 117})
    assert result.holdout.interval is None
    assert "The holdout has too few dates for an interval." in result.notes


def test_each_outer_fold_is_a_whole_selection_frozen_at_its_start(context):
    table, rivals = series(4, rows=200, effects=[0.4, 0.3]), {"single": {"search": {"max_size": 1}}}
    report = selection(context, table, walk_forward={"folds": 2, "procedures": rivals}).walk_forward
    assert report.folds[-1].end == 160
    assert report.procedures[0].score <= report.procedures[1].score
    for procedure in report.procedures:
        search = {"max_size": 1} if procedure.name == "single" else {}
        for fold, selected, score in zip(report.folds, procedure.selected, procedure.fold_scores, strict=True):
            alone = selection(context, table[: fold.end], holdout={"start": fold.start}, search=search)
            assert (selected, score) == (alone.selected, pytest.approx(alone.holdout.score))


def test_whole_dates_move_and_values_stay_with_their_entities():
    keys = [(time, entity) for time in range(5) for entity in range(3) if (time, entity) != (4, 1)]
    sources = BlockShuffle(*np.array(keys).T, block=2).sources(np.array([[2, 0, 1]]))[0]
    expected = [([4, 0, 1, 2, 3][time], entity) for time, entity in keys]
    assert [keys[row] for row in sources] == [(4, 2) if key == (4, 1) else key for key in expected]


@pytest.mark.parametrize("metric", ["mse", "auc"])
def test_importance_matches_permuting_and_refitting_by_hand(context, metric):
    table = series(columns=2, binary=True).assign(kind=lambda table: np.where(table.x01 > 0.4, "up", "down"))
    options = {"importance": {"block": 5, "repeats": 3}, "search": {"groups": {"both": ["x01", "kind"]}}}
    result = selection(
        context, table, **options, model=RIDGE, metric=metric, inspect="all", validation={"folds": 2}, seed=9
    )
    splits, names, sign = splits_of(table, result), ["x00", "x01", "kind"], -1 if metric == "auc" else 1
    rows, random = pd.concat([other for _, other in splits]), np.random.default_rng(9)

    def loss(frame):
        parts = [frame.loc[other.index] for _, other in splits]
        return sign * reference.score(
            metric, [(one, reference.predictions(splits[0][0], one, names, RIDGE)) for one in parts]
        )

    blocks = np.split(np.arange(len(rows)), range(5, len(rows), 5))
    for found, moved in zip(
        result.importance.features + result.importance.groups, [*zip(names), names[1:]], strict=True
    ):
        orders = [np.concatenate([blocks[index] for index in random.permutation(len(blocks))]) for _ in range(3)]
        rises = [
            loss(rows.assign(**{name: rows[name].array[order] for name in moved})) - loss(rows) for order in orders
        ]
        without = validate(splits, [name for name in names if name not in moved], RIDGE, metric)
        refit = sign * (without - validate(splits, names, RIDGE, metric))
        assert [found.mean, found.sd, found.refit] == pytest.approx(
            [np.mean(rises), np.std(rises, ddof=1), refit], abs=1e-9
        )


def test_redundant_features_are_clustered_and_lower_the_rank(context):
    table = series(columns=4).assign(
        near=lambda t: -t.x00 + 0.1 * t.x03**2, total=lambda t: t.x01 + t.x02 - t.x03, flat=7.0
    )
    found = selection(context, table).redundancy
    assert (found.columns, found.rank, found.clusters, found.constant) == (7, 5, [["x00", "near"]], ["flat"])


def test_the_list_can_wander_while_the_predictions_hold(context):
    table = series(rows=400, columns=7, effects=[3.0])
    copies = table.filter(like="x").iloc[:, 1:].mul(0.05).add(table.x00, axis=0)
    found = selection(context, copies.join(table[["time", "target"]]), search={"max_size": 1}).stability
    assert found.list_overlap < 0.5
    assert found.prediction_correlation > 0.99
    assert sum(found.win_rates.values()) == pytest.approx(1)
