"""Trees behind a link, on grids. Each row's margin surface is built from the leaves' corners, 64 rows at a time."""

from functools import cache, partial

import numba
import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.context import Context
from workers.fingerprint.bitsets import WORD, Thermometer, Words, fill_side
from workers.fingerprint.boxes import BOXES, Boxes, boxes_of
from workers.fingerprint.corners import TERMS, Terms, corners_of, terms_by_feature
from workers.fingerprint.dependence import Table
from workers.fingerprint.evaluators import Sums
from workers.fingerprint.grids import Grid
from workers.fingerprint.levels import Codes, Levels
from workers.fingerprint.responses import LINKS, weighted_response
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.links import AnyLink
from workers.models.trees import Trees


class LinkedTrees:
    """A grid counts in levels, so that it has no need of two points between the same thresholds."""

    chunk_rows = 10 * WORD

    def __init__(self, trees: Trees, link: AnyLink, table: Table, margins: Floats, context: Context) -> None:
        self._levels = Levels.of(trees, table.features, known=table.known, context=context)
        self._boxes = boxes_of(trees, self._levels)
        self._terms = terms_by_feature(self._boxes, len(self._levels.sizes))
        self._link, self._margins = LINKS.index(link), margins
        self._corners = cache(partial(_corners_by_level, self._terms, self._levels))
        self._next_point = cache(partial(_next_point, self._levels))

    def coordinates(self, feature: int, values: Floats) -> Floats:
        return np.where(np.isnan(values), np.nan, self._levels.find(feature, values))

    def on(self, rows: Positions, weight: Floats, *, exact: bool) -> Sums:
        thermometer = Thermometer(self._levels.codes[:, rows], self._levels.sizes)
        words, outputs = thermometer.bits.shape[1], len(self._margins)
        inside = np.empty((len(self._boxes.node), words), np.int64)
        _fill_sides(self._boxes, thermometer.start, thermometer.bits, inside)
        inside = np.ascontiguousarray(inside.T)
        # The last word is filled up with rows of no weight.
        margins = (
            self._margins[:, np.resize(rows, words * WORD)].reshape(outputs, words, WORD).transpose(1, 0, 2).copy()
        )
        weights = np.append(weight, np.zeros(-len(rows) % WORD)).reshape(words, WORD)

        def changes_along(grid: Grid) -> Floats:
            changes = np.zeros((words, len(grid) + 1, outputs, WORD))
            _add_changes(self._boxes, inside, self._terms[grid.feature], self._next_point(grid), changes)
            return changes

        kept_changes = cache(changes_along)

        def sums(grids: tuple[Grid, ...]) -> Floats:
            first, second = grids[0], grids[-1]
            if len(grids) == 1:
                changes = changes_along(first), np.zeros((words, 2, outputs, WORD))
                corners = np.empty((2, 0), np.int32)
            else:
                changes = kept_changes(first), kept_changes(second)
                corners = self._corners(first.feature, second.feature)
            totals = np.zeros([axis.shape[1] - 1 for axis in changes])
            _add_surfaces(
                self._boxes, inside, self._terms[first.feature], self._terms[second.feature], corners,
                self._next_point(first), self._next_point(second), margins, *changes, self._link, weights,
                np.empty_like(changes[1][0]), np.empty((2, outputs, WORD)), totals,
            )  # fmt: skip
            return totals.reshape([len(grid) for grid in grids])

        return sums


def _corners_by_level(terms: list[Terms], levels: Levels, first: int, second: int) -> Codes:
    corners = corners_of(terms[first], terms[second], levels.sizes[first])
    return np.array([corners.first, corners.second]).take(corners.by_level, axis=1)


def _next_point(levels: Levels, grid: Grid) -> Integers:
    """For each level, the first of the grid's points at it or above."""
    points = np.nan_to_num(grid.points, nan=levels.splits.gap[grid.feature])
    return np.searchsorted(points, np.arange(levels.sizes[grid.feature]))


