"""The selection procedures that an audit runs, and what they cost. The plan and the job share this."""

from dataclasses import dataclass, replace

from schemas.leakage import LeakageRequest
from schemas.problems import InvalidInput
from schemas.selection import Filter, Search, SelectionOptions
from workers.leakage.shortcuts import with_shortcuts
from workers.selection.admission import require_roles, require_usable
from workers.selection.agenda import require_memory
from workers.selection.costs import Costs, Work
from workers.selection.defaults import MAX_LEVELS, level_counts
from workers.selection.setup import Setup, prepare_table
from workers.selection.study import Study
from workers.storage import Storage
from workers.tables.observations import Observations
from workers.tables.roles import listed

# In core-seconds. Any search shows whether a procedure sees the future, so one that nobody asked for is kept short.
QUICK_SEARCH_SECONDS = 0.5
UNASKED_SECONDS = 30

# Faults that no table could excuse. For any other, the audit goes on without the procedure.
REQUEST_FAULTS = ("/validation/folds/", "/search", "/model", "/metric", "/shortcuts")


@dataclass(frozen=True)
class Procedures:
    setup: Setup
    """The honest procedure."""
    audited: Study
    """With the caller's shortcuts, if any."""
    work: Work
    notes: list[str]


def settle_procedures(request: LeakageRequest, table: Observations, storage: Storage) -> Procedures | str:
    """Or the reason why none can run. `table` need not hold the features."""
    if "select_on_holdout" in request.shortcuts and request.holdout is None:
        raise InvalidInput(
            "`select_on_holdout` needs a `holdout`. Give one, or drop the shortcut.", pointer="/shortcuts"
        )
    try:
        procedures = _procedures(request, table, storage)
    except InvalidInput as problem:
        if problem.pointer.startswith(REQUEST_FAULTS):
            raise
        return f"A selection cannot run on this table. {problem.detail}"
    is_asked_for = request.shortcuts or request.model is not None or request.search != Search()
    if procedures.work.seconds > UNASKED_SECONDS and not is_asked_for:
        return "A selection on this table would take longer than the rest of the audit. Ask for it by naming a `model`."
    return procedures


def _procedures(request: LeakageRequest, table: Observations, storage: Storage) -> Procedures:
    require_roles(table.data)
    table, notes = _without_identifiers(table, storage)
    search = request.search
    if "filter_on_all_rows" in request.shortcuts and search.filter is None and search.method != "lasso_path":
        keep = max(min(len(table.data.features or []) // 2, Filter().keep), search.min_size)
        search = search.model_copy(update={"filter": Filter(keep=keep)})
        notes.append(f"The request has no `search.filter`, so both procedures use a correlation filter of {keep}.")
    setup = _setup(request, search, table, storage)
    if search.method is None and not request.shortcuts and Costs(setup.study).search().seconds > QUICK_SEARCH_SECONDS:
        setup = _setup(request, search.model_copy(update={"method": "forward"}), table, storage)
    audited = with_shortcuts(setup, request.shortcuts)
    require_usable(audited.rows, audited.folds, audited.metric, name="With the shortcuts, fold", pointer="/validation")
    require_memory(Costs(audited))
    honest = Costs(setup.study).selection() if request.shortcuts else Work()
    return Procedures(setup, audited, honest + _perturbation_work(audited), notes + setup.notes)


def _setup(request: LeakageRequest, search: Search, table: Observations, storage: Storage) -> Setup:
    options: SelectionOptions = request.model_copy(update={"search": search, "data": table.data})
    return prepare_table(options, table, storage)


def _without_identifiers(table: Observations, storage: Storage) -> tuple[Observations, list[str]]:
    names = table.data.features or []
    counts = level_counts(names, storage.dataset(table.data.dataset_id), storage)
    crowded = [name for name, count in counts.items() if count > MAX_LEVELS]
    if not crowded:
        return table, []
    reason = f"text columns with more than {MAX_LEVELS} labels: {listed(crowded)}."
    if not (kept := [name for name in names if name not in crowded]):
        raise InvalidInput(f"Its only features are {reason}", pointer="/data/features")
    features = table.features.select(kept) if table.features.names else table.features
    table = replace(table, data=table.data.model_copy(update={"features": kept}), features=features)
    return table, [f"The selection left out {reason}"]


def _perturbation_work(study: Study) -> Work:
    """Two selections, and three fits of the winner at each cutoff."""
    costs = Costs(study)
    share = 2.0 if study.narrows else costs.winner_columns() / costs.columns
    refits = costs.fit(costs.winner_columns()) * (len(study.folds) + 1) + Work(0, share * costs.encoding())
    return (costs.selection() + Work(0, costs.preparation() - costs.encoding())) * 2 + refits * 3
