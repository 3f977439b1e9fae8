"""Puts a model, its preprocessing and its own predictions into one JSON document."""

import warnings
from base64 import b64encode
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from signalprint.export.boosters import lightgbm_part, xgboost_part
from signalprint.export.inputs import Column, Inputs
from signalprint.export.parts import Json, Part, fitted_names, library_of, unsupported
from signalprint.export.precision import assume_float64, precision_of
from signalprint.export.probes import probe_rows

HEADER = {"format": "signalprint-model", "version": 1}

SAMPLE_ROWS = 500


def export_model(
    estimator_or_path: Any, *, sample: Any = None, predictions: Any = None, features: Sequence[str] | None = None
) -> bytes:
    """The body of `POST /v1/models` for a fitted estimator, or for a model file or its bytes.

    The service refuses a model unless it reproduces the predictions that travel with it. An estimator predicts rows
    that are made here, and those of `sample`, a frame or array of real features. A file cannot predict, so its
    `sample` needs `predictions`. `features` names the inputs, in order, of a model that was trained without names.
    """
    if (content := _file_content(estimator_or_path)) is not None:
        return _around_file(content, sample, predictions, features)
    if predictions is not None:
        raise ValueError("`predictions` go with a model file. An estimator makes its own.")
    return to_json(
        HEADER | _document(getattr(estimator_or_path, "best_estimator_", estimator_or_path), sample, features)
    )


def _document(model: Any, sample: Any, features: Sequence[str] | None) -> Json:
    steps, part = _split(model)
    trained_on = fitted_names(steps[0]) if steps else part.names
    given = list(features or trained_on or _column_names(sample))
    if trained_on and any(old != new and new in trained_on for old, new in zip(trained_on, given, strict=False)):
        raise ValueError(
            "`features` gives the model's own names to other inputs. Leave it out: columns are matched by name."
        )
    if not features and not steps and library_of(_last(model)) == "lightgbm":
        given = _with_spaces(given, sample)
    names = _names(given, steps[0].n_features_in_ if steps else part.width)
    real = None if sample is None else _sample_rows(sample, names)
    inputs, notes = _inputs(steps, part, names, real)
    tables = [probe_rows(inputs, part), *([] if real is None else [real])]
    answers = [_predict(steps, part, table, trained_on, real=table is real) for table in tables]
    # Without names, a feature is known by its position, so one that the pipeline drops keeps its place.
    kept = inputs.read() if given else list(range(len(names)))
    rows = [row for table in tables for row in _cells(table, kept, inputs.levels)]
    checks = {"rows": rows, "predictions": np.concatenate(answers).tolist()}
    return {"notes": notes} | inputs.fields(kept) | part.fields | {"named": bool(given), "sample": checks}


def _file_content(model: Any) -> bytes | None:
    if isinstance(model, str | PathLike):
        return Path(model).read_bytes()
    if isinstance(model, bytes | bytearray):
        return bytes(model)
    return bytes(model.SerializeToString()) if hasattr(model, "ir_version") else None


def _around_file(content: bytes, sample: Any, predictions: Any, features: Sequence[str] | None) -> bytes:
    if (sample is None) != (predictions is None):
        raise ValueError("A model file cannot predict here. Give `sample` and its `predictions` together.")
    if sample is None and not features:
        return content
    names = list(features or _column_names(sample))
    document: Json = {"file": b64encode(content).decode(), "features": names or None}
    if sample is not None:
        if len(predictions) != len(sample):
            raise ValueError(f"`sample` has {len(sample):,} rows, but there are {len(predictions):,} `predictions`.")
        answers = np.asarray(predictions, dtype=np.float64)[_spread_rows(len(sample))]
        table = _sample_rows(sample, names)
        document["sample"] = {"rows": _cells(table, range(table.shape[1]), {}), "predictions": answers.tolist()}
    return to_json(HEADER | document)


def _last(model: Any) -> Any:
    return _last(model.steps[-1][1]) if hasattr(model, "named_steps") else model


