"""How a table is split over time."""

from typing import Annotated

from pydantic import Field, StrictInt

from schemas.base import Answer, Instant, Options, Span

MAX_FOLDS = 500


class Window(Options):
    """The rows with `start <= time < end`."""

    start: Instant
    end: Instant


class Validation(Options):
    folds: (
        Annotated[StrictInt, Field(ge=1, le=MAX_FOLDS)]
        | Annotated[list[Window], Field(min_length=1, max_length=MAX_FOLDS)]
    ) = 5
    """Explicit windows, or how many equal ones to cut from the dates before the holdout: from the later two thirds of
    them in a selection, and from the later half in a walk-forward."""
    train_window: Span | None = None
    """Train on this much history before each fold (rolling). Default: all of it (expanding)."""
    embargo: Span = 0
    """Train only on labels that were available this long before the fold starts."""


class Holdout(Options):
    start: Instant | None = None
    """Default: the last fifth of the dates."""


class FoldSummary(Answer):
    start: int | str
    end: int | str
    train_start: int | str
    train_end: int | str
    """The times of the first and the last training row."""
    train_rows: int
    validation_rows: int
