import numpy as np
import pytest

from tests.fingerprint.bench import largest_error
from tests.fingerprint.hard_cases import hard_case
from tests.fingerprint.reference import reference
from workers.fingerprint import costs

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def never_small_enough_to_be_exact(monkeypatch):
    monkeypatch.setattr(costs, "EXACT_SECONDS", 0)


def repeated(frame, distinct):
    """Many rows but few distinct ones, so that the reference stays affordable. Rare rows stay rare."""
    odd = (frame["rare"] > 0) | (frame["lognormal"] > frame["lognormal"].quantile(0.999))
    small = frame.loc[[*frame.index[odd][:20], *frame.index[~odd]][:distinct]].reset_index(drop=True)
    copies = np.where(small.index < 20, 3, 200)
    return small, copies, small.loc[small.index.repeat(copies)]


@pytest.mark.parametrize(
    ("signal", "model"),
    [
        ("fat tails", "network"),
        ("rare dummy", "network"),
        ("three-way", "boosted classifier"),
        ("mostly zero", "logistic"),
    ],
)
def test_the_default_is_within_two_percent_and_within_its_own_estimate(bench, signal, model):
    frame, fitted = hard_case(signal, model, rows=3000, seed=1)
    small, copies, table = repeated(frame, 70)
    predict = fitted.predict if model == "network" else lambda rows: fitted.predict_proba(rows)[:, 1]
    result = bench.run(table, fitted)
    assert not result.exact
    assert largest_error(result, reference(predict, small, copies)) <= result.approximation.relative_error <= 0.02
    np.testing.assert_allclose(bench.components(result)["prediction"], predict(table), atol=1e-9)


@pytest.fixture(scope="module")
def network(bench):
    frame, fitted = hard_case("fat tails", "network", rows=3000, seed=0)
    return frame, bench.upload(fitted)


def effects(result):
    return [effect.linear for effect in result.effects] + [pair.effect for pair in result.pairs]


def test_a_stated_grid_and_background_are_kept_and_their_error_is_owned(bench, network):
    rough, good = bench.run(*network, grid=4, background_rows=32), bench.run(*network)
    assert (rough.approximation.grid, rough.approximation.background_rows) == (4, 32)
    assert rough.approximation.error > abs(rough.effects[1].linear - good.effects[1].linear)
    assert rough.approximation.relative_error > 0.02
    assert "Raise `grid`" in " ".join(rough.notes)


def test_the_sample_depends_on_the_seed_and_not_on_the_order_of_rows(bench, network):
    frame, model = network
    options = {"grid": 8, "background_rows": 100}
    first = effects(bench.run(frame, model, **options))
    assert effects(bench.run(frame[::-1], model, **options)) == pytest.approx(first, rel=1e-9)
    assert effects(bench.run(frame, model, seed=1, **options)) != pytest.approx(first, rel=1e-9)


def test_values_too_close_to_divide_by_stay_on_the_grid(bench, network):
    frame, model = network
    result = bench.run(frame.assign(normal=frame["normal"] * 1e-320), model, grid=8, background_rows=32)
    assert result.effects[0].linear + result.effects[0].nonlinear == pytest.approx(0, abs=1e-12)


def test_a_shortlist_keeps_the_strongest_pairs(bench):
    frame, _ = hard_case("fat tails", "logistic", rows=1500, seed=0)
    frame[[f"noise_{index}" for index in range(8)]] = np.random.default_rng(0).normal(size=(len(frame), 8))
    frame["y"] = 3 * frame["normal"] + 2 * frame["noise_3"] > 0
    result = bench.run(frame, {"type": "logistic"}, {"target": "y"}, pairs={"top": 1})
    assert [pair.features for pair in result.pairs] == [("normal", "noise_3")]
    assert "shortlisted" in " ".join(result.notes)
