"""Curves and interactions from grids and a background, each with its error."""

from dataclasses import dataclass

import numpy as np

from workers.arrays import Floats, Positions
from workers.context import Context
from workers.fingerprint.background import Background
from workers.fingerprint.evaluators import Evaluator
from workers.fingerprint.grids import Grid

Grids = tuple[Grid, ...]

# Student's t for 95% with eight groups, rounded up.
_STANDARD_ERRORS = 2.5
# A point errs by a quarter of its distance from its neighbours' chord on a smooth curve, and by more on a jagged one.
_ERROR_PER_BEND = 0.35

_BATCH_TERMS = 256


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


def _group_sums(
    evaluator: Evaluator, terms: list[Grids], background: Background, context: Context
) -> dict[Grids, Floats]:
    exact = background.is_complete and all(grid.is_complete for grids in terms for grid in grids)

    def of_group(group: tuple[Positions, Floats]) -> list[Floats]:
        totals = [np.zeros([len(grid) for grid in grids]) for grids in terms]
        for first in range(0, len(group[0]), evaluator.chunk_rows):
            sums = evaluator.on(*(part[first : first + evaluator.chunk_rows] for part in group), exact=exact)
            for total, grids in zip(totals, terms, strict=True):
                total += sums(grids)
        return totals

    return dict(zip(terms, map(np.array, zip(*context.map(of_group, background.groups), strict=True)), strict=True))


def _summarise(grids: Grids, sums: Floats, background: Background) -> Estimate:
    share = grids[0].share if len(grids) == 1 else np.outer(grids[0].share, grids[1].share)
    values = sums.sum(axis=0)
    centred = values - np.vdot(share, values)
    bend = grids[0].bend(values) + (grids[1].bend(values.T).T if len(grids) == 2 else 0.0)
    return Estimate(
        grids=grids,
        values=values if len(grids) == 1 else centred,
        mean=float(np.vdot(share, values)),
        size=float(np.vdot(share, np.abs(centred))),
        sampling_error=0.0 if background.is_complete else _sampling_error(sums, share.ravel(), background),
        grid_error=_ERROR_PER_BEND * float(np.vdot(share, bend)),
        rows=len(background),
        is_exact=background.is_complete and all(grid.is_complete for grid in grids),
    )


def _sampling_error(sums: Floats, share: Floats, background: Background) -> float:
    """An effect errs by no more than the mean absolute error of the de-meaned values that it is made of."""
    means = sums.reshape(len(sums), -1) / np.array([[weight.sum()] for _, weight in background.groups])
    means -= (means @ share)[:, None]
    return float(_STANDARD_ERRORS * share @ means.std(axis=0, ddof=1) / np.sqrt(len(means)))
