"""Least squares, one column at a time, accurate enough to tell an exact relation from a close one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import int64
from scipy import special

from workers.arrays import Floats, Positions
from workers.kernels import kernel, reads, writes

# A column of which less than this is left, once the others are taken out, adds only round-off.
DEPENDENT = 1e-12


@kernel(writes("float64", 2), writes("float64"), int64, fast_math=True)
def orthonormalize(columns: Floats, response: Floats, done: int) -> None:
    """Modified Gram-Schmidt on the rows of `columns` after the first `done`, which also takes them out of `response`.

    A second pass keeps nearly collinear columns orthogonal. A dependent column becomes zeros.
    """
    for index in range(done, len(columns)):
        column = columns[index]
        before = after = along = 0.0
        for row in range(len(column)):
            before += column[row] * column[row]
        for turn in range(2 * index):
            earlier = columns[turn % index]
            overlap = 0.0
            for row in range(len(column)):
                overlap += earlier[row] * column[row]
            for row in range(len(column)):
                column[row] -= overlap * earlier[row]
        for row in range(len(column)):
            after += column[row] * column[row]
            along += column[row] * response[row]
        scale = after**-0.5 if after > DEPENDENT**2 * before else 0.0
        for row in range(len(column)):
            column[row] *= scale
            response[row] -= along * scale * column[row]


@kernel(reads("float64"), reads("int64"), reads("float64", 2), writes("float64", 2), fast_math=True)
def slide(series: Floats, starts: Positions, columns: Floats, products: Floats) -> None:
    """Adds the product of each column with each shift of a series, and in the last row each shift's own square.

    Shift k is `series[starts + k]`. Reading the series in place keeps it in the cache, where a matrix of shifts
    would not fit.
    """
    width = products.shape[1]
    squares = products[-1]
    for row in range(len(starts)):
        window = series[starts[row] : starts[row] + width]
        for shift in range(width):
            squares[shift] += window[shift] * window[shift]
        for index in range(len(columns)):
            weight, sums = columns[index, row], products[index]
            for shift in range(width):
                sums[shift] += weight * window[shift]


@dataclass(frozen=True)
class Fit:
    """A regression with an intercept. Columns have shape (columns, rows)."""

    basis: Floats
    residual: Floats

    @classmethod
    def of(cls, response: Floats, columns: Floats) -> "Fit":
        basis = np.empty((len(columns) + 1, len(response)))
        basis[0], basis[1:] = 1.0, columns
        residual = np.array(response, dtype=np.float64)
        orthonormalize(basis, residual, 0)
        return cls(basis, residual)

    def plus(self, columns: Floats) -> "Fit":
        basis, residual = np.ascontiguousarray(np.vstack([self.basis, columns])), self.residual.copy()
        orthonormalize(basis, residual, len(self.basis))
        return Fit(basis, residual)

    @cached_property
    def error(self) -> float:
        """The root mean square of the residual."""
        return float(np.sqrt(self.residual @ self.residual / len(self.residual)))

    @property
    def freedom(self) -> int:
        return len(self.residual) - len(self.basis)

    def chance_beside(self, smaller: "Fit", independent_rows: float) -> float:
        """The F test of the columns that this fit adds, counted on as many rows as are independent."""
        freedom = independent_rows * self.freedom / len(self.residual)
        unexplained = min((self.error / smaller.error) ** 2, 1.0)
        return float(special.betainc(freedom / 2, (smaller.freedom - self.freedom) / 2, unexplained))

    def gains(self, candidates: Floats) -> Floats:
        """The share of the residual's variance that each candidate would explain."""
        sizes = np.einsum("ij,ij->i", candidates, candidates)
        return self._gains(sizes, self.basis @ candidates.T, candidates @ self.residual)

    def shift_gains(self, series: Floats, starts: Positions, count: int) -> Floats:
        """The gains of the candidates `series[starts + k]`, for each k below `count`."""
        products = np.zeros((len(self.basis) + 2, count))
        slide(series, starts, np.vstack([self.basis, self.residual]), products)
        return self._gains(products[-1], products[:-2], products[-2])

    def _gains(self, sizes: Floats, overlaps: Floats, alongs: Floats) -> Floats:
        left = sizes - np.square(overlaps).sum(axis=0)
        explained = np.square(alongs) / np.where(left > 1e-11 * sizes, left, np.inf)
        gains: Floats = np.minimum(explained / (self.residual @ self.residual or 1.0), 1.0)
        return gains


def coefficients(response: Floats, columns: Floats) -> tuple[float, Floats]:
    """The intercept and the slopes."""
    means = columns.mean(axis=1)
    centred = columns - means[:, None]
    scales = np.linalg.norm(centred, axis=1)
    scales[scales == 0] = 1.0
    slopes = np.linalg.lstsq(centred.T / scales, response - response.mean(), rcond=1e-15)[0] / scales
    return float(response.mean() - slopes @ means), slopes


def bulk(residual: Floats) -> float:
    """The sum of squares without its largest twentieth, which one crash cannot decide."""
    kept = len(residual) - max(len(residual) // 20, 1)
    return float(np.partition(np.square(residual), kept)[:kept].sum())
