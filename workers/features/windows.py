"""Statistics of each entity's recent cells, in constant time per cell.

Cut an entity's cells into blocks of one window. A window is then the end of one block and the start of the next, so
its statistic merges two running ones. Nothing is ever subtracted back out, so a huge value leaves no trace once it
has left the window.
"""

import numpy as np
from numba import float64, int64

from schemas.features import Statistic
from schemas.problems import InvalidInput
from workers.arrays import Floats, Positions
from workers.features.layout import Layout
from workers.kernels import kernel, reads, step, writes

SUM, PRODUCT, MINIMUM, MAXIMUM = range(4)
_FOLDS = {"sum": (SUM, 0.0), "mean": (SUM, 0.0), "min": (MINIMUM, np.inf), "max": (MAXIMUM, -np.inf)}


def trailing(values: Floats, layout: Layout, statistic: Statistic, *, window: int | None, least: int) -> Floats:
    """The statistic of each cell and the `window - 1` before it, where at least `least` of them have a value."""
    window = min(window or len(layout), len(layout))
    result, counts = np.empty(len(values)), np.empty(len(values))
    if statistic in ("sd", "zscore"):
        _trailing_spread(values, layout.bounds, window, int(statistic == "zscore"), result, counts)
    elif statistic == "compound":
        _trailing_fold(growth_factors(values), layout.bounds, window, PRODUCT, 1.0, result, counts)
        result -= 1
    else:
        _trailing_fold(values, layout.bounds, window, *_FOLDS[statistic], result, counts)
    result[counts < least] = np.nan
    return result / counts if statistic == "mean" else result


def exponential(values: Floats, layout: Layout, statistic: str, *, halflife: float, least: int) -> Floats:
    result = np.empty(len(values))
    _exponential(values, layout.bounds, 0.5 ** (1 / halflife), least, int(statistic == "sd"), result)
    return result


def growth_factors(returns: Floats) -> Floats:
    if (returns < -1).any():
        raise InvalidInput(
            f"`compound` needs returns as fractions, but met {np.nanmin(returns):g}, a loss of more than everything. "
            "If they are in percent, divide them by 100 with a `ratio` step first."
        )
    return 1 + returns


@step
def _merged(fold: int, left: float, right: float) -> float:
    if fold == SUM:
        return left + right
    if fold == PRODUCT:
        return left * right
    return min(left, right) if fold == MINIMUM else max(left, right)


@kernel(reads("float64"), reads("int64"), int64, int64, float64, writes("float64"), writes("float64"))
def _trailing_fold(
    values: Floats, bounds: Positions, window: int, fold: int, neutral: float, result: Floats, counts: Floats
) -> None:
    for entity in range(len(bounds) - 1):
        for block in range(bounds[entity], bounds[entity + 1], window):
            end = min(block + window, bounds[entity + 1])
            total, count = neutral, 0.0
            for cell in range(block, end):
                if not np.isnan(values[cell]):
                    total, count = _merged(fold, total, values[cell]), count + 1
                result[cell], counts[cell] = total, count
            total, count = neutral, 0.0
            for cell in range(block - 1, max(block - window, bounds[entity] - 1), -1):
                if not np.isnan(values[cell]):
                    total, count = _merged(fold, total, values[cell]), count + 1
                last = cell + window - 1
                if last < end:
                    result[last], counts[last] = _merged(fold, total, result[last]), counts[last] + count


@step
def _with_value(count: float, mean: float, squares: float, value: float) -> tuple[float, float, float]:
    """Welford's update of a count, a mean and a sum of squared deviations."""
    if np.isnan(value):
        return count, mean, squares
    moved = mean + (value - mean) / (count + 1)
    return count + 1, moved, squares + (value - mean) * (value - moved)


@kernel(reads("float64"), reads("int64"), int64, int64, writes("float64"), writes("float64"))
def _trailing_spread(
    values: Floats, bounds: Positions, window: int, as_zscore: int, result: Floats, counts: Floats
) -> None:
    """Two parts' squared deviations add up, plus n1 n2 / n times the squared gap between their means."""
    tails = np.empty((window, 3))
    for entity in range(len(bounds) - 1):
        for block in range(bounds[entity], bounds[entity + 1], window):
            count = mean = squares = 0.0
            for offset in range(window - 1 if block > bounds[entity] else -1, -1, -1):
                tails[offset, 0], tails[offset, 1], tails[offset, 2] = count, mean, squares
                count, mean, squares = _with_value(count, mean, squares, values[block - window + offset])
            count = mean = squares = 0.0
            for cell in range(block, min(block + window, bounds[entity + 1])):
                count, mean, squares = _with_value(count, mean, squares, values[cell])
                total, centre, spread = count, mean, squares
                earlier = tails[cell - block, 0] if block > bounds[entity] else 0.0
                if earlier > 0:
                    gap = tails[cell - block, 1] - mean
                    total += earlier
                    centre += gap * earlier / total
                    spread += tails[cell - block, 2] + gap * gap * earlier * count / total
                sd = np.sqrt(spread / (total - 1))
                result[cell], counts[cell] = (values[cell] - centre) / sd if as_zscore else sd, total


@kernel(reads("float64"), reads("int64"), float64, int64, int64, writes("float64"))
def _exponential(values: Floats, bounds: Positions, decay: float, least: int, as_sd: int, result: Floats) -> None:
    """Weights fall by `decay` a step, across gaps too. `pairs` is the squared sum of weights less their squares."""
    for entity in range(len(bounds) - 1):
        count, weight, pairs, mean, squares = 0, 0.0, 0.0, 0.0, 0.0
        for cell in range(bounds[entity], bounds[entity + 1]):
            weight, pairs, squares = weight * decay, pairs * decay * decay, squares * decay
            result[cell] = np.nan
            if not np.isnan(values[cell]):
                count, pairs = count + 1, pairs + 2 * weight
                squares += (values[cell] - mean) ** 2 * weight / (weight + 1)
                mean += (values[cell] - mean) / (weight + 1)
                weight += 1
                if count >= least:
                    result[cell] = np.sqrt(squares * weight / pairs) if as_sd else mean
