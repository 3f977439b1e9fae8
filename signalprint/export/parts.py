"""What the exporter of each kind of estimator returns, or raises."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Part:
    """The last step of a model, which reads numbered columns."""

    fields: Json
    """Its fields of the model document."""
    width: int
    names: list[str] | None
    predict: Callable[[Any], Any]
    """The library's own prediction, or its probabilities."""
    takes_gaps: bool = True
    thresholds: dict[int, list[float]] = field(default_factory=dict)
    """Where it splits each column."""
    codes: dict[int, list[int]] = field(default_factory=dict)
    """The values that each column of a booster's category codes may hold."""
    levels: dict[int, list[Any]] = field(default_factory=dict)
    """The labels of each column that it reads as a category."""
    ties: dict[int, list[float]] = field(default_factory=dict)
    """The thresholds that are training values themselves, and send those rows right."""


def unsupported(what: str, cure: str = "Export the whole model as ONNX and upload that file.") -> ValueError:
    return ValueError(f"{what} cannot be reproduced exactly by the service. {cure}")


def fitted_names(estimator: Any) -> list[str] | None:
    names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else [str(name) for name in names]


def library_of(estimator: Any) -> str | None:
    """Without importing any. The boosters' estimators also derive from scikit-learn's."""
    modules = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    return next((name for name in ("xgboost", "lightgbm", "sklearn") if name in modules), None)
