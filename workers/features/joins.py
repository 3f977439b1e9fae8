"""Puts a source's rows on the calendar: by when they were known, or, for a target, by what time they describe."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.features import Aggregate
from workers.arrays import Floats, Integers, Mask, Positions
from workers.features.calendars import Calendar
from workers.features.layout import Layout
from workers.features.releases import Releases
from workers.features.windows import growth_factors


@dataclass(frozen=True)
class Placement:
    """Rows in the order of their cells."""

    size: int
    rows: Positions
    cells: Positions
    last_cells: Positions
    """The last cell that each row may be carried to."""
    is_counted: Mask
    """Whether it enters an aggregate. A revision does not, nor does a row from before the calendar."""

    @classmethod
    def when_known(cls, source: Releases, known: Integers, calendar: Calendar, layout: Layout) -> "Placement":
        since, until = source.in_force(known, calendar)
        rows = np.flatnonzero(source.is_newest & (since < len(calendar)) & (until >= 0))
        entity, since, until = source.entity[rows], since[rows], until[rows].clip(max=len(calendar) - 1)
        cells, last_cells = layout.cell_of(entity, since.clip(0)), layout.cell_of(entity, until)
        return cls(len(layout), rows, cells, last_cells, source.is_first_release[rows] & (since >= 0))

    @classmethod
    def when_ended(cls, source: Releases, calendar: Calendar, layout: Layout) -> "Placement":
        """First releases only, in steps that the source covers to their end, and never carried forward."""
        step = calendar.step_of(source.ended)
        complete = np.searchsorted(calendar.ends, source.next_due())
        rows = np.flatnonzero(source.is_first_release & (step >= 0) & (step < complete))
        if source.spec.published is not None:
            rows = rows[np.lexsort((source.ended[rows], source.entity[rows]))]
        cells = layout.cell_of(source.entity[rows], step[rows])
        return cls(len(layout), rows, cells, cells, np.ones(len(rows), dtype=bool))

    @cached_property
    def is_carried(self) -> bool:
        return bool((self.last_cells > self.cells).any())

    @cached_property
    def shares_cells(self) -> bool:
        return bool((np.diff(self.cells) == 0).any())

    def place(self, values: Floats, aggregate: Aggregate = "last") -> Floats:
        """One value a cell, from one value for each of the source's rows."""
        values, placed = values[self.rows], np.full(self.size, np.nan)
        if aggregate == "last" and not self.shares_cells and not self.is_carried:
            placed[self.cells] = values
            return placed
        filled = np.flatnonzero(~np.isnan(values) & (aggregate == "last" or self.is_counted))
        if not filled.size:
            return placed
        starts = np.flatnonzero(np.diff(self.cells[filled], prepend=-1))
        newest = filled[np.append(starts[1:], len(filled)) - 1]
        summary = values[newest] if aggregate == "last" else _summarised(values[filled], starts, aggregate)
        cells = self.cells[newest]
        lengths = np.minimum(self.last_cells[newest] + 1, np.append(cells[1:], self.size)) - cells
        placed[np.repeat(cells - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())] = np.repeat(
            summary, lengths
        )
        return placed


def _summarised(values: Floats, starts: Positions, aggregate: Aggregate) -> Floats:
    counts = np.diff(starts, append=len(values))
    with np.errstate(all="ignore"):
        match aggregate:
            case "first":
                summary = values[starts]
            case "compound":
                summary = np.multiply.reduceat(growth_factors(values), starts) - 1
            case "mean":
                summary = np.add.reduceat(values, starts) / counts
            case "sd":
                deviations = values - np.repeat(_summarised(values, starts, "mean"), counts)
                summary = np.sqrt(np.add.reduceat(deviations**2, starts) / (counts - 1))
            case _:
                summary = {"sum": np.add, "min": np.minimum, "max": np.maximum}[aggregate].reduceat(values, starts)
    return np.where(np.isinf(summary), np.nan, summary)
