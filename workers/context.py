"""What an analysis is handed besides its request."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

from numpy.typing import NDArray

from schemas.base import JobRequest, Provenance
from workers.storage import Storage

Item = TypeVar("Item")
Value = TypeVar("Value")

# Plain numeric arrays, because a shard's result is stored without pickling.
ShardResult = dict[str, NDArray[Any]]
Shard = Callable[[int, "Context"], ShardResult]
Scatter = Callable[[str, int, Shard, "Context"], Iterable[ShardResult]]

_LIBRARIES = ("signalprint", "numpy", "pandas", "numba", "scikit-learn", "lightgbm")


def scatter_here(stage: str, count: int, shard: Shard, context: "Context") -> Iterator[ShardResult]:
    return (shard(index, context.part(index / count, (index + 1) / count)) for index in range(count))


@dataclass(frozen=True)
class Context:
    storage: Storage
    threads: int = 1
    progress: Callable[[float], None] = lambda fraction: None
    """Takes the share of the work that is done, from 0 to 1."""
    scatterer: Scatter = scatter_here
    span: tuple[float, float] = (0.0, 1.0)
    """The part of the whole job's progress that this context covers."""

    def part(self, start: float, end: float) -> "Context":
        """The context of a step that takes the progress from `start` to `end`."""
        first, last = self.span
        return replace(
            self,
            progress=lambda fraction: self.progress(start + fraction * (end - start)),
            span=(first + start * (last - first), first + end * (last - first)),
        )

    def serial(self) -> "Context":
        """The context of one item of `map`, which already has the threads and reports the progress."""
        return Context(self.storage)

    def map(self, function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        """`function` of each item, in order, on the job's threads. Moves the progress as items finish."""
        pending = list(items)
        values = []
        with ThreadPoolExecutor(self.threads) as pool:
            mapper = pool.map if self.threads > 1 and len(pending) > 1 else map
            for value in mapper(function, pending):
                values.append(value)
                self.progress(len(values) / len(pending))
        return values

    def scatter(self, stage: str, count: int, shard: Shard) -> Iterable[ShardResult]:
        """`shard(index, context)` for each index below `count`, in order, on whichever workers are free.

        Another worker reaches a shard by running the analysis from its start, with earlier stages read from storage.
        So what precedes this call must be deterministic and cheap beside a shard, `stage` must be unique within the
        job, and `count` must follow from the request and the data alone. A single shard runs in place.
        """
        scatter = self.scatterer if count > 1 else scatter_here
        return scatter(stage, count, shard, replace(self, scatterer=scatter_here))


def provenance(request: JobRequest) -> Provenance:
    """Where a result came from. `request` has its defaults filled in."""
    return Provenance(
        request=request.model_dump(mode="json"),
        datasets=request.dataset_ids(),
        models=request.model_ids(),
        seed=getattr(request, "seed", None),
        versions=_versions(),
    )


@cache
def _versions() -> dict[str, str]:
    return {library: version(library) for library in _LIBRARIES}
