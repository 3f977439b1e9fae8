"""Reports over HTTP, and in a real browser."""

import html

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.reports.browser import chromium, drawn_charts, unfold

NAMES = ["</script><i id=x>", "__proto__", "a.b[0]'\"\\", "{{7*7}}<!--&amp;", "constructor"]
TARGET = "<b id=x>y</b>"
UNKNOWN = "0" * 32


def submit(client, request):
    return client.http.post("/v1/jobs", json=request).raise_for_status().json()["id"]


def finish(client, request):
    job_id = submit(client, request)
    job = client.http.get(f"/v1/jobs/{job_id}", params={"wait": 300}).json()
    assert job["status"] == "succeeded", job["error"]
    return job_id


def get_report(client, job_id, **query):
    return client.http.get(f"/v1/jobs/{job_id}/report", params=query)


@pytest.fixture(scope="module")
def data(client):
    random = np.random.default_rng(0)
    first, second, third = random.normal(size=(3, 150))
    target = 0.01 * (first + second + first * second + random.normal(size=150))
    columns = [first, second, third, random.choice(["toString", "<i id=x>"], 150), 100 * target]
    table = pd.DataFrame(dict(zip(NAMES, columns, strict=True)))
    table = table.assign(month=pd.date_range("2001-01-01", periods=150, freq="MS"), **{TARGET: target})
    return {"dataset": client.upload_dataset(table), "time": "month", "target": TARGET, "label_delay": 1}


@pytest.fixture(scope="module")
def jobs(client, data):
    honest = data | {"features": NAMES[:4]}
    attribution = {"returns": TARGET, "rule": {"type": "sign"}, "validation": {"folds": 2}}
    trees = {"type": "gradient_boosting", "n_estimators": 20, "min_samples_leaf": 5}
    fingerprint = {"kind": "fingerprint", "data": honest, "attribution": attribution, "surfaces": 2}
    requests = {
        "selection": {"kind": "selection", "data": honest, "inspect": "all", "luck": {"repeats": 19}},
        "leakage": {"kind": "leakage", "data": data, "search": {"max_size": 1}},
        "fingerprint": fingerprint | {"model": trees, "by_period": 2},
        "ridge": fingerprint | {"model": {"type": "ridge"}, "data": data | {"features": NAMES[:2]}},
        "features": {"kind": "features", "sources": [{"dataset": data["dataset"], "delay": 0}]},
    }
    return {name: finish(client, request) for name, request in requests.items()}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    return browser.afresh()


def open_offline(visit, response, folder):
    file = folder / "report.html"
    file.write_bytes(response.raise_for_status().content)
    visit.page.goto(file.as_uri())
    unfold(visit.page)
    charts = drawn_charts(visit.page)
    assert visit.complaints == []
    assert visit.requests == [file.as_uri()]
    assert visit.page.locator("#x").count() == 0
    return charts


def test_a_selection_shows_awkward_names_as_text(client, jobs, visit, tmp_path):
    charts = open_offline(visit, get_report(client, jobs["selection"]), tmp_path)
    assert len(charts) == 6
    assert set(NAMES[:4]) <= set(charts["Permutation importance"])
    assert f"“{NAMES[0]}”" in visit.page.inner_text("h1")
    assert TARGET in visit.page.inner_text(".kind")


def test_an_audit_shows_each_finding_with_its_plot_and_cure(client, jobs, visit, tmp_path):
    result = client.http.get(f"/v1/jobs/{jobs['leakage']}/result").json()
    found = [check for check in result["checks"] if check["evidence"]]
    open_offline(visit, get_report(client, jobs["leakage"]), tmp_path)
    assert "proved a fault, involving “constructor”" in visit.page.inner_text("h1")
    assert visit.page.locator(".check .cure").count() == len(found) > 0
    plots = [item for check in found for item in check["evidence"] if item["plot"]]
    assert visit.page.locator(".check .chart svg").count() == len(plots) > 0


def test_a_fingerprint_draws_every_part(client, jobs, visit, tmp_path):
    charts = open_offline(visit, get_report(client, jobs["fingerprint"]), tmp_path)
    assert set(NAMES[:4]) <= set(charts["Linear and nonlinear effects"])
    assert {
        "Heat map of the pairs' effects",
        f"Partial dependence on {NAMES[0]}",
        f"Interaction of {NAMES[0]} and {NAMES[1]}",
        "Each feature's effect by period",
        "Cumulative return of each part of the prediction",
    } <= set(charts)


