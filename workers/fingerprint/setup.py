"""Checks a request against its dataset and model, and fills in its defaults. The plan and the job share this."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np
import pyarrow.compute as pc

from schemas.data import Data, Label
from schemas.datasets import Dataset
from schemas.estimators import Estimator
from schemas.fingerprint import FingerprintRequest, Scale, StoredModel, TopPairs
from schemas.models import Link, ModelInfo
from schemas.problems import InvalidInput
from workers.fingerprint.costs import Workload, expected_size
from workers.fingerprint.periods import Span, make_periods
from workers.fingerprint.trading import Trading, prepare_trading
from workers.models.alignment import match_columns
from workers.models.costs import fit_seconds
from workers.models.links import AnyLink
from workers.models.model import class_index, response_link
from workers.storage import Storage
from workers.tables.observations import Observations, load_observations
from workers.tables.roles import listed, require_name, resolve_roles


@dataclass(frozen=True)
class Setup:
    request: FingerprintRequest
    """With its defaults filled in."""
    model: ModelInfo | Estimator
    scale: Scale
    link: AnyLink
    """From the model's margins to that scale."""
    rows: Observations
    workload: Workload
    trading: Trading | None
    periods: list[Span]
    notes: list[str]

    @property
    def columns(self) -> int:
        """Of the design that a model is fitted on."""
        return sum(levels or 1 for levels in self.workload.levels)

    def seconds(self, rows: int) -> float:
        """Core-seconds to fit, where the model is not stored, and to fingerprint this many rows."""
        fit = 0.0 if isinstance(self.model, ModelInfo) else fit_seconds(self.model, rows, self.columns)
        return fit + self.workload.seconds(rows)


def prepare(request: FingerprintRequest, storage: Storage, *, with_features: bool = True) -> Setup:
    dataset = storage.dataset(request.data.dataset_id)
    if request.attribution is not None:
        require_name(request.attribution.returns, [c.name for c in dataset.columns], pointer="/attribution/returns")
    model: ModelInfo | Estimator
    if isinstance(request.model, StoredModel):
        model = match_columns(storage.model(request.model.id), dataset, request.data.features)
        data, notes = _stored_roles(request.data, dataset, model)
        # Such a model's classes are its own, and the target may have any number of labels.
        unlabelled = data.model_copy(update={"target": None})
        rows = replace(load_observations(unlabelled, storage, with_features=with_features), data=data)
    else:
        reserved = [request.attribution.returns] if request.attribution else []
        model, (data, notes) = request.model, resolve_roles(request.data, dataset, reserved=reserved)
        rows = load_observations(data, storage, with_features=with_features)
        data = data.model_copy(update={"positive": rows.positive})
        notes += _check_target(model, rows)
    _check_names(request, rows)
    link = model.link if isinstance(model, ModelInfo) else _link(model, rows)
    scale = _scale(request.scale, link, is_classifier=data.positive is not None)
    trading = None
    if request.attribution is not None:
        trading = prepare_trading(request.attribution, rows, storage, walk_forward=not isinstance(model, ModelInfo))
    filled = request.model_copy(update={"data": data, "scale": scale, "attribution": trading and trading.options})
    to_scale = response_link(link, None if scale == "prediction" else scale)
    workload = _workload(filled, model, to_scale, _level_counts(data, dataset, model, storage), rows)
    return Setup(filled, model, scale, to_scale, rows, workload, trading, make_periods(request.by_period, rows), notes)


def _stored_roles(data: Data, dataset: Dataset, model: ModelInfo) -> tuple[Data, list[str]]:
    stated = data.features or model.features
    if absent := sorted(set(model.features).difference(stated)):
        raise InvalidInput(
            f"The model also needs {listed(absent)}. List all its features, or leave out `features`.",
            pointer="/data/features",
        )
    data, _ = resolve_roles(data.model_copy(update={"features": stated}), dataset)
    unused = sorted(set(stated).difference(model.features))
    notes = [f"The model does not read {listed(unused)}, so they have no effects."] if unused else []
    return data.model_copy(update={"features": model.features, "positive": _class(data, model)}), model.notes + notes


