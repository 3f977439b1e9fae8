"""Tree ensembles as flat arrays on the raw features, with one comparison rule."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from workers.arrays import Floats, Integers, Mask

LEAF = -1
NO_LEVELS = -1


@dataclass(frozen=True)
class Trees:
    """An output's margin is its `base` plus the `value` of the leaf that the row reaches in each of its trees.

    A row whose value in a node's feature is x goes left if
    - x is a gap: `gap_left[node]`;
    - the feature is a number: `x <= threshold[node]`, in float64;
    - the feature is a category: `level_left[level_start[node] + x]`.

    Each tree's nodes are contiguous and in breadth-first order, so a parent precedes its children.
    """

    starts: Integers
    """Each tree's root, then the number of nodes."""
    output: Integers
    """The output that each tree adds to."""
    base: Floats
    """One for each output."""
    feature: NDArray[np.int32]
    """LEAF at a leaf."""
    left: NDArray[np.int32]
    """The left child, among all the nodes. The right child is the node after it."""
    threshold: Floats
    """Infinite where a split only parts the gaps from the values."""
    gap_left: Mask
    level_start: Integers
    """NO_LEVELS unless the node splits a category."""
    level_left: Mask
    """For each split of a category, one entry for each of its levels and a last one for any other level."""
    value: Floats
    """0 except at a leaf."""

    @property
    def outputs(self) -> int:
        return len(self.base)

    def depths(self) -> Integers:
        """The number of splits above each node."""
        depths = np.zeros(len(self.feature), dtype=np.int64)
        nodes, depth = self.starts[:-1], 0
        while nodes.size:
            depths[nodes] = depth
            left = self.left[nodes[self.feature[nodes] != LEAF]].astype(np.int64)
            nodes, depth = np.concatenate([left, left + 1]), depth + 1
        return depths

    def margins(self, values: Floats) -> Floats:
        """Shape (outputs, rows). For a few rows where numba is not loaded; `predict` has the kernel."""
        margins = np.empty((self.outputs, values.shape[1]))
        for row, point in enumerate(values.T):
            margins[:, row] = self.base + np.bincount(self.output, self.value[self._leaves(point)], self.outputs)
        return margins

    def _leaves(self, point: Floats) -> Integers:
        reached = self.starts[:-1].copy()
        while (walking := np.flatnonzero(self.feature[reached] != LEAF)).size:
            nodes = reached[walking]
            x = point[self.feature[nodes]]
            goes_left = np.where(np.isnan(x), self.gap_left[nodes], x <= self.threshold[nodes])
            by_level = (self.level_start[nodes] != NO_LEVELS) & ~np.isnan(x)
            goes_left[by_level] = self.level_left[self.level_start[nodes[by_level]] + x[by_level].astype(np.int64)]
            reached[walking] = self.left[nodes] + ~goes_left
        return reached

    def keep_outputs(self, outputs: list[int]) -> Self:
        """The trees of these outputs, which are renumbered in this order."""
        number = np.full(self.outputs, -1)
        number[outputs] = range(len(outputs))
        kept, sizes = number[self.output] >= 0, np.diff(self.starts)
        nodes = np.repeat(kept, sizes)
        position = np.cumsum(nodes, dtype=np.int32) - 1
        fields = ("feature", "threshold", "gap_left", "level_start", "value")
        return replace(
            self,
            starts=np.concatenate([[0], np.cumsum(sizes[kept])]),
            output=number[self.output[kept]],
            base=self.base[outputs],
            left=position[self.left[nodes]],
            **{name: getattr(self, name)[nodes] for name in fields},
        )

    def rescaled(self, factor: float, shift: float = 0.0) -> Self:
        return replace(self, value=self.value * factor, base=self.base * factor + shift)