def test_a_tooltip_shows_a_name_as_text(client, jobs, visit, tmp_path):
    open_offline(visit, get_report(client, jobs["ridge"]), tmp_path)
    shown = set()
    for place in (0, 2):
        visit.page.locator(".chart .role-mark > *").nth(place).hover()
        shown.add(visit.page.locator("#vg-tooltip-element .value").first.inner_text())
    assert shown == set(NAMES[:2])


def test_fingerprints_stand_side_by_side(client, jobs, visit, tmp_path):
    response = get_report(client, jobs["fingerprint"], compare=jobs["ridge"], label=[NAMES[0], "ridge"])
    charts = open_offline(visit, response, tmp_path)
    assert charts[f"Linear and nonlinear effects of {NAMES[0]}"].count("not in this model") == 0
    assert charts["Linear and nonlinear effects of ridge"].count("not in this model") == 2
    assert "Cumulative return of each model" in charts


def test_a_features_report_has_no_script(client, jobs, visit, tmp_path):
    open_offline(visit, get_report(client, jobs["features"]), tmp_path)
    assert "on 150 rows" in visit.page.inner_text("h1")
    assert NAMES[0] in visit.page.inner_text("main")
    assert visit.page.locator("script").count() == 0


def test_a_report_draws_in_a_notebooks_sandboxed_frame_that_starts_hidden(client, jobs, visit):
    page = html.escape(get_report(client, jobs["ridge"]).text)
    visit.page.set_content(f'<iframe sandbox="allow-scripts" srcdoc="{page}" width="500" hidden></iframe>')
    frame = visit.page.frame_locator("iframe")
    expect(frame.locator("body > script")).to_be_attached(timeout=60_000)
    visit.page.locator("iframe").evaluate("frame => frame.hidden = false")
    assert len(drawn_charts(frame)) == 4
    assert frame.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
    assert visit.complaints == visit.requests == []


def test_a_report_draws_where_it_is_served(client, jobs, visit):
    visit.page.goto(f"{client.url}/v1/jobs/{jobs['ridge']}/report")
    assert len(drawn_charts(visit.page)) == 4
    assert visit.page.evaluate("window.origin") == "null"
    assert visit.complaints == []


def test_a_saved_report_may_not_even_reach_its_own_service(client, jobs, visit, tmp_path):
    open_offline(visit, get_report(client, jobs["features"]), tmp_path)
    fetch = "url => fetch(url, {mode: 'no-cors'}).then(() => 'fetched', () => 'refused')"
    assert visit.page.evaluate(fetch, f"{client.url}/healthz") == "refused"
    assert "Content Security Policy" in " ".join(visit.complaints)


def test_the_api_docs_render_from_the_service_alone(client, visit):
    visit.page.goto(f"{client.url}/docs")
    expect(visit.page.locator('[data-path="/v1/jobs/{id}/report"]')).to_be_visible(timeout=60_000)
    assert [url for url in visit.requests if not url.startswith(f"{client.url}/")] == []
    assert visit.complaints == []


def test_a_job_without_a_result_has_no_report(client, data):
    slow = {"type": "mlp", "hidden_layer_sizes": [256, 256], "max_iter": 5000}
    job_id = submit(client, {"kind": "fingerprint", "data": data, "model": slow})
    assert client.http.post(f"/v1/jobs/{job_id}/cancel").json()["status"] == "cancelled"
    response = get_report(client, job_id)
    assert (response.status_code, response.headers["content-type"]) == (409, "application/problem+json")


def test_a_comparison_says_what_is_wrong_with_it(client, jobs):
    ridge, trees = jobs["ridge"], jobs["fingerprint"]
    for query, status, words in [
        ({"compare": jobs["selection"]}, 422, "is a selection job"),
        ({"compare": ridge}, 422, "each once"),
        ({"label": "alone"}, 422, "`compare`"),
        ({"compare": trees, "label": "one"}, 422, "2 different labels"),
        ({"compare": trees, "label": ["same", "same"]}, 422, "2 different labels"),
        ({"compare": [f"{digit}" * 32 for digit in range(6)]}, 422, "at most 5"),
        ({"compare": "nonsense"}, 422, "/compare"),
        ({"compare": UNKNOWN}, 404, UNKNOWN),
    ]:
        response = get_report(client, ridge, **query)
        assert response.status_code == status, query
        assert words in response.json()["detail"]
    assert "B: gradient boosting" in get_report(client, ridge, compare=trees).text
