"""What reading a model file gives, and what must hold of it whatever the format."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from schemas.models import Source
from schemas.problems import InvalidInput
from workers.limits import MAX_COLUMNS
from workers.models.assembly import MAX_MAGNITUDE, Damaged
from workers.models.dense import Linear, Network
from workers.models.model import Model

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Imported:
    model: Model
    source: Source
    named: bool = True
    """False if the features' names are only placeholders."""
    notes: Sequence[str] = ()
    coded: Collection[int] = ()
    """The categorical features whose labels are only the library's codes, by position."""
    checked_rows: int = 0


def class_numbers(outputs: int) -> list[int]:
    """The classes of a file that holds no labels."""
    if outputs > MAX_CLASSES:
        raise InvalidInput(f"The model has {outputs:,} classes, and the limit is {MAX_CLASSES:,}. Merge rare ones.")
    return list(range(max(outputs, 2)))


def placeholders(prefix: str, count: int) -> list[str]:
    _check_count(count)
    return [f"{prefix}{index}" for index in range(count)]


def renamed(imported: Imported, names: list[str]) -> Imported:
    model = imported.model
    if len(names) != len(model.features):
        raise InvalidInput(
            f"`features` has {len(names):,} names, but the model has {len(model.features):,} inputs. Name each.",
            pointer="/features",
        )
    new = dict(zip(model.features, names, strict=True))
    if imported.named and any(old != name and name in new for old, name in new.items()):
        raise InvalidInput(
            "`features` gives the model's own names to other inputs. Leave it out: columns are matched by name.",
            pointer="/features",
        )
    model = replace(
        model,
        features=names,
        levels={new[name]: labels for name, labels in model.levels.items()},
        needs_value=[new[name] for name in model.needs_value],
        needs_known_level=[new[name] for name in model.needs_known_level],
    )
    return replace(imported, model=model, named=True)


def check_shape(model: Model) -> None:
    _check_count(len(model.features))
    _check_distinct("feature", model.features)
    _check_distinct("class", model.classes)
    for labels in model.levels.values():
        _check_distinct("level", labels)
    outputs, classes = model.body.outputs, len(model.classes)
    expected = classes if classes > 2 or model.link == "softmax" else 1
    if outputs != expected or classes == 1 or (classes and model.link == "exp"):
        raise Damaged(f"its {outputs:,} outputs do not fit {classes:,} classes and the link `{model.link}`")
    if isinstance(model.body, Linear | Network):
        margins = model.body.margins(np.ones((len(model.features), 1)))
        if not (np.abs(margins) < MAX_MAGNITUDE).all():
            raise Damaged("a weight is not a number")


def _check_distinct(what: str, names: Sequence[object]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"The model has the {what} `{repeated[0]}` twice. Give each its own name.")


def _check_count(features: int) -> None:
    if features > MAX_COLUMNS:
        raise InvalidInput(f"The model has {features:,} features, and a table may have {MAX_COLUMNS:,}. Use fewer.")
