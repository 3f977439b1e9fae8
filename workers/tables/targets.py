"""The outcome column as numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from schemas.data import Label
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.tables.feature_matrix import finite_numbers
from workers.tables.roles import listed


@dataclass(frozen=True)
class Target:
    values: Floats
    """NaN for a gap. For a binary target, 1 is the event and 0 the other label."""
    positive: Label | None
    """The event's label, or None for a numeric target."""
    negative: Label | None = None


def read_target(column: pd.Series, *, positive: Label | None) -> Target:
    """A column with exactly two values is binary, whatever they are."""
    labels = sorted(column.dropna().unique().tolist()) if _has_few_values(column) else None
    if labels is not None and len(labels) < 2:
        raise InvalidInput(f"`{column.name}` never varies, so there is nothing to predict.", pointer="/data/target")
    if labels is None:
        return _numeric_target(column, positive)
    event = labels[-1] if positive is None else next((label for label in labels if label == positive), None)
    if event is None:
        raise InvalidInput(
            f"`{positive}` is not a label of `{column.name}`. Choose from {listed(labels)}.", pointer="/data/positive"
        )
    return Target(np.where(column.isna(), np.nan, column == event), event, labels[1 - labels.index(event)])


def _has_few_values(column: pd.Series) -> bool:
    # The head settles it for nearly every numeric target, without hashing the whole column.
    return column.head(100).nunique() <= 2 and column.nunique() <= 2


def _numeric_target(column: pd.Series, positive: Label | None) -> Target:
    if isinstance(column.dtype, pd.StringDtype):
        raise InvalidInput(
            f"`{column.name}` is text with more than two labels ({listed(column.dropna().unique())}). "
            "A target is numeric or has two labels.",
            pointer="/data/target",
        )
    if positive is not None:
        raise InvalidInput(f"`{column.name}` has more than two values. Leave out `positive`.", pointer="/data/positive")
    return Target(finite_numbers(column, pointer="/data/target"), None)
