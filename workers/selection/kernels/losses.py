"""Every metric as a loss summed over one fold's validation rows; lower is better."""

import math
from typing import NamedTuple

import numpy as np
from numba import typeof

from workers.arrays import Floats, Integers
from workers.kernels import bare_step, kernel, writes

SQUARED, ABSOLUTE, LOG, AUC, RANK_IC = range(5)

# As in scikit-learn's log loss.
SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)


class Judge(NamedTuple):
    """What predictions are held against, and work arrays. One thread uses it at a time."""

    code: int
    reference: Floats
    """The target; for AUC and RANK_IC, what each row's centred rank is multiplied by."""
    weight: Floats
    edges: Integers
    """Rows are ranked between consecutive edges: within the fold for AUC, within each date for RANK_IC."""
    ranks: Floats
    order: Integers
    buckets: Integers


def judge_for(code: int, reference: Floats, weight: Floats, edges: Integers) -> Judge:
    rows = len(reference)
    return Judge(code, reference, weight, edges, np.zeros(rows), np.zeros(rows, np.int64), np.zeros(rows + 2, np.int64))


JUDGE = typeof(judge_for(0, np.zeros(1), np.zeros(1), np.zeros(1, np.int64)))


@bare_step
def _rank_agreement(predictions: Floats, judge: Judge, start: int, stop: int) -> float:
    _center_ranks(predictions, judge, start, stop)
    agreement = spread = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        agreement += judge.weight[i] * judge.reference[i] * judge.ranks[i]
        spread += judge.weight[i] * judge.ranks[i] ** 2
    if judge.code == AUC:
        return agreement
    return agreement / math.sqrt(spread) if spread > 0 else 0.0


@bare_step
def _center_ranks(values: Floats, judge: Judge, start: int, stop: int) -> None:
    """Each row's rank: half the weight below it less half the weight above it. All are 0 if all are tied."""
    _sort(values, judge, start, stop)
    order, total = judge.order, 0.0
    for position in range(start, stop):
        total += judge.weight[order[position]]
    first, below, through = start, 0.0, 0.0
    for position in range(start, stop):
        through += judge.weight[order[position]]
        if position + 1 == stop or values[order[position + 1]] != values[order[position]]:
            rank = (below + through - total) / 2 if through - below < total * (1 - 1e-12) else 0.0
            while first <= position:
                judge.ranks[order[first]] = rank
                first += 1
            below = through


@bare_step
def _sort(values: Floats, judge: Judge, start: int, stop: int) -> None:
    """Deals the rows into as many buckets by value, then sorts each: linear time unless outliers crowd a bucket."""
    count, ends, low, high = stop - start, judge.buckets, np.inf, -np.inf
    for i in range(start, stop):
        low, high = min(low, values[i]), max(high, values[i])
    scale = (count - 1) / (high - low) if high - low > 1e-290 else 0.0
    for bucket in range(count + 1):
        ends[bucket] = 0
    for i in range(start, stop):
        bucket = min(max(int((values[i] - low) * scale), 0), count - 1)
        judge.ranks[i] = bucket
        ends[bucket + 1] += 1
    ends[0] = start
    for bucket in range(count):
        ends[bucket + 1] += ends[bucket]
    for i in range(start, stop):
        bucket = int(judge.ranks[i])
        judge.order[ends[bucket]] = i
        ends[bucket] += 1
    first = start
    for bucket in range(count):
        if ends[bucket] - first > 16:
            _shell_sort(values, judge.order, first, ends[bucket])
        first = ends[bucket]
    _insertion_sort(values, judge.order, start, stop, 1)


@bare_step
def _shell_sort(values: Floats, order: Integers, start: int, stop: int) -> None:
    """All passes but the last, which is one insertion sort over every bucket."""
    gap = stop - start
    while gap > 4:
        gap = (gap * 4 // 9) | 1
        _insertion_sort(values, order, start, stop, gap)


@bare_step
def _insertion_sort(values: Floats, order: Integers, start: int, stop: int, gap: int) -> None:
    for position in range(start + gap, stop):
        row, hole = order[position], position
        while hole - gap >= start and values[order[hole - gap]] > values[row]:
            order[hole] = order[hole - gap]
            hole -= gap
        order[hole] = row


@kernel(writes("float64"), JUDGE, fast_math=True, allocates=False)
def loss_of(predictions: Floats, judge: Judge) -> float:
    total, target, weight = 0.0, judge.reference, judge.weight
    if judge.code == SQUARED:
        for i in range(len(target)):
            total += weight[i] * (predictions[i] - target[i]) ** 2
    elif judge.code == ABSOLUTE:
        for i in range(len(target)):
            total += weight[i] * abs(predictions[i] - target[i])
    elif judge.code == LOG:
        for i in range(len(target)):
            chance = predictions[i] if target[i] > 0 else 1 - predictions[i]
            total -= weight[i] * math.log(min(max(chance, SMALLEST_PROBABILITY), 1 - SMALLEST_PROBABILITY))
    else:
        for group in range(len(judge.edges) - 1):
            total -= _rank_agreement(predictions, judge, judge.edges[group], judge.edges[group + 1])
    return total


@kernel(writes("float64", 2), JUDGE, writes("float64"), fast_math=True, allocates=False)
def losses(predictions: Floats, judge: Judge, out: Floats) -> None:
    """The loss of each row of `predictions`. A rank metric leaves the last one's centred ranks in `judge.ranks`."""
    for index in range(len(predictions)):
        out[index] = loss_of(predictions[index], judge)
