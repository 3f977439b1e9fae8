"""A model's predictions for aligned features."""

from collections.abc import Callable
from functools import partial

import numpy as np

from workers.arrays import Floats
from workers.context import Context
from workers.models.graph import Graph
from workers.models.links import apply_link
from workers.models.model import Model
from workers.models.trees import Trees
from workers.models.walking import Walker
from workers.tables.feature_matrix import Features

# Fixed, so that no result depends on the thread count, and small enough for a wide layer to stay in the cache.
CHUNK_ROWS = 4096


def predict(model: Model, features: Features, context: Context | None = None) -> Floats:
    """One number a row: a regression's prediction, or the event's probability. `response` chooses any other."""
    return apply_link(model.link, margins(model, features, context))


def margins(model: Model, features: Features, context: Context | None = None) -> Floats:
    """Shape (outputs, rows). `features` come from `align`, or are those of the table that the model was fitted on."""
    assert features.names == model.features
    evaluate = _evaluator(model, features)
    result = np.empty((model.body.outputs, features.values.shape[1]))

    def fill(start: int) -> None:
        rows = slice(start, start + CHUNK_ROWS)
        result[:, rows] = evaluate(features.values[:, rows])

    starts = range(0, result.shape[1], CHUNK_ROWS)
    list(context.map(fill, starts) if context else map(fill, starts))
    return result


def _evaluator(model: Model, features: Features) -> Callable[[Floats], Floats]:
    if isinstance(model.body, Trees):
        return Walker(model.body).margins
    if isinstance(model.body, Graph):
        labels = {index: features.levels[name] for index, name in enumerate(features.names) if name in features.levels}
        return partial(model.body.margins, labels=labels)
    return model.body.margins
