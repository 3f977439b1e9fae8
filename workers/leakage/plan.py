"""What a leakage job would do, as known at submission."""

from schemas.leakage import LeakageRequest
from schemas.plans import Plan
from workers.leakage.preparation import prepare
from workers.leakage.procedures import Procedures
from workers.storage import Storage


def plan(request: LeakageRequest, storage: Storage) -> Plan:
    prepared = prepare(request, storage, with_features=False)
    procedures, clock = prepared.procedures, prepared.table.timeline.clock
    folds, fits, notes = [], 0, prepared.notes
    if isinstance(procedures, Procedures):
        folds, fits = [fold.summary(clock) for fold in procedures.setup.study.folds], procedures.work.fits
    else:
        notes = [*notes, f"`future_perturbation` will not be checked. {procedures}"]
    return Plan(
        rows=len(prepared.table),
        features=len(prepared.request.data.features or []),
        folds=folds,
        fits=fits,
        estimated_seconds=prepared.table_seconds + prepared.procedure_seconds,
        notes=notes,
        request=prepared.request.model_dump(mode="json"),
    )
