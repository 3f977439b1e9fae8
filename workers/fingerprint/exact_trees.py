"""Exact partial dependence of a sum of trees, from the share of the rows in and beside each leaf's box."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from workers.arrays import Floats, Integers
from workers.context import Context
from workers.fingerprint import sweep
from workers.fingerprint.bitsets import count_with_bitsets
from workers.fingerprint.boxes import Boxes, boxes_of
from workers.fingerprint.corners import corners_of, terms_by_feature
from workers.fingerprint.costs import MAX_EXACT_CELLS, bitsets_are_faster
from workers.fingerprint.dependence import Accuracy, FeaturePair, Interaction, Table
from workers.fingerprint.levels import Codes, Levels, grouped
from workers.fingerprint.row_lists import count_with_row_lists
from workers.models.trees import Trees

# The lines of a surface that are measured where it has too many cells.
SAMPLED_LINES = 4096


@dataclass(frozen=True)
class _Quadrants:
    """A surface as the sum of each height over the cells from its line and column on."""

    line_start: Integers
    columns: Codes
    heights: Floats

    @property
    def lines(self) -> Integers:
        return np.repeat(np.arange(len(self.line_start) - 1), np.diff(self.line_start))


class ExactTrees:
    def __init__(self, trees: Trees, table: Table, context: Context) -> None:
        self._levels = levels = Levels.of(trees, table.features, known=len(table.weight), context=context.part(0, 0.1))
        self._boxes = boxes_of(trees, levels)
        self._terms = terms_by_feature(self._boxes, len(levels.sizes))
        self._box_shares = _box_shares(trees, levels, self._boxes, table, context.part(0.1, 0.95))
        self._axes = context.part(0.95, 1).map(
            lambda feature: _Axis.of(levels.codes[feature], levels.sizes[feature], table), range(len(levels.sizes))
        )
        self._mean = trees.base[0] + self._boxes.value @ self._box_shares[self._boxes.count_start[:-1]]
        self._known = table.known
        self._errors: list[float] = []

    def curve(self, feature: int, values: Floats | None = None) -> Floats:
        jumps = np.zeros(self._levels.sizes[feature])
        sweep.add_jumps(self._boxes, self._box_shares, self._terms[feature], jumps)
        codes = self._levels.codes[feature] if values is None else self._levels.find(feature, values)
        return np.asarray((self._mean + np.cumsum(jumps)).take(codes))

    def interacting(self, pairs: list[FeaturePair]) -> list[FeaturePair]:
        boxes = self._boxes
        shape = len(boxes.value), len(self._terms)
        has_side = csr_array((np.ones(len(boxes.feature), bool), boxes.feature, boxes.side_start), shape=shape)
        first, second = (has_side.T @ has_side).nonzero()
        share_a_leaf = set(zip(first.tolist(), second.tolist(), strict=True))
        return [pair for pair in pairs if pair in share_a_leaf and self._levels.sizes[list(pair)].min() > 1]

    def interaction(self, pair: FeaturePair) -> Interaction:
        quadrants, first, second = self._quadrants(pair), self._axes[pair[0]], self._axes[pair[1]]
        is_exact = len(first.share) * len(second.share) <= MAX_EXACT_CELLS or len(first.share) <= SAMPLED_LINES
        lines = np.arange(len(first.share)) if is_exact else first.quantiles(SAMPLED_LINES)
        is_measured = np.bincount(lines, minlength=len(first.share)) > 0
        column_share = np.append(second.share, np.zeros(-len(second.share) % sweep.BLOCK)).reshape(-1, sweep.BLOCK)
        distances, at_rows = np.zeros(len(first.share)), np.empty(len(first.rows))
        sweep.sweep(
            quadrants.line_start, quadrants.columns, quadrants.heights, self._mean_of(quadrants, pair), is_measured,
            column_share, first.row_start, first.rows, self._levels.codes[pair[1]], np.zeros_like(column_share),
            np.zeros(len(column_share)), distances, at_rows,
        )  # fmt: skip
        if is_exact:
            return Interaction(float(distances @ first.share), at_rows)
        # A line stands for its neighbours, so it errs by no more than it differs from the next measured one.
        self._errors.append(np.abs(np.diff(distances[lines])).mean())
        return Interaction(distances[lines].mean(), at_rows)

    def surface(self, pair: FeaturePair, first: Floats, second: Floats) -> tuple[Floats, float]:
        quadrants = self._quadrants(pair)
        lines, line_at = np.unique(self._levels.find(pair[0], first), return_inverse=True)
        columns, column_at = np.unique(self._levels.find(pair[1], second), return_inverse=True)
        next_line, next_column = (
            np.searchsorted(kept, np.arange(self._levels.sizes[feature]))
            for kept, feature in zip((lines, columns), pair, strict=True)
        )
        shape = len(lines) + 1, len(columns) + 1
        cells = next_line[quadrants.lines] * shape[1] + next_column[quadrants.columns]
        surface = np.bincount(cells, quadrants.heights, shape[0] * shape[1]).reshape(shape).cumsum(0).cumsum(1)
        return surface[np.ix_(line_at, column_at)], self._mean_of(quadrants, pair)

    def accuracy(self) -> Accuracy | None:
        return Accuracy(max(self._errors), SAMPLED_LINES, self._known) if self._errors else None

    def _quadrants(self, pair: FeaturePair) -> _Quadrants:
        first, second = self._terms[pair[0]], self._terms[pair[1]]
        corners = corners_of(first, second, self._levels.sizes[pair[0]])
        heights, columns = np.empty(len(corners.first)), np.empty(len(corners.first), np.int32)
        sweep.weigh_corners(self._boxes, self._box_shares, first, second, corners, heights, columns)
        return _Quadrants(corners.start, columns.take(corners.by_level), heights.take(corners.by_level))

    def _mean_of(self, quadrants: _Quadrants, pair: FeaturePair) -> float:
        line_share = np.repeat(self._axes[pair[0]].share_from, np.diff(quadrants.line_start))
        return float((line_share * self._axes[pair[1]].share_from.take(quadrants.columns)) @ quadrants.heights)


@dataclass(frozen=True)
class _Axis:
    share: Floats
    """Of the rows at each level."""
    share_from: Floats
    """Of the rows at each level or above."""
    rows: Codes
    """In the order of their levels."""
    row_start: Integers

    @classmethod
    def of(cls, codes: Codes, size: int, table: Table) -> "_Axis":
        share = np.bincount(codes, table.share, size).astype(np.float64)
        return cls(share, np.cumsum(share[::-1])[::-1].copy(), *grouped(codes, size))

    def quantiles(self, count: int) -> Integers:
        return np.searchsorted(np.cumsum(self.share), (np.arange(count) + 0.5) / count)


def _box_shares(trees: Trees, levels: Levels, boxes: Boxes, table: Table, context: Context) -> Floats:
    """For each leaf, the share of the rows inside its box, and inside it but for each side and each two sides."""
    share = table.share[: table.known]
    weighted = bool(share.min() < share.max())
    if bitsets_are_faster(len(boxes.value), len(trees.output), int(levels.sizes.sum()), weighted=weighted):
        return count_with_bitsets(boxes, levels.codes, levels.sizes, share, context)
    return count_with_row_lists(trees, levels.splits, boxes, levels.codes, share, context)
