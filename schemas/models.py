"""A stored model."""

from typing import Literal

from schemas.base import Answer, Id, Instant, Name, Options
from schemas.data import Label

BodyKind = Literal["linear", "trees", "network", "onnx"]
Link = Literal["identity", "logistic", "exp", "softmax"]
Source = Literal["xgboost", "lightgbm", "onnx", "signalprint", "job"]


class ModelOptions(Options):
    """The query of `POST /v1/models`."""

    features: list[Name] | None = None
    """The names of the model's inputs, in order, for a file that holds none. Repeat the parameter for each."""


class ModelSize(Answer):
    outputs: int = 1
    """Margins per row: one, or one for each class of a multiclass model."""
    trees: int = 0
    leaves: int = 0
    depth: int = 0
    """Of the deepest tree."""
    layers: list[int] = []
    """The widths of a linear model or network, from its design columns to its outputs."""
    operations: int = 0
    """Roughly the comparisons or multiplications in predicting one row."""


class ModelDescription(Answer):
    features: list[str]
    """Matched to a table's columns by name."""
    named: bool = True
    """False if the file held no names. A job's `data.features` then gives the columns, in the order of training."""
    categories: dict[str, list[str]]
    """The known levels of each categorical feature."""
    needs_value: list[str]
    """Features in which the training library refuses a gap, and so do we."""
    needs_known_level: list[str]
    """Categorical features in which the training library refuses an unseen level, and so do we."""
    body: BodyKind
    link: Link
    """What turns the margin into the prediction."""
    classes: list[Label]
    """Empty for a regression. Of two classes, the second is the event."""
    size: ModelSize
    source: Source
    checked_rows: int = 0
    """How many of the sender's own predictions were reproduced."""
    training_end: Instant | None = None
    """For a model that a job stored: the time at which it was frozen. It learned from no later outcome."""
    notes: list[str] = []


class ModelInfo(ModelDescription):
    id: Id
