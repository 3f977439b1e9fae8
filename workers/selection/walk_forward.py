"""Scores whole procedures: each outer fold is predicted by what the procedure chose without seeing it."""

import numpy as np

from schemas.selection import ProcedureScore, WalkForwardReport
from workers.arrays import Floats
from workers.context import Context, ShardResult
from workers.selection.backtest import Scoreboard, fit_features
from workers.selection.bootstrap import DateBootstrap
from workers.selection.costs import Costs
from workers.selection.defaults import label_horizon
from workers.selection.nesting import Nesting
from workers.selection.procedure import select
from workers.selection.sharding import progress_spans, shard_ranges
from workers.selection.study import Study


def walk_forward_report(nesting: Nesting, context: Context) -> WalkForwardReport:
    outer, board = nesting.outer, Scoreboard(nesting.outer)
    outcomes = iter(_run([study for studies in nesting.inner.values() for study in studies], context))
    by_name = {name: [next(outcomes) for _ in outer.folds] for name in nesting.inner}
    signals = {name: [signal for _, signal in folds] for name, folds in by_name.items()}
    losses = {name: board.losses(signals[name]) for name in by_name}
    names = sorted(by_name, key=lambda name: np.rint(losses[name].sum() / board.resolution))
    times = outer.rows.timeline.origin[outer.validation_rows]
    bootstrap = DateBootstrap(board.yardsticks, times, horizon=label_horizon(outer))
    procedures = [
        ProcedureScore(
            name=name,
            score=board.score(losses[name]),
            fold_scores=board.fold_scores(losses[name]),
            selected=[selected for selected, _ in by_name[name]],
            gain=board.gain(losses[name]),
            interval=bootstrap.interval(board.gain(losses[name]), signals[name], board.baseline_signals),
            tied=board.is_within(losses[name], losses[names[0]], bootstrap.margin(signals[name], signals[names[0]])),
        )
        for name in names
    ]
    folds = [fold.summary(outer.rows.timeline.clock) for fold in outer.folds]
    return WalkForwardReport(folds=folds, baseline_score=board.score(board.baseline), procedures=procedures)


def _run(studies: list[Study], context: Context) -> list[tuple[list[str], Floats]]:
    """What each study selects, and that model's signal on its outer fold."""
    seconds = [Costs(study).selection().seconds for study in studies]
    shards = shard_ranges(len(studies), seconds=sum(seconds), preparation=Costs(studies[0]).preparation())

    def shard(index: int, context: Context) -> ShardResult:
        result: ShardResult = {}
        for number, span in zip(shards[index], progress_spans(seconds[one] for one in shards[index]), strict=True):
            choice = select(studies[number], context.part(*span))
            final, features = choice.backtest.final, choice.winner.features
            fitted = fit_features(studies[number], final, features)
            result[f"features{number}"] = np.array(features, dtype=np.int64)
            result[f"signal{number}"] = fitted.signal(final.validation[fitted.columns])
        return result

    merged = {key: array for part in context.scatter("walk-forward", len(shards), shard) for key, array in part.items()}
    return [
        (study.names(tuple(merged[f"features{number}"].tolist())), merged[f"signal{number}"])
        for number, study in enumerate(studies)
    ]
