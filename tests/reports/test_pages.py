"""Pages of results that are very large, degenerate or missing parts."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from schemas.leakage import Evidence, Plot, Sample, Study, Trace
from schemas.problems import Conflict
from service.reports import fingerprint_charts, selection_charts, vega
from service.reports.kinds import report
from tests.reports.browser import chromium, drawn_charts, unfold


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser):
    visit = browser.afresh()

    def show(kind, result):
        visit.page.set_content(report("0" * 32, kind, result.model_dump_json().encode()).html)
        return visit.page

    yield show
    assert visit.complaints == visit.requests == []


def test_600_features_leave_a_short_page_that_unfolds(show, analyse):
    random = np.random.default_rng(2)
    table = pd.DataFrame(random.normal(size=(60, 600))).add_prefix("industrial_production_log_difference_lag")
    table = table.assign(t=np.arange(60), y=table.iloc[:, 599])
    page = show("fingerprint", analyse("fingerprint", table, model={"type": "ridge"}, pairs={"top": 0}))
    charts = drawn_charts(page)
    assert len(charts) == 1 + 9
    assert "industrial_production_log_difference_lag599" in charts["Linear and nonlinear effects"]
    assert page.evaluate("document.body.scrollHeight") < 2500
    assert page.locator(".chart").count() == 1 + 600
    page.get_by_text("Every feature as a table").click()
    assert page.locator("details[open] tbody tr").count() == 600


def test_a_selection_without_its_optional_parts(show, analyse, table):
    forest = {"type": "random_forest", "n_estimators": 2}
    options = {"holdout": None, "importance": None, "luck": None, "validation": {"folds": 1}}
    page = show("selection", analyse("selection", table, model=forest, data={"features": ["a"]}, **options))
    assert len(drawn_charts(page)) == 2
    assert "was the only one tried" in page.inner_text("h1")
    assert "None" not in page.inner_text("main")


def test_a_selection_with_undefined_numbers(show, selected):
    selected.holdout = selected.holdout.model_copy(update={"score": None, "gain": None, "interval": None})
    selected.luck.p_value = selected.ranking[1].score = selected.importance.features[0].mean = None
    page = show("selection", selected)
    unfold(page)
    assert len(drawn_charts(page)) == 4
    assert "None" not in page.inner_text("main")


def test_a_constant_model_has_nothing_to_curve(show, analyse, table):
    page = show("fingerprint", analyse("fingerprint", table.assign(a=1.0, b=2.0, c=3.0), model={"type": "ridge"}))
    assert "shows no effect" in page.inner_text("h1")
    assert list(drawn_charts(page)) == ["Linear and nonlinear effects"]


def test_every_kind_of_evidence_draws_and_the_folded_wait(show, audited):
    axes = {"number": [1, 2.5], "date": ["2020-01-01", "2020-01-03T00:00:00+09:00"], "text": ["__proto__", "b"]}
    plots = [
        Plot(mark=mark, x_type=kind, x_title=kind, y_title=mark, traces=[Trace(name="valueOf", x=x, y=[1, 2])] * 2)
        for mark in ("line", "point", "bar")
        for kind, x in axes.items()
    ]
    samples = [Sample(time=None, entity=None, values={"items": None, "<td>": 1.5})]
    check = audited.checks[0]
    check.status = "suspicious"
    check.evidence = [Evidence(status="suspicious", features=[], detail="`", plot=p, samples=samples) for p in plots]
    audited.strength = []
    audited.studies = [Study(shortcuts=[], selected=["a"], metric="mse", score=1, baseline_score=2, holdout_score=None)]
    page = show("leakage", audited)
    assert len(drawn_charts(page)) == page.locator(".chart svg").count() == 3
    unfold(page)
    charts = drawn_charts(page)
    assert len(charts) == 9
    assert "__proto__" in charts["bar by text"]
    assert charts["line by date"][0] == "2020"
    assert {"2020-01-02", "2020-01-03"} <= set(charts["line by date"])


def test_bars_are_as_long_as_their_effects(show, explained):
    for effect, (linear, nonlinear) in zip(explained.effects, [(1, 1), (4, 2), (0.5, 3)], strict=True):
        effect.linear, effect.nonlinear = linear, nonlinear
    page = show("fingerprint", explained)
    assert [text for text in drawn_charts(page)["Linear and nonlinear effects"] if text in "abc"] == ["b", "c", "a"]
    bars = page.locator(".chart").first.locator(".role-mark > *")
    widths = np.array(bars.evaluate_all("bars => bars.map(bar => bar.getBBox().width)"))
    assert 4 * widths / widths[0] == pytest.approx([4, 2, 0.5, 3, 1, 1], abs=0.02)


def test_thinned_returns_still_sum_every_date(explained):
    first = explained.attribution.series[0]
    explained.attribution.series = [first.model_copy(update={"time": time, "total": 0.5}) for time in range(5000)]
    line = fingerprint_charts.running_sum(explained.attribution, "total", "", "")
    assert len(line.x) == 1000
    assert line.y == [0.5 * (time + 1) for time in line.x]
    assert line.x[-1] == 4999


@pytest.mark.parametrize("gains", [[-1.0, 0.0, 0.01, 3.0], [0.0], [2e-9, 2e-9]])
def test_the_luck_histogram_holds_every_rerun(selected, gains):
    test = selected.luck.model_copy(update={"rerun_gains": gains, "gain": gains[0]})
    bins = selection_charts.luck(test).spec["layer"][0]["data"]["values"]
    assert sum(one["reruns"] for one in bins) == len(gains)
    assert all(any(one["gain"] - 1e-12 <= gain <= one["until"] + 1e-12 for one in bins) for gain in gains)


@pytest.mark.parametrize(("folder", "bundlings"), [("cache", 1), ("file/cache", 2)])
def test_the_bundle_is_kept_where_the_cache_can_be_written(tmp_path, monkeypatch, folder, bundlings):
    calls = []
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / folder))
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: calls.append(1) or SimpleNamespace(stdout=b"script"))
    assert [vega._cached_script.__wrapped__() for _ in range(2)] == ["script", "script"]
    assert len(calls) == bundlings


def test_a_result_from_another_release_is_refused_with_a_way_out(selected):
    with pytest.raises(Conflict, match="run the job again"):
        report("0" * 32, "selection", selected.model_dump_json(exclude={"folds"}).encode())


def test_reports_load_no_heavy_library():
    program = "import sys, service.reports.kinds; print({'numba', 'sklearn', 'vl_convert'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
