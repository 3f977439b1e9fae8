"""Which part of the prediction earns the portfolio's return."""

from contextlib import suppress
from math import ceil

import numpy as np

from schemas.estimators import Estimator
from schemas.fingerprint import AttributionResult, DatedReturn, StoredModel
from schemas.models import ModelInfo
from schemas.problems import InvalidInput
from workers.arrays import Floats, Integers, Mask, Positions
from workers.context import Context, ShardResult
from workers.fingerprint.decomposition import decompose
from workers.fingerprint.dependence import Table
from workers.fingerprint.performance import STEPS, Backtest
from workers.fingerprint.scope import Scope
from workers.fingerprint.setup import Setup
from workers.fingerprint.trading import Trading
from workers.models.fitting import fit_model
from workers.models.model import Model, response
from workers.tables.clock import Clock
from workers.tables.folds import Fold

_SHARD_SECONDS = 2.0


def fitted(estimator: Estimator, setup: Setup, train: Positions, context: Context) -> Model:
    rows = setup.rows.take(train)
    model = fit_model(
        estimator,
        rows.features,
        rows.target,
        rows.weight,
        positive=rows.positive,
        seed=setup.request.seed,
        context=context,
    )
    return on_scale(model, setup)


def on_scale(model: Model, setup: Setup) -> Model:
    return response(
        model, label=setup.request.data.positive, scale=None if setup.scale == "prediction" else setup.scale
    )


def walk_forward(
    estimator: Estimator, setup: Setup, folds: list[Fold], scope: Scope, context: Context
) -> tuple[Floats, bool]:
    """The four steps' forecasts for the folds' validation rows, and whether they are exact."""
    seconds = sum(setup.seconds(len(fold.train)) for fold in folds)
    shards = np.array_split(np.arange(len(folds)), min(len(folds), ceil(seconds / _SHARD_SECONDS)))

    def one(index: int, part: Context) -> tuple[Floats, bool]:
        try:
            return _fold_forecasts(estimator, setup, folds[index], scope, part)
        except InvalidInput as error:
            start = setup.rows.timeline.clock.format(folds[index].start)
            detail = f"Fold {index + 1} (from {start}): {error.detail}"
            raise InvalidInput(detail, pointer="/attribution/validation/folds") from None

    def shard(index: int, part: Context) -> ShardResult:
        if len(shards[index]) == 1:
            found = [one(shards[index][0], part)]
        else:
            found = part.map(lambda fold: one(fold, part.serial()), shards[index].tolist())
        return {"forecasts": np.hstack([steps for steps, _ in found]), "exact": np.array([exact for _, exact in found])}

    results = list(context.scatter("folds", len(shards), shard))
    return np.hstack([result["forecasts"] for result in results]), all(result["exact"].all() for result in results)


def _fold_forecasts(
    estimator: Estimator, setup: Setup, fold: Fold, scope: Scope, context: Context
) -> tuple[Floats, bool]:
    model = fitted(estimator, setup, fold.train, context.part(0, 0.5))
    features = setup.rows.features.take(np.concatenate([fold.train, fold.validation]))
    weight = np.append(setup.rows.weight[fold.train], np.zeros(len(fold.validation)))
    parts = decompose(model, Table(features, weight, known=len(fold.train)), scope, context.part(0.5, 1))
    return parts.steps()[:, len(fold.train) :], parts.dependence.accuracy() is None


def attribute(setup: Setup, trading: Trading, forecasts: Floats, *, exact: bool) -> tuple[AttributionResult, list[str]]:
    """`forecasts` has shape (steps, traded rows)."""
    clock, per_year = setup.rows.timeline.clock, trading.options.periods_per_year or 1.0
    neutral = 0.5 if setup.scale == "probability" else 0.0
    backtest = Backtest.of(forecasts, trading.book, trading.returns, trading.options, neutral=neutral)
    in_sample = _in_sample(setup, trading.dates)
    columns = {
        "time": clock.format_all(trading.dates),
        **dict(zip(STEPS, backtest.effects.tolist(), strict=True)),
        "total": backtest.returns[-1].tolist(),
        "turnover": backtest.turnover[-1].tolist(),
        "cost": backtest.cost[-1].tolist(),
        "in_sample": [None] * len(trading.dates) if in_sample is None else in_sample.tolist(),
    }
    result = AttributionResult(
        series=[DatedReturn(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)],
        summary=backtest.summary(per_year),
        out_of_sample=None if in_sample is None or in_sample.all() else backtest.on(~in_sample).summary(per_year),
        walk_forward=bool(trading.folds),
        folds=[fold.summary(clock) for fold in trading.folds],
        periods_per_year=per_year,
        exact=exact,
    )
    estimated = [] if exact else ["The attribution's total is exact; its split rests on estimated partial dependence."]
    return result, [*trading.notes, _sample_note(trading, in_sample), *estimated]


def _in_sample(setup: Setup, dates: Integers) -> Mask | None:
    stated, clock = setup.request.model, setup.rows.timeline.clock
    if not isinstance(stated, StoredModel) or not isinstance(setup.model, ModelInfo):
        return np.zeros(len(dates), dtype=bool)
    marks = []
    if stated.trained_until is not None:
        marks.append(dates <= _last_tick(stated.trained_until, clock))
    if setup.model.training_end is not None:
        # A model frozen on a table that counts time in another way says nothing about these dates.
        with suppress(InvalidInput):
            marks.append(dates < clock.parse(setup.model.training_end, pointer=""))
    return np.any(marks, axis=0) if marks else None


def _last_tick(instant: int | str, clock: Clock) -> int:
    """A month or a day with no time of day stands for the whole of it."""
    tick, pointer = clock.parse(instant, pointer="/model/trained_until"), "/model/trained_until"
    length = {len("2020-01"): "P1M", len("2020-01-31"): "P1D"}.get(len(instant)) if isinstance(instant, str) else None
    return int(clock.add(np.array([tick]), length, pointer=pointer)[0]) - 1 if length else tick


def _sample_note(trading: Trading, in_sample: Mask | None) -> str:
    if trading.folds:
        return (
            "The attribution is walk-forward: each fold's model and partial dependence come from its training rows. "
            "The effects and components are those of one model fitted on all the rows."
        )
    if in_sample is None:
        marking = "Any of the returns may be in sample, which flatters them. Set `model.trained_until` to mark them."
    else:
        marking = f"{in_sample.sum():,} of the {len(in_sample):,} dates are in sample; `out_of_sample` leaves them out."
    return f"{marking} A stored model's prediction is split into parts with the features of all dates."
