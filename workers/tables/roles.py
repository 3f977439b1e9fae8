"""Checks a request's column names against a dataset, and fills in the defaults."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from schemas.data import Data
from schemas.datasets import Dataset
from schemas.problems import InvalidInput

ROLES = ("time", "entity", "target", "weight", "label_available")


def listed(names: Iterable[object], *, most: int = 5) -> str:
    """Names for a message: the first few, and how many more."""
    quoted = [f"`{name}`" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def escaped(key: str) -> str:
    """A key as one step of a JSON pointer."""
    return key.replace("~", "~0").replace("/", "~1")


def require_name(name: str, known: Collection[str], *, pointer: str, what: str = "column") -> None:
    if name not in known:
        by_spelling = {other.casefold(): other for other in known}
        nearest = [by_spelling[match] for match in difflib.get_close_matches(name.casefold(), by_spelling)]
        hint = f"Did you mean {listed(nearest)}?" if nearest else f"Choose from {listed(known, most=10)}."
        raise InvalidInput(f"There is no {what} `{name}`. {hint}", pointer=pointer)


def resolve_roles(data: Data, dataset: Dataset, *, reserved: Sequence[str] = ()) -> tuple[Data, list[str]]:
    """`data` with every default filled in, and notes. `reserved` columns have a role elsewhere in the request."""
    data = data.model_copy(update=_recorded_roles(data, dataset))
    types = {column.name: column.type for column in dataset.columns}
    roles = {role: name for role in ROLES if (name := getattr(data, role)) is not None}
    for role, name in roles.items():
        require_name(name, types, pointer=f"/data/{role}")
    if data.features is not None:
        _check_features(data.features, data, types)
        return data, []
    taken = {*roles.values(), *reserved, dataset.roles.target}
    free = [name for name in dataset.roles.features or types if name not in taken]
    dates = [name for name in free if types[name] == "date"]
    features = [name for name in free if types[name] != "date"]
    if not features:
        raise InvalidInput("No column is left to be a feature. Add one to the table.", pointer="/data/features")
    notes = [f"Date columns are not used as features: {listed(dates)}."] if dates else []
    return data.model_copy(update={"features": features}), notes


def _recorded_roles(data: Data, dataset: Dataset) -> dict[str, str]:
    recorded = dataset.roles.model_dump(exclude={"features"}, exclude_none=True)
    if data.label_delay is not None or data.target not in (None, dataset.roles.target):
        # The recorded label time belongs to the recorded target.
        recorded.pop("label_available", None)
    return {role: name for role, name in recorded.items() if getattr(data, role) is None}


def _check_features(features: list[str], data: Data, types: Mapping[str, str]) -> None:
    counts = Counter(features)
    for index, name in enumerate(features):
        pointer = f"/data/features/{index}"
        require_name(name, types, pointer=pointer)
        if counts[name] > 1:
            raise InvalidInput(f"The feature `{name}` is listed twice. List it once.", pointer=pointer)
        if name in (data.target, data.label_available):
            raise InvalidInput(f"`{name}` describes the outcome, so it cannot be a feature.", pointer=pointer)
        if types[name] == "date":
            raise InvalidInput(f"`{name}` holds dates. A feature is a number, a boolean or text.", pointer=pointer)
