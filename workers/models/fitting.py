"""Fits any of a job's model types on raw features."""

import numpy as np

from schemas.data import Label
from schemas.estimators import Estimator, Lasso, Logistic, Ridge
from schemas.models import Link
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.context import Context
from workers.models.columns import Columns
from workers.models.encoding import GAP_LEVEL, Encoding
from workers.models.learners import learn
from workers.models.linear import fit_linear
from workers.models.model import Body, Model
from workers.models.trees import Trees
from workers.tables.feature_matrix import Features


def fit_model(
    estimator: Estimator,
    features: Features,
    target: Floats,
    weight: Floats,
    *,
    positive: Label | None = None,
    negative: Label | None = None,
    seed: int = 0,
    context: Context | None = None,
) -> Model:
    """The filling, scaling and encoding are learned on these rows too. `target` has no gaps.

    With `positive`, the event's label, the target is 0 or 1 and the model predicts the event's probability.
    `negative` is the other label.
    """
    binary = positive is not None
    _check_target(estimator, target[weight > 0], binary=binary)
    encoding = Encoding.learn(features, weight)
    design, columns = encoding.apply(features), _columns(encoding)
    body: Body
    if isinstance(estimator, Logistic | Ridge | Lasso):
        intercept, coefficients = fit_linear(estimator, design, target, weight)
        body = columns.fold_layers([coefficients[None]], [np.array([intercept])])
        link: Link = "logistic" if isinstance(estimator, Logistic) else "identity"
    else:
        learned = learn(estimator, design, target, weight, binary=binary, seed=seed, context=context)
        if isinstance(inner := learned.fit.body(), Trees):
            counts = [len(features.levels[name]) if name in features.levels else None for name in features.names]
            body = columns.fold_trees(inner, counts)
        else:
            body = columns.fold_layers(inner.weights, inner.biases, inner.activations)
        body, link = body.rescaled(learned.spread, learned.mean), learned.fit.link
    classes = () if positive is None else (_other(positive) if negative is None else negative, positive)
    return Model(features.names, body, link, classes, features.levels)


def _check_target(estimator: Estimator, target: Floats, *, binary: bool) -> None:
    if isinstance(estimator, Logistic) and not binary:
        raise InvalidInput("`logistic` needs a target with two labels. Use `ridge`.", pointer="/model/type")
    if not target.size or (binary and target.min() == target.max()):
        raise InvalidInput(
            f"The {len(target):,} training rows with a weight do not hold two different outcomes. Train on more rows.",
            pointer="/data/target",
        )


def _other(positive: Label) -> Label:
    """A name for the class that is not the event."""
    return not positive if isinstance(positive, bool) else f"not {positive}"


def _columns(encoding: Encoding) -> Columns:
    """A number's gap is filled with its mean. No value has the level of the gaps, so only a gap sets its indicator."""
    indicator, of_gaps = ~np.isnan(encoding.level), encoding.level == GAP_LEVEL
    ones = np.ones(len(encoding.source))
    return Columns(
        source=encoding.source,
        level=encoding.level,
        fill=np.where(indicator, of_gaps, encoding.mean)[None],
        shift=-encoding.mean[None],
        factor=encoding.inverse_scale[None],
        divisor=ones[None],
    )