@kernel(BOXES, reads("int64"), reads("int64", 2), writes("int64", 2), allocates=False)
def _fill_sides(boxes: Boxes, start: Integers, bits: Words, inside: Words) -> None:
    for side in range(len(inside)):
        fill_side(boxes, side, start, bits, inside, side)


@bare_step
def _inside_but_for(boxes: Boxes, inside: Words, word: int, leaf: int, first: int, second: int) -> int:
    rows = -1
    for side in range(boxes.side_start[leaf], boxes.side_start[leaf + 1]):
        rows &= inside[word, np.uint64(side)] | -((side == first) | (side == second))
    return rows


@bare_step
def _term(terms: Terms, term: int, inside: Words, word: int) -> tuple[int, int]:
    """The rows for which a term is not 0, and its sign."""
    is_first, fixed = terms.level[term] == 0, terms.fixed[term]
    return (inside[word, terms.side[term]] ^ -fixed) | (is_first - 1), 2 * (fixed > 0) - 1


@bare_step
def _add_to_rows(rows: int, height: float, cells: Floats, point: int, output: int) -> None:
    if rows:
        for row in range(WORD):
            cells[point, output, row] += height if rows & (1 << row) else 0.0


@kernel(BOXES, reads("int64", 2), TERMS, reads("int64"), writes("float64", 4), fast_math=True, allocates=False)
def _add_changes(boxes: Boxes, inside: Words, terms: Terms, next_point: Integers, changes: Floats) -> None:
    """How each row's margins change when one feature moves to each point. The last point is a spare."""
    for word in range(len(inside)):
        cells = changes[word]
        for term in range(len(terms.leaf)):
            leaf, side = terms.leaf[term], terms.side[term]
            rows, sign = _term(terms, term, inside, word)
            rows &= _inside_but_for(boxes, inside, word, leaf, side, side)
            _add_to_rows(rows, sign * boxes.value[leaf], cells, next_point[terms.level[term]], boxes.output[leaf])
        for point in range(1, len(cells)):
            for output in range(cells.shape[1]):
                for row in range(WORD):
                    cells[point, output, row] += cells[point - 1, output, row]


@kernel(
    BOXES, reads("int64", 2), TERMS, TERMS, reads("int32", 2), *[reads("int64")] * 2, reads("float64", 3),
    *[reads("float64", 4)] * 2, numba.int64, reads("float64", 2), *[writes("float64", 3)] * 2, writes("float64", 2),
    fast_math=True, allocates=False,
)  # fmt: skip
def _add_surfaces(
    boxes: Boxes, inside: Words, first: Terms, second: Terms, corners: Codes, next_line: Integers,
    next_column: Integers, margins: Floats, first_changes: Floats, second_changes: Floats, link: int, weights: Floats,
    jumps: Floats, room: Floats, totals: Floats,
) -> None:  # fmt: skip
    """A row's margin at a point is its own, plus each feature's change, plus the corners at or before the point."""
    running, moved = room[0], room[1]
    for word in range(len(inside)):
        jumps.fill(0.0)
        corner, weight = 0, weights[word]
        for line in range(totals.shape[0]):
            while corner < corners.shape[1] and next_line[first.level[corners[0, corner]]] <= line:
                i, j = corners[0, corner], corners[1, corner]
                (rows_i, sign_i), (rows_j, sign_j) = _term(first, i, inside, word), _term(second, j, inside, word)
                leaf, corner = first.leaf[i], corner + 1
                rows = rows_i & rows_j & _inside_but_for(boxes, inside, word, leaf, first.side[i], second.side[j])
                height = sign_i * sign_j * boxes.value[leaf]
                _add_to_rows(rows, height, jumps, next_column[second.level[j]], boxes.output[leaf])
            for output in range(len(running)):
                for row in range(WORD):
                    running[output, row] = margins[word, output, row] + first_changes[word, line, output, row]
            for column in range(totals.shape[1]):
                for output in range(len(running)):
                    for row in range(WORD):
                        running[output, row] += jumps[column, output, row]
                        moved[output, row] = running[output, row] + second_changes[word, column, output, row]
                totals[line, column] += weighted_response(link, moved, weight)
