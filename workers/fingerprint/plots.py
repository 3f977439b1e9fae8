"""Curves and surfaces, thinned to a size that can be plotted."""

from dataclasses import dataclass

import numpy as np

from schemas.fingerprint import Curve, Effect, Surface
from workers.arrays import Floats
from workers.fingerprint.decomposition import Decomposition
from workers.fingerprint.dependence import FeaturePair, Table

SURFACE_POINTS = 25
_MOST_CURVE_POINTS, _LEAST_CURVE_POINTS = 100, 12
_POINTS_IN_ALL_CURVES = 15_000


@dataclass(frozen=True)
class _Ticks:
    values: Floats
    shown: list[float] | list[str]
    share: Floats


def effect_of(parts: Decomposition, feature: int) -> Effect:
    single, count = parts.singles[feature], _POINTS_IN_ALL_CURVES // len(parts.singles)
    ticks = _ticks(parts.table, feature, int(np.clip(count, _LEAST_CURVE_POINTS, _MOST_CURVE_POINTS)))
    gaps = np.flatnonzero(np.isnan(parts.table.features.values[feature]))
    curve = Curve(
        x=ticks.shown,
        y=parts.dependence.curve(feature, ticks.values).tolist(),
        line=(single.mean + single.line.at(ticks.values)).tolist(),
        share=ticks.share.tolist(),
        missing=single.mean + single.curve[gaps[0]] if gaps.size else None,
    )
    return Effect(**dict(single.strength), curve=curve)


def surface_of(parts: Decomposition, pair: FeaturePair) -> Surface:
    first, second = (_ticks(parts.table, feature, SURFACE_POINTS) for feature in pair)
    interaction, mean = parts.dependence.surface(pair, first.values, second.values)
    own = parts.dependence.curve(pair[0], first.values)[:, None] + parts.dependence.curve(pair[1], second.values)
    names = parts.table.features.names
    return Surface(
        features=(names[pair[0]], names[pair[1]]),
        x=first.shown,
        y=second.shown,
        z=(interaction - mean).tolist(),
        joint=(interaction + own - parts.intercept).tolist(),
    )


def _ticks(table: Table, feature: int, most: int) -> _Ticks:
    """All the observed values if they are few; otherwise evenly spaced ranks, or the commonest categories."""
    present = ~np.isnan(table.features.values[feature])
    values, share = table.features.values[feature][present], table.share[present]
    if table.is_category(feature):
        codes, labels = values.astype(np.int64), table.features.levels[table.features.names[feature]]
        held, seen = np.bincount(codes, share), np.unique(codes)
        kept = np.sort(seen[np.argsort(-held[seen], kind="stable")[:most]])
        return _Ticks(kept.astype(np.float64), [labels[code] for code in kept], held[kept])
    is_uniform = share.size == 0 or share.min() == share.max()
    order = slice(None) if is_uniform else np.argsort(values)
    ranked = np.sort(values) if is_uniform else values[order]
    starts = np.flatnonzero(np.diff(ranked, prepend=-np.inf))
    if len(starts) > most:
        ranks = np.linspace(0, len(ranked) - 1, most).round().astype(np.int64)
        starts = np.unique(np.searchsorted(ranked, ranked[ranks]))
    return _Ticks(ranked[starts], ranked[starts].tolist(), np.add.reduceat(share[order], starts))
