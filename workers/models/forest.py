"""A random forest whose trees take exact squared-error splits. On a 0/1 target those are the Gini splits.

Each column is sorted once for the whole forest. A node is one range of every column's order, and a split partitions
those ranges stably, so a level of a tree costs rows times columns and nothing is sorted again.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from schemas.estimators import RandomForest
from workers.arrays import Floats, Integers
from workers.context import Context
from workers.kernels import kernel, reads, step, writes
from workers.models.assembly import MAX_DEPTH
from workers.models.trees import LEAF, NO_LEVELS, Trees

# Trees are grown in groups of about this many draws. It ignores the columns, so subsets of them share their draws.
GROUP_DRAWS = 2**16

Rows = NDArray[np.uint32]
Nodes = tuple[Integers, Integers, Floats, Floats]


def grow_forest(
    estimator: RandomForest, design: Floats, target: Floats, weight: Floats, *, seed: int, context: Context | None
) -> Trees:
    """`design` has shape (columns, rows) and no gaps."""
    design, rows, total = np.ascontiguousarray(design), len(target), estimator.n_estimators
    order, size = np.argsort(design, axis=1, kind="stable").astype(np.uint32), max(1, GROUP_DRAWS // rows)

    def grow_group(first: int) -> list[Nodes]:
        random, count = np.random.default_rng([seed, first]), min(size, total - first)
        draws = random.integers(rows, size=(count, rows)) + rows * np.arange(count)[:, None]
        weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(count, rows) * weight
        seeds = random.integers(2**63, size=count).tolist()
        return [grow_tree(estimator, design, order, target, *drawn) for drawn in zip(weights, seeds, strict=True)]

    firsts = range(0, total, size)
    groups = context.map(grow_group, firsts) if context else map(grow_group, firsts)
    return averaged([tree for group in groups for tree in group])


def grow_tree(estimator: RandomForest, design: Floats, order: Rows, target: Floats, weight: Floats, seed: int) -> Nodes:
    """The column, left child, threshold and value of each node, breadth first. Rows of weight 0 take no part."""
    depth, leaf_rows = estimator.max_depth or MAX_DEPTH, estimator.min_samples_leaf
    most = 2 * min(2**depth, max(1, len(target) // leaf_rows))
    column, left, threshold, value = np.full(most, LEAF), np.full(most, LEAF), np.zeros(most), np.zeros(most)
    tried = max(1, int(estimator.max_features * len(design)))
    count = _grow(design, order, target, weight, depth, leaf_rows, tried, seed, column, left, threshold, value)
    return column[:count].copy(), left[:count].copy(), threshold[:count].copy(), value[:count].copy()


def averaged(trees: list[Nodes]) -> Trees:
    sizes = [len(column) for column, *_ in trees]
    starts = np.cumsum([0, *sizes])
    column, left, threshold, value = (np.concatenate(part) for part in zip(*trees, strict=True))
    return Trees(
        starts=starts,
        output=np.zeros(len(trees), dtype=np.int64),
        base=np.zeros(1),
        feature=column.astype(np.int32),
        left=np.where(column == LEAF, LEAF, left + np.repeat(starts[:-1], sizes)).astype(np.int32),
        threshold=threshold,
        gap_left=np.zeros(len(column), dtype=np.bool_),
        level_start=np.full(len(column), NO_LEVELS),
        level_left=np.zeros(0, dtype=np.bool_),
        value=value / len(trees),
    )


@step
def _drawn_rows(order: Rows, weight: Floats) -> tuple[Rows, int]:
    """Each column's order among the rows with a weight, and their number."""
    lists, count = np.empty(order.shape, dtype=np.uint32), 0
    for column in range(len(order)):
        count = 0
        for row in order[column]:
            lists[column, count] = row
            count += weight[row] > 0
    return lists, count


@step
def _summary(rows: Rows, target: Floats, weight: Floats) -> tuple[float, float, bool]:
    """The rows' weight and mean, and whether their targets differ."""
    total, moment, differ = 0.0, 0.0, False
    for row in rows:
        total += weight[row]
        moment += weight[row] * target[row]
        differ |= target[row] != target[rows[0]]
    return total, moment / total, differ


