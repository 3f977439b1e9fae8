"""Tables with known leaks beside honest features, built on simulated and real prices.

A market is a frame of prices with one column for each asset. Every feature is a frame of the same shape.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal, sparse
from scipy.sparse.linalg import spsolve

TARGETS = ("log return", "simple return", "announced late", "overlapping", "direction")
HORIZON = 5
LATE = 3


@dataclass(frozen=True)
class World:
    prices: pd.DataFrame
    kind: str
    """One of TARGETS."""
    random: np.random.Generator

    @cached_property
    def level(self):
        return np.log(self.prices)

    @cached_property
    def returns(self):
        return self.prices.pct_change() if self.kind == "simple return" else self.level.diff()

    @cached_property
    def target(self):
        if self.kind == "overlapping":
            return self.level.diff(HORIZON).shift(-HORIZON)
        ahead = self.returns.shift(-1)
        return (ahead > 0).astype(float).where(ahead.notna()) if self.kind == "direction" else ahead

    @property
    def delay(self):
        return {"overlapping": HORIZON, "announced late": LATE}.get(self.kind, 1)

    @property
    def lag(self):
        """How long after it is set a price is published."""
        return LATE - 1 if self.kind == "announced late" else 0

    @cached_property
    def known_prices(self):
        return self.prices.shift(self.lag)

    @cached_property
    def known_returns(self):
        return self.returns.shift(self.lag)

    @cached_property
    def published(self):
        return self.target.shift(self.delay)

    def noise(self, persistence=0.0):
        shocks = self.random.normal(size=self.prices.shape) * np.sqrt(1 - persistence**2)
        return self.like(signal.lfilter([1], [1, -persistence], shocks, axis=0))

    def like(self, values):
        return pd.DataFrame(np.broadcast_to(values, self.prices.shape), self.prices.index, self.prices.columns)

    def chance(self, share):
        return self.like(self.random.random(self.prices.shape) < share)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def window(self):
        return self.pick(*(width for width in (3, 5, 11, 21, 63) if width <= max(len(self.prices) // 6, 5)))

    def quarter_ends(self, frame):
        return frame.where(self.like((np.arange(len(frame)) % 3 == 2)[:, None]))

    def predictor(self, share):
        """A true predictor of the target, as seen from the table: it explains `share` of the outcome's variance."""
        outcome = self.returns.shift(-1) if self.kind == "direction" else self.target
        return outcome / outcome.stack().std() * np.sqrt(share) + self.noise() * np.sqrt(1 - share)


def hodrick_prescott(frame, smoothing):
    second = sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], shape=(len(frame) - 2, len(frame)))
    trend = spsolve((sparse.eye(len(frame)) + smoothing * second.T @ second).tocsc(), frame.to_numpy())
    return pd.DataFrame(trend.reshape(frame.shape), frame.index, frame.columns)


def zero_phase(frame):
    return frame.apply(lambda column: signal.filtfilt(*signal.butter(2, 0.2), column.to_numpy()))


def standardised(frame):
    return (frame - frame.stack().mean()) / frame.stack().std()


def relative_strength(returns, width=14):
    gains, losses = (side.clip(lower=0).ewm(alpha=1 / width).mean() for side in (returns, -returns))
    return 100 * gains / (gains + losses)


Recipe = Callable[[World], pd.DataFrame | None]

