"""Opening pages in a real browser, and recording what they do there."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, expect, sync_playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_UNFOLDED = ".chart:not(details:not([open]) .chart)"


@contextmanager
def chromium():
    """One tab for a module's tests, because each new one costs a process."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        # West of UTC, a date that was read as an instant shows as the day before.
        yield Visit(browser.new_page(timezone_id="America/Los_Angeles", viewport={"width": 1100, "height": 800}))
        browser.close()


@dataclass
class Visit:
    page: Page
    complaints: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def afresh(self):
        self.page.goto("about:blank")
        self.complaints.clear()
        self.requests.clear()
        return self

    def _note(self, message):
        if message.type in ("warning", "error"):
            self.complaints.append(message.text)


def drawn_charts(frame):
    """Waits for every unfolded chart, and gives the texts in each. A chart with no mark of any size fails."""
    expect(frame.locator(f'{_UNFOLDED}:not([data-state="drawn"], [data-state="failed"])')).to_have_count(
        0, timeout=120_000
    )
    charts = frame.locator(_UNFOLDED).evaluate_all(
        """charts => charts.map(chart => ({
            label: chart.parentElement.ariaLabel,
            marks: [...chart.querySelectorAll(".role-mark > *")].map(mark => mark.getBBox())
                .filter(box => box.width + box.height > 0).length,
            texts: [...chart.querySelectorAll("text")].map(text => text.textContent),
        }))"""
    )
    assert [chart["label"] for chart in charts if not chart["marks"]] == []
    assert not [text for chart in charts for text in chart["texts"] if text in ("undefined", "NaN", "null")]
    return {chart["label"]: chart["texts"] for chart in charts}


def unfold(frame):
    frame.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
