"""How often the luck test and the intervals are right, on simulated tables. Runs in this process."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from schemas.selection import SelectionRequest, SelectionResult
from workers.context import Context
from workers.files import Files
from workers.selection.job import run
from workers.selection.unit_root import stationarity_margin
from workers.storage import Storage

DRAWS = 300
ROWS = 240

Random = np.random.Generator


def persistent(random: Random, *, effect: float = 0.0, lags: int = 0) -> pd.DataFrame:
    """Ten AR(0.9) features of SD 1, the first with `effect` on a target whose noise has SD 1."""
    values = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=(10, ROWS + 100)))
    table = pd.DataFrame(values.T).add_prefix("x").assign(target=effect * values[0] + random.normal(size=ROWS + 100))
    return table.assign(**{f"lag{lag}": table.target.shift(lag) for lag in range(1, lags + 1)})[100:]


def walks(random: Random, *, drift: float = 0.0) -> pd.DataFrame:
    return (pd.DataFrame(random.normal(size=(ROWS, 11)), columns=[*"abcdefghij", "target"]) + drift).cumsum()


def unbalanced(random: Random) -> pd.DataFrame:
    """Useless features of the date alone, and twenty entities that come and go and share each date's shock."""
    dates, births = persistent(random).assign(time=np.arange(ROWS)), random.integers(-60, ROWS - 30, 20)
    lives = [dates[max(birth, 0) : birth + random.integers(90, 200)] for birth in births]
    table = pd.concat([rows.assign(entity=entity) for entity, rows in enumerate(lives)])
    return table.assign(target=table.target + random.normal(size=len(table)))


def regimes(random: Random) -> pd.DataFrame:
    """The event is that a random walk is above its early median."""
    table = walks(random)
    return table.assign(target=table.target > table.target[: ROWS // 4].median())


def overlapping(random: Random, *, horizon: int) -> pd.DataFrame:
    """One feature with no effect, and a target that sums the next `horizon` shocks."""
    target = np.convolve(random.normal(size=ROWS + horizon - 1), np.ones(horizon), "valid")
    return persistent(random)[["x0"]].assign(target=target)


def selections(
    context: Context, draw: Callable[[Random], pd.DataFrame], *, delay: int = 1, **options: Any
) -> Iterator[SelectionResult]:
    for seed in range(DRAWS):
        table = draw(np.random.default_rng(seed))
        roles = {"time": "time", "entity": "entity" if "entity" in table else None, "target": "target"}
        dataset = context.storage.save_dataset(table if "time" in table else table.assign(time=np.arange(ROWS)))
        data = {"dataset": dataset.id, "label_delay": delay, **roles}
        yield run(SelectionRequest(kind="selection", data=data, importance=None, seed=seed, **options), context)


def luck(draw: Callable[[Random], pd.DataFrame], context: Context) -> str:
    search = {"min_size": 2, "max_size": 2, "top": 1}
    values = [result.luck.p_value for result in selections(context, draw, search=search, luck={})]
    certified = sum(value is not None and value <= 0.05 for value in values)
    return f"p <= 0.05 in {certified / DRAWS:.1%} of {DRAWS} draws, and no p-value in {values.count(None) / DRAWS:.1%}"


def coverage(horizon: int, context: Context) -> str:
    """Given the frozen model and the features, the expected gain is the gap in the squared predictions."""
    covered = 0
    for result in selections(context, partial(overlapping, horizon=horizon), delay=horizon, luck=None):
        rows = context.storage.read_frame(result.predictions).query("part == 'holdout'")
        low, high = result.holdout.interval
        covered += low <= (rows.baseline**2 - rows.prediction**2).mean() <= high
    return f"the 95% interval holds the true gain in {covered / DRAWS:.1%} of {DRAWS} holdouts of {ROWS // 5} dates"


def unit_root_rejections(context: Context) -> str:
    series = np.random.default_rng(0).normal(size=(10_000, 200)).cumsum(axis=1)
    shares = {rows: np.mean([stationarity_margin(one[:rows]) > 0 for one in series]) for rows in (25, 200)}
    return "; ".join(f"{share:.2%} of random walks of {rows} rows" for rows, share in shares.items())


CASES: dict[str, Callable[[Context], str]] = {
    "noise": partial(luck, persistent),
    "driver": partial(luck, partial(persistent, effect=0.4)),
    "driver-and-lags": partial(luck, partial(persistent, effect=0.4, lags=12)),
    "noise-in-a-panel": partial(luck, unbalanced),
    "walks": partial(luck, walks),
    "walks-with-drift": partial(luck, partial(walks, drift=0.2)),
    "regimes-of-walks": partial(luck, regimes),
    "interval": partial(coverage, 1),
    "interval-overlap": partial(coverage, 6),
    "unit-root-rejections": unit_root_rejections,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for name in sys.argv[1:] or CASES:
            print(f"selection, {name}: {CASES[name](Context(Storage(Files(folder))))}", flush=True)
