"""Runs one order: an analysis up to its result or its next stage of shards, or one of those shards."""

import io
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import structlog

from schemas.problems import Problem, Refusal, TryLater
from workers.context import Context, Shard, ShardResult
from workers.files import Files
from workers.jobs.messages import Done, Failed, Order, Outcome, Postponed, Split
from workers.jobs.records import result_file
from workers.kinds import REQUESTS, analysis
from workers.storage import Storage, content_id

log = structlog.get_logger()

STORAGE_RETRY_SECONDS = 1


@dataclass
class _Stage(BaseException):
    """Unwinds an analysis at a stage whose shards are not computed yet. No `except Exception` may stop it."""

    name: str
    count: int
    shard: Shard
    context: Context


class Executor:
    def __init__(self, files: Files, *, threads: int) -> None:
        self._files = files
        self._threads = threads
        self._stages: dict[tuple[str, int], _Stage] = {}

    def forget(self) -> None:
        """Frees the arrays kept for a stage's next shard."""
        self._stages.clear()

    def execute(self, order: Order, progress: Callable[[float], None]) -> Outcome:
        try:
            return self._execute(order, progress)
        except TryLater:
            log.warning("storage unavailable", exc_info=True)
            time.sleep(STORAGE_RETRY_SECONDS)
            return Postponed()
        except Refusal as refusal:
            return Failed(problem=refusal.problem())
        except MemoryError:
            return Failed(problem=Problem.of(422, "The job ran out of memory. Use fewer rows or features."))
        except Exception as error:
            log.exception("analysis failed")
            detail = f"The analysis hit a fault of the service ({type(error).__name__}). Its log has the place."
            return Failed(problem=Problem.of(500, detail))

    def _execute(self, order: Order, progress: Callable[[float], None]) -> Outcome:
        if order.shard is None:
            stage = self._run_analysis(order, progress)
            return Done() if stage is None else _split(stage)
        stage = self._stages.get(_stage_key(order)) or self._run_analysis(order, lambda fraction: None)
        assert stage is not None, "the analysis did not reach the stage that it split at before"
        arrays = stage.shard(order.shard, replace(stage.context, progress=progress))
        np.savez(archive := io.BytesIO(), allow_pickle=False, **arrays)
        self._files.write(_shard_file(order, stage.name, order.shard), archive.getvalue())
        return Done()

    def _run_analysis(self, order: Order, progress: Callable[[float], None]) -> _Stage | None:
        """Stores the result, or returns the first unfinished stage."""
        self.forget()

        def scatter(stage: str, count: int, shard: Shard, context: Context) -> Iterator[ShardResult]:
            name = content_id(stage)
            if name not in order.finished_stages:
                raise _Stage(name, count, shard, context)
            return (self._read_shard(order, name, index) for index in range(count))

        request = REQUESTS.validate_json(order.request)
        context = Context(Storage(self._files, order.owner), self._threads, progress, scatterer=scatter)
        try:
            result = analysis(request.kind)(request, context)
        except _Stage as stage:
            self._stages[_stage_key(order)] = stage.with_traceback(None)
            return stage
        self._files.write(result_file(order.job_id, order.claim), result.model_dump_json().encode())
        return None

    def _read_shard(self, order: Order, stage: str, index: int) -> ShardResult:
        return dict(np.load(io.BytesIO(self._files.read(_shard_file(order, stage, index))), allow_pickle=False))


def _split(stage: _Stage) -> Split:
    start, end = stage.context.span
    return Split(stage=stage.name, shards=stage.count, progress_from=start, progress_to=end)


def _stage_key(order: Order) -> tuple[str, int]:
    return order.job_id, len(order.finished_stages)


def _shard_file(order: Order, stage: str, index: int) -> str:
    return f"shards/{order.job_id}/{stage}-{index}.npz"
