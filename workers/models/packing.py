"""A model in storage: its description, and its body as an .npz file of plain arrays with a JSON header."""

import io
import json
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schemas.models import BodyKind, ModelDescription, ModelSize, Source
from workers.models.dense import Design, Linear, Network
from workers.models.graph import Graph, Input
from workers.models.model import Body, Model
from workers.models.trees import LEAF, Trees

VERSION = 1

_KINDS: dict[type[Body], BodyKind] = {Linear: "linear", Trees: "trees", Network: "network", Graph: "onnx"}

Arrays = dict[str, NDArray[Any]]


def describe(model: Model, source: Source, **details: Any) -> ModelDescription:
    return ModelDescription(
        features=model.features,
        categories=dict(model.levels),
        needs_value=list(model.needs_value),
        needs_known_level=list(model.needs_known_level),
        body=_KINDS[type(model.body)],
        link=model.link,
        classes=list(model.classes),
        size=_size(model.body),
        source=source,
        **details,
    )


def pack(body: Body) -> bytes:
    header, arrays = _parts(body)
    file = io.BytesIO()
    text = json.dumps({"version": VERSION, **header}).encode()
    np.savez(file, allow_pickle=False, header=np.frombuffer(text, dtype=np.uint8), **arrays)
    return file.getvalue()


def unpack(payload: bytes, description: ModelDescription) -> Model:
    with np.load(io.BytesIO(payload), allow_pickle=False) as file:
        arrays = dict(file)
    header = json.loads(arrays.pop("header").tobytes())
    if header.pop("version") > VERSION:
        raise ValueError("This model was stored by a later release. Upgrade signalprint.")
    return Model(
        description.features,
        _body(description.body, header, arrays),
        description.link,
        description.classes,
        description.categories,
        description.needs_value,
        description.needs_known_level,
    )


def _parts(body: Body) -> tuple[dict[str, Any], Arrays]:
    match body:
        case Trees():
            return {}, vars(body)
        case Linear():
            return {}, {**vars(body.design), "weights": body.weights, "intercept": body.intercept}
        case Network():
            weights = {f"weights_{layer}": array for layer, array in enumerate(body.weights)}
            biases = {f"biases_{layer}": array for layer, array in enumerate(body.biases)}
            return {"activations": body.activations}, {**vars(body.design), **weights, **biases}
        case Graph():
            header = asdict(body)
            return header, {"content": np.frombuffer(header.pop("content"), dtype=np.uint8)}


def _body(kind: BodyKind, header: dict[str, Any], arrays: Arrays) -> Body:
    if kind == "trees":
        return Trees(**arrays)
    if kind == "onnx":
        return Graph(arrays["content"].tobytes(), [Input(**entry) for entry in header.pop("inputs")], **header)
    design = Design(**{field.name: arrays[field.name] for field in fields(Design)})
    if kind == "linear":
        return Linear(design, arrays["weights"], arrays["intercept"])
    layers = range(len(header["activations"]) + 1)
    weights, biases = ([arrays[f"{part}_{layer}"] for layer in layers] for part in ("weights", "biases"))
    return Network(design, weights, biases, header["activations"])


def _size(body: Body) -> ModelSize:
    if isinstance(body, Graph):
        return ModelSize(outputs=body.outputs, operations=body.operations)
    if isinstance(body, Trees):
        trees, depths = len(body.output), body.depths()[body.feature == LEAF]
        operations = round(trees * depths.mean())
        return ModelSize(
            outputs=body.outputs, trees=trees, leaves=len(depths), depth=depths.max(), operations=operations
        )
    weights = body.weights if isinstance(body, Network) else [body.weights]
    layers = [len(body.design.source), *map(len, weights)]
    return ModelSize(outputs=body.outputs, layers=layers, operations=sum(layer.size for layer in weights))
