"""Curves and interactions from grids and a background, each with its error."""

from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import sqrt

import numpy as np

from workers.arrays import Floats, Positions
from workers.context import Context
from workers.fingerprint.background import Background
from workers.fingerprint.evaluators import Evaluator, Sums
from workers.fingerprint.grids import Grid

Grids = tuple[Grid, ...]

# Student's t for 95% with eight groups, rounded up.
_STANDARD_ERRORS = 2.5
# A point errs by a quarter of its distance from its neighbours' chord on a smooth curve, and by more on a jagged one.
_ERROR_PER_BEND = 0.35
# An effect errs by no more than its points do on average. On a surface most of that cancels, but not all is trusted to.
_LEAST_OF_POINTWISE = 0.2

_BATCH_TERMS = 256
_SCREENED_TOGETHER = 4096


@dataclass(frozen=True)
class Estimate:
    grids: Grids
    values: Floats
    """A feature's partial dependence, or a pair's de-meaned interaction, with an axis for each grid."""
    mean: float
    """What was taken off an interaction, once the rows' mean prediction is added to it."""
    size: float
    """The mean absolute deviation."""
    sampling_error: float
    grid_error: float
    rows: int
    is_exact: bool

    @property
    def error(self) -> float:
        return self.sampling_error + self.grid_error


def estimate(evaluator: Evaluator, terms: list[Grids], background: Background, context: Context) -> list[Estimate]:
    estimates = []
    for start in range(0, len(terms), _BATCH_TERMS):
        batch = terms[start : start + _BATCH_TERMS]
        # An interaction takes its two curves from the same rows, so that most of their sampling error cancels.
        needed = list(dict.fromkeys([*batch, *((grid,) for grids in batch for grid in grids)]))
        part = context.part(start / len(terms), (start + len(batch)) / len(terms))
        sums = _group_sums(evaluator, needed, background, part)
        for grids in batch:
            own = (
                sums[grids[:1]][:, :, None] + sums[grids[1:]][:, None, :] - background.predictions[:, None, None]
                if len(grids) == 2
                else 0.0
            )
            estimates.append(_summarise(grids, sums[grids] - own, background))
    return estimates


def rough_sizes(evaluator: Evaluator, pairs: list[Grids], background: Background, context: Context) -> list[float]:
    """The effects of many pairs, without their errors."""
    rows, weight = map(np.concatenate, zip(*background.groups, strict=True))

    def of_batch(start: int) -> list[float]:
        sums = cache(evaluator.on(rows, weight, exact=False))
        return [size_of(sums, *pair) for pair in pairs[start : start + _SCREENED_TOGETHER]]

    def size_of(sums: Sums, first: Grid, second: Grid) -> float:
        interaction = sums((first, second)) - sums((first,))[:, None] - sums((second,))
        return float(first.share @ np.abs(interaction - first.share @ interaction @ second.share) @ second.share)

    return list(chain.from_iterable(context.map(of_batch, range(0, len(pairs), _SCREENED_TOGETHER))))


def _group_sums(
    evaluator: Evaluator, terms: list[Grids], background: Background, context: Context
) -> dict[Grids, Floats]:
    exact = background.is_complete and all(grid.is_complete for grids in terms for grid in grids)

    def of_group(group: tuple[Positions, Floats]) -> list[Floats]:
        totals = [np.zeros([len(grid) for grid in grids]) for grids in terms]
        (rows, weight), size = group, evaluator.chunk_rows
        for first in range(0, len(rows), size):
            sums = evaluator.on(rows[first : first + size], weight[first : first + size], exact=exact)
            for total, grids in zip(totals, terms, strict=True):
                total += sums(grids)
        return totals

    return dict(zip(terms, map(np.array, zip(*context.map(of_group, background.groups), strict=True)), strict=True))


def _summarise(grids: Grids, sums: Floats, background: Background) -> Estimate:
    share = grids[0].share if len(grids) == 1 else np.outer(grids[0].share, grids[1].share)
    values = sums.sum(axis=0)
    mean = float(np.vdot(share, values))
    return Estimate(
        grids=grids,
        values=values if len(grids) == 1 else values - mean,
        mean=mean,
        size=_size(values, share),
        sampling_error=0.0 if background.is_complete else _sampling_error(sums, share, background),
        grid_error=_grid_error(grids, values, share),
        rows=len(background),
        is_exact=background.is_complete and all(grid.is_complete for grid in grids),
    )


def _size(values: Floats, share: Floats) -> float:
    return float(np.vdot(share, np.abs(values - np.vdot(share, values))))


def _grid_error(grids: Grids, values: Floats, share: Floats) -> float:
    bends = [grid.bend(values.swapaxes(0, axis)).swapaxes(0, axis) for axis, grid in enumerate(grids)]
    pointwise = _ERROR_PER_BEND * float(np.vdot(share, sum(map(np.abs, bends))))
    if len(grids) == 1:
        return pointwise
    # How the effect would move if each point were interpolated from its neighbours.
    moved = sum(abs(_size(values - bend / 2, share) - _size(values, share)) for bend in bends)
    return min(pointwise, moved + _LEAST_OF_POINTWISE * pointwise)


def _sampling_error(sums: Floats, share: Floats, background: Background) -> float:
    groups, flat = len(sums), share.ravel()
    means = sums.reshape(groups, -1) / np.array([[weight.sum()] for _, weight in background.groups])
    means -= (means @ flat)[:, None]
    pointwise = _STANDARD_ERRORS * float(flat @ means.std(axis=0, ddof=1)) / sqrt(groups)
    if share.ndim == 1:
        return pointwise
    # Noise only adds to a mean absolute value, and adds √groups times as much to one group's.
    sizes = np.abs(means) @ flat
    inflation = float(sizes.mean() - np.abs(means.mean(axis=0)) @ flat) / (sqrt(groups) - 1)
    spread = _STANDARD_ERRORS * (means @ (flat * np.sign(means.mean(axis=0)))).std(ddof=1) / sqrt(groups)
    return min(pointwise, max(inflation + float(spread), 2 * _LEAST_OF_POINTWISE * pointwise))
