from dataclasses import replace
from itertools import combinations as every_combination
from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import lars_path
from sklearn.metrics import mutual_info_score

from schemas.datasets import Annotations
from tests.selection import reference
from tests.selection.reference import awkward_panel, request_for, selection, series, splits_of
from workers.context import Context
from workers.selection import sharding
from workers.selection.families import combinations
from workers.selection.filters import mutual_information
from workers.selection.job import run
from workers.selection.plan import plan

METHODS = ["exhaustive", "forward", "backward", "floating", "beam", "lasso_path"]
TWO_FOLDS = {"validation": {"folds": 2}}


@pytest.fixture
def tangled():
    """x00 is the best single feature, but only as a noisy stand-in for x01 + x02 + x03."""
    table = series(1, rows=300, columns=7, effects=[0, 1, 1, 1])
    return table.assign(x00=table.x01 + table.x02 + table.x03 + table.x00)


@pytest.fixture
def score_of(context, tangled):
    ranking = selection(context, tangled, search={"max_size": 7, "top": 200}, **TWO_FOLDS).ranking
    return {frozenset(one.features): one.score for one in ranking}


def visited(context, table, **search):
    result = selection(context, table, search={"top": 200, **search}, **TWO_FOLDS)
    assert result.subsets_evaluated == len(result.ranking)
    return {frozenset(one.features) for one in result.ranking}


@pytest.mark.parametrize(("method", "width"), [("forward", 1), ("beam", 3)])
def test_a_growing_search_extends_the_best_of_each_size(context, tangled, score_of, method, width):
    names, beam, expected = frozenset().union(*score_of), [frozenset()], set()
    for _ in range(4):
        grown = {subset | {name} for subset in beam for name in names - subset}
        beam, expected = sorted(grown, key=score_of.get)[:width], expected | grown
    assert visited(context, tangled, method=method, width=3, max_size=4) == expected


def test_a_backward_search_drops_the_least_useful(context, tangled, score_of):
    subset = frozenset().union(*score_of)
    expected = {subset}
    while len(subset) > 1:
        smaller = {subset - {name} for name in subset}
        subset, expected = min(smaller, key=score_of.get), expected | smaller
    assert visited(context, tangled, method="backward", max_size=7) == expected


def test_a_floating_search_undoes_an_early_choice(context, tangled):
    drivers = frozenset(["x01", "x02", "x03"])
    assert drivers not in visited(context, tangled, method="forward", max_size=5)
    assert drivers in visited(context, tangled, method="floating", max_size=5)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("narrowing", [None, {"method": "mutual_information", "keep": 3}])
def test_fixed_features_and_groups_work_with_every_search(context, method, binary, narrowing):
    table = series(rows=200, columns=8, binary=binary, effects=[1.5])
    search = {
        "method": method,
        "fixed": ["x07"],
        "groups": {"pair": ["x00", "x05"]},
        "max_size": 3,
        "filter": narrowing,
    }
    result = selection(context, table, search=search, **TWO_FOLDS)
    assert {"x00", "x05", "x07"} <= set(result.selected)
    for one in result.ranking:
        assert "x07" in one.features
        assert ("x00" in one.features) == ("x05" in one.features)
        assert len(set(one.features) - {"x05"}) <= 3


@pytest.mark.parametrize("method", METHODS)
def test_everything_may_be_fixed(context, method):
    result = selection(context, series(columns=2), search={"method": method, "fixed": ["x00", "x01"]})
    assert [one.features for one in result.ranking] == [["x00", "x01"]]


def test_a_dataset_s_groups_can_be_searched(context):
    table, groups = series(), {"first": ["x00", "x01", "x02"], "second": ["x03", "x04", "x05"]}
    data = {"dataset": context.storage.save_dataset(table, Annotations(groups=groups)).id}
    result = selection(context, table, data, search={"groups": "dataset"}, importance={})
    assert (result.selected, result.subsets_evaluated) == (groups["first"], 3)
    assert [one.group for one in result.importance.groups] == ["first"]


def test_each_fold_filters_on_its_own_training_rows(context):
    table = series(2, columns=30, effects=[0.3])
    result = selection(context, table, search={"filter": {"keep": 4}, "max_size": 4}, **TWO_FOLDS)
    splits = splits_of(table, result)
    trains = [train for train, _ in [*splits, reference.split(table, result.holdout.start, np.inf)]]
    *passed, pool = (set(rows.filter(like="x").corrwith(rows.target).abs().nlargest(4).index) for rows in trains)
    assert passed[0] != pool == {name for one in result.ranking for name in one.features}
    for one in result.ranking:
        lineups = [*map(set, one.fold_features), set(one.features)]
        for (names, later), (kept, next_kept) in zip(pairwise(lineups), pairwise([*passed, pool]), strict=True):
            assert (len(names), names - kept, names & next_kept) == (len(later), set(), later & kept)
        parts = [
            (other, reference.predictions(train, other, names, {"type": "ridge"}))
            for (train, other), names in zip(splits, one.fold_features, strict=True)
        ]
        assert one.score == pytest.approx(reference.score("mse", parts), abs=1e-9)


