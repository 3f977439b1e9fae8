"""The ways through the subsets. Each is a sequence of stages, and a stage is scored in batches, shard by shard."""

from collections.abc import Callable
from math import ceil, comb

import numpy as np

from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.context import Context, ShardResult
from workers.selection.backtest import Backtest
from workers.selection.costs import Costs
from workers.selection.families import Families, Tally, combinations, extensions, reductions
from workers.selection.leaders import Leaders
from workers.selection.pool import Layout, Pool, Subset
from workers.selection.scorers import make_scorer
from workers.selection.sharding import stage_ranges

# A batch is long enough to hide the Python around it, and short enough to keep the threads evenly loaded.
BATCH_SECONDS = (0.003, 0.03)
BATCHES_PER_STAGE = 8
BATCH_LOSSES = 2**19

# Lists a stage's subsets, given the first position and how many.
Lister = Callable[[int, int], Families]


class Searcher:
    def __init__(
        self, backtest: Backtest, pool: Pool, layouts: list[Layout], context: Context, *, keep: int, by_fold: bool
    ) -> None:
        """Finds the best `keep` subsets, and with `by_fold` each fold's own best."""
        self._backtest, self._pool, self._context, self._study = backtest, pool, context, backtest.study
        self._costs = Costs(self._study)
        self._scorer = make_scorer(backtest, pool, layouts, self._costs)
        self._fixed = tuple(range(pool.free, len(pool.units)))
        self._unit_sizes = np.array([len(unit) for unit in pool.units])
        self._keep, self._folds = keep, np.flatnonzero(backtest.masses).tolist() if by_fold else []
        self._stages, self._spent, self._expected = 0, 0.0, self._costs.search().seconds
        self._replayed = 0.0
        self._tally = Tally(len(pool.units), revisits=self._study.search.method == "floating")
        self.leaders = self._new_leaders(keep, self._folds)

    def run(self) -> None:
        method, sizes, units = self._study.search.method, self._study.sizes, self._pool.free
        if method == "exhaustive":
            for size in sizes:
                self._every_subset(size)
        elif method == "backward":
            subset = self._step(Families.of(np.array([self._fixed + tuple(range(units))])))[0][0]
            while len(subset) > sizes[0]:
                subset = self._step(reductions(subset, fixed=self._fixed))[0][0]
        else:
            if 0 in sizes:
                self._step(Families.of(np.array([self._fixed])))
            if method == "floating":
                self._float()
            else:
                self._grow(width=self._study.search.width if method == "beam" else 1)

    def count(self) -> int:
        """How many different subsets were scored."""
        return self._costs.subsets() if self._study.search.method == "exhaustive" else self._tally.total()

    def _every_subset(self, size: int) -> None:
        units = self._pool.free

        def batch(start: int, count: int) -> Families:
            return combinations(units, size, start, count, fixed=self._fixed)

        self._stage(batch, comb(units, size), size=size, siblings=max(units / max(size, 1), 1), width=1)

    def _grow(self, *, width: int) -> None:
        parents: list[Subset] = [()]
        for _ in range(self._study.sizes[-1]):
            best = self._step(extensions(parents, self._pool.free, fixed=self._fixed), width=width)
            parents = sorted(subset for subset, _ in best)

    def _float(self) -> None:
        """After each addition, drops units for as long as that beats the best subset of the smaller size."""
        subset: Subset = ()
        records: dict[int, float] = {}
        while len(subset) < self._study.sizes[-1]:
            subset, loss = self._step(extensions([subset], self._pool.free, fixed=self._fixed))[0]
            records[len(subset)] = min(loss, records.get(len(subset), np.inf))
            while len(subset) > 2:
                smaller, loss = self._step(reductions(subset, fixed=self._fixed))[0]
                if loss >= records[len(smaller)] - self._backtest.resolution:
                    break
                subset, records[len(smaller)] = smaller, loss

    def _step(self, families: Families, *, width: int = 1) -> list[tuple[Subset, float]]:
        """The best `width` of these subsets, without their fixed units, and their losses."""
        self._tally.add(families)
        size = families.parents.shape[1] + 1 - len(self._fixed)
        siblings = 1 if len(families) == len(families.parents) else self._pool.free - size + 1
        leaders = self._stage(families.part, len(families), size=size, siblings=siblings, width=width)
        return [(subset[:size], leaders.entries[subset].sum()) for subset in leaders.best()[:width]]

    def _stage(self, batch: Lister, count: int, *, size: int, siblings: float, width: int) -> Leaders:
        is_reported = size in self._study.sizes
        keep, folds = (max(width, self._keep), self._folds) if is_reported else (width, [])
        seconds = count * self._costs.subset(size, siblings=siblings)
        costs = {"whole": self._expected, "preparation": self._costs.preparation(), "replayed": self._replayed}
        shards = stage_ranges(count, seconds=seconds, **costs)

        def score(index: int, context: Context) -> Leaders:
            leaders, shard = self._new_leaders(keep, folds), shards[index]
            length = self._batch_length(len(shard), seconds / count)
            starts = range(shard.start, shard.stop, length)
            context.map(lambda at: leaders.consider(batch(at, min(length, shard.stop - at)), self._scorer), starts)
            return leaders

        context = self._next_part(seconds)
        if len(shards) == 1:
            leaders, self._replayed = score(0, context), self._replayed + seconds
        else:
            leaders = self._new_leaders(keep, folds)
            for result in context.scatter(f"search-{self._stages}", len(shards), lambda *at: self._pack(score(*at))):
                leaders.add(self._unpack(result))
        if not leaders.entries:
            raise InvalidInput("No subset has a finite score. Rescale the extreme values.", pointer="/data/features")
        if is_reported:
            self.leaders.add(leaders.entries)
        return leaders

    def _batch_length(self, count: int, each: float) -> int:
        seconds = float(np.clip(count * each / BATCHES_PER_STAGE, *BATCH_SECONDS))
        batches = ceil(count / max(1, min(ceil(seconds / each), BATCH_LOSSES // len(self._study.folds))))
        return ceil(count / (batches + batches % 2 if batches > 1 else 1))

    def _next_part(self, seconds: float) -> Context:
        start, self._spent, self._stages = self._spent, self._spent + seconds, self._stages + 1
        return self._context.part(min(start / self._expected, 1), min(self._spent / self._expected, 1))

    def _new_leaders(self, keep: int, folds: list[int]) -> Leaders:
        return Leaders(keep=keep, folds=folds, resolution=self._backtest.resolution, unit_sizes=self._unit_sizes)

    def _pack(self, leaders: Leaders) -> ShardResult:
        """A library's predictions travel too, which saves fitting the leaders again."""
        result: ShardResult = {
            "subsets": np.array(list(leaders.entries)),
            "losses": np.array([*leaders.entries.values()]),
        }
        if not self._study.is_linear:
            signals = [np.concatenate(self._backtest.signals(self._pool.by_fold(one))) for one in leaders.entries]
            result["signals"] = np.array(signals)
        return result

    def _unpack(self, result: ShardResult) -> dict[Subset, Floats]:
        subsets = [tuple(subset) for subset in result["subsets"].tolist()]
        for subset, signals in zip(subsets, result.get("signals", ()), strict=False):
            self._backtest.remember(self._pool.by_fold(subset), signals)
        return dict(zip(subsets, result["losses"], strict=True))
