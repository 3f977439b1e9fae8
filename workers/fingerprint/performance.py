"""The returns of the four nested portfolios, and their statistics."""

from dataclasses import dataclass

import numpy as np

from schemas.fingerprint import Attribution, Performance, Portfolio, Step, Summary
from workers.arrays import Floats, Integers, Mask
from workers.fingerprint.positions import Book, positions
from workers.tables.clock import Clock

STEPS = ("linear", "pairwise", "nonlinear", "higher_order")

# Forecasts this close, as a share of the largest, differ by round-off alone.
TIE = 1e-12

_TICKS_PER_DAY = 86_400e6
_DAYS_PER_YEAR = 365.25
_USUAL_PERIODS_PER_YEAR = np.array([1, 2, 4, 12, 26, 52, 252, 365])


@dataclass(frozen=True)
class Backtest:
    """Each array has shape (steps, dates)."""

    returns: Floats
    """After costs."""
    turnover: Floats
    cost: Floats

    @classmethod
    def of(cls, forecasts: Floats, book: Book, returns: Floats, options: Attribution, *, neutral: float) -> "Backtest":
        """`forecasts` has shape (steps, rows)."""
        # The largest so far, so that a later forecast cannot break an earlier tie.
        largest = np.maximum.accumulate(np.maximum.reduceat(np.abs(forecasts).max(axis=0), book.first_row))
        tolerance = TIE * largest[book.date]
        weights = [positions(options.rule, book, step, neutral=neutral, tolerance=tolerance) for step in forecasts]
        turnover = np.array([book.turnover(held) for held in weights])
        cost = turnover * options.cost_bps / 10_000
        return cls(np.array([book.total(held * returns) for held in weights]) - cost, turnover, cost)

    @property
    def effects(self) -> Floats:
        return np.diff(self.returns, axis=0, prepend=0.0)

    def on(self, dates: Mask) -> "Backtest":
        return Backtest(self.returns[:, dates], self.turnover[:, dates], self.cost[:, dates])

    def summary(self, per_year: float) -> Summary:
        portfolios = [
            Portfolio(**dict(_performance(returns, per_year)), turnover=turnover.mean(), cost=cost.mean() * per_year)
            for returns, turnover, cost in zip(self.returns, self.turnover, self.cost, strict=True)
        ]
        steps = {
            name: Step(**dict(_performance(effect, per_year)), portfolio=portfolio)
            for name, effect, portfolio in zip(STEPS, self.effects, portfolios, strict=True)
        }
        return Summary(dates=self.returns.shape[1], total=portfolios[-1], **steps)


def periods_per_year(clock: Clock, dates: Integers) -> float:
    """How often the dates come, rounded to a usual calendar where one is near."""
    if not clock.is_calendar or len(dates) < 2:
        return 1.0
    days = np.diff(dates) / _TICKS_PER_DAY
    # Nights, weekends and holidays belong to the calendar; a hole in the history does not.
    observed = _DAYS_PER_YEAR / days[days <= max(5.0, 1.5 * np.median(days))].mean()
    usual = _USUAL_PERIODS_PER_YEAR[np.abs(np.log(_USUAL_PERIODS_PER_YEAR / observed)).argmin()]
    return float(usual if abs(observed / usual - 1) < 0.12 else observed)


def _performance(returns: Floats, per_year: float) -> Performance:
    mean = returns.mean() * per_year
    volatility = returns.std(ddof=1) * np.sqrt(per_year) if len(returns) > 1 else None
    varies = np.ptp(returns) > TIE * max(1.0, np.abs(returns).max())
    sharpe = mean / volatility if volatility is not None and varies else None
    return Performance(mean=mean, volatility=volatility, sharpe=sharpe, max_drawdown=_max_drawdown(returns))


def _max_drawdown(returns: Floats) -> float:
    if returns.min() <= -1:
        return 1.0
    log_wealth = np.append(0.0, np.cumsum(np.log1p(returns)))
    return float(abs(np.expm1((log_wealth - np.maximum.accumulate(log_wealth)).min())))
