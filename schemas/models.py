"""A stored model."""

from schemas.base import Answer, Id


class ModelDescription(Answer):
    features: list[str]


class ModelInfo(ModelDescription):
    id: Id
