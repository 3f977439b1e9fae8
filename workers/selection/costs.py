"""Estimates of work, in core-seconds. They size the plan, the batches and the shards, so they read no clock."""

from dataclasses import dataclass
from math import comb

import numpy as np

from workers.models.costs import fit_seconds
from workers.selection.study import RANK_METRICS, Study

# Keeps astronomic counts within a float.
COUNT_CEILING = 10**30

# The Python around one call into a kernel.
CALL_SECONDS = 6e-5

# Beyond this, products of columns are computed as they are needed.
GRAM_BYTES = 200e6

# How many subsets a floating search scores, beside a forward search.
FLOATING_FACTOR = 2

# Of many folds' winners, this many have their predictions compared: each must be fitted on every fold.
COMPARED_WINNERS = 10

_ROW_SECONDS = {"brier": 4e-10, "mse": 4e-10, "mae": 4e-10, "log_loss": 5e-9, "auc": 1.8e-8, "rank_ic": 1.8e-8}


@dataclass(frozen=True)
class Work:
    fits: int = 0
    seconds: float = 0.0

    def __add__(self, other: "Work") -> "Work":
        return Work(self.fits + other.fits, self.seconds + other.seconds)

    def __mul__(self, times: int) -> "Work":
        return Work(self.fits * times, self.seconds * times)


def holds_gram(folds: int, columns: int) -> bool:
    return 16 * folds * columns**2 <= GRAM_BYTES


