"""What reading a model file gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from schemas.models import Source
from workers.models.model import Model

CODES_NOTE = "The file holds no labels for the category `{}`, so its column must hold the codes used in training."


@dataclass(frozen=True)
class Imported:
    model: Model
    source: Source
    named: bool = True
    """False if the features' names are only placeholders."""
    notes: Sequence[str] = ()
    checked_rows: int = 0


def class_numbers(outputs: int) -> list[int]:
    """The classes of a file that holds no labels."""
    return list(range(max(outputs, 2)))
