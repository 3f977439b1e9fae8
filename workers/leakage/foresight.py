"""Suspicion that a feature was computed from later targets: they explain much of what is new in it.

What is new is what the feature's own past and the published targets leave unexplained. A true predictor's news
shows in its own row's target, and little is left for the targets after that one.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from workers.arrays import Floats, Integers
from workers.leakage.recursions import EXACT, ORDER, WORTH_ADDING
from workers.leakage.regression import Fit, bulk
from workers.leakage.windows import Window

# Later targets explain under a quarter of the news in a persistent true predictor, however strong it is.
LATER_SHARE = 0.3

# A window that takes in the row's own target, in a feature that does not itself resemble that target.
HIDDEN_SHARE = 0.6

MAX_TERMS = 4
SPAN_WIDTHS = 2 ** np.arange(1, 8)


@dataclass(frozen=True)
class Foresight:
    window: Window
    share: float
    """Of the feature's news."""
    lead: int
    """The furthest offset in the term that explains most."""
    news: Floats
    explained: Floats


def is_related(window: Window) -> bool:
    """Whether any target, earlier or later, adds to the feature's own past. Most features stop here."""
    own = Fit.of(window.response, window.own([1, 2]))
    if own.error <= window.round_off:
        return False
    fit = own.plus(_published(window))
    best = max(1 - (fit.error / own.error) ** 2, *(fit.gains(part).max() for part in _candidates(window)))
    return bool(best * fit.freedom > 1.3 * WORTH_ADDING and best > 0.03)


def _candidates(window: Window) -> tuple[Floats, Floats]:
    widths = _widths(window.layout.reach)
    return window.all_targets, window.driver.sums(np.ones_like(widths), widths, window.rows)


def _widths(most: int) -> Integers:
    return SPAN_WIDTHS[: max(np.count_nonzero(most >= SPAN_WIDTHS), 1)]


def _published(window: Window) -> Floats:
    nearest = window.layout.reach - window.layout.delay
    return window.all_targets[max(nearest - 2, 0) : nearest + 1]


def foresight(window: Window, *, chance: float) -> Foresight | None:
    reach, delay = window.layout.reach, window.layout.delay
    own = Fit.of(window.response, window.own([1, 2]))
    past = _extended(own.plus(_published(window)), _past_candidates(window))[-1][0]
    if past.error <= max(EXACT * own.error, window.round_off):
        return None
    pending = _extended(past, window.all_targets[reach - delay + 1 : reach])[-1][0]
    present = pending.plus(window.all_targets[[reach]])
    singles, spans = _candidates(window)
    later = np.vstack([singles[reach + 1 :], spans])
    leads = [*range(1, reach + 1), *_widths(reach).tolist()]
    steps = _extended(present, later)[1:]
    for terms, (fit, _) in enumerate(steps, 1):
        share = _share(past, present, fit)
        if share >= LATER_SHARE and _is_significant(window, present, fit, terms, chance / len(later) ** terms):
            return Foresight(window, share, leads[steps[0][1]], past.residual, present.residual - fit.residual)
    share = _share(past, pending, present)
    if (
        share >= HIDDEN_SHARE
        and _plain_share(window) < share / 2
        and _is_significant(window, pending, present, 1, chance)
    ):
        return Foresight(window, share, 0, past.residual, pending.residual - present.residual)
    return None


def _past_candidates(window: Window) -> Floats:
    """A smooth feature's nearest lags would explain it whichever way it was smoothed, so they are left out."""
    reach, delay = window.layout.reach, window.layout.delay
    widths = SPAN_WIDTHS[reach - delay >= SPAN_WIDTHS]
    spans = window.driver.sums(1 - delay - widths, np.full_like(widths, -delay), window.rows)
    own = window.all_own[min(ORDER + 1, max(delay, 3)) if delay > 1 else ORDER + 1 :]
    return np.vstack([window.all_targets[: reach - delay + 1], spans, own])


def _extended(fit: Fit, candidates: Floats) -> list[tuple[Fit, int]]:
    """The fit after each step of a forward selection, with the candidate taken."""
    steps = [(fit, -1)]
    while len(steps) <= MAX_TERMS and len(candidates):
        gains = fit.gains(candidates)
        if gains.max() * fit.freedom < WORTH_ADDING:
            break
        fit = fit.plus(candidates[[gains.argmax()]])
        steps.append((fit, int(gains.argmax())))
    return steps


def _share(news: Fit, before: Fit, after: Fit) -> float:
    """The smaller of two readings, with and without the largest errors."""
    with_all = (before.error**2 - after.error**2) / news.error**2
    return min(with_all, (bulk(before.residual) - bulk(after.residual)) / (bulk(news.residual) or np.inf))


def _plain_share(window: Window) -> float:
    """How much of the row's own target the feature explains as it stands."""
    target = window.all_targets[window.layout.reach]
    return float(Fit.of(target, _published(window)).gains(window.response[None, :])[0])


def _is_significant(window: Window, before: Fit, after: Fit, terms: int, chance: float) -> bool:
    explained = before.residual - after.residual
    independent = window.layout.series.effective_rows(before.residual, explained, window.rows)
    freedom = independent * after.freedom / len(window.rows)
    ratio = (before.error / after.error) ** 2 if after.error else np.inf
    return bool(stats.f.sf((ratio - 1) * freedom / terms, terms, freedom) < chance)
