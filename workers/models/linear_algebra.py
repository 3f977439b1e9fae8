"""Small dense solves for the linear models' kernels.

Matrices are work arrays, larger than needed; `size` says how much of them is in use. Rows are addressed by index and
never sliced, because a slice costs a reference count, which is dearer than the arithmetic here.
"""

import math

from workers.arrays import Floats
from workers.kernels import bare_step

# A pivot this small beside its diagonal is round-off: the column depends on the earlier ones.
PIVOT_FLOOR = 1e-15


@bare_step
def extend_cholesky(factor: Floats, first: int, size: int) -> None:
    """Factors rows `first` to `size` of a lower triangle in place. The diagonal holds reciprocals."""
    for row in range(first, size):
        diagonal = pivot = factor[row, row]
        for column in range(row):
            value = factor[row, column]
            for inner in range(column):
                value -= factor[row, inner] * factor[column, inner]
            value *= factor[column, column]
            factor[row, column] = value
            pivot -= value * value
        factor[row, row] = 1.0 / math.sqrt(max(pivot, PIVOT_FLOOR * diagonal, 1e-300))


@bare_step
def solve_lower(factor: Floats, vector: Floats, first: int, size: int) -> None:
    """Forward substitution in place; the entries before `first` are already solved."""
    for row in range(first, size):
        value = vector[row]
        for column in range(row):
            value -= factor[row, column] * vector[column]
        vector[row] = value * factor[row, row]


@bare_step
def solve_upper(factor: Floats, vector: Floats, solution: Floats, size: int) -> None:
    """Back substitution with the factor's transpose."""
    for row in range(size - 1, -1, -1):
        value = vector[row]
        for later in range(row + 1, size):
            value -= factor[later, row] * solution[later]
        solution[row] = value * factor[row, row]
