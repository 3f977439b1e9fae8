import numpy as np
import pytest

from tests.selection.reference import selection
from workers.models.predict import predict
from workers.models.store import load_model
from workers.tables.feature_matrix import Features

FEATURES = ["indicator_lag1", "market", "noise", "indicator_change"]
OPTIONS = {
    "validation": {"folds": [{"start": start, "end": start + 20} for start in (120, 140, 160)]},
    "holdout": {"start": 180},
    "inspect": "all",
    "importance": {"block": 6, "repeats": 20},
    "seed": 502,
}


@pytest.fixture
def table(example):
    return example.rename(columns={"origin": "time"})


@pytest.fixture
def result(context, table):
    return selection(context, table, **OPTIONS)


def test_the_ranking_and_the_holdout(result):
    assert result.subsets_evaluated == 14
    assert [(fold.train_rows, fold.validation_rows) for fold in result.folds] == [(116, 20), (136, 20), (156, 18)]
    assert [one.features for one in result.ranking[:3]] == [FEATURES[:1], FEATURES[:2], [FEATURES[0], "noise"]]
    assert [one.score for one in result.ranking[:3]] == pytest.approx([0.184626, 0.185155, 0.187069], abs=2e-6)
    holdout = result.holdout
    assert holdout.rows == 59
    scores = [holdout.score, holdout.baseline_score, holdout.metrics["log_loss"]]
    assert scores == pytest.approx([0.181867, 0.184059, 0.544879], abs=2e-6)
    assert "Validation rows left out because their labels arrive after the holdout starts: 2." in result.notes


def test_the_importance(result):
    assert result.importance.base_score == pytest.approx(0.202996, abs=2e-6)
    expected = [(0.013088, 0.008809), (0.001347, 0.001254), (-0.002349, 0.003664), (0.003135, 0.009403)]
    np.testing.assert_allclose([(one.mean, one.sd) for one in result.importance.features], expected, atol=2e-6)


def test_the_coefficients(result, table):
    fits = result.stability.coefficients
    expected = [[0.3653, 0.1081, 0.2479, 0.6207], [0.5984, 0.0168, 0.2184, 0.5872], [0.4865, -0.0238, 0.0194, 0.5245]]
    assert [fit.cutoff for fit in fits] == [120, 140, 160]
    np.testing.assert_allclose([[fit.standardized[name] for name in FEATURES] for fit in fits], expected, atol=1e-4)
    train = table[table.label_available <= 120]
    raw = np.array([fits[0].raw[name] for name in FEATURES])
    np.testing.assert_allclose(raw * train[FEATURES].std(ddof=0), expected[0], atol=1e-4)
    # An unpenalised intercept makes the mean probability equal the event rate.
    assert np.mean(1 / (1 + np.exp(-fits[0].intercept - train[FEATURES] @ raw))) == pytest.approx(train.target.mean())
    assert result.stability.sign_changes == {"indicator_lag1": 0, "market": 1, "noise": 0, "indicator_change": 0}


@pytest.mark.parametrize("search", [{}, {"filter": {"keep": 2}}, {"method": "lasso_path"}])
def test_the_future_changes_nothing_but_the_holdout(context, table, search):
    options = OPTIONS | {"search": search, "luck": {"repeats": 5}, "walk_forward": {"folds": 2}}
    changed = table.copy()
    changed.loc[table.time >= 180, FEATURES] += 50
    changed.loc[table.label_available > 180, "target"] = 1 - table.target
    before, after = (selection(context, one, **options).model_dump() for one in (table, changed))
    assert {field for field in before if before[field] != after[field]} == {"holdout", "predictions", "provenance"}


@pytest.mark.parametrize("model", ["logistic", "lasso", "gradient_boosting"])
def test_the_stored_predictions_give_the_scores_and_match_the_stored_model(context, table, model):
    options = {"type": model} | ({"n_estimators": 5} if model == "gradient_boosting" else {})
    result = selection(context, table, **OPTIONS, model=options)
    stored = context.storage.read_frame(result.predictions)
    errors = ((stored.prediction - stored.target) ** 2).groupby(stored.part).mean()
    assert errors.to_dict() == pytest.approx({"validation": result.ranking[0].score, "holdout": result.holdout.score})
    assert stored.time.tolist() == [*range(120, 178), *range(180, 239)]
    features = Features.from_frame(table, result.selected, np.flatnonzero(table.time >= 180))
    frozen = predict(load_model(context.storage, result.model), features)
    np.testing.assert_allclose(frozen, stored.prediction[stored.part == "holdout"], atol=1e-12)
    assert context.storage.model(result.model).training_end == 180


def test_only_a_different_selection_is_a_new_look(context, table):
    def looks(**changes):
        return selection(context, table, **OPTIONS | changes).holdout.looks

    assert [looks(), looks(), looks(inspect="selected", seed=1, search={"top": 3})] == [1, 1, 1]
    assert [looks(model={"type": "logistic", "C": 2}), looks(search={"max_size": 2}), looks()] == [2, 3, 3]
    assert looks(holdout={"start": 200}) == 1
