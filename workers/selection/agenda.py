"""Settles which of the optional parts run, and what the whole job costs."""

from dataclasses import dataclass

import numpy as np

from schemas.problems import InvalidInput
from schemas.selection import Importance, Luck, SelectionOptions
from workers.limits import MAX_JOB_SECONDS
from workers.selection.costs import COUNT_CEILING, Costs, Work
from workers.selection.defaults import block_length
from workers.selection.nesting import Nesting, nest
from workers.selection.setup import Setup

CORES = 2

# In core-seconds: what runs without being asked for.
DEFAULT_LUCK_SECONDS = 20
DEFAULT_REFIT_SECONDS = 2
REDUNDANCY_SECONDS = 3

MAX_DESIGN_BYTES = 6 * 2**30

_CURES = {
    "search": ("/search", "Lower `max_size`, add a `filter`, or use the `beam` or `forward` method."),
    "luck": ("/luck", "Ask for fewer `luck.repeats`, or make the search smaller."),
    "walk_forward": ("/walk_forward", "Use fewer outer folds or procedures, or make the search smaller."),
    "inspection": ("/inspect", 'Set `inspect` to "selected", or ask for fewer `importance.repeats` and no `refit`.'),
    "preparation": ("/validation/folds", "Use fewer folds or fewer features."),
}


@dataclass(frozen=True)
class Agenda:
    request: SelectionOptions
    """With every default filled in."""
    nesting: Nesting | None
    compares_all: bool
    """Whether redundancy covers every feature, or only the selected."""
    work: dict[str, Work]
    """Of each part, in the order in which they run."""
    notes: list[str]

    @property
    def seconds(self) -> float:
        """Reading is done by one core."""
        return (sum(work.seconds for work in self.work.values()) + self.work["preparation"].seconds / 2) / CORES


def make_agenda(setup: Setup) -> Agenda:
    request, costs = setup.request, Costs(setup.study)
    require_memory(costs)
    (luck, luck_notes), (importance, importance_notes) = _luck(setup, costs), _importance(setup, costs)
    nesting = nest(setup, request.walk_forward) if request.walk_forward else None
    nested = [Costs(study) for studies in nesting.inner.values() for study in studies] if nesting else []
    for inner in nested:
        require_memory(inner)
    compares_all = costs.redundancy() <= REDUNDANCY_SECONDS
    work = {
        "preparation": Work(0, costs.preparation()),
        "luck": costs.rerun() * min(luck.repeats, len(setup.study.rows.timeline.dates)) if luck else Work(),
        "walk_forward": sum((inner.selection() for inner in nested), Work()),
        "search": costs.search() + costs.ranking(),
        "inspection": _inspection(costs, request.inspect, importance) + Work(0, costs.redundancy() * compares_all),
    }
    notes = [*setup.notes, *luck_notes, *importance_notes]
    if not compares_all:
        notes.append("The table is too large to compare all its features, so `redundancy` covers the selected only.")
    agenda = Agenda(
        request.model_copy(update={"luck": luck, "importance": importance}), nesting, compares_all, work, notes
    )
    _require_time(agenda, costs)
    return agenda


def require_memory(costs: Costs) -> None:
    if (size := costs.memory_bytes()) > MAX_DESIGN_BYTES:
        raise InvalidInput(
            f"The encoded folds would take {size / 2**30:,.0f} GiB, and the limit is {MAX_DESIGN_BYTES >> 30} GiB. "
            "Use fewer folds or features, or a shorter `train_window`.",
            pointer="/validation/folds",
        )


def _require_time(agenda: Agenda, costs: Costs) -> None:
    if agenda.seconds > MAX_JOB_SECONDS:
        largest = max(agenda.work, key=lambda part: agenda.work[part].seconds)
        pointer, cure = _CURES["search" if agenda.work["search"].seconds > CORES * MAX_JOB_SECONDS else largest]
        size = f"This job, with a search of {costs.subsets():,} subsets, would take about {_spell(agenda.seconds)}"
        if costs.subsets() >= COUNT_CEILING:
            size = f"A search of more than {COUNT_CEILING:.0e} subsets would never end"
        raise InvalidInput(f"{size}, and the limit is {_spell(MAX_JOB_SECONDS)}. {cure}", pointer=pointer)


def _luck(setup: Setup, costs: Costs) -> tuple[Luck | None, list[str]]:
    if setup.request.luck != "auto":
        return setup.request.luck, []
    if (seconds := (costs.rerun() * Luck().repeats).seconds) <= DEFAULT_LUCK_SECONDS:
        return Luck(), []
    return None, [
        f"The luck test was not run, because it would take about {_spell(seconds / CORES)}. "
        f'Ask for it with "luck": {{"repeats": {Luck().repeats}}}.'
    ]


def _importance(setup: Setup, costs: Costs) -> tuple[Importance | None, list[str]]:
    study, options = setup.study, setup.request.importance
    if options is None:
        return None, []
    dates = len(np.unique(study.rows.timeline.origin[study.validation_rows]))
    if options.block is not None and options.block >= dates:
        raise InvalidInput(
            f"A block of {options.block} dates holds all {dates} validation dates, so nothing could move. Shorten it.",
            pointer="/importance/block",
        )
    if dates < 2:
        return None, ["Importance was not measured, because the folds validate on a single date."]
    refit, notes = options.refit, []
    if refit is None and not (refit := costs.refits(setup.request.inspect).seconds <= DEFAULT_REFIT_SECONDS):
        notes.append('Drop-and-refit importance was not measured. Ask for it with "importance": {"refit": true}.')
    block = options.block or min(block_length(study, dates), max(dates // 4, 1))
    return options.model_copy(update={"block": block, "refit": refit}), notes


def _inspection(costs: Costs, inspect: str, importance: Importance | None) -> Work:
    work = costs.stability(inspect) + costs.fit(costs.winner_columns()) * 2 + Work(0, 0.02)
    if importance is not None:
        work += costs.permutations(inspect, importance.repeats) + costs.refits(inspect) * bool(importance.refit)
    return work


def _spell(seconds: float) -> str:
    for unit, length in (("years", 365 * 86400), ("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds"
