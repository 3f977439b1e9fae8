"""How much of a fingerprint a request asks for."""

from dataclasses import dataclass
from itertools import combinations

from schemas.fingerprint import FingerprintRequest, TopPairs
from workers.fingerprint.dependence import FeaturePair


@dataclass(frozen=True)
class Scope:
    pairs: list[FeaturePair]
    """Positions among the features, the lower first."""
    top: int | None = None
    """Keep only this many of the pairs, the strongest."""
    grid: int | None = None
    background_rows: int | None = None
    by_feature: bool = False
    seed: int = 0

    @classmethod
    def of(cls, request: FingerprintRequest, names: list[str]) -> "Scope":
        top = request.pairs.top if isinstance(request.pairs, TopPairs) else None
        if isinstance(request.pairs, list):
            position = {name: index for index, name in enumerate(names)}
            named = ((position[first], position[second]) for first, second in request.pairs)
            pairs = sorted({(min(pair), max(pair)) for pair in named})
        else:
            pairs = [] if top == 0 else list(combinations(range(len(names)), 2))
        return cls(pairs, top, request.grid, request.background_rows, request.by_feature, request.seed)
