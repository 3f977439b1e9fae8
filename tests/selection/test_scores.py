"""The kernels against scikit-learn, and the search against scoring every subset."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier

from tests.selection import reference
from tests.selection.reference import awkward_panel, request_for, selection, series, splits_of, validate
from workers.selection import costs, scorers
from workers.selection.backtest import Backtest
from workers.selection.families import combinations
from workers.selection.filters import make_pool
from workers.selection.metrics import Yardstick
from workers.selection.procedure import Groundwork
from workers.selection.setup import prepare

LOGISTIC, RIDGE, LASSO = {"type": "logistic", "C": 3}, {"type": "ridge", "alpha": 0.5}, {"type": "lasso", "alpha": 0.02}
CASES = [
    *((LOGISTIC, metric) for metric in ("brier", "log_loss", "auc", "mae", "rank_ic")),
    *((model, metric) for model in (RIDGE, LASSO) for metric in ("mse", "mae", "rank_ic", "auc")),
]


def kernel_losses(context, table, size, *, roughly=False, **options):
    """Every subset of one size as the search's kernels score it, and as single fits do."""
    study = prepare(request_for(context.storage, table, **options), context.storage).study
    groundwork = Groundwork.of(study, context)
    backtest, pool = Backtest(study, groundwork.designs), make_pool(study, groundwork.designs)
    count = len(reference.subsets(range(pool.free), size)) - len(reference.subsets(range(pool.free), size - 1))
    families = combinations(pool.free, size, 0, count, fixed=tuple(range(pool.free, len(pool.units))))
    found = scorers.make_scorer(backtest, pool, groundwork.layouts, costs.Costs(study))(families, roughly=roughly)
    single = [backtest.losses(backtest.signals(pool.by_fold(one))) for one in families.subsets(np.arange(count))]
    return found, np.array(single).T, backtest.masses.sum()


@pytest.mark.parametrize(("model", "metric"), CASES)
@settings(max_examples=2, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 10**6))
def test_scores_match_scikit_learn_on_awkward_panels(context, model, metric, seed):
    table = awkward_panel(seed, binary=model is LOGISTIC or metric == "auc")
    if model is LASSO:
        # The lasso can have many optima on a category, which differ only at a level unseen in training.
        table = table.replace({"sector": {"new": "mine"}})
    options = {"model": model, "metric": metric, "validation": {"folds": 2}, "holdout": {"start": 34}}
    result = selection(context, table, **options, search={"max_size": 6, "top": 63})
    splits = splits_of(table, result)
    for one in result.ranking[seed % 16 :: 16]:
        assert one.score == pytest.approx(validate(splits, one.features, model, metric), abs=1e-7), one.features
    assert result.baseline_score == pytest.approx(validate(splits, [], model, metric), abs=1e-9)
    holdout = [reference.split(table, 34, np.inf)]
    assert result.holdout.score == pytest.approx(validate(holdout, result.selected, model, metric), abs=1e-7)
    found, single, mass = kernel_losses(context, table, 2 + seed % 4, **options)
    np.testing.assert_allclose(found.values / mass, single / mass, atol=1e-9)


@pytest.mark.parametrize("gram_bytes", [0, 1e9])
@pytest.mark.parametrize("model", [RIDGE, LASSO, {"type": "ridge", "alpha": 1e-8}])
@pytest.mark.parametrize("search", [{}, {"fixed": ["x03"]}, {"groups": {"g": ["x01", "x04", "x06"]}}])
def test_least_squares_kernels_match_single_fits(context, monkeypatch, gram_bytes, model, search):
    monkeypatch.setattr(costs, "GRAM_BYTES", gram_bytes)
    table = series(columns=7).assign(twin=lambda table: table.x00, flat=1.0)
    found, single, mass = kernel_losses(context, table, 4, model=model, search=search, validation={"folds": 1})
    np.testing.assert_allclose(found.values / mass, single / mass, atol=1e-9)


