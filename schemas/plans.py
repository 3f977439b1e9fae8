"""What a job would do, as known at submission."""

from typing import Any

from schemas.base import Answer
from schemas.validation import FoldSummary


class Plan(Answer):
    rows: int
    features: int
    folds: list[FoldSummary] = []
    subsets: int | None = None
    fits: int = 0
    estimated_seconds: float
    """On two cores with nothing else running."""
    notes: list[str] = []
    request: dict[str, Any]
    """The request with its defaults filled in."""
