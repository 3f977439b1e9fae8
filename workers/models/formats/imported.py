"""What reading a model file gives, and what must hold of it whatever the format."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from schemas.models import Source
from schemas.problems import InvalidInput
from workers.limits import MAX_COLUMNS
from workers.models.assembly import Damaged
from workers.models.dense import Linear, Network
from workers.models.model import Model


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
    return list(range(max(outputs, 2)))


def placeholders(prefix: str, count: int) -> list[str]:
    _check_count(count)
    return [f"{prefix}{index}" for index in range(count)]


def renamed(imported: Imported, names: list[str]) -> Imported:
    model = imported.model
    if len(names) != len(model.features):
        raise InvalidInput(
            f"`features` has {len(names):,} names, but the model has {len(model.features):,} inputs. Name each, in order.",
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
    for what, names in [
        ("feature", model.features),
        ("class", model.classes),
        *(("level", v) for v in model.levels.values()),
    ]:
        for name, count in Counter(names).most_common(1):
            if count > 1:
                raise InvalidInput(f"The model has the {what} `{name}` twice. Give each its own name.")
    outputs, classes = model.body.outputs, len(model.classes)
    if (
        classes == 1
        or outputs != (classes if classes > 2 or model.link == "softmax" else 1)
        or (classes and model.link == "exp")
    ):
        raise Damaged(f"its {outputs:,} outputs do not fit {classes:,} classes and the link `{model.link}`")
    if (
        isinstance(model.body, Linear | Network)
        and not np.isfinite(model.body.margins(np.ones((len(model.features), 1)))).all()
    ):
        raise Damaged("a weight is not a number")


def _check_count(features: int) -> None:
    if features > MAX_COLUMNS:
        raise InvalidInput(f"The model has {features:,} features, and a table may have {MAX_COLUMNS:,}. Use fewer.")