@pytest.mark.parametrize("search", [{"filter": {"keep": 4}, "max_size": 2, "top": 10}, {"method": "lasso_path"}])
def test_a_fold_s_own_labels_do_not_choose_what_it_fits(context, search):
    table = series(2, columns=30, effects=[0.3])
    before = selection(context, table, search=search, **TWO_FOLDS)
    for number, fold in enumerate(before.folds):
        changed = table.assign(target=table.target.mask(table.time >= fold.start, 5 * table.x29))
        after = selection(context, changed, search=search, **TWO_FOLDS)
        assert "x29" in after.selected
        old, new = (sorted(one.fold_features[: number + 1] for one in each.ranking) for each in (before, after))
        assert old == new


def test_each_fold_follows_its_own_lasso_path(context):
    table = series(2, columns=30, effects=[0.3])
    result = selection(context, table, search={"method": "lasso_path", "min_size": 4}, **TWO_FOLDS)
    names, (winner,) = list(table.filter(like="x")), result.ranking
    for (train, other), chosen in zip(splits_of(table, result), winner.fold_features, strict=True):
        design, _ = reference.encoded(train, other, names)
        active = lars_path(design, np.array(train.target - train.target.mean()), method="lasso", max_iter=4)[1]
        assert chosen == [names[index] for index in sorted(active)]
    assert winner.fold_features[0] != winner.features
    assert any("`fold_features`" in note for note in result.notes)


@pytest.mark.parametrize("model", [{"type": "ridge"}, {"type": "lasso", "alpha": 0.02}, {"type": "logistic"}])
def test_the_kernels_follow_a_place_from_a_category_to_a_number(context, model):
    table = series(4, rows=200, columns=8, binary=True, effects=[0, 0, 1])
    table["kind"] = np.where((table.time < 40) & (table.target > 0), "early", np.array(["a", "b"])[table.time % 2])
    options = {"model": model, "validation": {"folds": 3, "train_window": 50}}
    every, best = (
        selection(context, table, search={"filter": {"keep": 5}, "top": top}, **options).ranking for top in (25, 2)
    )
    assert any("kind" in one.fold_features[0] and "kind" not in one.fold_features[-1] for one in every)
    assert [one.features for one in best] == [one.features for one in every[:2]]


def test_mutual_information_sees_a_curve_that_correlation_misses(context):
    table = series(rows=600, columns=12, effects=[0]).assign(target=lambda table: table.target + 2 * table.x07**2)
    search = {"filter": {"method": "mutual_information", "keep": 1}}
    assert selection(context, table, search=search).selected == ["x07"]


def test_mutual_information_is_the_plug_in_estimate_less_its_bias():
    random = np.random.default_rng(0)
    rare = (random.random(400) < 0.04) * 1.0
    target = (random.random(400) < 0.2 + 0.6 * rare) * 1.0
    expected = mutual_info_score(rare, target) - 1 / 800
    assert mutual_information(np.array([rare, 1 - rare]), target, np.ones(400)) == pytest.approx([expected] * 2)


@pytest.mark.parametrize(("units", "size"), [(7, 1), (7, 3), (6, 6), (9, 4)])
def test_batches_cover_the_combinations_in_order(units, size):
    expected = list(every_combination(range(units), size))
    for start in range(0, len(expected), 4):
        families = combinations(units, size, start, len(expected[start : start + 9]), fixed=())
        assert [tuple(row) for row in families.subsets(np.arange(len(families)))] == expected[start : start + 9]


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_the_plan_counts_the_subsets(context, method):
    request = request_for(context.storage, series(), search={"method": method, "fixed": ["x02"], "max_size": 4})
    assert plan(request, context.storage).subsets == run(request, context).subsets_evaluated


@pytest.mark.parametrize(
    ("model", "method"), [("logistic", "exhaustive"), ("ridge", "beam"), ("gradient_boosting", "forward")]
)
def test_shards_threads_and_row_order_change_nothing(storage, monkeypatch, model, method):
    table, stages, fractions = awkward_panel(5, binary=True, dates=80), [], []
    options = {
        "model": {"type": model} | ({"n_estimators": 2} if model == "gradient_boosting" else {}),
        "search": {"method": method, "max_size": 2, "top": 4},
        "luck": {"repeats": 2},
        "walk_forward": {"folds": 1},
        "importance": {},
        **TWO_FOLDS,
    }
    whole = selection(Context(storage, progress=fractions.append), table, **options)
    assert len(set(fractions)) > 10
    assert (np.diff(fractions) > -1e-12).all()

    def scatter_backwards(stage, count, shard, context):
        stages.append(stage)
        return [shard(index, replace(context, threads=2)) for index in reversed(range(count))][::-1]

    monkeypatch.setattr(sharding, "MAX_SHARDS", 3)
    for name in ("SHARD_SECONDS", "PREPARATIONS_PER_SHARD", "REPLAYS_PER_STAGE", "THREADED_SECONDS"):
        monkeypatch.setattr(sharding, name, 1e-9)
    split = selection(Context(storage, 2, scatterer=scatter_backwards), table.sample(frac=1, random_state=0), **options)
    assert stages == ["luck", "walk-forward", "search-1", "search-2"]
    assert split.model_dump(exclude={"provenance"}) == whole.model_dump(exclude={"provenance"})


def test_a_long_search_stores_its_stages_unless_the_replay_outweighs_them():
    def count(**costs):
        return len(sharding.stage_ranges(1000, **{"whole": 60, "preparation": 0.05, "replayed": 0} | costs))

    assert [count(seconds=1), count(seconds=21)] == [2, 22]
    assert [count(seconds=1, whole=1), count(seconds=0.1), count(seconds=3, replayed=5)] == [1, 1, 1]
