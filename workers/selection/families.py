"""Batches of subsets, described without listing each one."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb

import numpy as np

from workers.arrays import Integers, Positions
from workers.selection.kernels.families import list_families
from workers.selection.pool import Subset


class Families:
    """Subsets of one size. Row i stands for `parents[i]` with each unit from `spans[i, 0]` to `spans[i, 1]`."""

    def __init__(self, parents: Integers, spans: Integers) -> None:
        self.parents, self.spans = np.ascontiguousarray(parents), np.ascontiguousarray(spans)
        self._ends = np.cumsum(spans[:, 1] - spans[:, 0])

    def __len__(self) -> int:
        return int(self._ends[-1]) if len(self._ends) else 0

    @classmethod
    def of(cls, subsets: Integers) -> "Families":
        """Each row is one subset."""
        return cls(subsets[:, :-1], subsets[:, -1:] + np.arange(2))

    def subsets(self, positions: Positions) -> Integers:
        """A row for each position, with the parent's units first."""
        family = np.searchsorted(self._ends, positions, side="right")
        return np.column_stack([self.parents[family], self.spans[family, 1] - (self._ends[family] - positions)])

    def part(self, start: int, count: int) -> "Families":
        first, last = np.searchsorted(self._ends, [start, start + count - 1], side="right")
        spans = self.spans[first : last + 1].copy()
        spans[0, 0] = spans[0, 1] - (self._ends[first] - start)
        spans[-1, 1] -= self._ends[last] - (start + count)
        return Families(self.parents[first : last + 1], spans)


class Tally:
    """Counts different subsets. Where one can come up twice, a sum of random keys tells them apart."""

    def __init__(self, units: int, *, revisits: bool) -> None:
        self._keys = np.random.default_rng(0).integers(2**63, size=units) if revisits else None
        self._count, self._seen = 0, [np.zeros(0, np.int64)]

    def add(self, families: Families) -> None:
        if self._keys is None:
            self._count += len(families)
        else:
            self._seen.append(self._keys[families.subsets(np.arange(len(families)))].sum(axis=1))

    def total(self) -> int:
        return self._count + len(np.unique(np.concatenate(self._seen)))


def combinations(units: int, size: int, start: int, count: int, *, fixed: Subset) -> Families:
    """`count` subsets of `size` free units, from position `start` in lexicographic order."""
    if size == 0:
        return Families.of(np.array([fixed]))
    room = min(count, comb(units, size - 1))
    parents, spans = np.empty((room, size - 1), np.int64), np.empty((room, 2), np.int64)
    used = list_families(np.array(_combination_at(units, size, start)), units, count, parents, spans)
    return Families(_after(fixed, parents[:used]), spans[:used])


def extensions(parents: Sequence[Subset], units: int, *, fixed: Subset) -> Families:
    """Each parent with one more free unit. A subset that two parents lead to is listed once."""
    rows, spans = [], []
    completions: dict[Subset, list[int]] = defaultdict(list)
    for parent in parents:
        skipped = set(parent)
        for index, unit in enumerate(parent):
            rest = parent[:index] + parent[index + 1 :]
            skipped.update(completions[rest])
            completions[rest].append(unit)
        stops = sorted(skipped)
        open_spans = [(a + 1, b) for a, b in zip([-1, *stops], [*stops, units], strict=True) if a + 1 < b]
        rows += [parent] * len(open_spans)
        spans += open_spans
    return Families(_after(fixed, np.array(rows, np.int64).reshape(len(rows), -1)), np.array(spans))


def reductions(subset: Subset, *, fixed: Subset) -> Families:
    """The subset less each of its units in turn."""
    rows = [fixed + subset[:index] + subset[index + 1 :] for index in reversed(range(len(subset)))]
    return Families.of(np.array(rows))


def _after(fixed: Subset, parents: Integers) -> Integers:
    return np.hstack([np.tile(fixed, (len(parents), 1)), parents]) if fixed else parents


def _combination_at(units: int, size: int, position: int) -> list[int]:
    """Counts back from the last combination, which the combinatorial number system does directly."""
    remaining, subset, high = comb(units, size) - 1 - position, [], units
    for left in range(size, 0, -1):
        low = left - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if comb(middle, left) <= remaining else (low, middle)
        subset.append(units - 1 - low)
        remaining, high = remaining - comb(low, left), low
    return subset