class Costs:
    def __init__(self, study: Study) -> None:
        self._study, self._folds = study, len(study.folds)
        self._train = sum(len(fold.train) for fold in study.folds) / self._folds
        self._validation = sum(len(fold.validation) for fold in study.folds) / self._folds
        self.columns = int(study.widths.sum())
        self._fixed = sum(int(study.widths[list(unit)].sum()) for unit in study.units.fixed)
        self._width = (self.columns - self._fixed) / max(len(study.units.free), 1)
        self._searched = round(self.columns_of(study.candidates))

    def columns_of(self, size: int) -> float:
        """The design columns of a typical subset of `size` free units."""
        return self._fixed + size * self._width

    def memory_bytes(self) -> float:
        """The encoded folds, and their copies in the search's order."""
        rows = self._folds * (self._train + self._validation)
        return 8 * (rows * (self.columns + self._searched) + len(self._study.rows) * self.columns)

    def encoding(self) -> float:
        cells = (self._folds + 1) * (self._train + self._validation) * self.columns
        return (self._folds + 1) * (3e-4 + 2e-6 * self.columns) + 1.2e-8 * cells

    def preparation(self) -> float:
        """Reading, encoding and multiplying the columns, all of which a worker repeats to reach a shard."""
        rows, searched = len(self._study.rows), self._searched
        gram = self._study.model.type in ("ridge", "lasso") and holds_gram(self._folds, searched)
        products = self._folds * (self._train + self._validation) * searched * (2e-9 + 4e-11 * searched * gram)
        return 3e-3 + 1e-7 * rows + self.columns * (1e-4 + 8e-9 * rows) + self.encoding() + products

    def subset(self, size: int, *, siblings: float) -> float:
        """One subset on every fold, where about `siblings` subsets share each parent."""
        study, k = self._study, self.columns_of(size)
        if not study.is_linear:
            return self._folds * fit_seconds(study.model, round(self._train), round(k))
        judging = 3e-8 + self._validation * (_ROW_SECONDS[study.metric] + 2e-10 * k)
        if study.model.type == "logistic":
            iteration = 1.2e-7 + self._train * (2.5e-9 + 1.6e-10 * k * k) + 1e-8 * k + 1e-10 * k**3
            iterations = (3.2 if study.metric in RANK_METRICS else 1.7) + 0.03 * min(k, 60) + 4 / siblings
            return self._folds * (iterations * iteration + judging + 1.5e-9 * self._validation)
        is_squared, products = study.metric in ("mse", "brier"), 0.0
        if not holds_gram(self._folds, self._searched):
            products = 2e-10 * (self._train + self._validation) * self._searched / siblings
        if study.model.type == "lasso":
            solving = 6e-8 * k + 1e-9 * k**3
        elif is_squared and self.sweeps():
            solving = 5e-9 + (1e-7 + 5e-10 * k * self._searched) / siblings
        else:
            solving = 4e-8 + self._width * (1e-8 * k + 1.5e-9 * k * k) + (2e-8 * k + 1e-10 * k**3) / siblings
        return self._folds * (solving + products + (0 if is_squared else judging))

    def sweeps(self) -> bool:
        """Whether eliminating a parent from all columns at once beats one solve for each subset."""
        return self.columns == len(self._study.widths) and self._width <= 1 and self._study.search.method != "backward"

    def stages(self) -> list[tuple[int, int, float]]:
        """The search's steps, each as a subset size, a number of subsets, and how many share a parent."""
        study = self._study
        units, sizes, search = study.candidates, study.sizes, study.search
        if search.method == "exhaustive":
            return [(size, min(comb(units, size), COUNT_CEILING), max(units / max(size, 1), 1)) for size in sizes]
        if search.method == "lasso_path":
            return [(size, 1, 1) for size in sizes]
        if search.method == "backward":
            return [(units, 1, 1), *((size, size + 1, 1) for size in range(sizes[0], units))]
        stages, parents = [(0, 1, 1.0)] if 0 in sizes else [], 1
        for size in range(1, sizes.stop):
            count = min(parents * (units - size + 1), comb(units, size))
            stages.append((size, count, units - size + 1))
            if search.method == "floating" and size > 2:
                stages += [(size, count, units - size + 1), (size - 1, FLOATING_FACTOR * size, 1)]
            parents = min(search.width, count) if search.method == "beam" else 1
        return stages

    def subsets(self) -> int:
        """Exact for exhaustive, forward and backward searches."""
        return sum(count for _, count, _ in self.stages())

    def search(self) -> Work:
        """One search on encoded folds, with its filter."""
        stages, study = self.stages(), self._study
        seconds = sum(count * self.subset(size, siblings=siblings) for size, count, siblings in stages)
        seconds += (len(stages) + 1) * (self._folds + 3) * CALL_SECONDS
        cells = (self._folds + 1) * self._train * self.columns
        if study.search.filter:
            per_cell = 2e-9 if study.search.filter.method == "correlation" else 3e-8
            seconds += per_cell * cells + (self._folds + 1) * (2e-4 + 1e-6 * self.columns)
        if study.search.method == "lasso_path":
            steps = 2 * study.sizes.stop * self._width
            seconds += (5e-9 + 1.5e-9 * steps) * cells + (self._folds + 1) * (1e-3 + 1.5e-4 * steps)
        return Work(self._folds * self.subsets(), seconds)

    def fit(self, columns: float) -> Work:
        """One fit outside the search, with its predictions."""
        rows = self._train + self._validation
        if not self._study.is_linear:
            return Work(1, fit_seconds(self._study.model, round(self._train), round(columns)))
        size = min(columns, self._train)
        if self._study.model.type == "lasso":
            solving = 4e-11 * self._train * columns**2 + 1e-9 * columns * size**2
        else:
            solving = 3e-10 * columns * size**2 if columns > size else 0.0
            if self._study.model.type == "logistic":
                solving += 8 * (self._train * (2.5e-9 + 1.6e-10 * size**2) + 1e-10 * size**3)
            else:
                solving += 4e-11 * self._train * size**2 + 1e-10 * size**3
        return Work(1, 2 * CALL_SECONDS + rows * (1e-8 + 5e-9 * columns) + solving)

    def winner_columns(self) -> float:
        return self.columns_of(self._study.sizes[-1])

    def ranking(self) -> Work:
        """Refitting the subsets that are listed. A library's predictions are kept from the search instead."""
        listed = min(self._study.search.top, self.subsets())
        return self.fit(self.winner_columns()) * (listed * self._folds) if self._study.is_linear else Work()

    def selection(self) -> Work:
        """One whole selection on rows that are already read, and the fit of its winner."""
        return Work(0, self.encoding()) + self.search() + self.ranking() + self.fit(self.winner_columns())

    def rerun(self) -> Work:
        """One search on a shifted target. Weights move with it, and change the encoding."""
        again = self.encoding() if self._study.rows.data.weight else 0.0
        moments = self._folds * (self._train + self._validation) * (5e-8 + 5e-10 * self._searched)
        shifting = 2e-7 * len(self._study.rows) * bool(self._study.rows.data.entity)
        return self.search() + Work(
            0, again + moments + shifting + 5e-9 * self.columns * min(len(self._study.rows), 2000)
        )

    def inspected(self, inspect: str) -> tuple[int, float]:
        """About how many features and groups are described, and their design columns."""
        study = self._study
        columns = self.columns if inspect == "all" else self.winner_columns()
        share = columns / self.columns
        return int(np.ceil(share * (len(study.widths) + len(study.units.groups)))), columns

    def stability(self, inspect: str) -> Work:
        compared = min(self._folds, COMPARED_WINNERS) * self._folds * self._study.is_linear
        return self.fit(self.inspected(inspect)[1]) * self._folds + self.fit(self.winner_columns()) * compared

    def permutations(self, inspect: str, repeats: int) -> Work:
        described, columns = self.inspected(inspect)
        study, rows = self._study, self._folds * self._validation
        if not study.is_linear:
            each = 0.05 * self.fit(columns).seconds * rows / self._train
        else:
            each = rows * (1e-9 * columns if study.metric in RANK_METRICS else 0)
        return Work(0, described * (2e-4 + repeats * (1.5e-5 + rows * (2e-8 + _ROW_SECONDS[study.metric]) + each)))

    def refits(self, inspect: str) -> Work:
        described, columns = self.inspected(inspect)
        return self.fit(columns) * (described * self._folds)

    def redundancy(self) -> float:
        rows = len(self._study.final.train)
        return 1e-3 + self.columns**2 * (3e-9 + 8e-11 * rows) + 1.5e-10 * min(rows, self.columns) ** 3
