"""The forms of a feature and of the target in which a filter of the one is linear in the other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workers.arrays import Floats
from workers.leakage.windows import Layout, Strip

# A series of returns with a value past this is in percent.
LARGEST_RETURN = 3.0

Pair = tuple[Strip, Strip]


def as_fractions(returns: Floats) -> Floats:
    return returns / (100 if np.nanmax(np.abs(returns)) > LARGEST_RETURN else 1)


@dataclass(frozen=True, eq=False)
class Forms:
    layout: Layout
    noun: str
    """What the series' target is called in a finding."""

    @cached_property
    def target(self) -> Strip:
        return Strip(self.layout, self.noun, self.layout.series.rows.target)

    @cached_property
    def size(self) -> Strip:
        return Strip(self.layout, f"the size of {self.noun}", np.abs(self.target.values))

    @cached_property
    def square(self) -> Strip:
        return Strip(self.layout, f"the square of {self.noun}", np.square(self.target.values))

    @cached_property
    def as_returns(self) -> list[Strip]:
        """The log return, then the changes in the price that simple or log returns would compound to."""
        table, returns = self.layout.series.rows, as_fractions(self.target.values)
        if table.is_binary or not -1 < np.nanmin(returns) < 0:
            return []
        strips = [Strip(self.layout, f"{self.noun} as a log return", np.log1p(returns))]
        for growth in (np.log1p(returns), returns) if table.entity.max() == 0 else ():
            price = np.exp(np.clip(np.nancumsum(growth) - np.nan_to_num(growth), -100, 100))
            strips.append(Strip(self.layout, f"the price behind {self.noun}", price * np.expm1(growth)))
        return strips

    def families(self, values: Floats) -> list[list[Pair]]:
        """The pairs of one family are alike, so the rest are worth trying only if the first comes close."""
        lowest, highest = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
        plain = Strip(self.layout, "{}", values)
        families = [[(plain, target) for target in (self.target, *self.as_returns)]]
        if lowest > 0:
            logarithm = Strip(self.layout, "the logarithm of {}", np.log(values))
            pairs = [(logarithm, target) for target in (self.target, *self.as_returns[:1])]
            families = [families[0] + pairs] if highest < 2 * lowest else [*families, pairs]
        if lowest >= 0 and np.nanmin(self.target.values) < 0 and not self.layout.series.rows.is_binary:
            families.append(
                [(plain, self.size), (Strip(self.layout, "the square of {}", np.square(values)), self.square)]
            )
        if self._settles(values):
            total = values * (self.layout.series.before + 1)
            families.append([(Strip(self.layout, "{} times its row count", total), self.target)])
        return families

    def _settles(self, values: Floats) -> bool:
        """Like an expanding mean, whose steps shrink as its count grows."""
        series = self.layout.series
        steps, is_early = np.abs(series.changes(values)), series.before < series.after
        known = ~np.isnan(steps)
        early, late = (steps.sum(where=known & half) / np.count_nonzero(known & half) for half in (is_early, ~is_early))
        return bool(early > 2 * late)
