"""What a selection job would do, checked at submission."""

from schemas.plans import Plan
from schemas.selection import SelectionRequest
from workers.selection.agenda import make_agenda
from workers.selection.costs import Costs
from workers.selection.setup import prepare
from workers.storage import Storage


def plan(request: SelectionRequest, storage: Storage) -> Plan:
    setup = prepare(request, storage, with_features=False)
    study, agenda = setup.study, make_agenda(setup)
    return Plan(
        rows=len(study.rows),
        features=len(study.widths),
        folds=[fold.summary(study.rows.timeline.clock) for fold in study.folds],
        subsets=Costs(study).subsets(),
        fits=sum(work.fits for work in agenda.work.values()),
        estimated_seconds=agenda.seconds,
        notes=agenda.notes,
        request=agenda.request.model_dump(mode="json"),
    )