@step
def _best_cut(
    x: Floats, rows: Rows, target: Floats, weight: Floats, total: float, mean: float, leaf_rows: int
) -> tuple[float, int]:
    """The best cut's gain, or -1, and its number of rows on the left.

    With S the left side's weighted sum of deviations from the mean, a cut lowers the squared error in proportion to
    S² / (left weight * right weight).
    """
    best, cut, share, deviation = -1.0, 0, 0.0, 0.0
    for position in range(len(rows) - leaf_rows):
        row = rows[position]
        share += weight[row]
        deviation += weight[row] * (target[row] - mean)
        balance = share * (total - share)
        if deviation * deviation > best * balance:  # noqa: SIM102 (seldom true, and the rest costs more)
            if position + 1 >= leaf_rows and balance > 0 and x[row] < x[rows[position + 1]]:
                best, cut = deviation * deviation / balance, position + 1
    return best, cut


@step
def _partition(rows: Rows, x: Floats, threshold: float, spare: Rows) -> None:
    low, high = np.uint64(0), np.uint64(0)
    for row in rows:
        rows[low] = spare[high] = row
        low += np.uint64(x[row] <= threshold)
        high += np.uint64(x[row] > threshold)
    for position in range(high):
        rows[low + np.uint64(position)] = spare[position]


@step
def _draw_column(columns: Integers, position: int, state: np.uint64) -> np.uint64:
    """One step of a shuffle, with Knuth's linear congruential generator."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    other = position + int(state >> np.uint64(33)) % (len(columns) - position)
    columns[position], columns[other] = columns[other], columns[position]
    return state


@kernel(
    reads("float64", 2), reads("uint32", 2), reads("float64"), reads("float64"), *[numba.int64] * 4,
    writes("int64"), writes("int64"), writes("float64"), writes("float64"),
)  # fmt: skip
def _grow(
    design: Floats, order: Rows, target: Floats, weight: Floats, max_depth: int, leaf_rows: int, tried: int, seed: int,
    column: Integers, left: Integers, threshold: Floats, value: Floats,
) -> int:  # fmt: skip
    """Fills in the nodes and returns their number. More than `tried` columns are tried only if none could be cut."""
    lists, drawn = _drawn_rows(order, weight)
    spare, columns, state = np.empty(drawn, dtype=np.uint32), np.arange(len(design)), np.uint64(seed)
    # Each node's range of the lists, its depth, and a list that is partitioned down to it.
    spans = np.empty((len(column), 4), dtype=np.int64)
    spans[0, 0], spans[0, 1], spans[0, 2], spans[0, 3] = 0, drawn, 0, 0
    node, count = -1, 1
    while (node := node + 1) < count:
        start, end, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        total, mean, differ = _summary(lists[spans[node, 3], start:end], target, weight)
        best, cut, chosen = -1.0, 0, LEAF
        for position in range(len(columns) if differ and depth < max_depth and end - start >= 2 * leaf_rows else 0):
            if position >= tried and chosen != LEAF:
                break
            state = _draw_column(columns, position, state)
            candidate = columns[position]
            gain, size = _best_cut(
                design[candidate], lists[candidate, start:end], target, weight, total, mean, leaf_rows
            )
            if gain > best:
                best, cut, chosen = gain, start + size, candidate
        if chosen == LEAF:
            value[node] = mean
            continue
        below, above = design[chosen, lists[chosen, cut - 1]], design[chosen, lists[chosen, cut]]
        middle = below / 2 + above / 2
        column[node], left[node], threshold[node] = chosen, count, middle if below <= middle < above else below
        for other in range(len(design) if depth + 1 < max_depth else 0):
            if other != chosen:
                _partition(lists[other, start:end], design[chosen], threshold[node], spare)
        spans[count, 0], spans[count, 1], spans[count + 1, 0], spans[count + 1, 1] = start, cut, cut, end
        spans[count, 2] = spans[count + 1, 2] = depth + 1
        spans[count, 3] = spans[count + 1, 3] = chosen
        count += 2
    return count
