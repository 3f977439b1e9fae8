"""The models that a job can fit."""

from typing import Annotated, Literal

from pydantic import Field

from schemas.base import Options


class Logistic(Options):
    type: Literal["logistic"]
    C: float = Field(1.0, ge=1e-8, le=1e8)


class Ridge(Options):
    type: Literal["ridge"]
    alpha: float = Field(1.0, ge=1e-8, le=1e12)


class Lasso(Options):
    type: Literal["lasso"]
    alpha: float | None = Field(None, gt=0)
    """Default: a hundredth of the training target's standard deviation, so that its unit does not matter."""


class RandomForest(Options):
    type: Literal["random_forest"]
    n_estimators: int = Field(100, ge=1, le=5000)
    max_depth: int | None = Field(6, ge=1, le=64)
    min_samples_leaf: int = Field(5, ge=1, le=10**6)
    max_features: float = Field(1.0, gt=0, le=1)


class GradientBoosting(Options):
    type: Literal["gradient_boosting"]
    n_estimators: int = Field(100, ge=1, le=5000)
    max_depth: int = Field(3, ge=1, le=16)
    learning_rate: float = Field(0.05, gt=0, le=1)
    min_samples_leaf: int = Field(20, ge=1, le=10**6)


class Mlp(Options):
    type: Literal["mlp"]
    hidden_layer_sizes: list[Annotated[int, Field(ge=1, le=1024)]] = Field([32], min_length=1, max_length=6)
    alpha: float = Field(0.01, ge=0, le=1e6)
    max_iter: int = Field(200, ge=1, le=5000)


Estimator = Annotated[Logistic | Ridge | Lasso | RandomForest | GradientBoosting | Mlp, Field(discriminator="type")]
