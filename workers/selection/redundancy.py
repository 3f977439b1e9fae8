"""Which features say the same thing, and how many independent ones there are."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from schemas.selection import Redundancy
from workers.arrays import Floats, Integers
from workers.selection.design import FoldDesign
from workers.selection.study import Study
from workers.selection.units import FeatureSet

REDUNDANT_CORRELATION = 0.9

# A direction whose variance is below this share of the largest does not count towards the rank.
RANK_SHARE = 1e-12

BLOCK_CELLS = 2**22


def redundancy_report(study: Study, design: FoldDesign, features: FeatureSet) -> Redundancy:
    columns = design.columns(features)
    values, owner = design.train[columns], design.encoding.source[columns]
    values *= np.sqrt(design.weight)
    norms = np.sqrt(np.einsum("ij,ij->i", values, values))
    values /= np.where(norms > 0, norms, np.inf)[:, None]
    variances = np.linalg.eigvalsh(values @ values.T if len(values) <= values.shape[1] else values.T @ values)
    clusters: dict[int, list[int]] = {}
    for feature, label in zip(features, _components(values, owner)[list(features)].tolist(), strict=True):
        clusters.setdefault(label, []).append(feature)
    return Redundancy(
        columns=len(columns),
        rank=int(np.sum(variances > RANK_SHARE * variances[-1])),
        clusters=[study.names(tuple(members)) for members in clusters.values() if len(members) > 1],
        constant=study.names(tuple(np.setdiff1d(owner, owner[norms > 0]).tolist())),
    )


def _components(values: Floats, owner: Integers) -> Integers:
    """A label for each feature, shared by those that a chain of close columns links. `values` have norm 1."""
    labels, block = np.arange(owner[-1] + 1), max(1, BLOCK_CELLS // len(values))
    for start in range(0, len(values), block):
        one, other = np.nonzero(np.abs(values[start : start + block] @ values[start:].T) >= REDUNDANT_CORRELATION)
        ends = labels[owner[start + one]], labels[owner[start + other]]
        if np.any(ends[0] != ends[1]):
            links = coo_array((np.ones(len(one), dtype=bool), ends), shape=(len(labels), len(labels)))
            labels = connected_components(links, directed=False)[1][labels]
    return labels
