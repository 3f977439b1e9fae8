"""Ranks and z-scores among the entities of one date."""

import numpy as np
import pandas as pd

from workers.arrays import Floats, Integers, Mask


def compare(op: str, values: Floats, *, step: Integers, is_present: Mask, within: Floats | None) -> Floats:
    cells = np.flatnonzero(is_present & ~np.isnan(values) & (True if within is None else ~np.isnan(within)))
    group = step[cells]
    if within is not None:
        group = pd.factorize(group * len(cells) + pd.factorize(within[cells])[0])[0]
    result = np.full(len(values), np.nan)
    if cells.size:
        result[cells] = (_ranks if op == "rank" else _zscores)(values[cells], group)
    return result


def _ranks(values: Floats, group: Integers) -> Floats:
    """(rank - 1/2) / count, which has mean 1/2 however many entities there are. Ties share their mean rank."""
    order = np.argsort(values)
    # Small integers sort by radix.
    order = order[np.argsort(group.astype(np.min_scalar_type(group.max()))[order], kind="stable")]
    group, values = group[order], values[order]
    tie_starts = np.flatnonzero(np.append(True, (values[1:] != values[:-1]) | (group[1:] != group[:-1])))
    ties = np.diff(tie_starts, append=len(values))
    counts = np.bincount(group)
    ranks = np.empty(len(values))
    ranks[order] = (np.repeat(tie_starts + ties / 2, ties) - (np.cumsum(counts) - counts)[group]) / counts[group]
    return ranks


def _zscores(values: Floats, group: Integers) -> Floats:
    """With the sample SD. Equal values score 0, and a lone one has no score."""
    counts = np.bincount(group)
    # Measured from a member, equal values differ by exactly nothing.
    member = np.full(len(counts), np.inf)
    np.minimum.at(member, group, values)
    shifted = values - member[group]
    deviations = shifted - (np.bincount(group, shifted) / counts)[group]
    sd = np.sqrt(np.bincount(group, deviations**2) / (counts - 1))
    return np.asarray(deviations / np.where(sd == 0, 1, sd)[group])
