"""Prometheus metrics. They are read from Redis, so every API process gives the same figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import get_args

from flask import Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from schemas.jobs import Kind, Status
from service.backend import backend
from service.spec import media, resource
from workers.jobs.leases import Leases
from workers.jobs.ledger import Ledger, key

blueprint = resource("metrics", tag="operations")

# Bucket bounds are 2 to these powers, in milliseconds: from 16 ms to 4.7 hours.
_BUCKET_POWERS = range(4, 25, 2)


@blueprint.get("/metrics", responses={200: media("text/plain")})
def metrics() -> Response:
    """Prometheus metrics, over all owners"""
    return Response(generate_latest(_Collector(backend().ledger)), content_type=CONTENT_TYPE_LATEST)


@dataclass
class _Collector(Collector):
    ledger: Ledger

    def collect(self) -> Iterator[Metric]:
        counts = {name: float(value) for name, value in self.ledger.redis.hgetall(key("metrics")).items()}
        yield from _queues(self.ledger)
        yield from _jobs(counts)
        yield _durations(counts)


def _queues(ledger: Ledger) -> Iterator[Metric]:
    depth = GaugeMetricFamily("signalprint_queue_depth", "Jobs with work that waits for a slot.", labels=["lane"])
    age = GaugeMetricFamily("signalprint_queue_age_seconds", "The longest wait among them.", labels=["lane"])
    for lane in ("quick", "long"):
        oldest = ledger.redis.zrange(key("queue", lane), 0, 0, withscores=True)
        depth.add_metric([lane], ledger.redis.zcard(key("queue", lane)))
        age.add_metric([lane], (ledger.now() - oldest[0][1]) / 1000 if oldest else 0)
    yield from (depth, age)
    yield GaugeMetricFamily("signalprint_warm_slots", "Slots able to work.", len(Leases(ledger).warm_slots()))


def _jobs(counts: dict[str, float]) -> Iterator[Metric]:
    stored = GaugeMetricFamily("signalprint_jobs", "Stored jobs.", labels=["status"])
    ended = CounterMetricFamily("signalprint_jobs_ended", "Jobs that have ended.", labels=["kind", "status"])
    retries = CounterMetricFamily("signalprint_job_retries", "Attempts lost and made again.", labels=["kind"])
    for status in get_args(Status):
        stored.add_metric([status], counts.get(f"jobs:{status}", 0))
    for kind, status in product(get_args(Kind), ("succeeded", "failed", "cancelled")):
        ended.add_metric([kind, status], counts.get(f"ended:{kind}:{status}", 0))
    for kind in get_args(Kind):
        retries.add_metric([kind], counts.get(f"retries:{kind}", 0))
    yield from (stored, ended, retries)


def _durations(counts: dict[str, float]) -> Metric:
    durations = HistogramMetricFamily("signalprint_job_seconds", "From a job's start to its end.", labels=["kind"])
    for kind in get_args(Kind):
        by_power = [counts.get(f"duration:{kind}:{power}", 0) for power in range(64)]
        buckets = [(str(2**power / 1000), sum(by_power[: power + 1])) for power in _BUCKET_POWERS]
        durations.add_metric([kind], [*buckets, ("+Inf", sum(by_power))], counts.get(f"seconds:{kind}", 0))
    return durations
