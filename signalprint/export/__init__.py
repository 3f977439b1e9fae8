"""Writes a trained model as the body of `POST /v1/models`, without pickling it."""

from signalprint.export.document import export_model

__all__ = ["export_model"]
