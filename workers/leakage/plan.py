"""What a leakage job would do, as known at submission."""

from schemas.leakage import LeakageRequest
from schemas.plans import Plan
from workers.leakage.preparation import prepare
from workers.storage import Storage

SECONDS_PER_CELL = 3e-7
SECONDS_PER_FEATURE = 4e-3


def plan(request: LeakageRequest, storage: Storage) -> Plan:
    request, table, notes = prepare(request, storage, with_features=False)
    features = len(request.data.features or [])
    seconds = features * (SECONDS_PER_FEATURE + SECONDS_PER_CELL * len(table))
    return Plan(
        rows=len(table),
        features=features,
        estimated_seconds=seconds,
        notes=notes,
        request=request.model_dump(mode="json"),
    )
