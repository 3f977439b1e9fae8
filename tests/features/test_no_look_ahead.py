"""Whatever the recipe, history that arrives later changes no earlier feature, and no label that was already known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas.problems import InvalidInput
from workers.features.layout import Layout

WINDOWS = st.integers(1, 6)
TIME_SERIES_STEPS = st.one_of(
    st.fixed_dictionaries(
        {"op": st.just("lags"), "lags": st.lists(st.integers(0, 3), min_size=1, max_size=2, unique=True)}
    ),
    st.fixed_dictionaries({"op": st.sampled_from(["difference", "log_difference", "return"]), "periods": WINDOWS}),
    st.fixed_dictionaries(
        {
            "op": st.just("trailing"),
            "statistic": st.sampled_from(["mean", "sum", "sd", "min", "max", "zscore"]),
            "window": WINDOWS | st.none(),
            "min_periods": st.just(1),
        }
    ),
    st.fixed_dictionaries(
        {"op": st.just("exponential"), "statistic": st.sampled_from(["mean", "sd"]), "halflife": WINDOWS}
    ),
)
JOINED_STEPS = TIME_SERIES_STEPS | st.sampled_from(
    [{"op": "rank"}, {"op": "zscore"}, {"op": "ratio", "other": "macro"}, {"op": "spread", "other": "book"}]
)
AGGREGATES = st.sampled_from(["last", "first", "mean", "sum", "sd", "max"])
RECIPES = st.fixed_dictionaries(
    {
        "calendar": st.sampled_from(["trading_day", "week", "month", "quarter"]),
        "steps": st.lists(JOINED_STEPS, min_size=1, max_size=3),
        "target": st.fixed_dictionaries(
            {
                "column": st.sampled_from(["price", "macro", "book"]),
                "type": st.sampled_from(["value", "change", "return", "sum"]),
                "horizon": st.integers(1, 3),
            }
        ),
    }
)
SOURCE_OPTIONS = st.tuples(
    *[
        st.fixed_dictionaries(
            {"steps": st.lists(TIME_SERIES_STEPS, max_size=1), "aggregate": st.fixed_dictionaries({"*": AGGREGATES})}
        )
    ]
    * 3
)


def history(seed):
    """Daily prices with holes, a monthly series dated by first days, and accounts that come late and get revised."""
    generator = np.random.default_rng(seed)
    prices = pd.MultiIndex.from_product(
        [pd.bdate_range("2019-01-01", "2021-12-31"), list("abc")], names=["date", "id"]
    ).to_frame(index=False)
    prices = prices.assign(price=generator.lognormal(size=len(prices))).sample(frac=0.9, random_state=seed)
    prices = prices[(prices.id != "c") | prices.date.between("2019-06-01", "2021-03-15")]
    macro = pd.DataFrame(
        {"date": pd.date_range("2018-01-01", periods=48, freq="MS"), "macro": generator.lognormal(size=48)}
    )
    books = pd.MultiIndex.from_product(
        [pd.date_range("2018-03-31", periods=16, freq="QE"), list("ab")], names=["date", "id"]
    ).to_frame(index=False)
    books = pd.concat([books, books.sample(frac=0.3, random_state=seed)])
    books = books.assign(
        book=generator.lognormal(size=len(books)),
        out=books.date + pd.to_timedelta(generator.permutation(150)[: len(books)] + 1, "D"),
    )
    return prices, macro, books


def known_by(cut, prices, macro, books):
    """Worked out here, without the code under test: the monthly series comes out ten days after its month."""
    published = macro.date + pd.offsets.MonthEnd() + pd.Timedelta(days=10)
    return prices[prices.date <= cut], macro[published <= cut], books[books.out <= cut]


def compare_with_cut(build, seed, cut, recipe, options):
    specs = [{"entity": "id"}, {"delay": "P10D"}, {"entity": "id", "published": "out"}]

    def table(frames, **recipe):
        sources = [(frame, spec | extra) for frame, spec, extra in zip(frames, specs, options, strict=True)]
        return build(*sources, features=["*"], **recipe).set_index(["time", "id"])

    frames = history(seed)
    try:
        full = table(frames, **recipe)
        early = table(known_by(cut, *frames), **recipe)
    except InvalidInput as error:
        if "No row has a target" not in error.detail:
            raise
        recipe = recipe | {"target": None}
        full, early = table(frames, **recipe), table(known_by(cut, *frames), **recipe)
    features, full = full.attrs["result"].roles.features, full.loc[:cut]
    assert full[features].notna().any(axis=None)
    pd.testing.assert_frame_equal(early.loc[:cut][features], full[features], rtol=1e-12, atol=1e-12)
    if recipe["target"]:
        known = full[full.label_available <= cut]
        pd.testing.assert_series_equal(early.target[known.index], known.target, rtol=1e-12)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 1000), day=st.integers(0, 700), recipe=RECIPES, options=SOURCE_OPTIONS)
def test_cutting_the_history_changes_no_earlier_cell(build, seed, day, recipe, options):
    steps = [step | {"name": f"{{column}}_{number}"} for number, step in enumerate(recipe["steps"])]
    steps[0]["columns"] = ["*"]
    cut = pd.Timestamp("2020-01-01") + pd.Timedelta(days=day)
    compare_with_cut(build, seed, cut, recipe | {"steps": steps}, options)


def test_the_comparison_catches_a_step_that_looks_ahead(build, monkeypatch):
    monkeypatch.setattr(Layout, "earlier", Layout.later)
    recipe = {"calendar": "month", "steps": [{"op": "difference"}], "target": None}
    with pytest.raises(AssertionError, match="different"):
        compare_with_cut(build, 0, pd.Timestamp("2020-06-30"), recipe, [{}] * 3)
