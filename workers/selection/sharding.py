"""Splits work over workers and threads."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from math import ceil

from workers.context import Context

THREADED_SECONDS = 0.03
SHARD_SECONDS = 2.0
MAX_SHARDS = 256

# A worker repeats the preparation to reach a shard, so a shard must be worth many times that.
PREPARATIONS_PER_SHARD = 15


def shard_ranges(items: int, *, seconds: float, preparation: float) -> list[range]:
    """Equal runs of the items, which take `seconds` in all. An even number, so that two workers finish together."""
    count = ceil(seconds / max(SHARD_SECONDS, PREPARATIONS_PER_SHARD * preparation))
    count = max(1, min(count + count % 2 if count > 1 else 1, MAX_SHARDS, items))
    return [range(start, stop) for start, stop in pairwise(items * index // count for index in range(count + 1))]


def threads_if_worthwhile(context: Context, *, seconds: float) -> Context:
    """Little work is mostly Python, for whose lock threads would only queue."""
    return context if seconds > THREADED_SECONDS else replace(context, threads=1)


def progress_spans(seconds: Iterable[float]) -> list[tuple[float, float]]:
    """The share of the progress that each step takes, in order."""
    ends = [0.0]
    for one in seconds:
        ends.append(ends[-1] + one)
    return [(start / (ends[-1] or 1), end / (ends[-1] or 1)) for start, end in pairwise(ends)]
