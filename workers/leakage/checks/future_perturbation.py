"""Changes everything that was unknown at a cutoff, runs the selection's own code again, and sees what moves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from schemas.leakage import Evidence, Plot
from schemas.leakage import Study as StudyScore
from workers.arrays import Floats, Mask
from workers.context import Context, Shard, ShardResult
from workers.leakage.audit import Audit, NotChecked, Rule
from workers.leakage.exhibits import bars
from workers.leakage.procedures import Procedures
from workers.selection.admission import fold_flaw
from workers.selection.backtest import Scoreboard, fit_features
from workers.selection.design import encode
from workers.selection.holdout import count_look
from workers.selection.procedure import Choice, features_on, select
from workers.selection.study import Study
from workers.selection.units import FeatureSet
from workers.tables.folds import Fold
from workers.tables.roles import listed

# Of the target's standard deviation, or of a score.
TOLERANCE = 1e-9

# In standard deviations: enough for a fifth of the rows to overturn any statistic of all of them.
SHOCK = 10


@dataclass(frozen=True)
class Trial:
    evidence: list[Evidence]
    scores: list[StudyScore]


def trial(audit: Audit) -> Trial | None:
    procedures, context, shortcuts = audit.procedures, audit.context, audit.request.shortcuts
    if not isinstance(procedures, Procedures):
        return None
    study, scores = procedures.audited, []
    choice = select(study, _staged(context.part(0, 0.3), "audited"))
    if shortcuts:
        honest = select(procedures.setup.study, _staged(context.part(0.3, 0.5), "honest"))
        scores = [_score(honest), _score(choice).model_copy(update={"shortcuts": shortcuts})]
        if study.final.validation.size:
            count_look(procedures.setup, context.storage)
            count_look(procedures.setup, context.storage, shortcuts=sorted(shortcuts))
    evidence = [_choice_moves(choice, context.part(0.5, 0.8)), _predictions_move(choice, context.part(0.8, 1))]
    found = [finding for finding in evidence if finding is not None]
    if shortcuts and found:
        found[0] = _with_scores(found[0], *scores)
    elif shortcuts:
        audit.notes.append("With this model and these label times, the stated shortcuts let nothing unknown through.")
    return Trial(found, scores)


def _staged(context: Context, prefix: str) -> Context:
    """Each selection names its shards alike, and a job's stages must differ."""

    def scatterer(stage: str, count: int, shard: Shard, inner: Context) -> Iterable[ShardResult]:
        return context.scatterer(f"{prefix}-{stage}", count, shard, inner)

    return replace(context, scatterer=scatterer)


def _score(choice: Choice) -> StudyScore:
    backtest, study, holdout_score = choice.backtest, choice.backtest.study, None
    if study.final.validation.size:
        fitted = fit_features(study, backtest.final, choice.winner.features)
        board = Scoreboard(replace(study, folds=[study.final]))
        holdout_score = board.score(board.losses([fitted.signal(backtest.final.validation[fitted.columns])]))
    return StudyScore(
        shortcuts=[],
        selected=study.names(choice.winner.features),
        metric=study.metric,
        score=backtest.score(choice.winner.losses),
        baseline_score=backtest.score(backtest.baseline),
        holdout_score=holdout_score,
    )


def _with_scores(finding: Evidence, honest: StudyScore, own: StudyScore) -> Evidence:
    if honest.score is None or own.score is None:
        return finding
    detail = f" With the shortcuts the winner's {own.metric} is {own.score:.6g}; without them it is {honest.score:.6g}."
    measures = {**finding.measures, "score": own.score, "honest_score": honest.score}
    return finding.model_copy(update={"detail": finding.detail + detail, "measures": measures})


def _choice_moves(choice: Choice, context: Context) -> Evidence | None:
    """The choice is frozen at the holdout, so nothing from then on may touch the ranking."""
    study = choice.backtest.study
    if not study.final.validation.size:
        return None
    changed = _with_other_labels(study, study.final.start)
    changed = _with_other_features(changed, study.rows.timeline.origin >= study.final.start, choice.winner.features)
    if any(fold_flaw(changed.rows, fold) for fold in [*study.folds, study.final]):
        return None
    rerun = select(changed, _staged(context, "perturbed"))
    before, after = (np.array([one.losses.sum() for one in each.ranking]) for each in (choice, rerun))
    is_same_order = [one.features for one in choice.ranking] == [one.features for one in rerun.ranking]
    if is_same_order and np.allclose(before, after, rtol=TOLERANCE, atol=0, equal_nan=True):
        return None
    winners = [listed(study.names(each.winner.features)) for each in (choice, rerun)]
    effect = "its scores change" if winners[0] == winners[1] else f"its winner changes from {' to '.join(winners)}"
    return Evidence(
        status="violation",
        features=[],
        detail=f"The ranking depends on what was unknown when the holdout began: once that is changed, {effect}.",
        first=study.rows.timeline.clock.format(study.final.start),
        plot=_rankings_plot(choice, rerun),
    )


