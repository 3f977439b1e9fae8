"""Turns signalprint's own JSON form into a model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from schemas.problems import InvalidInput
from workers.models.assembly import Damaged, Tree, Unsupported, assemble, float32_at_most
from workers.models.columns import Columns
from workers.models.dense import Linear, Network
from workers.models.formats.document import Column, Document, Ensemble, Layer, Step
from workers.models.formats.imported import Imported, renamed
from workers.models.formats.sample import check_sample
from workers.models.model import Body, Model
from workers.models.trees import Trees


def read_own(content: Any, read_file: Callable[[bytes], Imported]) -> Imported:
    """`read_file` reads the library's file that a document may carry."""
    document = _validated(content)
    if document.file is None:
        imported = Imported(_model(document), "signalprint", document.named)
    else:
        imported = _around_file(document, read_file(document.file))
    imported = replace(imported, notes=[*imported.notes, *document.notes])
    return check_sample(imported, document.sample) if document.sample else imported


def _validated(content: Any) -> Document:
    try:
        return Document.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        pointer = "".join(f"/{part}" for part in first["loc"] if part != "float" and "[" not in str(part))
        raise InvalidInput(
            f"The model document is wrong at `{pointer or '/'}`: {first['msg']}.", pointer=pointer
        ) from None


def _model(document: Document, trees: Trees | None = None) -> Model:
    """`trees`, which know where gaps go, stand in for the document's own body."""
    features, columns, reads_gaps = document.features or [], _columns(document), trees is not None
    counts = [len(document.categories[name]) if name in document.categories else None for name in features]
    column_counts = _column_level_counts(document, columns, counts)
    if document.ensemble is not None:
        trees = _ensemble(document.ensemble, column_counts)
        reads_gaps = all(tree.gap_left for tree in document.ensemble.trees)
    rounding = replace(columns, precision=document.precision)
    body: Body = _dense(document, columns) if trees is None else rounding.fold_trees(trees, counts)
    needs_value = {*document.needs_value, *([] if reads_gaps else (features[index] for index in columns.unfilled()))}
    link = document.link or ("identity" if not document.classes else "logistic" if body.outputs == 1 else "softmax")
    ordered = [name for name in features if name in needs_value]
    return Model(features, body, link, document.classes, document.categories, ordered, document.needs_known_level)


def _column_level_counts(document: Document, columns: Columns, counts: list[int | None]) -> list[int | None]:
    """The number of levels of each column that is a category itself, which only a tree can read."""
    found: list[int | None] = []
    for column, source, slope in zip(_listed_columns(document), columns.source, columns.slope(), strict=True):
        is_category = counts[source] is not None and column.level is None and slope != 0
        if is_category and (column.steps or document.ensemble is None):
            raise Unsupported(f"the category `{column.feature}` as a number", "Give it one column for each `level`.")
        found.append(counts[source] if is_category else None)
    return found


def _listed_columns(document: Document) -> list[Column]:
    return document.columns or [Column(feature=name) for name in document.features or []]


def _columns(document: Document) -> Columns:
    position = {name: index for index, name in enumerate(document.features or [])}
    columns = _listed_columns(document)
    stages = max(1, *(len(column.steps) for column in columns))
    steps = [[*column.steps, *[Step()] * (stages - len(column.steps))] for column in columns]
    levels = {
        name: {label: index for index, label in enumerate(labels)} for name, labels in document.categories.items()
    }
    for column in columns:
        if column.level is not None and column.level not in levels.get(column.feature, ()):
            raise Damaged(f"`{column.level}` is not among the `categories` of `{column.feature}`")
    return Columns(
        np.array([position[column.feature] for column in columns]),
        np.array(
            [np.nan if column.level is None else levels[column.feature][column.level] for column in columns], float
        ),
        *np.array([[(s.fill, s.add, s.multiply, s.divide) for s in chain] for chain in steps], dtype=np.float64).T,
    )


def _ensemble(ensemble: Ensemble, level_counts: list[int | None]) -> Trees:
    trees = [
        Tree(
            feature=tree.column,
            threshold=float32_at_most(tree.threshold) if ensemble.float32 else tree.threshold,
            left=tree.left,
            right=tree.right,
            gap_left=tree.gap_left or [False] * len(tree.left),
            value=tree.value,
            output=tree.output,
            left_levels=tree.left_levels,
        )
        for tree in ensemble.trees
    ]
    return assemble(trees, base=ensemble.base, level_counts=level_counts)


def _dense(document: Document, columns: Columns) -> Linear | Network:
    layers = document.network or []
    if document.linear is not None:
        rows = np.atleast_2d(document.linear.weights)
        layers = [Layer(weights=rows.tolist(), biases=np.broadcast_to(document.linear.intercept, len(rows)).tolist())]
    inputs = len(columns.source)
    for number, layer in enumerate(layers, start=1):
        if {len(row) for row in layer.weights} != {inputs} or len(layer.biases) != len(layer.weights):
            raise Damaged(f"layer {number} needs one bias and one row of {inputs:,} weights for each of its units")
        inputs = len(layer.biases)
    if layers[-1].activation != "identity":
        raise Damaged("the last layer has an `activation`, which belongs in `link`")
    weights, biases = [np.array(layer.weights) for layer in layers], [np.array(layer.biases) for layer in layers]
    return columns.fold_layers(weights, biases, [layer.activation for layer in layers[:-1]])


def _around_file(document: Document, inner: Imported) -> Imported:
    """The file's model under the document's names and classes, behind its columns if it has any."""
    model = inner.model
    if document.classes and len(document.classes) != len(model.classes):
        raise Damaged(f"it lists {len(document.classes)} classes for a model of {len(model.classes)}")
    model = replace(model, classes=document.classes or model.classes)
    if document.columns is None:
        inner = replace(inner, model=model)
        return replace(renamed(inner, document.features), named=document.named) if document.features else inner
    if not isinstance(model.body, Trees) or model.levels:
        raise Unsupported(
            "preprocessing before a booster that is linear or has categories", "Upload the booster alone."
        )
    if len(document.columns) != len(model.features):
        raise Damaged(f"it lists {len(document.columns):,} columns for a model of {len(model.features):,}")
    outer = replace(_model(document, model.body), link=model.link, classes=model.classes)
    return replace(inner, model=outer, named=document.named)
