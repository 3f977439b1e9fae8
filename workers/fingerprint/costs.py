"""How much work a fingerprint is given, and about how many core-seconds that takes."""

from dataclasses import dataclass
from itertools import pairwise
from math import comb, log2, prod

from schemas.estimators import Estimator, GradientBoosting, Mlp, RandomForest
from schemas.models import BodyKind, ModelSize
from workers.models.costs import predict_seconds

# The error that is promised, as a share of the largest effect. Refinement aims lower, since it is only estimated.
TOLERANCE = 0.02
AIM = 0.015
# Where every value and row can be had in this time, they are.
EXACT_SECONDS = 1.5
# A tree model's pair with more cells than this has its effect, and only that, measured on a sample of its lines.
MAX_EXACT_CELLS = 2**28


@dataclass(frozen=True)
class Effort:
    grid: int
    rows: int

    def chosen(self, grid: int | None, rows: int | None) -> "Effort":
        """What the request states is used as it is."""
        return Effort(grid or self.grid, rows or self.rows)


SCREENING = Effort(grid=8, rows=256)


@dataclass(frozen=True)
class Rate:
    """The cost of evaluating a model on a grid, for each background row."""

    per_point: float
    per_curve: float
    per_pair: float
    is_smooth: bool

    @classmethod
    def of(cls, body: BodyKind, size: ModelSize, features: int) -> "Rate":
        if body == "trees":
            reach = _sides(size, features) / features
            per_curve = 1e-9 * size.leaves * reach
            return cls(2e-9 * size.outputs, per_curve, 2 * per_curve * reach, is_smooth=False)
        if body == "onnx":
            return cls(predict_seconds(size, 1) + 2e-9 * features, 0.0, 0.0, is_smooth=True)
        units, later = sum(size.layers[1:]), size.operations - size.layers[0] * size.layers[1]
        return cls(1.5e-9 + 2.5e-10 * units + 4e-11 * later, 4e-9 * units, 4e-9 * units, is_smooth=True)

    def seconds(self, points: list[int], rows: int, *, groups: int = 8) -> float:
        """Of one curve or one pair, with this many points on each axis."""
        return 6e-5 * groups + rows * (
            self.per_point * prod(points) + (self.per_curve if len(points) == 1 else self.per_pair)
        )


def first_efforts(rate: Rate, rows: int) -> tuple[Effort, Effort]:
    """For curves, which are few and hold the largest effects, and for pairs."""
    curves, pairs = (128, 32) if rate.is_smooth else (1025, 64)
    return Effort(curves, rounded_up(4096, rows)), Effort(pairs, rounded_up(512, rows))


def rounded_up(sample: int, rows: int) -> int:
    """A sample of half the rows saves too little to be worth its error."""
    return sample if 2 * sample < rows else rows


def finalists(top: int | None, pairs: int) -> int:
    """How many pairs are measured in full, after a coarse look at them all."""
    return pairs if top is None else min(pairs, 2 * top + 50)


def refinement_seconds(first_pass: float) -> float:
    return 60 + 4 * first_pass


def bitsets_are_faster(leaves: float, trees: int, levels: float, *, weighted: bool) -> bool:
    """Bitsets visit every leaf for every row, and keep a kilobyte for each level."""
    return leaves <= (600 if weighted else 4000) * trees and levels <= 200_000


def count_cells(size: ModelSize, features: int) -> float:
    """The numbers kept about the leaves of a tree model."""
    sides = _sides(size, features)
    return size.leaves * (1 + sides * (sides + 9) / 2)


def expected_size(estimator: Estimator, rows: int, columns: int) -> tuple[BodyKind, ModelSize]:
    """Of a model that is yet to be fitted."""
    if isinstance(estimator, RandomForest | GradientBoosting):
        leaves = int(min(2 ** (estimator.max_depth or 64), max(1, 0.6 * rows / estimator.min_samples_leaf)))
        depth = min(estimator.max_depth or 64, round(2 * log2(leaves)))
        trees = estimator.n_estimators
        steps = round(trees * min(depth, 1.3 * log2(leaves)))
        return "trees", ModelSize(trees=trees, leaves=trees * leaves, depth=depth, operations=steps)
    layers = [columns, *(estimator.hidden_layer_sizes if isinstance(estimator, Mlp) else []), 1]
    operations = sum(inputs * units for inputs, units in pairwise(layers))
    return "network" if isinstance(estimator, Mlp) else "linear", ModelSize(layers=layers, operations=operations)


@dataclass(frozen=True)
class Workload:
    """What a plan knows of one fingerprint."""

    body: BodyKind
    size: ModelSize
    is_additive: bool
    is_weighted: bool
    levels: list[int | None]
    """Each feature's number of levels; None for a number."""
    pairs: int
    top: int | None
    grid: int | None
    background_rows: int | None

    def seconds(self, rows: int) -> float:
        features = len(self.levels)
        common = 2e-3 + 4e-4 * features + 3e-6 * self.pairs + 8e-8 * rows * features + predict_seconds(self.size, rows)
        if not self.is_additive:
            return common + self._approximate_seconds(rows)
        return common + (self._tree_seconds(rows) if self.body == "trees" else 0.0)

    def _tree_seconds(self, rows: int) -> float:
        size, features = self.size, len(self.levels)
        sides, levels = _sides(size, features), min(rows, size.leaves / features + 1)
        if bitsets_are_faster(size.leaves, size.trees, levels * features, weighted=self.is_weighted):
            counting = (3e-11 if self.is_weighted else 6e-12) * rows * count_cells(size, features)
        else:
            depth = size.operations / max(1, size.trees)
            counting = 3e-9 * rows * size.trees * min(2 * size.leaves / max(1, size.trees), depth**3 / 3 + depth + 1)
        in_leaves = size.leaves * sides * max(0.0, sides - 1) / 2 * self.pairs / max(1, comb(features, 2))
        per_pair = 1e-4 + 6e-9 * rows + 1.5e-10 * min(levels**2, max(MAX_EXACT_CELLS, 4096 * levels))
        return counting + 3e-7 * size.leaves * sides + 2e-7 * in_leaves + per_pair * min(self.pairs, in_leaves / 2)

    def _approximate_seconds(self, rows: int) -> float:
        rate = Rate.of(self.body, self.size, len(self.levels))
        kept = finalists(self.top, self.pairs)
        curves, pairs = first_efforts(rate, rows)
        first_pass = self._pass(rate, curves, pairs, kept, rows)
        whole = self._pass(rate, Effort(rows, rows), Effort(rows, rows), self.pairs, rows)
        screening = (
            self.pairs * rate.seconds([SCREENING.grid] * 2, SCREENING.rows, groups=1) if kept < self.pairs else 0.0
        )
        # Refinement usually adds half as much again.
        evaluation = max(1.5 * first_pass + screening, min(whole, EXACT_SECONDS))
        return evaluation + rows * (3e-7 * len(self.levels) + 8e-9 * kept)

    def _pass(self, rate: Rate, curves: Effort, pairs: Effort, pair_count: int, rows: int) -> float:
        total = 0.0
        for effort, axes, count in ((curves, 1, len(self.levels)), (pairs, 2, pair_count)):
            chosen = effort.chosen(self.grid, self.background_rows)
            points = sum(min(rows, levels or chosen.grid) for levels in self.levels) // len(self.levels)
            total += count * rate.seconds([points] * axes, min(rows, chosen.rows))
        return total


def _sides(size: ModelSize, features: int) -> float:
    """The distinct features on a typical path."""
    return float(features * (1 - (1 - 1 / features) ** (size.operations / max(1, size.trees))))
