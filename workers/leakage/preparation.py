"""Checks a leakage request against its datasets, and fills in the defaults. The plan and the job share this."""

from dataclasses import dataclass

from schemas.leakage import LeakageRequest, Rebuild
from schemas.problems import InvalidInput
from workers.leakage.loading import load_table
from workers.leakage.procedures import Procedures, settle_procedures
from workers.limits import MAX_JOB_SECONDS
from workers.selection.agenda import CORES
from workers.storage import Storage
from workers.tables.clock import NEVER
from workers.tables.observations import Observations
from workers.tables.roles import require_name, resolve_roles

# On two cores.
SECONDS_PER_FEATURE = 5e-3
SECONDS_PER_CELL = 1.6e-7
SECONDS_PER_PAIR = 2e-7
SECONDS_PER_REBUILT_CELL = 5e-8


@dataclass(frozen=True)
class Prepared:
    request: LeakageRequest
    """With its defaults filled in."""
    table: Observations
    procedures: Procedures | str
    """Or the reason why none can run."""
    notes: list[str]

    @property
    def table_seconds(self) -> float:
        features, rebuilds = len(self.request.data.features or []), len(self.request.rebuilds)
        per_row = SECONDS_PER_CELL + rebuilds * SECONDS_PER_REBUILT_CELL
        per_feature = SECONDS_PER_FEATURE * (1 + rebuilds / 3) + SECONDS_PER_PAIR * features
        return 0.02 + features * per_feature + (features + 5) * len(self.table) * per_row

    @property
    def procedure_seconds(self) -> float:
        return self.procedures.work.seconds / CORES if isinstance(self.procedures, Procedures) else 0.0


def prepare(request: LeakageRequest, storage: Storage, *, with_features: bool = True) -> Prepared:
    dataset = storage.dataset(request.data.dataset_id)
    data, notes = resolve_roles(request.data, dataset, reserved=list(request.feature_available.values()))
    if data.target is None and not request.rebuilds:
        raise InvalidInput("Name the `target` column, or give `rebuilds` to compare.", pointer="/data/target")
    table, loading_notes = load_table(data, storage, with_features=with_features)
    _check_availability(request, table, [column.name for column in dataset.columns], storage)
    _check_times(request, table)
    rebuilds = [
        _resolved(rebuild, table, storage, pointer=f"/rebuilds/{index}") if data.time is not None else rebuild
        for index, rebuild in enumerate(request.rebuilds)
    ]
    data = data.model_copy(update={"positive": table.positive})
    filled = {"data": data, "rebuilds": rebuilds, "shortcuts": list(dict.fromkeys(request.shortcuts))}
    if isinstance(procedures := settle_procedures(request, table, storage), Procedures):
        filled |= {name: getattr(procedures.setup.request, name) for name in ("model", "metric", "holdout", "search")}
        loading_notes += procedures.notes
    return _within_limit(Prepared(request.model_copy(update=filled), table, procedures, notes + loading_notes))


def _within_limit(prepared: Prepared) -> Prepared:
    if (seconds := prepared.table_seconds + prepared.procedure_seconds) <= MAX_JOB_SECONDS:
        return prepared
    pointer, cure = "/search", "Lower `search.max_size`, or use the `forward` method or a quicker model."
    if prepared.table_seconds > prepared.procedure_seconds:
        pointer, cure = "/data/features", "Audit fewer features at a time, or send fewer `rebuilds`."
    raise InvalidInput(
        f"This audit would take about {seconds / 60:,.0f} minutes, and the limit is {MAX_JOB_SECONDS // 60}. {cure}",
        pointer=pointer,
    )


def _check_availability(request: LeakageRequest, table: Observations, columns: list[str], storage: Storage) -> None:
    pointer = "/feature_available"
    for feature in request.feature_available:
        require_name(feature, table.data.features or [], pointer=pointer, what="feature")
    for column in dict.fromkeys(request.feature_available.values()):
        require_name(column, columns, pointer=pointer)
        if table.data.time is not None:
            table.timeline.clock.ticks(storage.read_frame(table.data.dataset_id, [column])[column], pointer=pointer)


def _check_times(request: LeakageRequest, table: Observations) -> None:
    """A misspelt date is the request's fault, and must not pass for a table on which the folds cannot be made."""
    if table.data.time is None:
        return
    clock, folds = table.timeline.clock, request.validation.folds
    if request.holdout is not None and request.holdout.start is not None:
        clock.parse(request.holdout.start, pointer="/holdout/start")
    for index, window in enumerate([] if isinstance(folds, int) else folds):
        clock.parse(window.start, pointer=f"/validation/folds/{index}/start")
        clock.parse(window.end, pointer=f"/validation/folds/{index}/end")


def _resolved(rebuild: Rebuild, table: Observations, storage: Storage, *, pointer: str) -> Rebuild:
    data, clock = table.data, table.timeline.clock
    assert data.time is not None
    columns = [column.name for column in storage.dataset(rebuild.dataset).columns]
    for key in filter(None, (data.time, data.entity)):
        require_name(key, columns, pointer=f"{pointer}/dataset", what="column of the rebuilt table")
    if not set(columns) & set(data.features or []):
        raise InvalidInput("The rebuilt table has none of the features. Name its columns alike.", pointer=pointer)
    times = clock.ticks(storage.read_frame(rebuild.dataset, [data.time])[data.time], pointer=f"{pointer}/dataset")
    if rebuild.cutoff is None:
        cutoff = int(times[times != NEVER].max(initial=table.timeline.dates[0]))
    else:
        cutoff = clock.parse(rebuild.cutoff, pointer=f"{pointer}/cutoff")
    if cutoff < max(times.min(), table.timeline.dates[0]):
        raise InvalidInput(
            f"One of the two tables has no rows up to the cutoff {clock.format(cutoff)}, so nothing can be compared. "
            "Cut later.",
            pointer=f"{pointer}/cutoff",
        )
    return rebuild.model_copy(update={"cutoff": clock.format(cutoff)})
