"""The schema of signalprint's own JSON form of a model. docs/models.md describes it."""

from typing import Annotated, Literal, Self

from pydantic import Base64Bytes, Field, model_validator

from schemas.base import Name, Options
from schemas.data import Label
from schemas.models import Link
from workers.models.dense import Activation

FORMAT = "signalprint-model"

MAX_SAMPLE_ROWS = 2000
MAX_STEPS = 32


class Step(Options):
    """Applied in this order."""

    fill: float | None = None
    add: float = 0.0
    multiply: float = Field(1.0, ge=0)
    divide: float = Field(1.0, gt=0)


class Column(Options):
    feature: Name
    level: str | None = None
    steps: list[Step] = Field([], max_length=MAX_STEPS)


class Layer(Options):
    weights: list[list[float]] = Field(min_length=1)
    """One row for each unit."""
    biases: list[float]
    activation: Activation = "identity"


class LinearPart(Options):
    weights: list[float] | list[list[float]]
    intercept: float | list[float] = 0.0


class TreePart(Options):
    column: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    value: list[float]
    gap_left: list[bool] | None = None
    left_levels: dict[int, list[int]] = {}
    output: int = 0


class Ensemble(Options):
    trees: list[TreePart] = Field(min_length=1)
    base: float | list[float] = 0.0
    float32: bool = False


class Sample(Options):
    rows: list[list[float | str | None]] = Field(min_length=1, max_length=MAX_SAMPLE_ROWS)
    predictions: list[float] | list[list[float]]


class Document(Options):
    format: Literal["signalprint-model"]
    version: Literal[1]
    features: Annotated[list[Name], Field(min_length=1)] | None = None
    named: bool = True
    categories: dict[Name, list[str]] = {}
    needs_value: list[Name] = []
    needs_known_level: list[Name] = []
    columns: Annotated[list[Column], Field(min_length=1)] | None = None
    precision: Literal["float64", "float32"] = "float64"
    link: Link | None = None
    classes: list[Label] = []
    linear: LinearPart | None = None
    network: Annotated[list[Layer], Field(min_length=1)] | None = None
    ensemble: Ensemble | None = None
    file: Base64Bytes | None = None
    sample: Sample | None = None
    notes: list[Name] = Field([], max_length=20)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(body is not None for body in (self.linear, self.network, self.ensemble, self.file)) != 1:
            raise ValueError("give one of `linear`, `network`, `ensemble` and `file`")
        if self.file is not None and self.link is not None:
            raise ValueError("a `file` has its own link; leave out `link`")
        if self.features is None and (self.file is None or self.columns):
            raise ValueError("give `features`")
        used = {*self.categories, *self.needs_value, *(column.feature for column in self.columns or [])}
        if unknown := used.difference(self.features or []):
            raise ValueError(f"`{min(unknown)}` is not among the `features`")
        if unknown := set(self.needs_known_level).difference(self.categories):
            raise ValueError(f"`{min(unknown)}` is not among the `categories`")
        return self
