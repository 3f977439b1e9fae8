"""Where each entity's history lies in one flat array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.problems import InvalidInput
from workers.arrays import Floats, Integers, Positions

# Eight bytes each, so this is 4 GB of values.
MAX_CELLS = 500_000_000
# Beyond a few million cells, a calendar this much finer than its data is a mistake.
MAX_CELLS_PER_ROW = 100
FREE_CELLS = 2_000_000


def require_room(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InvalidInput(
            f"The recipe needs {cells:,} cells (dates x entities x columns), and the limit is {MAX_CELLS:,}. "
            "Use a coarser `calendar`, or fewer columns or lags.",
            pointer="/steps",
        )


def require_dense(*, cells: int, rows: int) -> None:
    if cells > FREE_CELLS + MAX_CELLS_PER_ROW * rows:
        raise InvalidInput(
            f"The calendar spreads {rows:,} rows over {cells:,} dates and entities. Use a coarser `calendar` or "
            "`observed`, shorten `max_age`, or look for a stray date.",
            pointer="/calendar",
        )


@dataclass(frozen=True)
class Layout:
    """A cell for every step from an entity's first to its last, entity after entity.

    A date that an entity skips is an empty cell, so moving k cells is moving k steps of the calendar.
    """

    first: Integers
    """Each entity's first step."""
    bounds: Positions
    """Entity e has the cells from `bounds[e]` up to `bounds[e + 1]`."""

    @classmethod
    def single(cls, steps: int) -> "Layout":
        return cls(np.zeros(1, dtype=np.int64), np.array([0, steps]))

    @classmethod
    def covering(cls, entity: Integers, step: Integers, *, entities: int) -> "Layout":
        first, last = np.full(entities, step.max(initial=0)), np.full(entities, -1)
        np.minimum.at(first, entity, step)
        np.maximum.at(last, entity, step)
        return cls(first, np.append(0, np.cumsum(np.maximum(last - first + 1, 0))))

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def cell_of(self, entity: Integers, step: Integers) -> Positions:
        return (self.bounds[:-1] - self.first)[entity] + step

    @cached_property
    def entity(self) -> Integers:
        return np.repeat(np.arange(len(self.first)), np.diff(self.bounds))

    @cached_property
    def age(self) -> Integers:
        """How many cells of the same entity precede each cell."""
        return np.arange(len(self)) - self.bounds[self.entity]

    @cached_property
    def step(self) -> Integers:
        return self.age + self.first[self.entity]

    def by_step(self, cells: Positions) -> Positions:
        """The cells in order of their step, and then of their entity."""
        # Small integers sort by radix.
        steps = self.step[cells]
        return cells[np.argsort(steps.astype(np.min_scalar_type(steps.max(initial=0))), kind="stable")]

    def earlier(self, values: Floats, steps: int) -> Floats:
        """The same entity's value `steps` before each cell."""
        moved = np.empty(len(self))
        moved[steps:] = values[: max(len(self) - steps, 0)]
        moved[self.age < steps] = np.nan
        return moved

    def later(self, values: Floats, steps: int) -> Floats:
        """The same entity's value `steps` after each cell. Only a target may look this way."""
        moved = np.full(len(self), np.nan)
        moved[: max(len(self) - steps, 0)] = np.where(self.age[steps:] >= steps, values[steps:], np.nan)
        return moved
