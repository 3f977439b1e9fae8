"""How much of what is new in a feature the targets explain, from the published ones to the later ones.

What is new is what the feature's own past and the published targets leave unexplained. A true predictor's news
shows in its own row's target, and little is left for the targets after that one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from workers.arrays import Floats, Integers
from workers.leakage.recursions import EXACT, ORDER, WORTH_ADDING
from workers.leakage.regression import Fit, bulk
from workers.leakage.windows import Strip, Window

# A feature that was built from targets owes at least this much to one of them, or to a sum of them.
MIN_FIRST_GAIN = 0.06

# Later targets explain under a quarter of the news in a persistent true predictor, however strong it is.
LATER_SHARE = 0.3

# With less of its own past allowed for, more of a true predictor is left to explain.
LOW_ORDER_SHARE = 0.4

# A sign carries less than the number does, for a leak and for a true predictor alike.
BINARY_LATER_SHARE = 0.18

# For a window that ends at the row's own target, or earlier, and how far that must pass the share of any one target.
OWN_SHARE = 0.6
UNPUBLISHED_SHARE = 0.9
HIDDEN_SHARE = 0.3

# A first autocorrelation.
PERSISTENT = 0.25

# The agreement must rest on about this many rows, so that one crash cannot make it.
MIN_SUPPORT = 4

FULL_ORDER = 2
MAX_TERMS = 4
SPAN_WIDTHS = 2 ** np.arange(1, 8)


@dataclass(frozen=True)
class Term:
    gain: float
    column: Floats
    """Shape (1, rows)."""
    lead: int


@dataclass(frozen=True)
class Stages:
    """Each fit adds to the one before."""

    window: Window
    order: int
    """How many of its last values the feature's own fit has."""
    own: Fit
    published: Fit
    pending: Fit
    """With the earlier rows' targets that are not published yet."""
    present: Fit
    later: list[tuple[Fit, Term]]
    pending_lead: int

    @property
    def last(self) -> Fit:
        return _last(self.present, self.later)

    @property
    def explained(self) -> float:
        """The share, of what the feature's last values leave, that all the rest explains."""
        return 1 - (self.last.error / self.own.error) ** 2


@dataclass(frozen=True)
class Foresight:
    window: Window
    share: float
    """Of the feature's news."""
    lead: int
    news: Floats
    explained: Floats


def stages(window: Window, order: int = FULL_ORDER) -> Stages | None:
    """None where no target, earlier or later, adds much to the feature's own past. Most features stop there."""
    reach, delay, target, rows = window.layout.reach, window.layout.delay, window.target, window.rows
    own = Fit.of(window.response, window.feature.at(-np.arange(1, order + 1), rows))
    if own.error <= window.round_off:
        return None
    nearest = own.plus(_nearest_published(window))
    widths = SPAN_WIDTHS[reach >= SPAN_WIDTHS]
    ahead = _spans(window, np.ones_like(widths), widths)
    first_gain = max(
        1 - (nearest.error / own.error) ** 2, _best(nearest, [_shifts(window, target, -reach, reach), ahead]).gain
    )
    if first_gain < max(MIN_FIRST_GAIN, WORTH_ADDING / nearest.freedom):
        return None
    widths = SPAN_WIDTHS[reach - delay >= SPAN_WIDTHS]
    behind = _spans(window, 1 - delay - widths, np.full_like(widths, -delay))
    # A smooth feature's nearest lags would explain it whichever way it was smoothed, so they are left out.
    distant_past = _shifts(window, window.feature, -reach, -(min(ORDER + 1, max(delay, 3)) if delay > 1 else ORDER + 1))
    sources = [_shifts(window, target, -reach, -delay), behind, distant_past]
    published = _last(nearest, _forward(nearest, sources))
    steps = _forward(published, [_shifts(window, target, 1 - delay, -1)])
    present = (pending := _last(published, steps)).plus(target.at([0], rows))
    later = _forward(present, [_shifts(window, target, 1, reach), ahead])
    return Stages(
        window, order, own, published, pending, present, later, max((term.lead for _, term in steps), default=0)
    )


Source = Callable[[Fit], Term | None]


def _nearest_published(window: Window) -> Floats:
    delay = window.layout.delay
    return window.target.at(-np.arange(delay, min(delay + 2, window.layout.reach) + 1), window.rows, fill=True)


