"""Narrows the candidates on training rows alone: by a measure of association, or along the lasso path."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from workers.arrays import Floats, Integers
from workers.selection.design import FoldDesign, encode
from workers.selection.pool import Pool, unit_columns
from workers.selection.study import Study
from workers.selection.units import FeatureSet, union

# LARS reports each duplicate column that it skips. A filter around each call would not be thread-safe.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model._least_angle")

MAX_BINS = 10
ROWS_PER_CELL = 5
BLOCK_CELLS = 2**20


def make_pool(study: Study, designs: Sequence[FoldDesign]) -> Pool:
    """With a filter the search is over its places, which each fold fills from what was known at its start.

    To search the units that pass on the final training rows would let the validation labels choose their own features.
    """
    free, fixed = study.units.free, study.units.fixed
    if study.search.filter is None:
        return Pool(free + fixed, len(free), [free + fixed] * len(study.folds))
    *by_fold, final = accumulate((passing_units(study, design) for design in designs), _successors)
    by_name = sorted(range(len(final)), key=lambda place: min(study.names(final[place])))
    *by_fold, final = ([units[place] for place in by_name] + fixed for units in [*by_fold, final])
    return Pool(final, len(by_name), by_fold)


def _successors(holders: list[FeatureSet], passed: list[FeatureSet]) -> list[FeatureSet]:
    """A unit keeps its place for as long as it passes, and the newcomers take the places that fall free."""
    staying = set(holders) & set(passed)
    newcomers = (unit for unit in passed if unit not in staying)
    return [unit if unit in staying else next(newcomers) for unit in holders]


def passing_units(study: Study, design: FoldDesign) -> list[FeatureSet]:
    """A group or a category is as strong as its strongest column. Ties go to the names."""
    free, options = study.units.free, study.search.filter
    if options is None or options.keep >= len(free):
        return free
    design = _learning_design(study, design)
    target, (columns, edges) = study.rows.target[design.fold.train], unit_columns(design, free)
    measure = correlations if options.method == "correlation" else mutual_information
    strength = np.maximum.reduceat(measure(design.train, target, design.weight)[columns], edges[:-1])
    return [free[index] for index in np.sort(np.argsort(-strength.round(12), kind="stable")[: options.keep])]


def correlations(columns: Floats, target: Floats, weight: Floats) -> Floats:
    """In size. The columns have weighted mean 0."""
    centered = target - np.average(target, weights=weight)
    norms = np.sqrt(np.einsum("ij,ij,j->i", columns, columns, weight) * (centered**2 @ weight))
    return np.asarray(np.abs(columns @ (weight * centered)) / np.where(norms > 0, norms, np.inf))


def mutual_information(columns: Floats, target: Floats, weight: Floats) -> Floats:
    """In nats, over equally filled bins, less what that many bins show by chance."""
    bins = int(np.clip(np.sqrt(len(target) / ROWS_PER_CELL), 2, MAX_BINS))
    outcome, block = _bin(target[None], bins), max(1, BLOCK_CELLS // len(target))
    counts = []
    for start in range(0, len(columns), block):
        cells = _bin(columns[start : start + block], bins) * bins + outcome
        cells += np.arange(len(cells))[:, None] * bins**2
        counts.append(np.bincount(cells.ravel(), np.tile(weight, len(cells)), minlength=len(cells) * bins**2))
    joint = np.concatenate(counts).reshape(-1, bins, bins) / weight.sum()
    left, right = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
    ratio = np.divide(joint, left * right, out=np.ones_like(joint), where=joint > 0)
    freedom = ((left > 0).sum(axis=(1, 2)) - 1) * ((right > 0).sum(axis=(1, 2)) - 1)
    information = (joint * np.log(ratio)).sum(axis=(1, 2)) - freedom * (weight @ weight) / (2 * weight.sum() ** 2)
    return np.where(freedom > 0, information, -np.inf)


def lasso_order(study: Study, design: FoldDesign) -> list[FeatureSet]:
    """The free units in the order in which they enter the least-squares lasso path, with the fixed ones unpenalised."""
    units, wanted = passing_units(study, design), study.sizes[-1]
    if not wanted:
        return []
    design = _learning_design(study, design)
    (columns, edges), root, target = (
        unit_columns(design, units),
        np.sqrt(design.weight),
        study.rows.target[design.fold.train],
    )
    values = np.vstack([design.train[columns], target - np.average(target, weights=design.weight)]) * root
    if study.units.fixed:
        fixed = (design.train[design.columns(union(study.units.fixed))] * root).T
        values -= (fixed @ np.linalg.lstsq(fixed, values.T)[0]).T
    owner, steps = np.repeat(np.arange(len(units)), np.diff(edges)), wanted + 1
    while True:
        path = lars_path(values[:-1].T, values[-1] / (values[-1].std() or 1), method="lasso", max_iter=steps)[2]
        order = list(dict.fromkeys(owner[np.nonzero(path.T)[1]].tolist()))
        if len(order) >= wanted or path.shape[1] <= steps or steps > 10 * len(columns):
            return [units[unit] for unit in order[:wanted]]
        steps *= 2


def _learning_design(study: Study, design: FoldDesign) -> FoldDesign:
    if (rows := design.fold.filter_rows) is None:
        return design
    return encode(study.rows, replace(design.fold, train=rows, scale_rows=None))


def _bin(values: Floats, bins: int) -> Integers:
    ordered = np.sort(values, axis=1)
    codes = np.zeros(values.shape, np.int8)
    for edge in ordered[:, np.arange(1, bins) * values.shape[1] // bins].T:
        # Where the lowest value fills whole bins, the rest must still be told from it.
        codes += values >= np.where(edge > ordered[:, 0], edge, np.nextafter(edge, np.inf))[:, None]
    return codes.astype(np.int64)