def _class(data: Data, model: ModelInfo) -> Label | None:
    if model.classes:
        return model.classes[class_index(model.classes, data.positive, pointer="/data/positive")]
    if data.positive is not None:
        raise InvalidInput("This model is a regression and has no classes. Leave it out.", pointer="/data/positive")
    return None


def _check_target(estimator: Estimator, rows: Observations) -> list[str]:
    if rows.data.target is None:
        raise InvalidInput(
            f"Name the `target` to fit the {estimator.type} model on, or give a stored model's `id`.",
            pointer="/data/target",
        )
    if estimator.type == "logistic" and not rows.is_binary:
        raise InvalidInput("`logistic` needs a target with two labels. Use `ridge`.", pointer="/model/type")
    gaps = np.isnan(rows.target).sum()
    return [f"{gaps:,} rows have no target. They are explained, but the model is not fitted on them."] if gaps else []


def _check_names(request: FingerprintRequest, rows: Observations) -> None:
    names = set(rows.data.features or [])
    for index, pair in enumerate(request.pairs if isinstance(request.pairs, list) else []):
        for place, name in enumerate(pair):
            require_name(name, names, pointer=f"/pairs/{index}/{place}", what="model feature")
        if pair[0] == pair[1]:
            raise InvalidInput(f"A pair needs two features, not `{pair[0]}` twice.", pointer=f"/pairs/{index}")
    if isinstance(request.model, StoredModel) and request.model.trained_until is not None:
        if rows.data.time is None:
            raise InvalidInput("`trained_until` needs each row's date. Name the `time` column.", pointer="/data/time")
        rows.timeline.clock.parse(request.model.trained_until, pointer="/model/trained_until")


def _link(estimator: Estimator, rows: Observations) -> Link:
    return "logistic" if rows.is_binary and estimator.type in ("logistic", "gradient_boosting", "mlp") else "identity"


def _scale(stated: Scale | None, link: Link, *, is_classifier: bool) -> Scale:
    if is_classifier:
        # A forest's margin is already a probability.
        return "probability" if stated in (None, "prediction") or (stated, link) == ("margin", "identity") else stated
    if stated in ("probability", "log_odds") and link != "logistic":
        raise InvalidInput(f"`{stated}` is for classifiers, and this is a regression. Leave it out.", pointer="/scale")
    return stated or "prediction"


def _level_counts(data: Data, dataset: Dataset, model: ModelInfo | Estimator, storage: Storage) -> list[int | None]:
    names = data.features or []
    if isinstance(model, ModelInfo):
        counts = {name: len(levels) + 1 for name, levels in model.categories.items()}
    else:
        text = sorted({column.name for column in dataset.columns if column.type == "text"}.intersection(names))
        table = storage.read_table(dataset.id, text)
        counts = {name: pc.count_distinct(table[name], mode="all").as_py() for name in text}
    return [counts.get(name) for name in names]


def _workload(
    request: FingerprintRequest,
    model: ModelInfo | Estimator,
    link: AnyLink,
    levels: list[int | None],
    rows: Observations,
) -> Workload:
    if isinstance(model, ModelInfo):
        body, size = model.body, model.size
    else:
        body, size = expected_size(model, len(rows), sum(count or 1 for count in levels))
    top = request.pairs.top if isinstance(request.pairs, TopPairs) else None
    return Workload(
        body=body,
        size=size,
        is_additive=link == "identity" and body in ("linear", "trees"),
        is_weighted=bool(np.ptp(rows.weight)),
        levels=levels,
        pairs=len(request.pairs) if isinstance(request.pairs, list) else 0 if top == 0 else comb(len(levels), 2),
        top=top,
        grid=request.grid,
        background_rows=request.background_rows,
    )
