"""The frozen model: its score on the holdout, and what is stored of it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from schemas.datasets import Annotations, Roles
from schemas.selection import HoldoutScore, Metric
from workers.arrays import Floats
from workers.context import Context
from workers.models.fitting import fit_model
from workers.models.store import save_model
from workers.selection.backtest import Fitted, Scoreboard, fit_features
from workers.selection.bootstrap import DateBootstrap
from workers.selection.defaults import label_horizon
from workers.selection.metrics import Yardstick, score_of
from workers.selection.procedure import Choice
from workers.selection.setup import Setup
from workers.selection.study import RANK_METRICS, Study
from workers.storage import Storage
from workers.tables.clock import NEVER


def holdout_score(setup: Setup, fitted: Fitted, design: Floats, storage: Storage) -> HoldoutScore:
    """`design` holds the fit's columns on the holdout rows. Counts one look."""
    study, fold, timeline = setup.study, setup.study.final, setup.study.rows.timeline
    board, signals = Scoreboard(replace(study, folds=[fold])), [fitted.signal(design)]
    bootstrap = DateBootstrap(board.yardsticks, timeline.origin[fold.validation], horizon=label_horizon(study))
    losses = board.losses(signals)
    gain = board.gain(losses) if board.masses.sum() else None
    return HoldoutScore(
        **fold.summary(timeline.clock).model_dump(exclude={"end", "validation_rows"}),
        end=timeline.clock.format(timeline.origin[-1]),
        rows=len(fold.validation),
        score=board.score(losses),
        baseline_score=board.score(board.baseline),
        metrics={metric: _score(study, metric, fitted, design) for metric in _metrics(study)},
        gain=gain,
        interval=None if gain is None else bootstrap.interval(gain, signals, board.baseline_signals),
        looks=count_look(setup, storage),
    )


def store_model(setup: Setup, choice: Choice, context: Context) -> str:
    study, rows, train = setup.study, setup.study.rows, setup.study.final.train
    features = rows.features.select(study.names(choice.winner.features)).take(train)
    model = fit_model(
        study.model,
        features,
        rows.target[train],
        rows.weight[train],
        positive=rows.positive,
        negative=rows.negative,
        seed=study.seed,
        context=context,
    )
    return save_model(model, context.storage, training_end=rows.timeline.clock.format(_training_end(setup))).id


def store_predictions(choice: Choice, holdout: Floats | None, storage: Storage) -> str:
    backtest, study = choice.backtest, choice.backtest.study
    folds, predictions = list(study.folds), [_predictions(choice, fold) for fold in range(len(study.folds))]
    if holdout is not None:
        folds, predictions = [*folds, study.final], [*predictions, holdout]
    rows, counts = np.concatenate([fold.validation for fold in folds]), [len(fold.validation) for fold in folds]
    number = np.repeat(np.arange(1, len(folds) + 1), counts)
    columns = study.rows.keys(rows) | {
        "part": np.where(number > len(backtest.designs), "holdout", "validation"),
        "fold": pd.arrays.IntegerArray(number, number > len(backtest.designs)),
        "target": study.rows.target[rows],
        "prediction": np.concatenate(predictions),
        "baseline": np.repeat([study.training_mean(fold) for fold in folds], counts),
    }
    if study.rows.data.weight:
        columns["weight"] = study.rows.weight[rows]
    roles = Roles(time="time", entity="entity" if study.rows.data.entity else None)
    return storage.save_dataset(pd.DataFrame(columns, copy=False), Annotations(roles=roles)).id


def _predictions(choice: Choice, fold: int) -> Floats:
    backtest, features = choice.backtest, choice.winner.by_fold[fold]
    if features and (backtest.study.metric not in RANK_METRICS or not backtest.study.is_linear):
        return backtest.signal(fold, features)
    fitted = fit_features(backtest.study, backtest.designs[fold], features)
    return fitted.predict(backtest.designs[fold].validation[fitted.columns])


def _training_end(setup: Setup) -> int:
    """Without a holdout the model has learned from every label, the last of which arrives after the last date."""
    if setup.frozen_at != NEVER:
        return setup.frozen_at
    arrivals = setup.study.rows.timeline.label_available
    return max(setup.study.final.start, int(arrivals[arrivals != NEVER].max()))


def _metrics(study: Study) -> list[Metric]:
    metrics: list[Metric] = ["brier", "log_loss", "auc"] if study.rows.is_binary else ["mse", "mae"]
    if study.model.type in ("ridge", "lasso") and study.rows.is_binary:
        metrics.remove("log_loss")
    if study.rows.data.entity:
        metrics.append("rank_ic")
    return list(dict.fromkeys([*metrics, study.metric]))


def _score(study: Study, metric: Metric, fitted: Fitted, design: Floats) -> float | None:
    yardstick = Yardstick.of(metric, study.rows, study.final.validation)
    signal = replace(fitted, is_ranked=metric in RANK_METRICS).signal(design)
    return score_of(metric, yardstick.loss(signal), yardstick.mass)


def count_look(setup: Setup, storage: Storage, **departures: object) -> int:
    """A look is everything that can change the frozen model: the request, and any `departures` from it."""
    request, data = setup.request, setup.request.data
    look = request.model_dump(mode="json", include={"data", "model", "metric", "validation", "search"})
    look["data"]["features"].sort()
    look["search"] |= {"top": None, "seed": None if setup.study.is_linear else request.seed}
    subject = json.dumps([data.dataset_id, data.target, setup.frozen_at])
    return storage.count_look(subject=subject, look=json.dumps(look | departures, sort_keys=True))
