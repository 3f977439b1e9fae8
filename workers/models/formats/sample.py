"""Holds an imported model to the predictions that its sender made with the original."""

from dataclasses import replace

import numpy as np

from schemas.problems import InvalidInput
from workers.arrays import Floats, Mask
from workers.models.assembly import Damaged
from workers.models.formats.document import Sample
from workers.models.formats.imported import Imported, check_shape
from workers.models.graph import Graph
from workers.models.links import all_predictions
from workers.models.model import Model

# Libraries that sum in float32 are this far from the exact sum, as shares of the predictions' range and size.
RANGE_TOLERANCE = 1e-4
SIZE_TOLERANCE = 1e-5


def check_sample(imported: Imported, sample: Sample) -> Imported:
    model = imported.model
    check_shape(model)
    if {len(row) for row in sample.rows} != {len(model.features)} or len(sample.predictions) != len(sample.rows):
        raise Damaged(f"its sample needs {len(model.features):,} cells and one prediction in each row")
    ours, theirs = _predictions(imported, sample), np.array(sample.predictions).reshape(len(sample.rows), -1).T
    if len(model.classes) == 2:
        ours, theirs = ours[-1:], theirs[-1:]
    if ours.shape != theirs.shape:
        raise Damaged(f"its sample has {len(theirs)} predictions a row for a model that gives {len(ours)}")
    if (wrong := np.argwhere(differing(ours, theirs).T)).size:
        row, output = wrong[0]
        raise InvalidInput(
            f"The model as it was read differs from the original in {len(set(wrong[:, 0])):,} of {len(sample.rows):,} "
            f"sample rows: in row {row + 1:,} it predicts {ours[output, row]:.9g}, not {theirs[output, row]:.9g}. The "
            "original does something that its export does not hold, such as a custom objective or `predict`. "
            "Upload it without that, or export the whole as ONNX.",
            pointer="/sample/predictions",
        )
    return replace(imported, checked_rows=len(sample.rows))


def differing(ours: Floats, theirs: Floats) -> Mask:
    tolerance = RANGE_TOLERANCE * np.ptp(theirs) + SIZE_TOLERANCE * np.abs(theirs).max()
    differs: Mask = ~np.isclose(ours, theirs, rtol=0, atol=tolerance)
    return differs


def _predictions(imported: Imported, sample: Sample) -> Floats:
    model, columns = imported.model, list(zip(*sample.rows, strict=True))
    if isinstance(model.body, Graph):
        labels = {i: sorted(set(map(str, columns[i]))) for i, name in enumerate(model.features) if name in model.levels}
        model = replace(model, levels={model.features[index]: found for index, found in labels.items()})
    values = np.array(
        [_values(model, name, cells, imported) for name, cells in zip(model.features, columns, strict=True)]
    )
    margins = model.body.margins(values, labels) if isinstance(model.body, Graph) else model.body.margins(values)
    return all_predictions(model.link, margins)


def _values(model: Model, name: str, cells: tuple[float | str | None, ...], imported: Imported) -> Floats:
    """In a category, text is a label and a number is the library's code."""
    if name not in model.levels:
        try:
            return np.array(cells, dtype=np.float64)
        except ValueError:
            raise InvalidInput(f"The sample has text in the numeric feature `{name}`.", pointer="/sample") from None
    labels = model.levels[name]
    position: dict[float | str | None, float] = {None: np.nan}
    for index, label in enumerate(labels):
        position[label] = position[int(label) if model.features.index(name) in imported.coded else index] = index
    return np.array([position.get(cell, len(labels)) for cell in cells], dtype=np.float64)
