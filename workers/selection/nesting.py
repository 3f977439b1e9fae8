"""The studies of a nested walk-forward: for each procedure, one whole selection inside each outer fold."""

from dataclasses import dataclass, replace

from schemas.problems import InvalidInput
from schemas.selection import Procedure, Search, WalkForward
from workers.selection.admission import require_fitting, require_usable
from workers.selection.defaults import with_search
from workers.selection.setup import LEAD_IN, Setup
from workers.selection.study import Study
from workers.tables.folds import Fold, make_folds
from workers.tables.roles import escaped

REQUESTED = "requested"

# With no rivals named, a model of all features is the rival, up to this many design columns.
ALL_FEATURES = "all_features"
ALL_FEATURES_COLUMNS = 200


@dataclass(frozen=True)
class Nesting:
    outer: Study
    """The request's study on the outer folds."""
    inner: dict[str, list[Study]]
    """Each one's final fold is its outer fold."""


def nest(setup: Setup, options: WalkForward) -> Nesting:
    study, validation, pointer = setup.study, setup.request.validation, "/walk_forward/folds"
    outer_validation = validation.model_copy(update={"folds": options.folds})
    outer = make_folds(study.rows.timeline, outer_validation, frozen_at=setup.frozen_at, pointer=pointer)
    require_usable(study.rows, outer, study.metric, name="Outer fold", pointer=pointer)
    inner = [_inner_folds(setup, fold, number) for number, fold in enumerate(outer, 1)]
    studies = {
        name: [replace(one, folds=folds, final=fold) for fold, folds in zip(outer, inner, strict=True)]
        for name, one in _procedures(setup, options).items()
    }
    return Nesting(replace(study, folds=outer), studies)


def _inner_folds(setup: Setup, outer: Fold, number: int) -> list[Fold]:
    """As many as the request has, cut from what was known when the outer fold's training ended."""
    study, timeline = setup.study, setup.study.rows.timeline
    validation = setup.request.validation.model_copy(update={"folds": len(study.folds)})
    try:
        known_at = timeline.before(outer.start, validation.embargo, pointer="/validation/embargo")
        folds = make_folds(timeline, validation, frozen_at=known_at, lead_in=LEAD_IN)
        require_usable(study.rows, folds, study.metric, name="Fold", pointer="")
    except InvalidInput as problem:
        where = f"Inside outer fold {number} (from {timeline.clock.format(outer.start)})"
        raise InvalidInput(f"{where}: {problem.detail}", pointer="/walk_forward/folds") from None
    return folds


def _procedures(setup: Setup, options: WalkForward) -> dict[str, Study]:
    rivals, features = options.procedures, len(setup.study.widths)
    if REQUESTED in rivals:
        raise InvalidInput(
            f"`{REQUESTED}` names the request's own procedure. Rename this one.",
            pointer=f"/walk_forward/procedures/{REQUESTED}",
        )
    if not rivals and setup.study.widths.sum() <= ALL_FEATURES_COLUMNS:
        rivals = {ALL_FEATURES: Procedure(search=Search(method="exhaustive", min_size=features))}
    studies = {REQUESTED: setup.study}
    for name, rival in rivals.items():
        pointer, study = (
            f"/walk_forward/procedures/{escaped(name)}",
            replace(setup.study, model=rival.model or setup.study.model),
        )
        require_fitting(study.model, study.metric, study.rows, pointer=f"{pointer}/model")
        studies[name] = with_search(study, rival.search or study.search, setup.dataset, pointer=f"{pointer}/search")
    return {name: replace(one, search=one.search.model_copy(update={"top": 1})) for name, one in studies.items()}