def _preprocessing(model: Any) -> list[Any]:
    """The steps that act at prediction. A sampler only acts in training."""
    if not hasattr(model, "named_steps"):
        return []
    *steps, last = (step for _, step in model.steps)
    acting = [step for step in steps if step not in (None, "passthrough") and not hasattr(step, "fit_resample")]
    return acting + _preprocessing(last)


def _split(model: Any) -> tuple[list[Any], Part]:
    steps, last = _preprocessing(model), _last(model)
    match library_of(last):
        case "xgboost":
            if any(getattr(step, "sparse_output_", getattr(step, "sparse_output", False)) for step in steps):
                raise unsupported(
                    "Sparse input, whose zeros XGBoost reads as gaps,", "Make the encoder's output dense."
                )
            return steps, xgboost_part(last)
        case "lightgbm":
            return steps, lightgbm_part(last)
        case "sklearn":
            from signalprint.export.estimators import sklearn_part  # scikit-learn is slow to import

            return steps, sklearn_part(last)
    raise unsupported(f"`{type(last).__name__}`")


def _column_names(sample: Any) -> list[str]:
    names = list(getattr(sample, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _with_spaces(names: list[str], sample: Any) -> list[str]:
    """LightGBM writes a space in a name as an underscore."""
    spaced = {name.replace(" ", "_"): name for name in _column_names(sample)}
    return [spaced.get(name, name) for name in names]


def _names(given: list[str], width: int) -> list[str]:
    if given and len(given) != width:
        raise ValueError(f"The model has {width:,} features, but {len(given):,} are named. Name each, in order.")
    return given or [f"x{index}" for index in range(width)]


def _inputs(steps: list[Any], part: Part, names: list[str], real: pd.DataFrame | None) -> tuple[Inputs, list[str]]:
    """The features as the steps and the last part read them, and notes."""
    inputs, notes = Inputs(names, [Column(index) for index in range(len(names))]), []
    if steps:
        from signalprint.export.preprocessing import trace  # scikit-learn is slow to import

        precision = precision_of(steps, real)
        inputs.precision = precision or "float64"
        for step in steps:
            inputs.columns = trace(step, inputs.columns, inputs)
        notes = [] if precision else assume_float64(inputs.columns, part)
    inputs.feed(part)
    return inputs, notes


def _spread_rows(count: int) -> Any:
    return np.linspace(0, count - 1, min(count, SAMPLE_ROWS), dtype=np.int64)


def _sample_rows(sample: Any, names: list[str]) -> pd.DataFrame:
    table: pd.DataFrame = pd.DataFrame(sample).iloc[_spread_rows(len(sample))]
    if names and _column_names(table):
        if absent := [name for name in names if name not in table]:
            raise ValueError(f"`sample` has no column `{absent[0]}`, which the model needs.")
        return table[names]
    return table


def _predict(steps: list[Any], part: Part, table: pd.DataFrame, trained_on: list[str] | None, *, real: bool) -> Any:
    # Made-up rows hold a booster's categories as codes, which it takes only in an array.
    as_frame = trained_on is not None and (real or bool(steps) or "file" not in part.fields)
    rows = table.set_axis(trained_on or [], axis=1) if as_frame else table.to_numpy()
    with warnings.catch_warnings(action="ignore"):
        for step in steps:
            rows = step.transform(rows)
        return np.asarray(part.predict(rows), dtype=np.float64).reshape(len(table), -1)


def _cells(
    table: pd.DataFrame, kept: Sequence[int], levels: dict[int, list[Any]]
) -> list[tuple[float | str | None, ...]]:
    """Rows with each category as its label."""
    columns = []
    for feature in kept:
        values = table.iloc[:, feature]
        labels = {label: str(label) for label in levels.get(feature, [])}
        is_label = feature in levels or not pd.api.types.is_numeric_dtype(values)
        columns.append(
            [None if pd.isna(x) else labels.get(x, str(x)) if is_label else float(x) for x in values.tolist()]
        )
    return list(zip(*columns, strict=True))
