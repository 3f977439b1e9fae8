"""Which of a dataset's columns a source takes, and how wide ones stack into long ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from schemas.datasets import Dataset
from schemas.features import Source
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.features.names import matching
from workers.tables.feature_matrix import finite_numbers
from workers.tables.roles import listed, require_name

ENTITY = "{entity}"


@dataclass(frozen=True)
class Shape:
    """The source's rows are the dataset's, once for each block. A long dataset is a single block."""

    members: dict[str, list[str | None]]
    """For each of the source's columns, the dataset's column in each block."""
    blocks: list[str]
    """The entity of each block of a wide dataset."""
    text: frozenset[str]
    notes: list[str]

    def stacked(self, frame: pd.DataFrame, name: str, *, pointer: str) -> tuple[Floats, list[str] | None]:
        """A column's numbers, block after block; for text, positions in the labels that come with them."""
        if name in self.text:
            codes, labels = pd.factorize(frame[name])
            return np.where(codes < 0, np.nan, codes), list(labels)
        blocks = [
            finite_numbers(frame[member], pointer=pointer) if member else np.full(len(frame), np.nan)
            for member in self.members[name]
        ]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks), None


def with_keys(source: Source, dataset: Dataset, *, pointer: str) -> Source:
    """`source` with its `time` and `entity` filled in and checked."""
    types = {column.name: column.type for column in dataset.columns}
    dates = [name for name, kind in types.items() if kind == "date" and name != source.published]
    time = source.time or dataset.roles.time or (dates[0] if len(dates) == 1 else None)
    if time is None:
        found = f"several date columns ({listed(dates)})" if dates else "no date column"
        raise InvalidInput(f"The dataset has {found}. Name its `time` column.", pointer=f"{pointer}/time")
    entity = source.entity or ("entity" if source.wide else dataset.roles.entity)
    keys = {"time": time, "published": source.published, "entity": None if source.wide else entity}
    for role, name in keys.items():
        if name is not None:
            require_name(name, types, pointer=f"{pointer}/{role}")
    return source.model_copy(update={"time": time, "entity": entity})


def shape_of(source: Source, dataset: Dataset, *, pointer: str) -> Shape:
    types = {column.name: column.type for column in dataset.columns}
    # An earlier job's target lies in the future of its row.
    outcome = dataset.roles.target
    if outcome in (source.columns or []):
        raise InvalidInput(f"`{outcome}` is a forward target, so it cannot be an input.", pointer=f"{pointer}/columns")
    keys = {source.time, source.published, outcome, None if source.wide else source.entity}
    picked = matching(source.columns, types, pointer=f"{pointer}/columns") if source.columns else list(types)
    names = [name for name in picked if name not in keys and types[name] != "date"]
    if source.wide:
        return _wide_shape(source.wide, [name for name in names if types[name] != "text"], names, f"{pointer}/wide")
    if not names:
        raise InvalidInput("This source has no column of values besides its keys.", pointer=pointer)
    return Shape({name: [name] for name in names}, [""], frozenset(n for n in names if types[n] == "text"), [])


def _wide_shape(patterns: dict[str, str], numeric: list[str], names: list[str], pointer: str) -> Shape:
    found: dict[str, dict[str, str]] = {}
    free = dict.fromkeys(numeric)
    # The longest pattern chooses first, so that `EUR1m` is the `{entity}1m` of EUR and not an entity of its own.
    for new_name, pattern in sorted(patterns.items(), key=lambda item: -len(item[1])):
        if pattern.count(ENTITY) != 1:
            raise InvalidInput(f"`{pattern}` must hold `{ENTITY}` once.", pointer=pointer)
        found[new_name] = {entity: name for name in free if (entity := _entity_in(name, pattern))}
        if not found[new_name]:
            raise InvalidInput(f"No numeric column is named like `{pattern}`: {listed(numeric)}.", pointer=pointer)
        for name in found[new_name].values():
            del free[name]
    entities = sorted({entity for columns in found.values() for entity in columns})
    members = {name: [found[name].get(entity) for entity in entities] for name in patterns}
    notes = [f"its columns became the entities {listed(entities, most=12)}"]
    if unused := [*free, *sorted(set(names) - set(numeric))]:
        notes.append(f"no pattern takes {listed(unused)}")
    return Shape(members, entities, frozenset(), notes)


def _entity_in(name: str, pattern: str) -> str:
    before, after = pattern.split(ENTITY)
    return name[len(before) : len(name) - len(after)] if name.startswith(before) and name.endswith(after) else ""
