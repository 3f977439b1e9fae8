"""Ranks and z-scores among the entities of one date."""

from itertools import pairwise

import numpy as np
import pandas as pd

from workers.arrays import Floats, Integers, Positions
from workers.kernels import kernel, reads, writes

# From this size on, NumPy's vector sort of each group pays for a Python loop over the groups.
LARGE_GROUP = 64


def compare(op: str, values: Floats, *, cells: Positions, step: Integers, within: Floats | None) -> Floats:
    """`cells` are the ones to compare, in order of their `step`."""
    result, compared = np.full(len(values), np.nan), values[cells]
    is_known = ~np.isnan(compared if within is None else compared + within[cells])
    cells, compared, group = cells[is_known], compared[is_known], step[is_known]
    if within is not None:
        group = group * len(cells) + pd.factorize(within[cells])[0]
        order = np.argsort(group, kind="stable")
        cells, compared, group = cells[order], compared[order], group[order]
    if cells.size:
        bounds = np.flatnonzero(np.concatenate([[True], group[1:] != group[:-1], [True]]))
        result[cells] = _ranks(compared, group, bounds) if op == "rank" else _zscores(compared, bounds)
    return result


def _ranks(values: Floats, group: Integers, bounds: Positions) -> Floats:
    if len(values) >= LARGE_GROUP * len(bounds):
        order = np.concatenate([start + values[start:end].argsort() for start, end in pairwise(bounds.tolist())])
    else:
        order = np.lexsort((values, group))
    ranks = np.empty(len(values))
    _share_ranks(values, order, bounds, ranks)
    return ranks


@kernel(reads("float64"), reads("int64"), reads("int64"), writes("float64"))
def _share_ranks(values: Floats, order: Positions, bounds: Positions, ranks: Floats) -> None:
    """(rank - 1/2) / count, which has mean 1/2 however many entities there are. Ties share their mean rank."""
    for group in range(len(bounds) - 1):
        start, end = bounds[group], bounds[group + 1]
        first = start
        for following in range(start + 1, end + 1):
            if following == end or values[order[following]] != values[order[first]]:
                for tied in range(first, following):
                    ranks[order[tied]] = ((first + following) / 2 - start) / (end - start)
                first = following


def _zscores(values: Floats, bounds: Positions) -> Floats:
    """With the sample SD. Equal values score 0, and a lone one has no score."""
    starts, counts = bounds[:-1], np.diff(bounds)
    # Measured from a member, equal values differ by exactly nothing.
    shifted = values - np.repeat(values[starts], counts)
    deviations = shifted - np.repeat(np.add.reduceat(shifted, starts) / counts, counts)
    sd = np.sqrt(np.add.reduceat(deviations**2, starts) / (counts - 1))
    return np.asarray(deviations / np.repeat(np.where(sd == 0, 1, sd), counts))
