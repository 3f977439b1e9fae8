"""One feature's partial dependence, split into its line and the rest."""

from dataclasses import dataclass

import numpy as np

from schemas.fingerprint import FeatureStrength
from workers.arrays import Floats
from workers.fingerprint.dependence import Table


@dataclass(frozen=True)
class Line:
    """A feature's least-squares line, less the mean of its partial dependence."""

    slope: float
    center: float

    @classmethod
    def fit(cls, values: Floats, curve: Floats, share: Floats) -> "Line":
        if not (usable := (share > 0) & ~np.isnan(values)).all():
            values, curve, share = values[usable], curve[usable], share[usable] / (share[usable].sum() or 1)
        if not values.size or not (reach := np.ptp(values)):
            return cls(0.0, 0.0)
        center = values[0] + share @ (values - values[0])
        distance = (values - center) / reach
        weighted = share * distance
        return cls(weighted @ (curve - share @ curve) / (weighted @ distance) / reach, center)

    def at(self, values: Floats) -> Floats:
        heights = self.slope * (values - self.center)
        heights[np.isnan(values)] = 0.0
        return heights


@dataclass(frozen=True)
class Single:
    strength: FeatureStrength
    line: Line
    mean: float
    curve: Floats
    """The partial dependence at each row, less its `mean`."""


def split_curve(curve: Floats, table: Table, feature: int) -> Single:
    """`curve` is the partial dependence at each row."""
    values, mean = table.features.values[feature], table.mean(curve)
    curve = curve - mean
    line = Line(0.0, 0.0) if table.is_category(feature) else Line.fit(values, curve, table.share)
    heights = line.at(values)
    strength = FeatureStrength(
        feature=table.features.names[feature],
        linear=table.mean(np.abs(heights)),
        nonlinear=table.mean(np.abs(curve - heights)),
        slope=None if table.is_category(feature) else line.slope,
    )
    return Single(strength, line, mean, curve)
