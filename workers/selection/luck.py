"""Whether the same search finds as good a winner once the target is shifted away from its features."""

from dataclasses import dataclass

import numpy as np

from schemas.selection import LuckReport
from workers.arrays import Floats
from workers.context import Context, ShardResult
from workers.selection.costs import Costs
from workers.selection.procedure import Choice, Groundwork, best_gain
from workers.selection.rotation import Rotation, usable_shifts
from workers.selection.sharding import shard_ranges
from workers.selection.study import Study
from workers.selection.unit_root import stationarity_margin

TESTED_ENTITIES = 50

# A rerun longer than this gets all the threads; shorter ones run side by side.
LONG_RERUN_SECONDS = 0.2


@dataclass(frozen=True)
class Reruns:
    gains: Floats
    notes: list[str]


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
        own = Groundwork.of(shifted, context.part(0, 0)) if study.rows.data.weight else groundwork
        return best_gain(shifted, context, own)

    def shard(index: int, context: Context) -> ShardResult:
        own = [shifts[position] for position in shards[index]]
        if seconds > LONG_RERUN_SECONDS:
            parts = [context.part(done / len(own), (done + 1) / len(own)) for done in range(len(own))]
            return {"gains": np.array(list(map(gain, own, parts)))}
        return {"gains": np.array(context.map(lambda shift: gain(shift, context.serial()), own))}

    gains = np.concatenate([result["gains"] for result in context.scatter("luck", len(shards), shard)])
    short = f"The luck test made {len(shifts)} reruns, not {repeats}: the target has no more usable shifts."
    return Reruns(gains, [short] if len(shifts) < repeats else [])


def luck_report(choice: Choice, reruns: Reruns) -> LuckReport:
    backtest = choice.backtest
    gain, count = backtest.gain(choice.winner.losses), len(reruns.gains)
    as_good = int(np.sum(reruns.gains >= gain - backtest.resolution / backtest.masses.sum()))
    p_value = (1 + as_good) / (1 + count) if count else None
    return LuckReport(p_value=p_value, repeats=count, gain=gain, rerun_gains=sorted(reruns.gains.tolist()))


def _stationarity_obstacle(study: Study, rotation: Rotation) -> str | None:
    """A panel is judged by the median of its longest series."""
    longest = sorted(rotation.series(), key=len, reverse=True)
    margins = np.array([stationarity_margin(one) for one in longest[:TESTED_ENTITIES]])
    if np.isnan(margins).all():
        return "It needs a target that varies over a longer run of dates."
    if np.nanmedian(margins) > 0:
        return None
    cure = "Forecast changes instead of levels" + (", such as the start of an event." if study.rows.is_binary else ".")
    return f"It needs a stationary target, and an augmented Dickey-Fuller test cannot reject a unit root. {cure}"
