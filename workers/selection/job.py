"""The selection job, from its request to its result."""

from schemas.selection import (
    HoldoutScore,
    ImportanceReport,
    Luck,
    RankedSubset,
    SelectionRequest,
    SelectionResult,
    Stability,
)
from workers.arrays import Floats
from workers.context import Context, provenance
from workers.selection.agenda import Agenda, make_agenda
from workers.selection.backtest import fit_features
from workers.selection.bootstrap import DateBootstrap
from workers.selection.defaults import label_horizon
from workers.selection.holdout import holdout_score, store_model, store_predictions
from workers.selection.importance import importance_report
from workers.selection.luck import luck_report, rerun
from workers.selection.procedure import Choice, Groundwork, select
from workers.selection.redundancy import redundancy_report
from workers.selection.setup import Setup, prepare
from workers.selection.sharding import progress_spans, threads_if_worthwhile
from workers.selection.stability import stability_report
from workers.selection.units import make_groups
from workers.selection.walk_forward import walk_forward_report
from workers.storage import Storage


def run(request: SelectionRequest, context: Context) -> SelectionResult:
    setup = prepare(request, context.storage)
    study, agenda = setup.study, make_agenda(setup)
    spans = progress_spans(work.seconds for work in agenda.work.values())
    part = {
        name: threads_if_worthwhile(context.part(*span), seconds=work.seconds)
        for (name, work), span in zip(agenda.work.items(), spans, strict=True)
    }
    groundwork, reruns = Groundwork.of(study, part["preparation"]), None
    # The parts that repeat the search come first, so that a worker need not search before it reaches their shards.
    if isinstance(agenda.request.luck, Luck):
        reruns = rerun(study, setup.frozen_at, agenda.request.luck.repeats, groundwork, part["luck"])
    walk_forward = walk_forward_report(agenda.nesting, part["walk_forward"]) if agenda.nesting else None
    choice = select(study, part["search"], groundwork)
    ranking, tie_notes = _ranking(choice)
    stability, importance = _inspect(setup, agenda, choice, part["inspection"].part(0, 0.9))
    compared = tuple(range(len(study.widths))) if agenda.compares_all else choice.winner.features
    holdout, predictions = _score_holdout(setup, choice, context.storage)
    return SelectionResult(
        selected=ranking[0].features,
        metric=study.metric,
        positive=study.rows.positive,
        subsets_evaluated=choice.evaluated,
        baseline_score=choice.backtest.score(choice.backtest.baseline),
        ranking=ranking,
        folds=[fold.summary(study.rows.timeline.clock) for fold in study.folds],
        holdout=holdout,
        importance=importance,
        stability=stability,
        redundancy=redundancy_report(study, choice.backtest.final, compared),
        luck=luck_report(choice, reruns) if reruns else None,
        walk_forward=walk_forward,
        model=store_model(setup, choice, part["inspection"].part(0.9, 1)),
        predictions=store_predictions(choice, predictions, context.storage),
        notes=[*agenda.notes, *(reruns.notes if reruns else []), *tie_notes, *_verdict_notes(choice, holdout)],
        provenance=provenance(agenda.request),
    )


def _ranking(choice: Choice) -> tuple[list[RankedSubset], list[str]]:
    backtest, study, winner = choice.backtest, choice.backtest.study, choice.winner
    times, best = study.rows.timeline.origin[study.validation_rows], backtest.signals(winner.by_fold)
    bootstrap = DateBootstrap(backtest.yardsticks, times, horizon=label_horizon(study))
    ranking = [
        RankedSubset(
            features=study.names(one.features),
            score=backtest.score(one.losses),
            fold_scores=backtest.fold_scores(one.losses),
            tied=backtest.is_within(one.losses, winner.losses, bootstrap.margin(backtest.signals(one.by_fold), best)),
            fold_features=[study.names(features) for features in one.by_fold] if study.narrows else None,
        )
        for one in choice.ranking
    ]
    too_few = "The folds have too few dates to tell any two subsets apart, so all count as tied."
    return ranking, [] if bootstrap.is_possible else [too_few]


def _inspect(
    setup: Setup, agenda: Agenda, choice: Choice, context: Context
) -> tuple[Stability, ImportanceReport | None]:
    backtest, study, options = choice.backtest, setup.study, agenda.request.importance
    features = tuple(range(len(study.widths))) if agenda.request.inspect == "all" else choice.winner.features
    fits = context.part(0, 0.3).map(lambda design: fit_features(study, design, features), backtest.designs)
    stability = stability_report(choice, features, fits)
    if options is None:
        return stability, None
    groups = study.units.groups or make_groups(setup.dataset.groups, study.rows.features.names)
    return stability, importance_report(backtest, features, fits[0], groups, options, context.part(0.3, 1))


def _score_holdout(setup: Setup, choice: Choice, storage: Storage) -> tuple[HoldoutScore | None, Floats | None]:
    if setup.request.holdout is None:
        return None, None
    fitted = fit_features(setup.study, choice.backtest.final, choice.winner.features)
    design = choice.backtest.final.validation[fitted.columns]
    return holdout_score(setup, fitted, design, storage), fitted.predict(design)


def _verdict_notes(choice: Choice, holdout: HoldoutScore | None) -> list[str]:
    winner = choice.winner
    remarks = {
        "Some folds' own filter or lasso path gave them other features than the selected ones, so the validation score "
        "is that of the procedure. See `fold_features`.": set(winner.by_fold) != {winner.features},
        "No subset beats the baseline on the validation rows.": choice.backtest.gain(winner.losses) <= 0,
        "Folds whose validation outcomes are all equal have no score.": not choice.backtest.masses.all(),
        "The holdout's outcomes are all equal, so it has no score.": holdout and holdout.score is None,
        "The holdout has too few dates for an interval.": holdout
        and holdout.score is not None
        and not holdout.interval,
    }
    return [remark for remark, applies in remarks.items() if applies]
