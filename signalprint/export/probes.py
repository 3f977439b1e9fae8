"""Rows that would expose a wrong reading of a model: on and beside its thresholds, with gaps and unseen levels."""

from collections import defaultdict
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd

from signalprint.export.inputs import Inputs
from signalprint.export.parts import Part

ROWS = 200
GAP_SHARE = 0.1

# Beyond this a threshold only parts the gaps from the values.
HUGE = 1e30


def probe_rows(inputs: Inputs, part: Part) -> pd.DataFrame:
    random = np.random.default_rng(0)
    reading = defaultdict(list)
    for index, column in enumerate(inputs.columns):
        reading[column.feature].append(index)
    cells = {}
    for feature, name in enumerate(inputs.names):
        choices = _choices(feature, reading[feature], inputs, part, random)
        dtype = choices.dtype if feature in inputs.levels else inputs.precision
        values = pd.Series(choices[random.integers(len(choices), size=ROWS)], dtype=dtype)
        cells[name] = values if feature in inputs.needs_value else values.mask(random.random(ROWS) < GAP_SHARE)
    return pd.DataFrame(cells)


def _choices(feature: int, columns: list[int], inputs: Inputs, part: Part, random: np.random.Generator) -> Any:
    if feature in inputs.levels:
        labels = inputs.levels[feature]
        is_text = any(isinstance(label, str) for label in labels)
        unseen = (
            []
            if feature in inputs.needs_known_level
            else ["?" + "?" * max(map(len, map(str, labels))) if is_text else max(labels, default=0) + 2]
        )
        return np.array([*labels, *unseen], dtype=object if is_text else np.float64)
    if not columns:
        return np.zeros(1)
    if columns[0] in part.codes:
        return np.array(part.codes[columns[0]], dtype=np.float64)
    column, thresholds = inputs.columns[columns[0]], np.array(part.thresholds.get(columns[0], []))
    thresholds = thresholds[np.abs(thresholds) < HUGE]
    if not thresholds.size:
        return column.raw(random.normal(size=ROWS) * _reach(part, columns[0]))
    ties = random.choice(thresholds, ROWS)
    rounded = ties.astype(np.float32)
    near = [
        ties,
        np.nextafter(ties, np.inf),
        rounded,
        *(np.nextafter(rounded, np.float32(end)) for end in (-HUGE, HUGE)),
    ]
    return column.raw(np.concatenate(near))


def _reach(part: Part, column: int) -> float:
    """A value that moves a linear margin by at most about 1, so that its link neither saturates nor overflows."""
    weights = part.fields.get("linear", {}).get("weights", [])
    return 1 / max([1.0, *(abs(row[column]) * sqrt(part.width) for row in weights)])
