"""Fills in what a request leaves open."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from schemas.data import Data
from schemas.datasets import Dataset
from schemas.problems import InvalidInput
from schemas.selection import MAX_SUBSET_SIZE, Method, Search
from workers.selection.costs import Costs
from workers.selection.study import Study
from workers.selection.units import make_units, recorded_groups
from workers.storage import Storage
from workers.tables.roles import listed, resolve_roles

MAX_LEVELS = 500
DEFAULT_SIZE = 3

# The most core-seconds that a search chosen by default may take, unless even a forward search takes more.
DEFAULT_SEARCH_SECONDS = 60


def resolve_data(data: Data, dataset: Dataset, storage: Storage) -> tuple[Data, list[str]]:
    """`data` with its roles filled in, and notes. Text with a great many labels is an identifier, not a category."""
    resolved, notes = resolve_roles(data, dataset)
    features = resolved.features or []
    crowded = [name for name, count in level_counts(features, dataset, storage).items() if count > MAX_LEVELS]
    if not crowded:
        return resolved, notes
    if data.features is not None or len(crowded) == len(features):
        raise InvalidInput(
            f"A text feature may have {MAX_LEVELS} labels, but {listed(crowded)} has more. "
            "Merge labels or leave it out.",
            pointer="/data/features",
        )
    notes.append(f"Text columns with more than {MAX_LEVELS} labels are not used as features: {listed(crowded)}.")
    return resolved.model_copy(update={"features": [name for name in features if name not in crowded]}), notes


def level_counts(features: list[str], dataset: Dataset, storage: Storage) -> dict[str, int]:
    """How many labels each text feature has."""
    wanted = set(features)
    text = [column.name for column in dataset.columns if column.type == "text" and column.name in wanted]
    table = storage.read_table(dataset.id, text) if text else None
    return {name: pc.count_distinct(table[name]).as_py() for name in text if table is not None}


def with_search(study: Study, search: Search, dataset: Dataset, *, pointer: str) -> Study:
    """The study under `search`, with the groups, the sizes and the method settled."""
    features = study.rows.data.features or []
    if search.groups == "dataset":
        if not (groups := recorded_groups(dataset.groups, features)):
            raise InvalidInput(
                "The dataset records no groups of these features. Give `groups` as names and their features.",
                pointer=f"{pointer}/groups",
            )
        search = search.model_copy(update={"groups": groups})
    study = replace(study, search=search, units=make_units(search, features, pointer=pointer))
    study = _updated(study, max_size=_max_size(study, pointer))
    return study if search.method else _updated(study, method=_quickest_thorough_method(study))


def block_length(study: Study, dates: int) -> int:
    """Consecutive dates that belong together: at least as many as an outcome takes to arrive."""
    return max(label_horizon(study), int(np.ceil(dates ** (1 / 3))))


def label_horizon(study: Study) -> int:
    """The typical number of dates from a forecast to its label, over the rows that the frozen model knows."""
    timeline = study.rows.timeline.take(study.final.train)
    return int(np.median(np.searchsorted(timeline.dates, timeline.label_available) - timeline.period))


def _max_size(study: Study, pointer: str) -> int:
    search, fixed = study.search, len(study.units.fixed)
    available = fixed + study.candidates
    wanted = search.max_size or max(search.min_size, min(fixed + DEFAULT_SIZE, MAX_SUBSET_SIZE))
    if search.min_size > available:
        raise InvalidInput(
            f"`min_size` is {search.min_size}, but only {available} features or groups can be chosen. Lower it.",
            pointer=f"{pointer}/min_size",
        )
    if wanted < max(search.min_size, fixed):
        floor = f"`min_size` ({search.min_size})" if wanted < search.min_size else f"the {fixed} that are fixed"
        raise InvalidInput(f"`max_size` is {wanted}, below {floor}. Raise it.", pointer=f"{pointer}/max_size")
    return min(wanted, available)


def _quickest_thorough_method(study: Study) -> Method:
    methods: tuple[Method, ...] = ("exhaustive", "beam")
    quick = (one for one in methods if Costs(_updated(study, method=one)).search().seconds <= DEFAULT_SEARCH_SECONDS)
    return next(quick, "forward")


def _updated(study: Study, **changes: object) -> Study:
    return replace(study, search=study.search.model_copy(update=changes))
