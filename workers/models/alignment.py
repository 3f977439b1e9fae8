"""Matches a table's features to a model's: columns by name, and categories by label."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from schemas.datasets import Dataset
from schemas.models import ModelInfo
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.models.graph import Graph
from workers.models.model import Model
from workers.tables.feature_matrix import Features
from workers.tables.roles import listed, require_name

OTHER_LEVEL = "(other)"
POINTER = "/data/features"


def match_columns(model: ModelInfo, dataset: Dataset, requested: Sequence[str] | None = None) -> ModelInfo:
    """The model's description in the dataset's column names, after the checks that need no rows.

    A model without names takes the `requested` features in their order.
    """
    columns = {column.name: column for column in dataset.columns}
    model = _renamed(model, _column_names(model, list(columns), requested))
    for name in model.features:
        if name not in columns:
            _refuse_absent(name, list(columns))
        if columns[name].type == "text" and name not in model.categories:
            raise _not_numbers(name)
        if columns[name].missing and name in model.needs_value:
            raise _has_gaps(name, columns[name].missing)
    return model


def _column_names(model: ModelInfo, columns: list[str], requested: Sequence[str] | None) -> list[str]:
    if not model.named and not set(model.features) <= set(requested or columns):
        if len(set(requested or ())) != len(model.features):
            raise InvalidInput(
                f"The model's file holds no feature names. List its {len(model.features):,} features in "
                "`data.features`, in the order of training, or name them when you upload it.",
                pointer=POINTER,
            )
        return list(requested or ())
    if model.source != "lightgbm":
        return model.features
    # LightGBM writes a space in a name as an underscore.
    spellings = Counter(column.replace(" ", "_") for column in columns)
    spaced = {written: column for column in columns if spellings[written := column.replace(" ", "_")] == 1}
    return [spaced.get(name, name) for name in model.features]


def _renamed(model: ModelInfo, names: list[str]) -> ModelInfo:
    new = dict(zip(model.features, names, strict=True))
    changes = {
        "features": names,
        "categories": {new[name]: levels for name, levels in model.categories.items()},
        "needs_value": [new[name] for name in model.needs_value],
        "needs_known_level": [new[name] for name in model.needs_known_level],
    }
    if not model.named and names != model.features:
        changes["notes"] = [*model.notes, f"The model has no feature names, so it was given {listed(names)} in order."]
    return model.model_copy(update=changes)


def align(model: Model, features: Features) -> tuple[Features, list[str]]:
    """The model's features in its order, and notes. A category's levels become the model's, then OTHER_LEVEL."""
    for name in set(model.features).difference(features.names):
        _refuse_absent(name, features.names)
    # The caller's matrix can be most of the job's memory, so it is copied only if it must change.
    chosen = features if features.names == model.features and not model.levels else features.select(model.features)
    levels, notes = {}, []
    for name, values in zip(chosen.names, chosen.values, strict=True):
        if name in model.needs_value and (gaps := np.isnan(values).sum()):
            raise _has_gaps(name, gaps)
        if name in model.levels:
            labels = chosen.levels[name] if name in chosen.levels else _code_numbers(values)
            if isinstance(model.body, Graph):
                levels[name] = labels
            else:
                levels[name] = [*model.levels[name], OTHER_LEVEL]
                notes += _recode(model, name, values, labels, numeric=name not in chosen.levels)
        elif name in chosen.levels:
            raise _not_numbers(name)
    return Features(chosen.names, chosen.values, levels), notes


def _code_numbers(values: Floats) -> list[str]:
    """Turns the numbers in `values` into positions in the labels that are returned."""
    present = ~np.isnan(values)
    numbers, values[present] = np.unique(values[present], return_inverse=True)
    return [_number_label(number) for number in numbers.tolist()]


def _number_label(number: float) -> str:
    return str(int(number)) if number.is_integer() else str(number)


def _as_number_label(label: str) -> str:
    """A level's label as a numeric or boolean column would give it."""
    try:
        return _number_label(float({"True": "1", "False": "0"}.get(label, label)))
    except ValueError:
        return label


def _recode(model: Model, name: str, values: Floats, labels: Sequence[str], *, numeric: bool) -> list[str]:
    """Turns positions in `labels` into positions in the model's levels."""
    known = model.levels[name]
    position = {_as_number_label(label) if numeric else label: index for index, label in enumerate(known)}
    present = ~np.isnan(values)
    codes = values[present].astype(np.int64)
    recoded = np.array([position.get(label, len(known)) for label in labels], dtype=np.int64)[codes]
    values[present] = recoded
    unseen = [labels[code] for code in np.unique(codes[recoded == len(known)])]
    if not unseen:
        return []
    found = f"`{name}` holds {listed(unseen)}, which the model does not know"
    if name in model.needs_known_level:
        raise InvalidInput(f"{found} and its library refuses. Use {listed(known)}, or a gap.", pointer=POINTER)
    if _coded_differently(known, unseen, numeric=numeric, any_known=bool((recoded < len(known)).any())):
        raise InvalidInput(f"{found}. Give the column as in training: {listed(known)}.", pointer=POINTER)
    return [f"{found}. Those {(recoded == len(known)).sum():,} rows are predicted as it predicts any unseen level."]


def _coded_differently(known: Sequence[str], unseen: Sequence[str], *, numeric: bool, any_known: bool) -> bool:
    """Codes where the model has names or the reverse, or fractions, which a library would cut to whole codes."""
    whole = all(label.lstrip("-").isdigit() for label in known)
    fractions = numeric and whole and not all(label.lstrip("-").isdigit() for label in unseen)
    return fractions or (not any_known and (numeric or whole))


def _refuse_absent(name: str, columns: Sequence[str]) -> None:
    try:
        require_name(name, columns, pointer=POINTER)
    except InvalidInput as error:
        raise InvalidInput(f"The model needs the feature `{name}`. {error.detail}", pointer=POINTER) from None


def _not_numbers(name: str) -> InvalidInput:
    return InvalidInput(
        f"`{name}` is text, but the model reads it as a number. Encode it as in training.", pointer=POINTER
    )


def _has_gaps(name: str, count: int) -> InvalidInput:
    return InvalidInput(
        f"`{name}` is empty in {count:,} rows, and this model takes no gaps there. "
        "Fill them as in training, or upload the model behind its imputer.",
        pointer=POINTER,
    )
