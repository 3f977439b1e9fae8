"""The fingerprint by its definition: every mean is taken by predicting on a changed copy of the table."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd


@dataclass
class Reference:
    effects: dict
    """name -> (linear, nonlinear, slope)"""
    pairs: dict
    """(name, name) -> (effect, h2)"""
    components: pd.DataFrame


def dependence(predict, frame, share, points):
    """The mean prediction over `frame` with some of its columns set to each row of `points`."""
    copies = frame.iloc[np.tile(np.arange(len(frame)), len(points))].reset_index(drop=True)
    for name in points:
        copies[name] = points[name].repeat(len(frame)).reset_index(drop=True)
    return np.asarray(predict(copies), dtype=float).reshape(len(points), -1) @ share


def distinct(column):
    codes, _ = pd.factorize(column, use_na_sentinel=False)
    return codes, column.iloc[np.unique(codes, return_index=True)[1]]


def line_of(column, curve, share):
    """The line less the curve's mean, at each row, and its slope."""
    if not pd.api.types.is_numeric_dtype(column):
        return np.zeros(len(column)), None
    x = column.to_numpy(dtype=float)
    used = ~np.isnan(x) & (share > 0)
    if len(set(x[used])) < 2:
        return np.zeros(len(x)), 0.0
    slope = np.polyfit(x[used], curve[used], 1, w=np.sqrt(share[used]))[0]
    return np.nan_to_num(slope * (x - np.average(x[used], weights=share[used]))), slope


def reference(predict, frame, weight=None, pairs=None):
    """Rows of weight 0 are explained without being averaged over."""
    share = np.ones(len(frame)) if weight is None else np.asarray(weight, dtype=float)
    share = share / share.sum()
    prediction = np.asarray(predict(frame), dtype=float)
    parts = pd.DataFrame(
        {"intercept": share @ prediction, "linear": 0.0, "nonlinear": 0.0, "pairwise": 0.0}, frame.index
    )
    result, curves = Reference({}, {}, parts), {}
    for name in frame:
        codes, values = distinct(frame[name])
        curve = curves[name] = dependence(predict, frame, share, values.to_frame())[codes]
        line, slope = line_of(frame[name], curve, share)
        rest = curve - share @ curve - line
        result.effects[name] = share @ abs(line), share @ abs(rest), slope
        parts["linear"] += line
        parts["nonlinear"] += rest
    for first, second in combinations(frame, 2) if pairs is None else pairs:
        (rows, a), (columns, b) = distinct(frame[first]), distinct(frame[second])
        joint = dependence(predict, frame, share, a.to_frame().merge(b.to_frame(), how="cross"))
        joint = joint.reshape(len(a), len(b))[np.ix_(rows, columns)]
        g = joint - curves[first][:, None] - curves[second]
        own, whole = (np.cov(np.diag(table), aweights=share, ddof=0) for table in (g, joint))
        result.pairs[first, second] = share @ abs(g - share @ g @ share) @ share, own / whole if whole > 1e-22 else 0
        parts["pairwise"] += np.diag(g) - share @ np.diag(g)
    parts["higher_order"] = prediction - parts.sum(axis=1)
    parts["prediction"] = prediction
    return result
