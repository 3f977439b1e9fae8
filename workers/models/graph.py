"""An ONNX graph, which onnxruntime evaluates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from schemas.problems import InvalidInput
from workers.arrays import Floats

QUIET = 4


@dataclass(frozen=True)
class Input:
    name: str
    dtype: str
    """A NumPy type's name; `object` for text."""
    features: list[int]
    flat: bool
    """Whether its shape is (rows) instead of (rows, features)."""


@dataclass(frozen=True)
class Graph:
    """The margins are the `columns` of one output, times `factor`, plus `shift`."""

    content: bytes
    inputs: list[Input]
    result: str
    columns: list[int]
    operations: int
    one_row: bool = False
    """Whether the graph was exported for one row at a time."""
    factor: float = 1.0
    shift: float = 0.0

    @property
    def outputs(self) -> int:
        return len(self.columns)

    def margins(self, values: Floats, labels: Mapping[int, Sequence[str]] | None = None) -> Floats:
        """`labels` are the levels of the text features, by position."""
        margins = self.run(values, labels or {})[self.columns]
        if not np.isfinite(margins).all():
            raise InvalidInput(
                "The ONNX model predicts NaN or infinity for some values of its features. "
                "Give the features as in training, or export it so that it is defined for any mix of their values."
            )
        return margins * self.factor + self.shift

    def run(self, values: Floats, labels: Mapping[int, Sequence[str]]) -> Floats:
        """Every column of the output, shape (columns, rows)."""
        if self.one_row and values.shape[1] > 1:
            return np.hstack([self.run(row[:, None], labels) for row in values.T])
        feed = {entry.name: _tensor(entry, values, labels) for entry in self.inputs}
        try:
            result = _session(self.content).run([self.result], feed)[0]
            return np.asarray(result, dtype=np.float64).reshape(values.shape[1], -1).T
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InvalidInput(f"onnxruntime cannot evaluate the model: {str(error)[:500]}") from None

    def keep_outputs(self, outputs: list[int]) -> Self:
        return replace(self, columns=[self.columns[output] for output in outputs])

    def rescaled(self, factor: float, shift: float = 0.0) -> Self:
        return replace(self, factor=self.factor * factor, shift=self.shift * factor + shift)


def _tensor(entry: Input, values: Floats, labels: Mapping[int, Sequence[str]]) -> NDArray[Any]:
    if entry.dtype == "object":
        texts = [np.array(labels[index], dtype=object)[values[index].astype(np.int64)] for index in entry.features]
        tensor = np.stack(texts, axis=1)
    else:
        numbers = values[entry.features].T
        with np.errstate(invalid="ignore", over="ignore"):
            tensor = np.ascontiguousarray(numbers, dtype=entry.dtype)
        if tensor.dtype.kind != "f" and (tensor != numbers).any():
            raise InvalidInput(
                f"The ONNX model's input `{entry.name}` is {entry.dtype}, which cannot hold these values."
            )
    return tensor[:, 0] if entry.flat else tensor


@lru_cache(maxsize=1)
def _session(content: bytes) -> Any:
    import onnxruntime  # an optional dependency

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = QUIET
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
