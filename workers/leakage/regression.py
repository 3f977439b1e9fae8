"""Least squares, one column at a time, accurate enough to tell an exact relation from a close one."""

from dataclasses import dataclass

import numpy as np

from workers.arrays import Floats
from workers.kernels import kernel, writes

# A column of which less than this is left, once the others are taken out, adds only round-off.
DEPENDENT = 1e-12


@kernel(writes("float64", 2), writes("float64"), fast_math=True)
def orthonormalize(columns: Floats, response: Floats) -> None:
    """Modified Gram-Schmidt on the rows of `columns`, which also takes them out of `response`.

    A second pass keeps nearly collinear columns orthogonal. A dependent column becomes zeros.
    """
    for index in range(len(columns)):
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
        orthonormalize(basis, residual)
        return cls(basis, residual)

    def plus(self, columns: Floats) -> "Fit":
        return Fit.of(self.residual, np.vstack([self.basis[1:], columns]))

    @property
    def error(self) -> float:
        """The root mean square of the residual."""
        return float(np.sqrt(self.residual @ self.residual / len(self.residual)))

    @property
    def freedom(self) -> int:
        return len(self.residual) - len(self.basis)

    def gains(self, candidates: Floats) -> Floats:
        """The share of the residual's variance that each candidate would explain."""
        sizes = np.einsum("ij,ij->i", candidates, candidates)
        left = sizes - np.square(self.basis @ candidates.T).sum(axis=0)
        explained = np.square(candidates @ self.residual) / np.where(left > 1e-11 * sizes, left, np.inf)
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
