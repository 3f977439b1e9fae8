"""The best subsets seen so far. The order is total, so the outcome does not depend on the order of arrival."""

from threading import Lock

import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.selection.families import Families
from workers.selection.pool import Subset
from workers.selection.scorers import Scorer


class Leaders:
    """Keeps the best `keep` over all folds, and the best on each of `folds`.

    Losses are compared in steps of `resolution`. Ties go to fewer features, then to the earlier units.
    """

    def __init__(self, *, keep: int, folds: list[int], resolution: float, unit_sizes: Integers) -> None:
        self._keep, self._folds, self._resolution, self._unit_sizes = keep, folds, resolution, unit_sizes
        self.entries: dict[Subset, Floats] = {}
        """Each subset's loss on every fold."""
        self._cutoffs = [np.inf] * (1 + len(folds))
        self._lock = Lock()

    def best(self, fold: int | None = None) -> list[Subset]:
        subsets = list(self.entries)
        values = np.array(list(self.entries.values()))
        steps = np.rint((values.sum(axis=1) if fold is None else values[:, fold]) / self._resolution).tolist()
        sizes = [self._unit_sizes[list(subset)].sum() for subset in subsets]
        return [subset for *_, subset in sorted(zip(steps, sizes, subsets, strict=True))][: self._keep]

    def add(self, entries: dict[Subset, Floats]) -> None:
        """A subset that is already here keeps its losses."""
        if not entries:
            return
        with self._lock:
            self.entries = entries | self.entries
            best, winners = self.best(), [self.best(fold)[0] for fold in self._folds]
            self.entries = {subset: self.entries[subset] for subset in best + winners}
            overall = self.entries[best[-1]].sum() if len(best) == self._keep else np.inf
            self._cutoffs = [
                overall,
                *(self.entries[one][fold] for one, fold in zip(winners, self._folds, strict=True)),
            ]

    def consider(self, families: Families, scorer: Scorer) -> None:
        """Scores a batch. A rough loss rules a subset out only if its error bound proves enough others better."""
        values, errors = scorer(families, roughly=self._cutoffs[0] < np.inf or len(families) > 4 * self._keep)
        if errors is not None:
            contenders = np.unique(np.concatenate(self._contenders(values, errors)))
            if not contenders.size:
                return
            families = Families.of(families.subsets(contenders))
            values = scorer(families, roughly=False).values
        entries: dict[Subset, Floats] = {}
        for fold, positions in zip([None, *self._folds], self._contenders(values, None), strict=True):
            if positions.size:
                entries |= self._first(families, positions, values, fold)
        self.add(entries)

    def _contenders(self, values: Floats, errors: Floats | None) -> list[Positions]:
        """Those that may belong among the best overall, and then on each fold."""
        found = []
        for fold, cutoff in zip([None, *self._folds], self._cutoffs, strict=True):
            loss, keep = _criterion(values, fold), self._keep if fold is None else 1
            error = None if errors is None else _criterion(errors, fold)
            lower, upper = (loss, loss) if error is None else (loss - error, loss + error)
            positions = np.flatnonzero(lower <= cutoff + 2 * self._resolution)
            if len(positions) > keep:
                worst = np.partition(upper[positions], keep - 1)[keep - 1]
                positions = positions[lower[positions] <= worst + 2 * self._resolution]
            found.append(positions)
        return found

    def _first(
        self, families: Families, positions: Positions, values: Floats, fold: int | None
    ) -> dict[Subset, Floats]:
        """Settles ties here, because a batch may hold thousands."""
        subsets, values = np.sort(families.subsets(positions), axis=1), values[:, positions]
        steps = np.rint(_criterion(values, fold) / self._resolution)
        order = np.lexsort([*subsets.T[::-1], self._unit_sizes[subsets].sum(axis=1), steps])
        return {
            tuple(subsets[one].tolist()): values[:, one].copy() for one in order[: self._keep if fold is None else 1]
        }


def _criterion(values: Floats, fold: int | None) -> Floats:
    return np.asarray(values.sum(axis=0) if fold is None else values[fold])
