"""Walks rows down trees, fast."""

from workers.arrays import Floats
from workers.models.trees import Trees


class Walker:
    def __init__(self, trees: Trees) -> None:
        self._trees = trees

    def margins(self, values: Floats) -> Floats:
        return self._trees.margins(values)
