"""What a fingerprint job would do, and whether it is too much."""

from schemas.fingerprint import FingerprintRequest
from schemas.models import ModelInfo
from schemas.plans import Plan
from schemas.problems import InvalidInput
from workers.fingerprint.costs import count_cells, finalists
from workers.fingerprint.setup import Setup, prepare
from workers.limits import MAX_JOB_SECONDS
from workers.storage import Storage

# All the pairs of 2,000 features.
MAX_PAIRS = 2_000_000
# Each is an entry of the result.
MAX_TRADED_DATES = 200_000
# Each of these is held in memory, at eight bytes a number.
MAX_SURFACE_CELLS = 30_000_000
MAX_LEAF_CELLS = 300_000_000
MAX_TABLE_CELLS = 500_000_000

# What two cores achieve, since some steps are serial.
_SPEED_UP = 1.7


def plan(request: FingerprintRequest, storage: Storage) -> Plan:
    setup = prepare(request, storage, with_features=False)
    folds = setup.trading.folds if setup.trading else []
    _check_sizes(setup)
    core_seconds = setup.seconds(len(setup.rows))
    core_seconds += sum(setup.seconds(len(fold.train)) for fold in folds)
    core_seconds += sum(setup.workload.seconds(len(span.rows)) for span in setup.periods)
    core_seconds += 3e-5 * len(setup.trading.dates) + 2e-6 * len(setup.trading.rows) if setup.trading else 0.0
    if (seconds := core_seconds / _SPEED_UP) > MAX_JOB_SECONDS:
        raise InvalidInput(
            f"This fingerprint would take about {seconds / 60:,.0f} minutes, and the limit is {MAX_JOB_SECONDS // 60}. "
            f"{_ways_to_save(setup)}",
            pointer="/pairs",
        )
    return Plan(
        rows=len(setup.rows),
        features=len(setup.workload.levels),
        folds=[fold.summary(setup.rows.timeline.clock) for fold in folds],
        fits=0 if isinstance(setup.model, ModelInfo) else 1 + len(folds),
        estimated_seconds=seconds,
        notes=setup.notes + (setup.trading.notes if setup.trading else []),
        request=setup.request.model_dump(mode="json"),
    )


def _check_sizes(setup: Setup) -> None:
    work, rows = setup.workload, len(setup.rows)
    if work.pairs > MAX_PAIRS:
        raise InvalidInput(
            f"{len(work.levels):,} features make {work.pairs:,} pairs, and the limit is {MAX_PAIRS:,}. List the pairs "
            "that matter, or none.",
            pointer="/pairs",
        )
    if not isinstance(setup.model, ModelInfo) and rows * setup.columns > MAX_TABLE_CELLS:
        raise InvalidInput(
            f"With a column for each level of a category, the model would be fitted on {rows:,} rows of "
            f"{setup.columns:,} columns. Leave out features, first any text that names single rows.",
            pointer="/data/features",
        )
    if setup.request.by_feature and 3 * rows * len(work.levels) > MAX_TABLE_CELLS:
        raise InvalidInput(
            f"Three columns for each of {len(work.levels):,} features in {rows:,} rows are too many to hold in memory. "
            "Leave out `by_feature`, or explain fewer rows.",
            pointer="/by_feature",
        )
    if setup.trading and len(setup.trading.dates) > MAX_TRADED_DATES:
        raise InvalidInput(
            f"The attribution would list {len(setup.trading.dates):,} dates, and the limit is {MAX_TRADED_DATES:,}. "
            "Use a shorter history or a coarser calendar.",
            pointer="/attribution",
        )
    if work.body == "trees" and count_cells(work.size, len(work.levels)) > MAX_LEAF_CELLS:
        raise InvalidInput(
            f"The model's {work.size.leaves:,} leaves are too many to hold in memory. Use fewer or smaller trees.",
            pointer="/model",
        )
    points = sum(min(rows, levels or work.grid or 32) for levels in work.levels) / len(work.levels)
    if not work.is_additive and finalists(work.top, work.pairs) * points**2 > MAX_SURFACE_CELLS:
        raise InvalidInput(
            f"{work.pairs:,} surfaces of about {points:,.0f} points a side are too many to hold in memory. "
            f"{_ways_to_save(setup)}",
            pointer="/pairs",
        )


def _ways_to_save(setup: Setup) -> str:
    ways = ["List the `pairs` that matter"]
    if not setup.workload.is_additive:
        ways += ['ask for `{"top": 20}`', "lower `grid` and `background_rows`"]
    if setup.link == "logistic" and setup.workload.body in ("trees", "linear"):
        ways.append("use the `log_odds` scale, which is exact")
    if setup.periods or (setup.trading and setup.trading.folds):
        ways.append("use fewer periods or folds")
    return f"{', '.join(ways)}, or use fewer rows or a smaller model."
