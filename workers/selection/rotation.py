"""The target shifted circularly in time, which keeps its own structure and breaks its link to the features."""

from dataclasses import replace
from itertools import islice

import numpy as np

from workers.arrays import Floats, Mask, Positions
from workers.selection.admission import fold_flaw, is_scorable
from workers.selection.study import Study

# A feature this close to the shifted target is a lag of the target, and the shift would hand the search the answer.
COPY_CORRELATION = 0.98
COPY_MIN_ROWS = 20
COPY_SAMPLE_ROWS = 2000


class Rotation:
    """Shifts each entity's targets within its own rows whose labels are known at the freeze.

    In an unbalanced panel that alone would scatter one date's outcomes over many, average away the shocks that entities
    share, and so leave the reruns too little to overfit. There it only sets each row's rank within its date, and the
    date takes its outcomes, by rank, from the one date that the shift moves to it. Balanced, the two are the same.
    """

    def __init__(self, study: Study, frozen_at: int) -> None:
        timeline, self._study = study.rows.timeline, study
        known = np.flatnonzero((timeline.origin < frozen_at) & (timeline.label_available <= frozen_at))
        self.rows = known[np.argsort(study.rows.entity[known], kind="stable")]
        """The known rows, entity by entity."""
        _, self._starts, lengths = np.unique(study.rows.entity[self.rows], return_index=True, return_counts=True)
        self._start, self._length = np.repeat(self._starts, lengths), np.repeat(lengths, lengths)
        self._place: Positions = np.arange(len(self.rows)) - self._start
        _, self._date, self._counts = np.unique(timeline.origin[self.rows], return_inverse=True, return_counts=True)
        self.dates, self._is_balanced = len(self._counts), bool((lengths == len(self._counts)).all())
        self.target = study.rows.target[self.rows]
        self._excess = self.target - (np.bincount(self._date, self.target) / self._counts)[self._date]
        self._by_rank = np.lexsort((self._excess, self._date))

    def series(self) -> list[Floats]:
        return np.split(self.target, self._starts[1:])

    def shifted(self, shift: int) -> Study:
        """A weight moves with its outcome."""
        rows, sources = self._study.rows, self.rows[self._sources(shift)]
        target, weight = rows.target.copy(), rows.weight.copy()
        target[self.rows], weight[self.rows] = target[sources], weight[sources]
        return replace(self._study, rows=replace(rows, target=target, weight=weight))

    def earlier(self, shift: int) -> tuple[Positions, Mask]:
        """For each of `rows`, its entity's row `shift` earlier, and whether that is without wrapping around."""
        return self._start + (self._place - shift) % self._length, self._place >= shift % self._length

    def _sources(self, shift: int) -> Positions:
        sources = self.earlier(shift)[0]
        if self._is_balanced:
            return sources
        order, first = np.lexsort((self._excess[sources], self._date)), np.cumsum(self._counts) - self._counts
        date = self._date[order]
        quantile, source_date = (
            (np.arange(len(order)) - first[date] + 0.5) / self._counts[date],
            (date - shift) % self.dates,
        )
        sources[order] = self._by_rank[first[source_date] + (quantile * self._counts[source_date]).astype(np.int64)]
        return sources


class CopyFinder:
    """Finds the shifts at which a feature reproduces the target, on the rows that do not wrap around."""

    def __init__(self, study: Study, rotation: Rotation) -> None:
        self._rotation = rotation
        self._sample = np.random.default_rng(0).permutation(len(rotation.rows))[:COPY_SAMPLE_ROWS]
        values = study.rows.features.values[:, rotation.rows[self._sample]]
        self._present = 1.0 - np.isnan(values)
        means = np.nansum(values, axis=1) / np.maximum(self._present.sum(axis=1), 1)
        self._values = np.nan_to_num(values - means[:, None])
        self._squares = self._values**2

    def is_copied(self, shift: int) -> bool:
        sources, unwrapped = self._rotation.earlier(shift)
        target, inside = self._rotation.target[sources[self._sample]], unwrapped[self._sample]
        powers = (target - target.mean())[:, None] ** np.arange(3) * inside[:, None]
        count, y, yy = (self._present @ powers).T
        (x, xy), xx = (self._values @ powers[:, :2]).T, self._squares @ inside
        spread_x, spread_y = count * xx - x * x, count * yy - y * y
        varies = (count >= COPY_MIN_ROWS) & (spread_x > 1e-9 * count * xx) & (spread_y > 1e-9 * count * yy)
        return bool(np.any(varies & ((count * xy - x * y) ** 2 >= COPY_CORRELATION**2 * spread_x * spread_y)))


def usable_shifts(study: Study, rotation: Rotation, repeats: int) -> list[int]:
    """Drawn without replacement from all non-zero shifts."""
    copies = CopyFinder(study, rotation)

    def is_usable(shift: int) -> bool:
        rows = rotation.shifted(shift).rows
        can_fit = not any(fold_flaw(rows, fold) for fold in [*study.folds, study.final])
        return can_fit and is_scorable(rows, study.folds, study.metric) and not copies.is_copied(shift)

    drawn = 1 + np.random.default_rng(study.seed).permutation(rotation.dates - 1)
    return list(islice(filter(is_usable, drawn[: 20 * repeats].tolist()), repeats))
