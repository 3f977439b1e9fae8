"""From tables, files and fitted models to a request that holds their ids."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from signalprint.client.fields import DataFields, Json, column_name
from signalprint.client.resources import Dataset, Model
from signalprint.client.results import FeaturesResult, SelectionResult

if TYPE_CHECKING:
    from signalprint.client.client import Client

_COLUMN_ROLES = ("time", "entity", "target", "weight", "label_available")


def is_id(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[0-9a-f]{32}", value) is not None


def nested(kind: str, data: Any, fields: Json) -> dict[str, Any]:
    """A method's arguments in the shape of a request."""
    if kind == "features":
        return {"kind": kind, "sources": data if isinstance(data, list | tuple) else [data], **fields}
    in_data = {name: value for name, value in fields.items() if name in DataFields.__annotations__}
    others = {name: value for name, value in fields.items() if name not in in_data}
    return {"kind": kind, "data": _data(data, in_data), **others}


def with_ids(client: "Client", request: Json) -> dict[str, Any]:
    """Uploads each table and model that stands where its id belongs."""
    done = dict(request)
    data = request.get("data", {})
    if request.get("model") is not None:
        done["model"] = _model(client, request["model"], data, kind=request["kind"])
    if "data" in request:
        done["data"] = _with_dataset(client, data)
    for name in ("sources", "rebuilds"):
        if isinstance(request.get(name), list | tuple):
            done[name] = [_with_dataset(client, entry, read=data.get("read")) for entry in request[name]]
    return done


def _with_dataset(client: "Client", entry: Any, *, read: Json | None = None) -> dict[str, Any]:
    """`entry` is a table, or an object that has one as `dataset`, perhaps with its `read` options."""
    is_object = isinstance(entry, Mapping) and not isinstance(entry, Dataset | FeaturesResult)
    fields = dict(entry) if is_object else {"dataset": entry}
    if fields.get("read") and is_id(fields.get("dataset")):
        raise ValueError("A stored dataset has been read already. Give the read options with its file instead.")
    options = fields.pop("read", read) or {}
    if "dataset" in fields:
        fields["dataset"] = _dataset_id(client, fields["dataset"], options)
    return fields


def _dataset_id(client: "Client", table: Any, read: Json) -> str:
    if isinstance(table, Dataset):
        return table.id
    if isinstance(table, FeaturesResult):
        return table.dataset
    return table if is_id(table) else client.upload_dataset(table, **read)


def _data(data: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The table with its roles, in the names that its columns get."""
    roles = dict(given)
    for role in _COLUMN_ROLES:
        if roles.get(role) is not None:
            roles[role] = column_name(roles[role])
    if roles.get("features") is not None:
        names = [roles["features"]] if isinstance(roles["features"], str) else roles["features"]
        roles["features"] = [column_name(name) for name in names]
    if _is_frame(data):
        from signalprint.client.frames import frame_data

        return frame_data(data, roles)
    return {"dataset": data, **roles}


def model_reference(model: Any) -> Json:
    """A request's `model`: a type to fit, or the `id` of a model, which may still be a file or a fitted object."""
    if isinstance(model, SelectionResult):
        return {"id": model.model}
    if isinstance(model, Model):
        return {"id": model.id}
    if isinstance(model, Mapping):
        return model
    is_type = isinstance(model, str) and model.isidentifier() and not is_id(model)
    return {"type": model} if is_type else {"id": model}


def _model(client: "Client", model: Any, data: Json, *, kind: str) -> Json:
    reference = model_reference(model)
    if "id" not in reference or is_id(reference["id"]):
        return reference
    if kind != "fingerprint":
        raise ValueError('This job fits its own models. Give a type, such as "ridge" or {"type": "ridge", "alpha": 1}.')
    return {**reference, "id": client.upload_model(reference["id"], sample=_sample(reference["id"], data))}


def _sample(model: Any, data: Json) -> Any:
    """Rows that a fitted model can predict here, for the service to reproduce. A file cannot predict."""
    if not _is_frame(data.get("dataset")) or not hasattr(model, "predict"):
        return None
    from signalprint.client.frames import feature_columns

    return feature_columns(data["dataset"], data.get("features"))


def _is_frame(value: object) -> bool:
    """A DataFrame, Series or array, told without importing pandas."""
    return hasattr(value, "ndim")
