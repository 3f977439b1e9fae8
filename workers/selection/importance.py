"""How much the score depends on each feature: by moving blocks of its dates, and by refitting without it."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from schemas.selection import FeatureImportance, GroupImportance, Importance, ImportanceReport
from workers.arrays import Floats, Integers, Positions
from workers.context import Context
from workers.selection.backtest import Backtest, Fitted, LinearFit
from workers.selection.units import FeatureSet

# How many permuted values are held at once.
BATCH_CELLS = 2**21


class BlockShuffle:
    """Reorders blocks of consecutive dates among rows that are sorted by date and entity."""

    def __init__(self, times: Integers, entities: Integers, *, block: int) -> None:
        _, self._starts, self._date, self._counts = np.unique(
            times, return_index=True, return_inverse=True, return_counts=True
        )
        self._block, self._entities, self._stride = block, entities, entities.max() + 1
        self._keys = self._date * self._stride + entities
        self._is_balanced = len(times) == len(self._starts) * len(np.unique(entities))
        self._blocks = np.arange(-(-len(self._starts) // block))

    def orders(self, random: np.random.Generator, repeats: int, *, cells: int) -> Iterator[Integers]:
        """One `random.permutation` of the blocks for each repeat, in batches. An order leads to `cells` values."""
        batch = max(1, BATCH_CELLS // cells)
        for done in range(0, repeats, batch):
            yield random.permuted(np.tile(self._blocks, (min(batch, repeats - done), 1)), axis=1)

    def streams(self, seed: int, count: int, repeats: int) -> Iterator[np.random.Generator]:
        """One generator as it stands before each of `count` features' draws, so that threads can share the work."""
        random = np.random.default_rng(seed)
        for _ in range(count):
            yield deepcopy(random)
            deque(self.orders(random, repeats, cells=len(self._blocks)), maxlen=0)

    def sources(self, orders: Integers) -> Positions:
        """For each order of the blocks, the row that each row takes its value from.

        That is its own entity's row on the date that moves to its place, or another of that date's if it has none.
        """
        dates = (orders[:, :, None] * self._block + np.arange(self._block)).reshape(len(orders), -1)
        dates = dates[dates < len(self._starts)].reshape(len(orders), -1)[:, self._date]
        place = np.arange(len(self._date)) - self._starts[self._date]
        if self._is_balanced:
            return np.asarray(self._starts[dates] + place)
        wanted = dates * self._stride + self._entities
        own = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        return np.asarray(np.where(self._keys[own] == wanted, own, self._starts[dates] + place % self._counts[dates]))


class Permutations:
    """The first fold's fit, scored on every fold's validation rows."""

    def __init__(self, backtest: Backtest, fitted: Fitted, block: int) -> None:
        study, rows = backtest.study, backtest.study.validation_rows
        self._backtest, self._fitted = backtest, fitted
        self._design = backtest.designs[0].encoding.apply(study.rows.features.take(rows))[fitted.columns]
        self._edges = np.cumsum([len(fold.validation) for fold in study.folds])[:-1]
        self.shuffle = BlockShuffle(study.rows.timeline.origin[rows], study.rows.entity[rows], block=block)
        self.base = self._losses(fitted.signal(self._design)[None])[0]
        self._tilt = fitted.fit.tilt(self._design) if isinstance(fitted.fit, LinearFit) else None

    def increases(self, features: FeatureSet, random: np.random.Generator, repeats: int) -> Floats:
        """The rise in the mean loss under each of `repeats` orders of the blocks."""
        moved = np.searchsorted(self._fitted.columns, self._backtest.designs[0].columns(features))
        signals, cells = self._signals_moving(moved)
        batches = self.shuffle.orders(random, repeats, cells=cells)
        losses = np.concatenate([self._losses(signals(self.shuffle.sources(batch))) for batch in batches])
        return np.asarray((losses - self.base) / self._backtest.masses.sum())

    def _signals_moving(self, moved: Positions) -> tuple[Callable[[Positions], Floats], int]:
        """The signals as a function of the source rows, and how many cells one order takes."""
        fit, tilt, design = self._fitted.fit, self._tilt, self._design
        # The shortcut's round-off could split a tie, which only a rank metric would notice.
        if isinstance(fit, LinearFit) and tilt is not None and not self._fitted.is_ranked:
            part = replace(fit, coefficients=fit.coefficients[moved]).tilt(design[moved])
            return lambda sources: fit.link(tilt + (part[sources] - part)), len(tilt)

        def signals(sources: Positions) -> Floats:
            shuffled = np.tile(design, len(sources))
            shuffled[moved] = design[moved][:, sources.ravel()]
            return self._fitted.signal(shuffled).reshape(sources.shape)

        return signals, design.size

    def _losses(self, signals: Floats) -> Floats:
        by_fold = zip(self._backtest.yardsticks, np.split(signals, self._edges, axis=1), strict=True)
        return np.asarray(np.sum([yardstick.losses(part) for yardstick, part in by_fold], axis=0))


def importance_report(
    backtest: Backtest,
    features: FeatureSet,
    first_fit: Fitted,
    groups: dict[str, FeatureSet],
    options: Importance,
    context: Context,
) -> ImportanceReport:
    """`first_fit` is of `features` on the first fold. Each group is cut down to those features."""
    assert options.block is not None
    study, inspected = backtest.study, set(features)
    groups = {name: kept for name, members in groups.items() if (kept := tuple(sorted(inspected & set(members))))}
    permutations = Permutations(backtest, first_fit, options.block)
    described = [*((feature,) for feature in features), *groups.values()]
    full = _refitted_loss(backtest, features) if options.refit else 0.0

    def describe(item: tuple[FeatureSet, np.random.Generator]) -> dict[str, float | None]:
        increases, others = permutations.increases(*item, options.repeats), tuple(sorted(inspected.difference(item[0])))
        refit = _refitted_loss(backtest, others) - full if options.refit else None
        return {"mean": increases.mean(), "sd": increases.std(ddof=1), "refit": refit}

    streams = permutations.shuffle.streams(study.seed, len(described), options.repeats)
    measures = context.map(describe, zip(described, streams, strict=True))
    return ImportanceReport(
        base_score=backtest.score(np.array([permutations.base])),
        features=[
            FeatureImportance(feature=name, **one) for name, one in zip(study.names(features), measures, strict=False)
        ],
        groups=[
            GroupImportance(group=name, features=study.names(members), **one)
            for (name, members), one in zip(groups.items(), measures[len(features) :], strict=True)
        ],
    )


def _refitted_loss(backtest: Backtest, features: FeatureSet) -> float:
    return float(backtest.losses(backtest.signals([features] * len(backtest.designs))).sum() / backtest.masses.sum())
