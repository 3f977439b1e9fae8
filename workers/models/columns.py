"""The columns that a model was fitted on, and how to fold them into it so that it reads raw features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workers.arrays import Floats, Integers, Mask
from workers.models.assembly import level_slots
from workers.models.dense import Activation, Design, Linear, Network
from workers.models.trees import LEAF, NO_LEVELS, Trees

LARGEST = np.finfo(np.float64).max

# A threshold solved for by algebra is nearly always within this many floats of the exact one.
NEARBY_FLOATS = 4


@dataclass(frozen=True)
class Columns:
    """A column starts as one feature, or as the indicator of one level, and a gap stays a gap.

    Each stage then fills the gaps and takes `(x + shift) * factor / divisor`, which never reverses the order of two
    values. The stages' arrays have shape (stages, columns).
    """

    source: Integers
    level: Floats
    """NaN for the feature itself."""
    fill: Floats
    shift: Floats
    factor: Floats
    divisor: Floats
    precision: str = "float64"
    """The type that each operation rounds to, where a tree reads the result."""

    def fold_trees(self, trees: Trees, level_counts: Sequence[int | None]) -> Trees:
        """Trees on the raw features that send every row where `trees` send its columns, rounding included."""
        splits = np.flatnonzero(trees.feature != LEAF)
        feature, gap_left, threshold = trees.feature.copy(), trees.gap_left.copy(), np.zeros(len(trees.feature))
        column = trees.feature[splits].astype(np.int64)
        feature[splits] = self.source[column]
        at_gap = self._staged(np.full(len(splits), np.nan), column)
        gap_left[splits] = np.where(np.isnan(at_gap), gap_left[splits], at_gap <= trees.threshold[splits])
        widths, level_start = level_slots(feature, level_counts)
        numeric = widths[splits] == 0
        threshold[splits[numeric]] = self._raw_thresholds(trees.threshold[splits[numeric]], column[numeric])
        level_left = self._levels_left(trees, widths, level_start)
        return replace(
            trees,
            feature=feature,
            threshold=threshold,
            gap_left=gap_left,
            level_start=level_start,
            level_left=level_left,
        )

    def fold_layers(
        self, weights: Sequence[Floats], biases: Sequence[Floats], activations: Sequence[Activation] = ()
    ) -> Linear | Network:
        every = np.arange(len(self.source))
        center, factor = self._solved(np.zeros(len(every)), every), self.slope()
        offset = self._staged(center, every)
        at_gap = np.nan_to_num(self._staged(np.full(len(every), np.nan), every) - offset)
        design, first = Design(self.source, self.level, center, factor, at_gap), biases[0] + weights[0] @ offset
        layers = [np.ascontiguousarray(layer) for layer in weights]
        if not activations:
            return Linear(design, layers[0], first)
        return Network(design, layers, [first, *biases[1:]], list(activations))

    def unfilled(self) -> Integers:
        """The features whose gaps reach the model."""
        return np.unique(self.source[np.isnan(self.fill).all(axis=0)])

    def slope(self) -> Floats:
        slope: Floats = np.prod(self.factor / self.divisor, axis=0)
        return slope

    def _staged(self, x: Floats, column: Integers) -> Floats:
        x = self._rounded(x)
        with np.errstate(over="ignore"):
            for fill, shift, factor, divisor in zip(self.fill, self.shift, self.factor, self.divisor, strict=True):
                x = self._rounded(np.where(np.isnan(x), fill[column], x) + shift[column])
                x = self._rounded(self._rounded(x * factor[column]) / divisor[column])
        return x

    def _rounded(self, x: Floats) -> Floats:
        """Held finite too, or a factor of 0 would make a gap of an overflow."""
        largest = np.finfo(self.precision).max
        return np.clip(x, -largest, largest).astype(self.precision, copy=False).astype(np.float64, copy=False)

    def _solved(self, y: Floats, column: Integers) -> Floats:
        """About the x that a column turns into y, or 0 if there is none."""
        with np.errstate(all="ignore"):
            for shift, factor, divisor in zip(self.shift[::-1], self.factor[::-1], self.divisor[::-1], strict=True):
                y = y * divisor[column] / factor[column] - shift[column]
        return np.where(np.abs(y) < LARGEST / 2, y, 0.0)

    def _raw_thresholds(self, threshold: Floats, column: Integers) -> Floats:
        def goes_left(x: Floats, nodes: Integers) -> Mask:
            return self._staged(x, column[nodes]) <= threshold[nodes]

        return _last_float(goes_left, self._solved(threshold, column))

    def _levels_left(self, trees: Trees, widths: Integers, level_start: Integers) -> Mask:
        node = np.repeat(np.arange(len(widths)), widths)
        level, column = np.arange(len(node)) - level_start[node], trees.feature[node].astype(np.int64)
        goes_left = self._staged((level == self.level[column]).astype(np.float64), column) <= trees.threshold[node]
        native = trees.level_start[node] != NO_LEVELS
        goes_left[native] = trees.level_left[trees.level_start[node[native]] + level[native]]
        return goes_left


def _last_float(holds: Callable[[Floats, Integers], Mask], guess: Floats) -> Floats:
    """For each entry, the largest float at which it `holds`, by bisection; infinite if that is all or none."""
    every = np.arange(len(guess))
    bottom, top = _rank(np.array([-np.inf, np.inf]).view(np.int64))
    low, high = (_rank(guess.view(np.int64)) + distance for distance in (-NEARBY_FLOATS, NEARBY_FLOATS))
    low[~holds(_rank(low).view(np.float64), every)] = bottom
    high[holds(_rank(high).view(np.float64), every)] = top
    while (every := every[low[every] + 1 < high[every]]).size:
        middle = (low[every] >> 1) + (high[every] >> 1) + ((low[every] | high[every]) & 1)
        inside = holds(_rank(middle).view(np.float64), every)
        low[every[inside]], high[every[~inside]] = middle[inside], middle[~inside]
    return _rank(np.where(high == top, top, low)).view(np.float64)


def _rank(bits: Integers) -> Integers:
    """Turns the bits of floats into integers in the same order, and back."""
    return np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits)
