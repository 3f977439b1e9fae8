"""Computes a recipe's series. Each cell comes from cells of the same or an earlier step, never a later one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from schemas.features import Arithmetic, Change, CrossSection, Exponential, Lags, Logarithm, Trailing, TransformCodes
from workers.arrays import Floats, Positions
from workers.context import Context, Value
from workers.features.cross_sections import compare
from workers.features.layout import Layout
from workers.features.recipe import Series, ancestry
from workers.features.windows import exponential, trailing

# Below this, handing a column to another thread costs more than computing it.
THREADED_CELLS = 20_000

COMBINATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "sum": np.add,
    "product": np.multiply,
    "spread": np.subtract,
    "difference": np.subtract,
    "ratio": np.divide,
    "log_ratio": lambda new, old: np.log(new / _positive(old)),
    "log_difference": lambda new, old: np.log(new / _positive(old)),
    "return": lambda new, old: new / _positive(old) - 1,
}


@dataclass
class Workspace:
    shared: Layout
    panel: Layout
    members: Positions | None = None
    """The cells that cross-sections compare, in order of their step."""
    values: dict[Series, Floats] = field(default_factory=dict)
    undefined: dict[str, int] = field(default_factory=dict)
    """For each series, how many cells have their inputs but no result, such as the log of zero."""

    def layout(self, series: Series) -> Layout:
        return self.panel if series.is_panel else self.shared

    def compute(self, wanted: Sequence[Series], read: Callable[[Series], Floats], context: Context) -> None:
        """Fills `values`, calling `read` for the series that no step makes."""
        needed, done = ancestry(wanted), 0
        for stage, members in groupby(needed, key=lambda series: series.stage):
            batch = list(members)
            part = context.part(done / len(needed), (done + len(batch)) / len(needed))
            results = self.map(self._made if stage else read, batch, part)
            self.values.update(zip(batch, results, strict=True))
            done += len(batch)

    def map(self, function: Callable[[Series], Value], batch: Sequence[Series], context: Context) -> list[Value]:
        return context.map(function, batch) if len(self.panel) >= THREADED_CELLS else list(map(function, batch))

    def _made(self, series: Series) -> Floats:
        layout = self.layout(series)
        inputs = [self.values[s] if self.layout(s) is layout else self.values[s][layout.step] for s in series.inputs]
        with np.errstate(all="ignore"):
            values = self._applied(series, layout, *inputs)
        if not isinstance(series.step, Lags):
            values[np.isinf(values)] = np.nan
        return values

    def _applied(self, series: Series, layout: Layout, values: Floats, other: Floats | None = None) -> Floats:
        match step := series.step:
            case Lags():
                return layout.earlier(values, series.setting)
            case Change():
                return self._combined(series, step.op, values, layout.earlier(values, step.periods))
            case Arithmetic():
                return self._combined(series, step.op, values, np.array(step.other) if other is None else other)
            case Logarithm():
                return self._combined(series, "log_ratio", values, np.ones(1))
            case Trailing():
                least = step.min_periods or step.window or 1
                return trailing(values, layout, step.statistic, window=step.window, least=least)
            case Exponential():
                return exponential(values, layout, step.statistic, halflife=step.halflife, least=step.min_periods)
            case TransformCodes():
                return self._transformed(series, layout, values)
        assert isinstance(step, CrossSection)
        assert self.members is not None
        return compare(step.op, values, cells=self.members, step=layout.step[self.members], within=other)

    def _combined(self, series: Series, op: str, left: Floats, right: Floats) -> Floats:
        result = COMBINATIONS[op](left, right)
        if count := np.count_nonzero(~(np.isfinite(result) | np.isnan(left) | np.isnan(right))):
            self.undefined[series.name] = int(count)
        return np.where(np.isinf(result), np.nan, result) if count else result

    def _transformed(self, series: Series, layout: Layout, values: Floats) -> Floats:
        """Codes 1 to 3 are the level and its first two differences, 4 to 6 those of the log, 7 the change in growth."""
        code = series.setting
        if code == 7:
            values = self._combined(series, "ratio", values, layout.earlier(values, 1)) - 1
        elif code >= 4:
            values = self._combined(series, "log_ratio", values, np.ones(1))
        for _ in range(1 if code == 7 else (code - 1) % 3):
            values = values - layout.earlier(values, 1)
        return values.copy()


def _positive(values: Floats) -> Floats:
    """Growth from zero or from a negative level has no meaning."""
    return np.where(values > 0, values, np.nan)