def _rankings_plot(choice: Choice, rerun: Choice) -> Plot:
    count = min(len(choice.ranking), len(rerun.ranking), 10)
    scores = {
        name: [each.backtest.score(one.losses) for one in each.ranking[:count]]
        for name, each in (("as given", choice), ("with the future changed", rerun))
    }
    return bars("rank", list(range(1, count + 1)), choice.backtest.study.metric, scores)


def _predictions_move(choice: Choice, context: Context) -> Evidence | None:
    study, winner = choice.backtest.study, choice.winner.features
    fitted = [*choice.winner.by_fold, winner]
    if not study.narrows:
        rows = replace(study.rows, features=study.rows.features.select(study.names(winner)))
        study, fitted = replace(study, rows=rows), [tuple(range(len(winner)))] * len(fitted)
    pairs = zip([*study.folds, study.final], fitted, strict=True)
    by_window = {(fold.start, fold.end): (fold, features) for fold, features in pairs if fold.validation.size}
    trials = [by_window[window] for window in sorted(by_window)]
    folds, moves = [fold for fold, _ in trials], np.array(context.map(lambda one: _moves(study, *one), trials))
    has_moved = moves > TOLERANCE * study.rows.target.std()
    if not has_moved.any():
        return None
    cutoffs = study.rows.timeline.clock.format_all(np.array([fold.start for fold in folds]))
    cause = "labels that were not yet available" if has_moved[:, 0].any() else "later rows"
    heights = {"labels changed": moves[:, 0].tolist(), "labels and later features changed": moves[:, 1].tolist()}
    return Evidence(
        status="violation",
        features=[],
        detail=f"The procedure sees the future: changing {cause} moves its predictions at "
        f"{has_moved.any(axis=1).sum()} of {len(folds)} cutoffs, by up to {moves.max():.3g}.",
        first=cutoffs[int(has_moved.any(axis=1).argmax())],
        measures={"largest_move": moves.max(), "largest_move_from_labels": moves[:, 0].max()},
        plot=bars("cutoff", [str(cutoff) for cutoff in cutoffs], "largest move in a prediction", heights),
    )


def _moves(study: Study, fold: Fold, winner: FeatureSet) -> tuple[float, float]:
    """The largest move in a prediction once the labels change; and once the features after the first rows do too."""
    origin = study.rows.timeline.origin
    times = origin[fold.validation]
    first = times[times >= fold.start][0]
    relabelled = _with_other_labels(study, fold.start)
    if fold_flaw(relabelled.rows, fold) is not None:
        # The fold could be fitted before, so labels that it trains on have changed.
        return float(np.ptp(study.rows.target)), float(np.ptp(study.rows.target))
    original = _predict(study, fold, winner)
    by_labels = np.abs(_predict(relabelled, fold, winner) - original)
    by_both = np.abs(_predict(_with_other_features(relabelled, origin > first, winner), fold, winner) - original)
    return float(by_labels[times < max(fold.end, first + 1)].max()), float(by_both[times <= first].max())


def _predict(study: Study, fold: Fold, winner: FeatureSet) -> Floats:
    design = encode(study.rows, fold)
    fitted = fit_features(study, design, features_on(study, design, winner) if study.narrows else winner)
    return fitted.predict(design.validation[fitted.columns])


def _with_other_labels(study: Study, cutoff: int) -> Study:
    """What counts as unknown is worked out here from the times, and not taken from the folds under test."""
    rows = study.rows
    is_unknown = (rows.timeline.label_available > cutoff) | (rows.timeline.origin >= cutoff)
    noise = np.random.default_rng([study.seed, 1]).normal(1, 1, len(rows))
    other = 1 - rows.target if rows.is_binary else 2 * rows.target.mean() - rows.target + rows.target.std() * noise
    return replace(study, rows=replace(rows, target=np.where(is_unknown, other, rows.target)))


def _with_other_features(study: Study, is_later: Mask, winner: FeatureSet) -> Study:
    """The winner's features turn to noise and the rest to perfect predictors, which no filter could overlook."""
    features, random = study.rows.features, np.random.default_rng([study.seed, 2])
    lure = ((study.rows.target - study.rows.target.mean()) / (study.rows.target.std() or 1.0))[is_later]
    values = features.values.copy()
    for index, (name, column) in enumerate(zip(features.names, values, strict=True)):
        shock = random.normal(size=len(lure)) if index in winner else lure
        if name in features.levels:
            column[is_later] = np.where(shock > 0, 0, len(features.levels[name]) - 1)
        else:
            known = column[~np.isnan(column)]
            centre, spread = (known.mean(), known.std() or 1.0) if known.size else (0.0, 1.0)
            column[is_later] = centre + spread * (1 + SHOCK * shock)
    return replace(study, rows=replace(study.rows, features=replace(features, values=values)))


def find(audit: Audit) -> list[Evidence]:
    if (found := audit.once(trial)) is None:
        raise NotChecked(str(audit.procedures))
    return found.evidence


RULE = Rule(
    "future_perturbation",
    find,
    needs=(),
    passed="Changing the labels not yet available and the later features moved no prediction at any cutoff, nor the "
    "ranking frozen at a holdout. This tests the procedure, and says nothing of how the features were made.",
    cure="Train each fold on the labels available at its start, learn scaling and filtering inside the fold, keep "
    "folds in time order, and choose before looking at the holdout. A selection job does all of these.",
)
