"""Splits work over workers and threads."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from workers.context import Context

THREADED_SECONDS = 0.03

# Short shards keep one worker from idling while another finishes the last.
SHARD_SECONDS = 1.0
MAX_SHARDS = 256

# A worker repeats the preparation to reach a shard, so a shard must be worth many times that.
PREPARATIONS_PER_SHARD = 15
REPLAYS_PER_STAGE = 6


def shard_ranges(items: int, *, seconds: float, preparation: float, fewest: int = 1) -> list[range]:
    """Equal runs of the items, which take `seconds` in all. An even number, so that two workers finish together."""
    count = max(fewest, int(seconds / max(SHARD_SECONDS, PREPARATIONS_PER_SHARD * preparation)))
    count = max(1, min(count + count % 2 if count > 1 else 1, MAX_SHARDS, items))
    return [range(start, stop) for start, stop in pairwise(items * index // count for index in range(count + 1))]


def stage_ranges(items: int, *, seconds: float, whole: float, preparation: float, replayed: float) -> list[range]:
    """The shards of one stage of a search that takes `whole` seconds.

    A stage that ran in one piece is replayed on the way to each later stage's shards, and these took `replayed`. So a
    long search splits even its short stages, which stores them, but never one that the replay would outweigh.
    """
    if whole < 2 * SHARD_SECONDS or seconds < max(SHARD_SECONDS / 4, REPLAYS_PER_STAGE * (preparation + replayed)):
        return [range(items)]
    return shard_ranges(items, seconds=seconds, preparation=preparation, fewest=2)


def threads_if_worthwhile(context: Context, *, seconds: float) -> Context:
    """Little work is mostly Python, for whose lock threads would only queue."""
    return context if seconds > THREADED_SECONDS else replace(context, threads=1)


def progress_spans(seconds: Iterable[float]) -> list[tuple[float, float]]:
    """The share of the progress that each step takes, in order."""
    ends = [0.0]
    for one in seconds:
        ends.append(ends[-1] + one)
    return [(start / (ends[-1] or 1), end / (ends[-1] or 1)) for start, end in pairwise(ends)]
