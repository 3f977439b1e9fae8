"""Partial dependence on grids and a background sample, refined until its error is small beside the largest effect."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from workers.arrays import Floats
from workers.context import Context
from workers.fingerprint import costs
from workers.fingerprint.background import Sampler
from workers.fingerprint.costs import Effort, Rate
from workers.fingerprint.dependence import Accuracy, FeaturePair, Interaction, Table
from workers.fingerprint.estimates import Estimate, estimate, rough_sizes
from workers.fingerprint.evaluators import Evaluator
from workers.fingerprint.grids import MAX_POINTS, Grid
from workers.fingerprint.scope import Scope
from workers.fingerprint.singles import split_curve
from workers.kernels import kernel, reads, writes

Term = tuple[int, ...]

_ROUNDS = 5
# An interpolated surface is averaged on this many points a side, since its absolute value bends between grid points.
_QUADRATURE_POINTS = 128


@dataclass(frozen=True)
class _Found:
    effort: Effort
    estimate: Estimate


class Approximate:
    def __init__(
        self, evaluator: Evaluator, rate: Rate, table: Table, sampler: Sampler, scope: Scope, context: Context
    ):
        self._evaluator, self._rate, self._table, self._sampler, self._scope = evaluator, rate, table, sampler, scope
        self._finest = context.part(0, 0.02).map(self._finest_grid, range(len(table.features.names)))
        self._grids: dict[tuple[int, int, bool], Grid] = {}
        self._positions = cache(partial(_row_positions, evaluator, table))
        self._found: dict[Term, _Found] = {}
        self._variation: dict[int, Floats] = {}
        self._survey(context.part(0.02, 1))

    def curve(self, feature: int, values: Floats | None = None) -> Floats:
        found = self._found[(feature,)].estimate
        return found.grids[0].interpolate(found.values, self._coordinates(feature, values))

    def interacting(self, pairs: list[FeaturePair]) -> list[FeaturePair]:
        return [pair for pair in pairs if pair in self._found]

    def interaction(self, pair: FeaturePair) -> Interaction:
        found, at_rows = self._found[pair].estimate, np.empty(len(self._table.weight))
        _interpolate(found.values, self._positions(found.grids[0]), self._positions(found.grids[1]), at_rows)
        first, second = (self._quadrature(grid) for grid in found.grids)
        effect = first.share @ np.abs(_resampled(found, first.points, second.points)) @ second.share
        return Interaction(float(effect), at_rows)

    def surface(self, pair: FeaturePair, first: Floats, second: Floats) -> tuple[Floats, float]:
        found = self._found[pair].estimate
        return _resampled(found, *map(self._coordinates, pair, (first, second))) + found.mean, found.mean

    def accuracy(self) -> Accuracy | None:
        estimates = [found.estimate for found in self._found.values()]
        if all(estimate.is_exact for estimate in estimates) and not self._table.has_future:
            return None
        points = max(len(grid.numbers) for estimate in estimates for grid in estimate.grids)
        return Accuracy(max(estimate.error for estimate in estimates), points, max(each.rows for each in estimates))

    def _survey(self, context: Context) -> None:
        curves: list[Term] = [(grid.feature,) for grid in self._finest]
        pairs: list[Term] = [pair for pair in self._scope.pairs if min(map(self._points, pair)) > 1]
        everything = self._capped(Effort(MAX_POINTS, len(self._sampler)))
        is_small = sum(self._seconds(term, everything) for term in [*curves, *pairs]) <= costs.EXACT_SECONDS
        first_efforts = (everything,) * 2 if is_small else costs.first_efforts(self._rate, len(self._sampler))
        curve_effort, pair_effort = map(self._capped, first_efforts)
        self._find(dict.fromkeys(curves, curve_effort), context.part(0, 0.15))
        self._variation = {k: self._variation_of(k) for (k,) in curves}
        if not is_small and len(pairs) > (finalists := costs.finalists(self._scope.top, len(pairs))):
            pairs = self._strongest_first(pairs, context.part(0.15, 0.3))[:finalists]
        self._find(dict.fromkeys(pairs, pair_effort), context.part(0.3, 0.7))
        self._refine(context.part(0.7, 1))

    def _strongest_first(self, pairs: list[Term], context: Context) -> list[Term]:
        grids = [tuple(self._grid(feature, costs.SCREENING.grid, True) for feature in pair) for pair in pairs]
        sizes = rough_sizes(self._evaluator, grids, self._sampler.draw(costs.SCREENING.rows), context)
        return [pairs[index] for index in np.argsort(np.negative(sizes), kind="stable")]

    def _refine(self, context: Context) -> None:
        budget = costs.refinement_seconds(sum(self._seconds(term, found.effort) for term, found in self._found.items()))
        for index in range(_ROUNDS):
            tolerance = costs.AIM * self._largest_effect()
            efforts = {}
            for term, found in sorted(self._found.items(), key=lambda item: -item[1].estimate.error):
                effort = self._more_effort(found, tolerance)
                if effort != found.effort and (seconds := self._seconds(term, effort)) <= budget:
                    efforts[term], budget = effort, budget - seconds
            if not efforts:
                return
            self._find(efforts, context.part(index / _ROUNDS, (index + 1) / _ROUNDS))

    def _more_effort(self, found: _Found, tolerance: float) -> Effort:
        effort, estimate = found.effort, found.estimate
        if estimate.error <= tolerance:
            return effort
        grid = min(2 * effort.grid, MAX_POINTS) if estimate.grid_error > 0.4 * tolerance else effort.grid
        rows = costs.rounded_up(4 * effort.rows, len(self._sampler))
        return self._capped(Effort(grid, rows if estimate.sampling_error > 0.4 * tolerance else effort.rows))

    def _largest_effect(self) -> float:
        """Or a little less, since only the curve that moves most is split."""
        feature = max(range(len(self._finest)), key=lambda k: self._found[(k,)].estimate.size)
        strength = split_curve(self.curve(feature), self._table, feature).strength
        pairs = (found.estimate.size for term, found in self._found.items() if len(term) == 2)
        return max(strength.linear, strength.nonlinear, *pairs)

    def _capped(self, effort: Effort) -> Effort:
        return effort.chosen(self._scope.grid, self._scope.background_rows)

    def _seconds(self, term: Term, effort: Effort) -> float:
        points = [min(self._points(k), MAX_POINTS if self._finest[k].is_category else effort.grid) for k in term]
        return self._rate.seconds(points, min(effort.rows, len(self._sampler)))

    def _points(self, feature: int) -> int:
        """Of the finest grid. Those that only the future holds must not sway how the work is shared out."""
        grid = self._finest[feature]
        return int(np.count_nonzero(grid.share)) if self._table.has_future else len(grid)

    def _find(self, efforts: dict[Term, Effort], context: Context) -> None:
        grids = {term: tuple(self._grid(k, efforts[term].grid, len(term) == 2) for k in term) for term in efforts}
        # Terms are evaluated together if they share a background, and either all or none of them can be exact.
        batches = defaultdict(list)
        for term, effort in efforts.items():
            batches[effort.rows, all(grid.is_complete for grid in grids[term])].append(term)
        for index, ((rows, _), terms) in enumerate(batches.items()):
            part = context.part(index / len(batches), (index + 1) / len(batches))
            estimates = estimate(self._evaluator, [grids[term] for term in terms], self._sampler.draw(rows), part)
            self._found |= {term: _Found(efforts[term], found) for term, found in zip(terms, estimates, strict=True)}

    def _coordinates(self, feature: int, values: Floats | None = None) -> Floats:
        return self._evaluator.coordinates(feature, self._table.features.values[feature] if values is None else values)

    def _finest_grid(self, feature: int) -> Grid:
        table, values = self._table, self._coordinates(feature)
        return Grid.of(feature, values, table.share, known=table.known, is_category=table.is_category(feature))

    def _variation_of(self, feature: int) -> Floats:
        """A pair's grid is made finer where each feature's own curve moves."""
        curve = self._found[(feature,)].estimate
        return np.abs(np.diff(curve.grids[0].interpolate(curve.values, self._finest[feature].numbers)))

    def _grid(self, feature: int, size: int, for_pair: bool) -> Grid:
        if (key := (feature, size, for_pair)) not in self._grids:
            grid = self._finest[feature].thinned(size, self._variation[feature] if for_pair else None)
            self._grids[key] = grid.widened() if self._table.has_future and self._rate.is_smooth else grid
        return self._grids[key]

    def _quadrature(self, grid: Grid) -> Grid:
        if grid.is_complete or len(grid) >= _QUADRATURE_POINTS:
            return grid
        return self._grid(grid.feature, _QUADRATURE_POINTS, True)


def _row_positions(evaluator: Evaluator, table: Table, grid: Grid) -> NDArray[np.float32]:
    return grid.position(evaluator.coordinates(grid.feature, table.features.values[grid.feature])).astype(np.float32)


def _resampled(found: Estimate, first: Floats, second: Floats) -> Floats:
    return found.grids[1].interpolate(found.grids[0].interpolate(found.values, first).T, second).T


@kernel(reads("float64", 2), reads("float32"), reads("float32"), writes("float64"), allocates=False)
def _interpolate(surface: Floats, first: NDArray[np.float32], second: NDArray[np.float32], at_rows: Floats) -> None:
    for row in range(len(at_rows)):
        i, j = int(first[row]), int(second[row])
        next_i, next_j = min(i + 1, surface.shape[0] - 1), min(j + 1, surface.shape[1] - 1)
        near = surface[i, j] + (second[row] - j) * (surface[i, next_j] - surface[i, j])
        far = surface[next_i, j] + (second[row] - j) * (surface[next_i, next_j] - surface[next_i, j])
        at_rows[row] = near + (first[row] - i) * (far - near)
