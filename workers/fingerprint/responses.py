"""The links, as a kernel that turns many rows' margins into the weighted sum of their predictions."""

import numba
import numpy as np

from workers.arrays import Floats
from workers.kernels import kernel, reads, writes
from workers.models.exponential import exp
from workers.models.links import PROBABILITY_FLOOR, AnyLink

LINKS: tuple[AnyLink, ...] = ("identity", "logistic", "exp", "logit", "softmax", "softmax_logit")
_IDENTITY, _LOGISTIC, _EXP, _LOGIT, _SOFTMAX, _SOFTMAX_LOGIT = range(len(LINKS))


@kernel(numba.int64, writes("float64", 2), reads("float64"), fast_math=True, allocates=False)
def weighted_response(link: int, margins: Floats, weight: Floats) -> float:
    """`margins` has shape (outputs, rows), and is overwritten."""
    total, rows = 0.0, len(weight)
    if link == _IDENTITY:
        for row in range(rows):
            total += weight[row] * margins[0, row]
    elif link == _LOGISTIC:
        for row in range(rows):
            total += weight[row] / (1.0 + exp(-margins[0, row]))
    elif link == _EXP:
        for row in range(rows):
            total += weight[row] * exp(margins[0, row])
    elif link == _LOGIT:
        for row in range(rows):
            probability = min(max(margins[0, row], PROBABILITY_FLOOR), 1 - PROBABILITY_FLOOR)
            total += weight[row] * np.log(probability / (1 - probability))
    else:
        # The odds against the class gather in the second output.
        for row in range(rows):
            margins[1, row] = exp(margins[1, row] - margins[0, row])
        for output in range(2, len(margins)):
            for row in range(rows):
                margins[1, row] += exp(margins[output, row] - margins[0, row])
        for row in range(rows if link == _SOFTMAX else 0):
            total += weight[row] / (1 + margins[1, row])
        for row in range(rows if link == _SOFTMAX_LOGIT else 0):
            total -= weight[row] * np.log(margins[1, row])
    return total
