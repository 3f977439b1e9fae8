"""Walk-forward folds that train only on labels known at the time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from schemas.problems import InvalidInput
from schemas.validation import FoldSummary, Holdout, Validation, Window
from workers.arrays import Integers, Positions
from workers.tables.clock import NEVER, Clock
from workers.tables.timeline import Timeline, training_rows

HOLDOUT_SHARE = 0.2


@dataclass(frozen=True)
class Fold:
    start: int
    end: int
    train: Positions
    validation: Positions
    train_span: tuple[int, int] = (0, 0)
    """The times of the first and the last training row."""
    scale_rows: Positions | None = None
    """The rows that the encoding learns from, if not `train`. Only a leakage audit sets this, to measure the harm."""
    filter_rows: Positions | None = None
    """Likewise for a filter or the lasso path."""

    def summary(self, clock: Clock) -> FoldSummary:
        start, end, first, last = clock.format_all(np.array([self.start, self.end, *self.train_span]))
        counts = {"train_rows": len(self.train), "validation_rows": len(self.validation)}
        return FoldSummary(start=start, end=end, train_start=first, train_end=last, **counts)


def holdout_start(timeline: Timeline, holdout: Holdout | None) -> int:
    """The tick at which the choice is frozen; NEVER without a holdout."""
    if holdout is None:
        return NEVER
    if holdout.start is not None:
        return timeline.clock.parse(holdout.start, pointer="/holdout/start")
    dates = np.unique(timeline.origin)
    return int(dates[-max(1, round(HOLDOUT_SHARE * len(dates)))])


def make_fold(timeline: Timeline, validation: Validation, *, start: int, end: int, frozen_at: int = NEVER) -> Fold:
    """Validates on `start <= time < end`, less the rows whose label arrives after `frozen_at`."""
    known_at = timeline.before(start, validation.embargo, pointer="/validation/embargo")
    train = training_rows(timeline, cutoff=known_at)
    if validation.train_window is not None:
        first = timeline.before(known_at, validation.train_window, pointer="/validation/train_window")
        train = train[timeline.origin[train] >= first]
    inside = (timeline.origin >= start) & (timeline.origin < end) & (timeline.label_available <= frozen_at)
    return Fold(start, end, train, np.flatnonzero(inside), _span(timeline, train))


def final_fold(timeline: Timeline, validation: Validation, *, frozen_at: int) -> Fold:
    """The frozen model's training rows, and the holdout. Without one, the model learns from the latest labels too."""
    if frozen_at != NEVER:
        return make_fold(timeline, validation, start=frozen_at, end=max(end_of(timeline.dates), frozen_at))
    end = end_of(np.unique(timeline.origin))
    first = int(timeline.origin[0])
    if validation.train_window is not None:
        first = timeline.before(end, validation.train_window, pointer="/validation/train_window")
    train = np.flatnonzero(timeline.origin >= first)
    return Fold(end, end, train, np.arange(0), _span(timeline, train))


def make_folds(
    timeline: Timeline,
    validation: Validation,
    *,
    frozen_at: int = NEVER,
    lead_in: float = 1 / 2,
    pointer: str = "/validation/folds",
) -> list[Fold]:
    """The validation folds, in time order. `timeline` holds the rows that have a target.

    Folds that are given as a count follow the first `lead_in` of the dates.
    """
    if isinstance(validation.folds, int):
        windows = _equal_windows(timeline, validation.folds, frozen_at, lead_in, pointer)
    else:
        windows = _stated_windows(timeline.clock, validation.folds, frozen_at, pointer)
    folds = [make_fold(timeline, validation, start=start, end=end, frozen_at=frozen_at) for start, end in windows]
    for number, fold in enumerate(folds, 1):
        if len(fold.train) < 2 or len(fold.validation) == 0:
            raise InvalidInput(
                f"Fold {number} (from {timeline.clock.format(fold.start)}) has {len(fold.train)} training rows and "
                f"{len(fold.validation)} validation rows whose labels are known in time. Move the folds or use fewer.",
                pointer=pointer,
            )
    return folds


def end_of(dates: Integers) -> int:
    """One step past the last date."""
    return int(dates[-1] + (dates[-1] - dates[-2] if len(dates) > 1 else 1))


def _span(timeline: Timeline, rows: Positions) -> tuple[int, int]:
    return (int(timeline.origin[rows[0]]), int(timeline.origin[rows[-1]])) if len(rows) else (0, 0)


def _equal_windows(
    timeline: Timeline, count: int, frozen_at: int, lead_in: float, pointer: str
) -> list[tuple[int, int]]:
    dates = np.unique(timeline.origin[training_rows(timeline, cutoff=frozen_at)])
    later = dates[int(lead_in * len(dates)) :]
    if len(later) < count:
        raise InvalidInput(
            f"{count} folds need more dates with known labels before the holdout than the {len(dates)} there are. "
            "Use fewer folds or a later holdout.",
            pointer=pointer,
        )
    starts = [int(block[0]) for block in np.array_split(later, count)]
    return list(pairwise([*starts, end_of(timeline.dates) if frozen_at == NEVER else frozen_at]))


def _stated_windows(clock: Clock, stated: list[Window], frozen_at: int, list_pointer: str) -> list[tuple[int, int]]:
    windows: list[tuple[int, int]] = []
    for index, window in enumerate(stated):
        pointer = f"{list_pointer}/{index}"
        start = clock.parse(window.start, pointer=f"{pointer}/start")
        end = clock.parse(window.end, pointer=f"{pointer}/end")
        if end <= start:
            raise InvalidInput(f"Fold {index + 1} must end after it starts.", pointer=pointer)
        if windows and start < windows[-1][1]:
            raise InvalidInput(
                f"Fold {index + 1} starts before fold {index} ends. List the folds in order, with no overlap.",
                pointer=pointer,
            )
        if end > frozen_at:
            raise InvalidInput(
                f"Fold {index + 1} ends at {window.end}, inside the holdout that starts at {clock.format(frozen_at)}. "
                "End the folds earlier, or set a later `holdout.start`.",
                pointer=pointer,
            )
        windows.append((start, end))
    return windows