# A recipe gives None where its leak cannot arise.
LEAKS: dict[str, Recipe] = {
    "copy": lambda w: 100 * w.target,
    "monotone transform": lambda w: w.pick(np.exp, np.tanh, lambda y: y**3, lambda y: y.round(2))(w.target),
    "unpublished lag": lambda w: w.target.shift(w.pick(*range(1, w.delay))) if w.delay > 1 else None,
    "mean of unpublished lags": lambda w: w.target.shift(1).rolling(w.window()).mean() if w.delay > 1 else None,
    "wrong shift": lambda w: w.returns.shift(-w.pick(2, 3, 7)),
    "next price": lambda w: w.prices.shift(-w.pick(1, 2)),
    "unshifted rolling mean": lambda w: w.target.rolling(w.window()).mean(),
    "unshifted exponential mean": lambda w: w.target.ewm(span=w.pick(5, 20)).mean(),
    "unshifted expanding mean": lambda w: w.target.expanding().mean(),
    "centred mean": lambda w: w.returns.rolling(w.window(), center=True).mean(),
    "centred mean, rounded": lambda w: w.returns.rolling(w.window(), center=True, min_periods=1).mean().round(5),
    "centred mean of the level": lambda w: w.pick(w.level, w.prices).rolling(w.window(), center=True).mean(),
    "price over its centred mean": lambda w: w.prices / w.prices.rolling(w.window(), center=True).mean() - 1,
    "centred median": lambda w: w.pick(w.prices, w.returns).rolling(w.pick(5, 11), center=True).median(),
    "coming maximum": lambda w: w.prices.rolling(6).max().shift(-5) / w.prices - 1,
    "discounted later returns": lambda w: w.returns[::-1].ewm(span=w.pick(5, 10)).mean()[::-1],
    "mean of the quarter": lambda w: w.prices.groupby(np.arange(len(w.prices)) // 3).transform("mean"),
    "centred volatility": lambda w: w.returns.rolling(11, center=True).std() if w.kind.endswith("return") else None,
    "Hodrick-Prescott trend": lambda w: hodrick_prescott(w.pick(w.level, w.prices), w.pick(1600, 14400, 129600)),
    "Hodrick-Prescott cycle": lambda w: w.level - hodrick_prescott(w.level, w.pick(1600, 14400, 129600)),
    "zero-phase filter": lambda w: zero_phase(w.level),
    "back-filled quarter ends": lambda w: w.quarter_ends(w.prices).bfill(),
    "back-filled warm-up": lambda w: w.noise().rolling(w.pick(6, 12, 20)).mean().bfill(),
    "interpolated reports": lambda w: w.quarter_ends(w.pick(w.prices, 50 + w.noise(0.9))).interpolate(),
    "interpolated gaps": lambda w: w.noise(0.9).mask(w.chance(0.15)).interpolate(),
    "standardised": lambda w: standardised(5 + w.noise(0.8)),
    "mean-filled gaps": lambda w: (gaps := (2 + w.noise()).mask(w.chance(0.1))).fillna(gaps.stack().mean()),
    "whole-sample percentile": lambda w: w.noise(0.5).stack().rank(pct=True).unstack(),
    "gaps at bad outcomes": lambda w: w.noise().mask(w.target <= w.target.stack().quantile(0.2)),
    "gaps mostly at bad outcomes": lambda w: w.noise().mask(
        (w.target <= w.target.stack().quantile(0.3)) & w.chance(0.8) | w.chance(0.02)
    ),
}

HONEST: dict[str, Recipe] = {
    "price": lambda w: w.known_prices,
    "log price": lambda w: np.log(w.known_prices),
    "last return": lambda w: w.known_returns,
    "published target": lambda w: w.published,
    "older target": lambda w: w.published.shift(w.pick(1, 4, 11)),
    "trailing mean": lambda w: w.known_returns.rolling(w.window()).mean(),
    "trailing mean, rounded": lambda w: w.known_returns.rolling(w.window(), min_periods=1).mean().round(4),
    "trailing mean of the level": lambda w: w.known_prices.rolling(w.window()).mean(),
    "trailing mean of targets": lambda w: w.published.rolling(w.window()).mean(),
    "expanding mean": lambda w: w.published.expanding().mean(),
    "exponential average": lambda w: w.known_returns.ewm(span=w.pick(5, 20, 60)).mean(),
    "exponential average of the level": lambda w: w.known_prices.ewm(span=w.pick(5, 20, 60), adjust=False).mean(),
    "crossover": lambda w: w.known_prices.ewm(span=12).mean() - w.known_prices.ewm(span=26).mean(),
    "one-sided filter": lambda w: (
        np.log(w.known_prices)
        .dropna()
        .apply(lambda column: signal.lfilter(*signal.butter(2, 0.2), column.to_numpy() - column.iloc[0]))
    ),
    "momentum": lambda w: w.known_prices.shift(1) / w.known_prices.shift(12) - 1,
    "trailing volatility": lambda w: w.known_returns.rolling(11).std(),
    "trailing z-score": lambda w: (w.known_prices - (last := w.known_prices.rolling(20)).mean()) / last.std(),
    "trailing median": lambda w: w.known_prices.rolling(w.window()).median(),
    "trailing maximum": lambda w: w.known_prices.rolling(12).max(),
    "drawdown": lambda w: w.known_prices / w.known_prices.cummax() - 1,
    "relative strength": lambda w: relative_strength(w.known_returns),
    "valuation ratio": lambda w: np.exp(0.1 * w.noise(0.95)) * w.known_prices.ewm(span=60).mean() / w.known_prices,
    "related asset": lambda w: (w.known_returns + 0.5 * w.returns.stack().std() * w.noise()).cumsum(),
    "forward-filled price": lambda w: w.quarter_ends(w.known_prices).ffill(),
    "forward-filled report": lambda w: w.quarter_ends(50 + w.noise(0.9)).ffill(),
    "forward-filled gaps": lambda w: w.known_prices.mask(w.chance(0.15)).ffill(),
    "same-date rank": lambda w: w.known_returns.rank(axis=1, pct=True) if w.prices.shape[1] > 1 else None,
    "same-date rank of momentum": lambda w: (
        w.known_returns.rolling(6).mean().rank(axis=1) if w.prices.shape[1] > 1 else None
    ),
    "same-date z-score": lambda w: (
        (w.known_returns.T - w.known_returns.mean(axis=1)).div(w.known_returns.std(axis=1)).T
        if w.prices.shape[1] > 1
        else None
    ),
    "true predictor": lambda w: w.predictor(0.3),
    "strong true predictor": lambda w: w.predictor(w.pick(0.8, 0.9, 0.97)),
    "white noise": lambda w: w.noise(),
    "persistent noise": lambda w: w.noise(0.95),
    "random walk": lambda w: w.noise().cumsum(),
    "smooth noise": lambda w: w.noise().cumsum().ewm(span=24).mean(),
    "rounded rate": lambda w: (4 + w.noise(0.98)).mul(4).round().div(4),
    "dummy": lambda w: (w.noise(0.9) > 1).astype(float),
    "season": lambda w: w.like(np.sin(np.arange(len(w.prices)) * np.pi / 6)[:, None]),
    "trend": lambda w: w.like(np.arange(len(w.prices), dtype=float)[:, None]),
    "random gaps": lambda w: w.noise().mask(w.chance(0.2)),
    "late start": lambda w: w.noise(0.9).iloc[len(w.prices) // 3 :],
    "gaps after losses": lambda w: np.log(w.known_returns.where(w.known_returns > 0)),
}


@dataclass(frozen=True)
class Case:
    table: pd.DataFrame
    data: dict
    leaks: dict[str, list[str]]
    """The columns that a finding must name for each planted leak; or the check, for a fault in the rows."""
    honest: list[str]


def table_of(world, features):
    """One row for each time and asset."""
    columns = {"target": world.target, **features}
    stacked = {name: frame.reindex(world.prices.index).stack() for name, frame in columns.items()}
    return pd.DataFrame(stacked).rename_axis(["time", "asset"]).reset_index()


def cases(world):
    """One table with every leak that lies in a column, then one for each fault in the rows."""
    made = {name: frame for name, recipe in (HONEST | LEAKS).items() if (frame := recipe(world)) is not None}
    leaks = {name: [name] for name in made if name in LEAKS}
    made["part one"] = world.noise() * world.target.stack().std()
    made["part two"] = world.target - made["part one"]
    leaks["sum of parts"] = ["part one", "part two"]
    table = table_of(world, made)
    data = {"time": "time", "entity": "asset", "target": "target", "label_delay": world.delay}
    yield Case(table, data, leaks, [name for name in made if name in HONEST])

    plain = table[["time", "asset", "target", "white noise", "persistent noise", "random walk"]]
    some = plain.dropna().sample(3, random_state=world.random).index
    if world.kind == "overlapping":
        yield Case(plain, data | {"label_delay": world.pick(1, 2)}, {"short label delay": ["label_overlap"]}, [])
    dated = plain.assign(known=plain.time + world.delay - plain.index.isin(some) * (world.delay + 1))
    yield Case(dated, data | {"label_delay": None, "label_available": "known"}, {"early labels": ["known"]}, [])
    yield Case(pd.concat([plain, plain.loc[some]]), data, {"repeated keys": ["duplicate_keys"]}, [])
    copied = plain.copy()
    copied.iloc[-5 * world.prices.shape[1] - 3 : -5 * world.prices.shape[1], 2:] = plain.iloc[5:8, 2:].to_numpy()
    yield Case(copied, data, {"rows on both sides": ["duplicate_rows"]}, [])


def true_predictors(random, *, rows, is_binary, is_level):
    """A target that its features really drive, some through their changes, with no leak at all."""
    persistence = random.choice([0, 0.5, 0.9, 0.98], size=3)
    drivers = [signal.lfilter([np.sqrt(1 - one**2)], [1, -one], random.normal(size=rows)) for one in persistence]
    table = pd.DataFrame(dict(zip(["main driver", "second driver", "leading driver"], drivers, strict=True)))
    outcome = 3 * table["main driver"] + table["second driver"] + 0.5 * table["leading driver"].shift(3).fillna(0)
    outcome += random.choice([0.1, 1, 3]) * random.normal(size=rows)
    outcome = signal.lfilter([1], [1, -0.95 * is_level], outcome)
    table["lagged driver"] = table["main driver"].shift(2)
    data = {"time": "time", "target": "target", "label_delay": int(random.choice([1, 3]))}
    return Case(table.assign(time=range(rows), target=outcome > 0 if is_binary else outcome), data, {}, list(table))


def simulated_prices(random, *, rows, assets=1, clustered=False):
    """With `clustered`, fat tails and volatility that comes in spells."""
    shape = (rows, assets)
    shocks = random.standard_t(4, shape) / np.sqrt(2) if clustered else random.normal(size=shape)
    if assets > 1:
        shocks = 0.8 * shocks + 0.6 * random.normal(size=(rows, 1))
    spells = np.exp(signal.lfilter([0.12], [1, -0.95], random.normal(size=shape), axis=0)) if clustered else 1
    volatility = 0.04 if rows <= 600 else 0.01
    return pd.DataFrame(100 * np.exp(np.cumsum(volatility * (0.05 + shocks * spells), axis=0)))


def real_markets(folder: Path) -> dict[str, pd.DataFrame]:
    index = pd.read_csv(folder / "goyal_welch_monthly_2018.csv", thousands=",")[["Index"]]
    fund = pd.read_csv(folder / "yfinance_spy.csv", skiprows=[1, 2])[["Close"]]
    currency = pd.read_csv(folder / "fx_spot_forward.csv")[["JPY"]].dropna()
    stocks = pd.read_csv(folder / "equity_panel.csv").pivot(index="DATE", columns="PERMNO", values="RETURN")
    return {"S&P 500, monthly": index, "SPY, daily": fund, "yen, daily": currency, "30 stocks": (1 + stocks).cumprod()}


def markets(random, real) -> Iterator[tuple[str, pd.DataFrame]]:
    for rows in (120, 240, 1000, 5000):
        yield f"simulated, {rows} rows", simulated_prices(random, rows=rows, clustered=random.random() < 0.5)
    yield "simulated panel, 60 x 40", simulated_prices(random, rows=60, assets=40, clustered=True)
    for name, prices in real.items():
        rows = min(len(prices), random.choice([150, 400, 1500]))
        start = random.integers(len(prices) - rows + 1)
        yield name, prices.iloc[start : start + rows].reset_index(drop=True)


def corpus(seed, real) -> Iterator[tuple[str, str, Case]]:
    """Each case with the names of its market and its kind of target."""
    random = np.random.default_rng(seed)
    for kind in TARGETS:
        for name, prices in markets(random, real):
            for case in cases(World(prices.set_axis(range(prices.shape[1]), axis=1), kind, random)):
                yield name, kind, case
    for rows, is_binary, is_level in product((120, 240, 1000, 5000), (False, True), (False, True)):
        case = true_predictors(random, rows=rows, is_binary=is_binary, is_level=is_level)
        yield f"simulated, {rows} rows", "driven by its features", case