def _shifts(window: Window, strip: Strip, first: int, last: int) -> Source:
    def best(fit: Fit) -> Term | None:
        if last < first:
            return None
        gains = strip.gains(fit, first, last, window.rows)
        offset = first + int(gains.argmax())
        return Term(gains.max(), strip.at([offset], window.rows, fill=True), offset)

    return best


def _spans(window: Window, first: Integers, last: Integers) -> Source:
    sums = window.target.sums(first, last, window.rows)

    def best(fit: Fit) -> Term | None:
        gains = fit.gains(sums)
        return Term(gains.max(), sums[[gains.argmax()]], int(last[gains.argmax()])) if gains.size else None

    return best


def _best(fit: Fit, sources: list[Source]) -> Term:
    terms = filter(None, (source(fit) for source in sources))
    return max(terms, key=lambda term: term.gain, default=Term(0.0, fit.basis[:0], 0))


def _forward(fit: Fit, sources: list[Source]) -> list[tuple[Fit, Term]]:
    """The fit after each step of a forward selection, with the term that it took."""
    steps: list[tuple[Fit, Term]] = []
    while len(steps) < MAX_TERMS and (term := _best(fit, sources)).gain > max(WORTH_ADDING / fit.freedom, 0.03):
        fit = fit.plus(term.column)
        steps.append((fit, term))
    return steps


def _last(start: Fit, steps: list[tuple[Fit, Term]]) -> Fit:
    return steps[-1][0] if steps else start


def foresight(found: Stages, *, chance: float) -> Foresight | None:
    """A feature's last values can hide what it reads, such as a coming maximum, so fewer of them are tried too."""
    readings = (found if order == found.order else stages(found.window, order) for order in range(found.order, -1, -1))
    if found.published.error <= max(EXACT * found.own.error, found.window.round_off):
        return None
    return next(filter(None, (_foresight(reading, chance) for reading in readings if reading)), None)


def _foresight(found: Stages, chance: float) -> Foresight | None:
    window, news = found.window, found.published
    for before, after, least, lead in _comparisons(found):
        searched = special.comb(window.layout.reach + len(SPAN_WIDTHS), before.freedom - after.freedom)
        if (share := _share(news, before, after)) >= least and _is_significant(
            window, before, after, chance / searched
        ):
            return Foresight(window, share, lead, news.residual, before.residual - after.residual)
    return None


def _comparisons(found: Stages) -> Iterator[tuple[Fit, Fit, float, int]]:
    """Two fits, the share of the news by which the second must be better, and the lead that it would show."""
    least = BINARY_LATER_SHARE if found.window.layout.series.rows.is_binary else LATER_SHARE
    if found.order < FULL_ORDER:
        least = LOW_ORDER_SHARE
    for fit, _ in found.later:
        yield found.present, fit, least, found.later[0][1].lead
    if found.order == FULL_ORDER and not _could_drive_target(found.window):
        beyond = _resemblance(found.window) + HIDDEN_SHARE
        yield found.pending, found.present, max(OWN_SHARE, beyond), 0
        yield found.published, found.pending, max(UNPUBLISHED_SHARE, beyond), found.pending_lead
        yield found.published, found.last, max(UNPUBLISHED_SHARE, beyond), 0


def _share(news: Fit, before: Fit, after: Fit) -> float:
    """The smaller of two readings, with and without the largest errors."""
    with_all = (before.error**2 - after.error**2) / news.error**2
    return min(with_all, (bulk(before.residual) - bulk(after.residual)) / (bulk(news.residual) or np.inf))


def _could_drive_target(window: Window) -> bool:
    """A persistent target may be the running result of a rougher feature, which then explains its news honestly."""
    strips = (window.feature, window.target)
    own, target = (np.corrcoef(*strip.at([0, -1], window.rows, fill=True)).min() for strip in strips)
    return bool(target > max(own, PERSISTENT))


def _resemblance(window: Window) -> float:
    """A true predictor, or a lag of one, owes all that the targets explain to a single one of them."""
    alone = Fit.of(window.response, np.empty((0, len(window.rows))))
    return float(window.target.gains(alone, -window.layout.reach, 0, window.rows).max())


def _is_significant(window: Window, before: Fit, after: Fit, chance: float) -> bool:
    explained = before.residual - after.residual
    agreement = explained * before.residual
    independent = window.layout.series.effective_rows(before.residual, explained, window.rows)
    is_broad = agreement.sum() ** 2 >= MIN_SUPPORT * (agreement @ agreement)
    return bool(is_broad and after.chance_beside(before, independent) < chance)
