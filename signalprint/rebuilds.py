"""Runs a caller's pipeline on its whole history and on that history cut at a few dates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

Raw = pd.DataFrame | Mapping[str, pd.DataFrame] | Sequence[pd.DataFrame]
RawTime = str | Mapping[str, str | None] | Sequence[str | None] | None
Cutoff = int | str | date

# Cuts fall on different months of the year, because a value filled from the end of its quarter shows only mid-quarter.
CYCLE = 12
MAX_GAP_CUTS = 3


@dataclass(frozen=True)
class Builds:
    full: pd.DataFrame
    cuts: list[tuple[int | str, pd.DataFrame]]
    """Each cutoff as a request spells it, with the table built from the history up to and including it."""


def build_tables(
    function: Callable[[Any], pd.DataFrame],
    raw: Raw,
    *,
    time: str,
    raw_time: RawTime = None,
    cutoffs: int | Sequence[Cutoff] = 3,
) -> Builds:
    """`function` takes `raw` in the shape given here (a frame, or a dict or list of frames) and returns the table.

    `time` names the table's time column. `raw_time` names the column or index level that says when each raw row
    became known: one name, or one for each frame, with None for a frame that has no time and is never cut. It
    defaults to `time`, or to a frame's date index. `cutoffs` lists the dates to cut at, or says how many to spread
    over the later half of the table; a few are then added inside gaps of the raw data, where filling shows.
    """
    frames = _frames(raw)
    clocks = {key: _raw_times(frame, key, time, raw_time) for key, frame in frames.items()}

    def build(cutoff: Any) -> pd.DataFrame:
        # Copies, so that a function that changes its input cannot change the next build.
        cut = {key: _up_to(frame, clocks[key], cutoff).copy() for key, frame in frames.items()}
        return _table(function(_like(raw, cut)), time)

    full = build(None)
    dates = _as_times(full[time], time).dropna().unique().sort_values()
    if isinstance(cutoffs, int):
        chosen = [*_spread(dates, cutoffs), *_inside_gaps(frames, clocks, dates)]
    else:
        chosen = [_parsed(cutoff, dates) for cutoff in cutoffs]
    if not chosen:
        raise ValueError("`cutoffs` must ask for at least one cut.")
    return Builds(full, [(_spelled(cutoff), build(cutoff)) for cutoff in sorted(set(chosen))])


def _frames(raw: Raw) -> dict[Any, pd.DataFrame]:
    if isinstance(raw, pd.DataFrame):
        return {None: raw}
    frames = dict(raw) if isinstance(raw, Mapping) else dict(enumerate(raw))
    if not frames or not all(isinstance(frame, pd.DataFrame) for frame in frames.values()):
        raise TypeError("`raw` must be a DataFrame, or a dict or list of DataFrames.")
    return frames


def _like(raw: Raw, frames: dict[Any, pd.DataFrame]) -> Raw:
    if isinstance(raw, pd.DataFrame):
        return frames[None]
    return frames if isinstance(raw, Mapping) else list(frames.values())


def _raw_times(frame: pd.DataFrame, key: Any, time: str, raw_time: RawTime) -> pd.Index | None:
    stated = dict(enumerate(raw_time)) if isinstance(raw_time, list | tuple) else raw_time
    name = stated.get(key, time) if isinstance(stated, Mapping) else str(stated or time)
    if name is None:
        return None
    if name in frame.columns:
        return _as_times(frame[name], name)
    if name in frame.index.names:
        return _as_times(frame.index.get_level_values(name), name)
    if name == time and isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        return _as_times(frame.index, name)
    label = "`raw`" if key is None else f"`raw[{key!r}]`"
    raise ValueError(
        f"{label} has no column or index `{name}`. Name its time column in `raw_time`, or give None there "
        "if it has no time."
    )


def _as_times(values: pd.Series | pd.Index, name: str) -> pd.Index:
    times: pd.Index = pd.Index(values)
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if times.dtype.kind in "iufM":
        return times
    try:
        return pd.to_datetime(times, format="ISO8601")
    except (TypeError, ValueError):
        raise ValueError(f"`{name}` must hold dates or whole numbers. Convert it with pandas.to_datetime.") from None


def _up_to(frame: pd.DataFrame, times: pd.Index | None, cutoff: Any) -> pd.DataFrame:
    return frame if times is None or cutoff is None else frame.loc[~(_comparable(times, cutoff) > cutoff)]


def _comparable(times: pd.Index, example: Any) -> pd.Index:
    """Raw times in the table's kind. A raw time with no zone is read in the table's zone, and the reverse."""
    if isinstance(times, pd.DatetimeIndex) != isinstance(example, pd.Timestamp):
        raise ValueError("The raw data and the table must both count time in dates, or both in whole numbers.")
    if isinstance(times, pd.DatetimeIndex) and (times.tz is None) != (example.tz is None):
        return times.tz_localize(example.tz, ambiguous=np.zeros(len(times), dtype=bool), nonexistent="shift_forward")
    return times


def _table(built: object, time: str) -> pd.DataFrame:
    if not isinstance(built, pd.DataFrame):
        raise TypeError(f"The function must return a DataFrame, but it returned {type(built).__name__}.")
    levels = [name for name in built.index.names if name is not None and name not in built.columns]
    table = built.reset_index(levels) if levels else built
    if time not in table.columns and isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex):
        table = table.reset_index(names=time)
    if time not in table.columns:
        raise ValueError(f"The function's table has no column or index `{time}`. Name its time column in `time`.")
    if table.empty:
        raise ValueError("The function returned no rows. If that was for a cut history, give later `cutoffs`.")
    return table.reset_index(drop=True).assign(**{time: _as_times(table[time], time)})


def _spread(dates: pd.Index, count: int) -> list[Any]:
    if len(dates) < 2:
        raise ValueError("The table needs at least two different times to be cut.")
    first, last = (len(dates) - 1) // 2, len(dates) - 2
    stride = (last - first) // max(count, 1)
    stride = stride - (stride - 1) % CYCLE if stride > CYCLE else 1
    return [dates[min(first + stride * number, last)] for number in range(count)]


def _inside_gaps(frames: dict[Any, pd.DataFrame], clocks: dict[Any, pd.Index | None], dates: pd.Index) -> list[Any]:
    """Dates of the table's later half at which raw columns are empty but filled later, the most columns first."""
    candidates = dates[len(dates) // 2 : -1]
    parts = []
    for key, frame in frames.items():
        if (times := clocks[key]) is not None and len(candidates):
            times = _comparable(times, dates[0])
            gaps = frame.isna().groupby(times).any()
            reopens = frame.notna().groupby(times).any()[::-1].cummax()[::-1].shift(-1, fill_value=False)
            parts.append((gaps & reopens).reindex(candidates, method="ffill", fill_value=False).to_numpy(dtype=bool))
    open_gaps, chosen = np.hstack([np.zeros((len(candidates), 0), dtype=bool), *parts]), list[Any]()
    while open_gaps.any() and len(chosen) < MAX_GAP_CUTS:
        row = int(open_gaps.sum(axis=1).argmax())
        chosen.append(candidates[row])
        open_gaps = open_gaps[:, ~open_gaps[row]]
    return chosen


def _parsed(cutoff: Cutoff, dates: pd.Index) -> Any:
    if isinstance(dates, pd.DatetimeIndex) == isinstance(cutoff, int | np.integer):
        raise ValueError(f"The cutoff {cutoff!r} is not of the same kind as the table's times, such as {dates[0]}.")
    parsed = _comparable(pd.DatetimeIndex([cutoff]), dates[0])[0] if isinstance(dates, pd.DatetimeIndex) else cutoff
    if not dates[0] <= parsed < dates[-1]:
        raise ValueError(f"The cutoff {cutoff} must lie within the table, from {dates[0]} to before {dates[-1]}.")
    return parsed


def _spelled(cutoff: Any) -> int | str:
    return cutoff.isoformat().removesuffix("T00:00:00") if isinstance(cutoff, pd.Timestamp) else int(cutoff)
