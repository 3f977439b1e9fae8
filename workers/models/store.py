"""Saves and loads models by id."""

from schemas.base import Instant
from schemas.models import ModelInfo
from workers.models.model import Model
from workers.models.packing import describe, pack, unpack
from workers.storage import Storage


def save_model(model: Model, storage: Storage, *, training_end: Instant | None = None) -> ModelInfo:
    """Stores a model that a job fitted. The same model gets the same id."""
    return storage.save_model(pack(model.body), describe(model, "job", training_end=training_end))


def load_model(storage: Storage, model: ModelInfo | str) -> Model:
    """`model` is an id, or a description from `match_columns`, whose feature names the model then takes."""
    info = storage.model(model) if isinstance(model, str) else model
    return unpack(storage.read_model(info.id), info)
