"""Claiming work, keeping the claim, and committing what came of it."""

from dataclasses import dataclass

from schemas.problems import Problem
from workers.jobs.ledger import Ledger, key
from workers.jobs.messages import Crashed, Done, Failed, Order, Outcome, Postponed, Split
from workers.settings import DEFAULT_LEASE_SECONDS

WARM_SECONDS = 3

_WORKER_LOST = Problem.of(
    500, "The job's worker stopped answering in each of three attempts. Check the workers' memory and logs."
)


@dataclass(frozen=True)
class Leases:
    ledger: Ledger
    seconds: int = DEFAULT_LEASE_SECONDS

    def claim(self, worker: str, *, long_slots: int) -> Order | None:
        """The unit that has waited longest; a quick one if the worker already runs `long_slots` long ones."""
        claimed = self.ledger.change("claim", worker, long_slots, self.seconds * 1000)
        if claimed is None:
            return None
        job_id, claim, shard, owner, request, stages, spent = claimed
        return Order(
            job_id=job_id,
            claim=claim,
            shard=shard,
            owner=owner,
            request=request,
            finished_stages=stages.split(),
            seconds_spent=spent,
        )

    def renew(self, order: Order, progress: float) -> bool:
        """False once the job is cancelled, has failed elsewhere, or went to another worker."""
        return self._change(order, "renew", self.seconds * 1000, progress)

    def commit(self, order: Order, outcome: Outcome, *, seconds: float) -> bool:
        """False, with nothing changed, if the claim is no longer held."""
        match outcome:
            case Done() if order.shard is None:
                return self._change(order, "succeed")
            case Done():
                return self._change(order, "finish_shard", seconds)
            case Split():
                span = outcome.progress_from, outcome.progress_to
                return self._change(order, "split", seconds, outcome.stage, outcome.shards, *span)
            case Failed():
                return self._change(order, "fail", outcome.problem.model_dump_json())
            case Crashed():
                return self._change(order, "lose", outcome.problem.model_dump_json())
            case Postponed():
                return self._change(order, "hand_back")

    def reap(self) -> list[str]:
        """Requeues the units whose lease ran out, and returns their jobs' ids."""
        if self.ledger.redis.info("server")["uptime_in_seconds"] < self.seconds:
            # Healthy workers could not renew while Redis was down.
            return []
        return [lease.partition("/")[0] for lease in self.ledger.change("reap", _WORKER_LOST.model_dump_json())]

    def has_ready_work(self) -> bool:
        return bool(self.ledger.redis.exists(key("queue", "quick"), key("queue", "long")))

    def report_warm(self, worker: str, slot: int, *, of: int) -> None:
        """It counts once all `of` the worker's slots have started, so that the first job has the cores to itself."""
        self.ledger.change("warm", worker, slot, of, WARM_SECONDS * 1000)

    def warm_slots(self) -> list[str]:
        return list(self.ledger.redis.zrangebyscore(key("warm"), self.ledger.now(), "+inf"))

    def _change(self, order: Order, action: str, *arguments: str | float) -> bool:
        return bool(self.ledger.change(action, order.job_id, order.claim, *arguments))
