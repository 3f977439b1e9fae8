import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.fingerprint.bench import largest_error
from tests.fingerprint.reference import reference


def test_timing_the_equity_premium_earns_what_scikit_learn_would(bench, real_data):
    raw = pd.read_csv(real_data / "goyal_welch_monthly_2018.csv", thousands=",", encoding="utf-8-sig")
    features = raw[["b/m", "tbl", "ntis", "svar"]].assign(dp=np.log(raw["D12"] / raw["Index"])).dropna()
    premium = (raw["CRSP_SPvw"] - raw["Rfree"]).shift(-1)
    table = features.assign(month=raw["yyyymm"], premium=premium).reset_index(drop=True)
    result = bench.run(
        table,
        {"type": "ridge"},
        {"time": "month", "target": "premium", "label_delay": 1},
        attribution={"returns": "premium", "rule": {"type": "threshold"}, "periods_per_year": 12},
    )
    earned = []
    for fold in result.attribution.folds:
        train, test = table[table["month"] < fold.start], table[table["month"].between(fold.start, fold.end, "left")]
        model = make_pipeline(StandardScaler(), Ridge()).fit(train[features.columns], train["premium"])
        earned += list(((model.predict(test[features.columns]) > 0) * test["premium"]).dropna())
    assert [row.total for row in result.attribution.series] == pytest.approx(earned)
    assert result.attribution.summary.linear.mean == pytest.approx(12 * np.mean(earned))


def test_a_classifier_on_categories_is_within_two_percent(bench, real_data):
    raw = pd.read_csv(real_data / "bank_marketing.csv", sep=";")
    frame = raw[["month", "contact", "poutcome", "previous"]].astype(
        dict.fromkeys(["month", "contact", "poutcome"], "category")
    )
    model = LGBMClassifier(n_estimators=30, verbose=-1, n_jobs=1).fit(frame, raw["y"])
    counts = frame.value_counts().loc[lambda count: count > 0]
    expected = reference(lambda rows: model.predict_proba(rows)[:, 1], counts.index.to_frame(index=False), counts)
    assert largest_error(bench.run(frame, model), expected) < 1e-9
    sampled = bench.run(frame, model, background_rows=2000)
    assert largest_error(sampled, expected) < min(0.02, sampled.approximation.relative_error)
