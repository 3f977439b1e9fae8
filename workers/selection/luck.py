"""Whether the same search finds as good a winner once the target is shifted away from its features."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from schemas.selection import LuckReport
from workers.arrays import Floats, Mask, Positions
from workers.context import Context, ShardResult
from workers.selection.admission import fold_flaw, is_scorable
from workers.selection.costs import Costs
from workers.selection.procedure import Choice, Groundwork, best_gain
from workers.selection.sharding import shard_ranges
from workers.selection.study import Study
from workers.selection.unit_root import stationarity_margin

# A feature this close to the shifted target is a lag of the target, and the shift would hand the search the answer.
COPY_CORRELATION = 0.98
COPY_MIN_ROWS = 20
COPY_SAMPLE_ROWS = 2000

TESTED_ENTITIES = 50

# A rerun longer than this gets all the threads; shorter ones run side by side.
LONG_RERUN_SECONDS = 0.2


@dataclass(frozen=True)
class Reruns:
    gains: Floats
    notes: list[str]


class Rotation:
    """Shifts each entity's targets circularly within its own rows whose labels are known at the freeze."""

    def __init__(self, study: Study, frozen_at: int) -> None:
        timeline, self._study = study.rows.timeline, study
        known = np.flatnonzero((timeline.origin < frozen_at) & (timeline.label_available <= frozen_at))
        self.rows = known[np.argsort(study.rows.entity[known], kind="stable")]
        _, self.starts, lengths = np.unique(study.rows.entity[self.rows], return_index=True, return_counts=True)
        self._start, self._length = np.repeat(self.starts, lengths), np.repeat(lengths, lengths)
        self._place: Positions = np.arange(len(self.rows)) - self._start
        self.longest = int(lengths.max())

    def shifted(self, shift: int) -> Study:
        """Each row takes the outcome of `shift` rows earlier. A weight moves with its outcome."""
        rows, sources = self._study.rows, self.sources(shift)
        target, weight = rows.target.copy(), rows.weight.copy()
        target[self.rows], weight[self.rows] = target[sources], weight[sources]
        return replace(self._study, rows=replace(rows, target=target, weight=weight))

    def sources(self, shift: int) -> Positions:
        return self.rows[self._start + (self._place - shift) % self._length]

    def wraps(self, shift: int) -> Mask:
        return self._place < shift % self._length


class CopyFinder:
    """Finds the shifts at which a feature reproduces the target, on the rows that do not wrap around."""

    def __init__(self, study: Study, rotation: Rotation) -> None:
        self._rotation, self._target = rotation, study.rows.target
        self._sample = np.random.default_rng(0).permutation(len(rotation.rows))[:COPY_SAMPLE_ROWS]
        values = study.rows.features.values[:, rotation.rows[self._sample]]
        self._present = 1.0 - np.isnan(values)
        means = np.nansum(values, axis=1) / np.maximum(self._present.sum(axis=1), 1)
        self._values = np.nan_to_num(values - means[:, None])
        self._squares = self._values**2

    def is_copied(self, shift: int) -> bool:
        target, inside = (
            self._target[self._rotation.sources(shift)[self._sample]],
            ~self._rotation.wraps(shift)[self._sample],
        )
        powers = (target - target.mean())[:, None] ** np.arange(3) * inside[:, None]
        (count, y, yy), (x, xy), xx = (
            (self._present @ powers).T,
            (self._values @ powers[:, :2]).T,
            self._squares @ inside,
        )
        spread_x, spread_y = count * xx - x * x, count * yy - y * y
        varies = (count >= COPY_MIN_ROWS) & (spread_x > 1e-9 * count * xx) & (spread_y > 1e-9 * count * yy)
        return bool(np.any(varies & ((count * xy - x * y) ** 2 >= COPY_CORRELATION**2 * spread_x * spread_y)))


def rerun(study: Study, frozen_at: int, repeats: int, groundwork: Groundwork, context: Context) -> Reruns:
    rotation = Rotation(study, frozen_at)
    if (obstacle := _stationarity_obstacle(study, rotation)) is not None:
        return Reruns(np.zeros(0), [f"The luck test has no p-value. {obstacle}"])
    shifts, costs = usable_shifts(study, rotation, repeats), Costs(study)
    if not shifts:
        return Reruns(np.zeros(0), ["The luck test has no p-value: no shift of the target leaves every fold usable."])
    seconds = costs.rerun().seconds
    shards = shard_ranges(len(shifts), seconds=len(shifts) * seconds, preparation=costs.preparation())

    def gain(shift: int, context: Context) -> float:
        shifted = rotation.shifted(shift)
        return best_gain(
            shifted, context, Groundwork.of(shifted, context.part(0, 0)) if study.rows.data.weight else groundwork
        )

    def shard(index: int, context: Context) -> ShardResult:
        own = [shifts[position] for position in shards[index]]
        if seconds > LONG_RERUN_SECONDS:
            parts = [context.part(done / len(own), (done + 1) / len(own)) for done in range(len(own))]
            return {"gains": np.array(list(map(gain, own, parts)))}
        return {"gains": np.array(context.map(lambda shift: gain(shift, context.serial()), own))}

    gains = np.concatenate([result["gains"] for result in context.scatter("luck", len(shards), shard)])
    short = f"The luck test made {len(shifts)} reruns, not {repeats}: the target has no more usable shifts."
    return Reruns(gains, [short] if len(shifts) < repeats else [])


def usable_shifts(study: Study, rotation: Rotation, repeats: int) -> list[int]:
    """Drawn without replacement from all non-zero shifts."""
    copies = CopyFinder(study, rotation)

    def is_usable(shift: int) -> bool:
        rows = rotation.shifted(shift).rows
        can_fit = not any(fold_flaw(rows, fold) for fold in [*study.folds, study.final])
        return can_fit and is_scorable(rows, study.folds, study.metric) and not copies.is_copied(shift)

    drawn = 1 + np.random.default_rng(study.seed).permutation(rotation.longest - 1)
    return list(islice(filter(is_usable, drawn[: 20 * repeats].tolist()), repeats))


def luck_report(choice: Choice, reruns: Reruns) -> LuckReport:
    backtest = choice.backtest
    gain, count = backtest.gain(choice.winner.losses), len(reruns.gains)
    as_good = int(np.sum(reruns.gains >= gain - backtest.resolution / backtest.masses.sum()))
    p_value = (1 + as_good) / (1 + count) if count else None
    return LuckReport(p_value=p_value, repeats=count, gain=gain, rerun_gains=sorted(reruns.gains.tolist()))


def _stationarity_obstacle(study: Study, rotation: Rotation) -> str | None:
    """A panel is judged by the median of its longest series."""
    longest = sorted(np.split(study.rows.target[rotation.rows], rotation.starts[1:]), key=len, reverse=True)
    margins = np.array([stationarity_margin(one) for one in longest[:TESTED_ENTITIES]])
    if np.isnan(margins).all():
        return "It needs a target that varies over a longer run of dates."
    if np.nanmedian(margins) > 0:
        return None
    cure = "Forecast changes instead of levels" + (", such as the start of an event." if study.rows.is_binary else ".")
    return f"It needs a stationary target, and an augmented Dickey-Fuller test cannot reject a unit root. {cure}"
