"""The opening sentence claims what the numbers support, and no more."""

import pytest

from schemas.fingerprint import Approximation
from schemas.leakage import Evidence
from service.reports import comparison, fingerprint, leakage, selection
from service.reports.wording import listed, number


def test_a_real_driver_is_reported_as_holding_up(selected):
    finding = selection.finding(selected)
    assert finding.tone == "good"
    assert finding.headline == (
        "The subset “a” scored best of 3 tried; it beat the baseline on the holdout, "
        "and luck is an unlikely explanation for its validation score (p = 0.025)."
    )


@pytest.mark.parametrize(
    ("part", "change", "tone", "words"),
    [
        ("holdout", {"gain": 0.0, "interval": (-1, 1)}, "bad", "no better than the baseline on the holdout"),
        ("holdout", {"interval": (0.0, 9)}, "doubtful", "is within noise, though"),
        ("holdout", {"interval": None}, "doubtful", "too few dates"),
        ("holdout", {"gain": None, "interval": None, "score": None}, "doubtful", "is undefined"),
        ("holdout", {"looks": 7}, "doubtful", "a holdout that has had 7 looks"),
        ("holdout", None, "doubtful", "no holdout was kept"),
        ("luck", {"p_value": 0.05}, "good", "unlikely explanation"),
        ("luck", {"p_value": 0.051}, "doubtful", "though luck is not ruled out"),
        ("luck", {"p_value": None}, "doubtful", "luck could not be tested"),
        ("luck", None, "doubtful", "luck was not tested"),
    ],
)
def test_each_doubt_about_a_selection_is_in_its_headline(selected, part, change, tone, words):
    setattr(selected, part, change and getattr(selected, part).model_copy(update=change))
    finding = selection.finding(selected)
    assert finding.tone == tone
    assert words in finding.headline


@pytest.mark.parametrize(("metric", "tone"), [("mse", "good"), ("brier", "good"), ("auc", "bad"), ("rank_ic", "bad")])
def test_a_score_below_the_baseline_is_read_by_the_metrics_direction(selected, metric, tone):
    selected.metric = metric
    finding = selection.finding(selected)
    assert finding.tone == tone
    assert ("did not beat the baseline in validation" in finding.headline) == (tone == "bad")


def test_an_audit_that_found_nothing_is_no_clean_bill(audited):
    ran = sum(check.status == "passed" for check in audited.checks)
    finding = leakage.finding(audited)
    assert finding.tone == "neutral"
    assert finding.headline == f"The {ran} checks that ran found nothing, which does not prove that nothing leaks."
    assert finding.points[0].startswith(f"{len(audited.checks) - ran} checks could not run")


def test_a_suspect_is_never_named_as_proved(audited):
    check = audited.checks[0]
    check.status, check.evidence = "suspicious", [Evidence(status="suspicious", features=["b"], detail="")]
    assert leakage.finding(audited).headline.startswith("No leak was proved, but 1 of")
    check.status = "violation"
    check.evidence.insert(0, Evidence(status="violation", features=["a"], detail=""))
    assert leakage.finding(audited).headline.endswith("proved a fault, involving “a”.")


def with_effects(result, sizes, *, pair=0.0, higher_order=0.0):
    for effect, size in zip(result.effects, sizes, strict=True):
        effect.linear, effect.nonlinear = size, 0.0
    result.pairs = [result.pairs[0].model_copy(update={"features": ("b", "c"), "effect": pair})]
    result.intercept, result.higher_order = 1.0, higher_order
    return fingerprint.Fingerprint.model_validate_json(result.model_dump_json())


@pytest.mark.parametrize(
    ("sizes", "rest", "words"),
    [
        ([1, 3, 2], {}, "leans most on “b”."),
        ([1, 2.99, 3], {}, "leans most on “c” and “b”, about equally."),
        ([0, 0, 0], {"pair": 1}, "leans most on the interaction of “b” and “c”."),
        ([1, 0, 0], {"higher_order": 2}, "has a higher-order remainder larger"),
        ([1e-17, 0, 0], {"pair": 1e-16}, "shows no effect of any feature"),
    ],
)
def test_a_fingerprint_names_what_the_model_leans_on(explained, sizes, rest, words):
    assert fingerprint.finding(with_effects(explained, sizes, **rest)).headline.startswith(f"The model {words}")


def test_an_estimate_ranks_nothing_within_its_error(explained):
    explained.exact = False
    explained.approximation = Approximation(error=0.3, relative_error=0.1, grid=8, background_rows=16)
    finding = fingerprint.finding(with_effects(explained, [1, 3, 2]))
    assert finding.headline.endswith("“b” and “c”, which are too close to rank; these effects are not exact.")
    assert "Each effect may be off by an estimated 0.3, or 10% of the largest." in finding.points


@pytest.mark.parametrize("in_sample", [True, None])
def test_returns_are_out_of_sample_only_where_that_is_known(explained, in_sample):
    assert "100 dates out of sample, the rule" in " ".join(fingerprint.finding(explained).points)
    explained.attribution.out_of_sample = None
    for dated in explained.attribution.series:
        dated.in_sample = in_sample
    points = " ".join(fingerprint.finding(explained).points)
    assert f"100 dates {'' if in_sample else 'possibly '}in sample, which flatters" in points
    assert "out of sample" not in points


def test_models_in_different_units_are_not_compared_by_size(explained):
    other = explained.model_copy(deep=True)
    results = {"one": explained, "other": other}
    assert comparison.finding(results).headline == "Each of the 2 models leans most on “a”."
    assert all("domainMax" in str(chart.spec) for chart in comparison.effects(results).values())
    other.scale = "log_odds"
    assert "Compare shapes, not sizes." in comparison.finding(results).points[0]
    assert not any("domainMax" in str(chart.spec) for chart in comparison.effects(results).values())


def test_numbers_and_lists_read_plainly():
    values = [None, -0.0, 0.184626, 1234567.8, 9999.9, 1.5e-9]
    assert [number(value) for value in values] == ["\N{EN DASH}", "0", "0.1846", "1,234,568", "10,000", "1.5e-09"]
    assert listed(list("abcdef")) == "“a”, “b”, “c” and 3 more"
    assert listed(["a\u202eb\n"]) == r"“a\u202eb\n”"