@pytest.mark.parametrize("metric", ["brier", "log_loss", "mae"])
@pytest.mark.parametrize("tolerance", [scorers.SCREENING_TOLERANCE, 0.4])
def test_a_rough_loss_is_within_its_error_bound(context, monkeypatch, metric, tolerance):
    monkeypatch.setattr(scorers, "SCREENING_TOLERANCE", tolerance)
    table = series(columns=9, binary=True).assign(x08=lambda table: table.x08**3)
    found, converged, _ = kernel_losses(context, table, 3, roughly=True, metric=metric, validation={"folds": 2})
    gaps = np.abs(found.values - converged)
    assert gaps.max() > 1e-7
    assert (gaps <= found.errors + 1e-10).all()


@pytest.mark.parametrize(("binary", "metric"), [(True, "brier"), (True, "auc"), (False, "mse")])
def test_a_short_ranking_is_the_head_of_the_full_one(context, binary, metric):
    table = series(3, columns=9, binary=binary, effects=[0.2]).assign(flat=0.0, twin=lambda table: table.x00)
    options = {"metric": metric, "validation": {"folds": 2}}
    short, full = (selection(context, table, search={"top": top}, **options) for top in (4, 1000))
    assert len(full.ranking) == full.subsets_evaluated == 231
    assert short.ranking == full.ranking[:4]
    assert short.stability.fold_winners == full.stability.fold_winners
    best = max if metric == "auc" else min
    for fold, winner in enumerate(full.stability.fold_winners):
        scores = {tuple(one.features): one.fold_scores[fold] for one in full.ranking}
        assert scores[tuple(winner)] == pytest.approx(best(scores.values()), abs=1e-10)


@pytest.mark.parametrize("strength", [1, 1e4])
def test_perfect_separation_and_rare_events_converge(context, strength):
    table = series(rows=200, columns=3).assign(
        target=lambda table: (table.x00 > table.x00[:60].nlargest(3).min() - 0.01) * 1
    )
    model = {"type": "logistic", "C": strength}
    result = selection(context, table, model=model, validation={"folds": 2})
    for one in result.ranking:
        assert one.score == pytest.approx(validate(splits_of(table, result), one.features, model, "brier"), abs=1e-7)


def test_ties_go_to_fewer_features_and_then_to_the_names(context):
    table = series(columns=1, effects=[1.0]).assign(flat=2.0, copy=lambda table: 3 * table.x00 + 1)
    result = selection(context, table, model={"type": "lasso"})
    expected = [
        ["copy"],
        ["x00"],
        ["flat", "copy"],
        ["x00", "copy"],
        ["x00", "flat"],
        ["x00", "flat", "copy"],
        ["flat"],
    ]
    assert [one.features for one in result.ranking] == expected
    assert [one.tied for one in result.ranking] == [True] * 6 + [False]


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    ("kind", "library", "options"),
    [
        ("random_forest", RandomForestClassifier, {"n_estimators": 4, "max_depth": 2, "max_features": 1.0}),
        ("mlp", MLPClassifier, {"hidden_layer_sizes": [4], "alpha": 0.1, "max_iter": 5}),
    ],
)
def test_trees_and_networks_score_as_scikit_learn_s(context, kind, library, options):
    table, options = series(columns=2, binary=True), options | ({} if kind == "mlp" else {"min_samples_leaf": 5})
    result = selection(context, table, model={"type": kind, **options}, validation={"folds": 2}, seed=7)
    for one in result.ranking:
        parts = []
        for train, other in splits_of(table, result):
            known, new = reference.encoded(train, other, one.features)
            parts.append((other, library(**options, random_state=7).fit(known, train.target).predict_proba(new)[:, 1]))
        assert one.score == pytest.approx(reference.score("brier", parts), abs=1e-7)


@pytest.mark.parametrize("shape", ["smooth", "tied", "outlier"])
def test_rank_ic_is_spearman_s_correlation(context, shape):
    table = series(rows=1500, columns=2).assign(entity=np.arange(1500) % 500, time=np.arange(1500) // 500)
    values = {"smooth": table.x00, "tied": table.x00.round(), "outlier": table.x00.mask(table.entity == 3, 1e12)}[shape]
    request = request_for(context.storage, table, validation={"folds": 1}, holdout=None)
    yardstick = Yardstick.of("rank_ic", prepare(request, context.storage).study.rows, np.arange(1500))
    expected = [spearmanr(values[table.time == time], table.target[table.time == time])[0] for time in range(3)]
    assert -yardstick.loss(np.array(values)) / yardstick.mass == pytest.approx(np.mean(expected), abs=1e-12)
