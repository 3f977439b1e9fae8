"""The service under load, on loopback. The load comes from this process and shares the machine's cores."""

import asyncio
import json
import os
import sys
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import workloads
from benchmarks.deployment import SIGNALPRINT, Deployment, environment, eventually, free_port, running
from benchmarks.harness import timed
from signalprint import Client
from signalprint.launcher.valkey import valkey_command

EXAMPLE = Path(__file__).parents[1] / "examples" / "monthly_events.csv"


@asynccontextmanager
async def connection(port):
    """A bare HTTP/1.1 caller, because a full client would use more of the two cores than the service does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def call(method, path, body=b""):
        writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(head.split(b"Content-Length: ")[1].split()[0]))
        assert head.startswith(b"HTTP/1.1 20"), answer
        return json.loads(answer)

    try:
        yield call
    finally:
        writer.close()


async def poll_latencies(port, path, *, rate, seconds, connections=20):
    """Each poll is timed from when it was due, so that a stall counts against every poll behind it."""
    start, latencies = time.perf_counter() + 0.1, []

    async def caller(first):
        async with connection(port) as call:
            for due in start + np.arange(first, rate * seconds, connections) / rate:
                await asyncio.sleep(due - time.perf_counter())
                await call("GET", path)
                latencies.append(time.perf_counter() - due)

    await asyncio.gather(*map(caller, range(connections)))
    return np.percentile(latencies, [50, 99]) * 1000


async def jobs_per_second(port, request, *, count, callers=8):
    async def caller():
        async with connection(port) as call:
            for _ in range(count // callers):
                job = await call("POST", "/v1/jobs", json.dumps(request).encode())
                await call("GET", f"{job['links']['self']}?wait=60")
                await call("GET", job["links"]["result"])

    started = time.perf_counter()
    await asyncio.gather(*(caller() for _ in range(callers)))
    return count / (time.perf_counter() - started)


async def wait_in_a_crowd(port, job, *, clients):
    async def waiter():
        async with connection(port) as call:
            return (await call("GET", f"{job}?wait=60"))["status"]

    waiters = [asyncio.create_task(waiter()) for _ in range(clients)]
    await asyncio.sleep(2)
    health = await poll_latencies(port, "/readyz", rate=20, seconds=3, connections=2)
    still_waiting = sum(not task.done() for task in waiters)
    async with connection(port) as call:
        await call("POST", f"{job}/cancel")
    cancelled = time.perf_counter()
    assert set(await asyncio.gather(*waiters)) == {"cancelled"}
    return still_waiting, health[1], time.perf_counter() - cancelled


def example_request(client):
    return {
        "kind": "selection",
        "data": {"dataset": client.upload_dataset(EXAMPLE), "time": "origin", "target": "target", "label_delay": 3},
        "validation": {"folds": [{"start": start, "end": start + 20} for start in (120, 140, 160)]},
        "holdout": {"start": 180},
        "search": {"method": "exhaustive", "max_size": 3},
        "inspect": "all",
        "luck": None,
    }


def newest_job(client):
    return client.http.get("/v1/jobs?limit=1").json()["items"][0]["links"]["self"]


def latency(deployment, client):
    request = example_request(client)
    first, later = (timed(lambda: client.run(request), repeats=repeats)[0] for repeats in (1, 50))
    print(f"worked example: first job {first * 1000:.0f} ms, then {later * 1000:.0f} ms")


def polls(deployment, client):
    client.run(example_request(client))
    median, tail = asyncio.run(poll_latencies(deployment.port, newest_job(client), rate=1000, seconds=10))
    print(f"1,000 polls a second: median {median:.1f} ms, p99 {tail:.1f} ms")


def throughput(deployment, client):
    rate = asyncio.run(jobs_per_second(deployment.port, example_request(client), count=400))
    print(f"small jobs: {rate:.0f} a second")


def crowd(deployment, client):
    endless = workloads.search(client.upload_dataset(workloads.events(columns=200)), size=4)
    job = client.http.post("/v1/jobs", json=endless).raise_for_status().json()["links"]["self"]
    eventually(lambda: client.http.get(job).json()["progress"] > 0)
    request = example_request(client)
    print(f"worked example beside a long search: {timed(lambda: client.run(request), repeats=9)[0] * 1000:.0f} ms")
    computing = deployment.processes("compute")
    waiting, health, woken = asyncio.run(wait_in_a_crowd(deployment.port, job, clients=200))
    started = time.perf_counter() - woken
    eventually(lambda: sum(process.is_running() for process in computing) <= 1)
    print(f"{waiting} clients waiting: /readyz p99 {health:.0f} ms; all answered {woken * 1000:.0f} ms after cancel")
    print(f"cancel stopped the kernels in {time.perf_counter() - started:.2f} s")


def growth(deployment, client):
    request, stored = example_request(client), 0
    for count in (1000, 9000):
        asyncio.run(jobs_per_second(deployment.port, request, count=count))
        stored += count
        memory = {
            role: sum(process.memory_full_info().uss for process in deployment.processes(role)) / 2**20
            for role in ("everything", "redis")
        }
        calls = {
            "job": lambda: client.run(request),
            "poll": partial(client.http.get, newest_job(client)),
            "list": lambda: client.http.get("/v1/jobs?status=succeeded"),
        }
        times = ", ".join(f"{name} {timed(call, repeats=30)[0] * 1000:.1f} ms" for name, call in calls.items())
        print(f"{stored:,} jobs stored: {memory['everything']:.0f} MB (Redis {memory['redis']:.0f} MB); {times}")


def scaling():
    """The same search on one worker and on two, each held to a core of its own."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, port, seconds, results = Path(name), free_port(), [], []
        variables = environment(
            redis_url=f"unix://{name}/redis.sock", storage_url=folder / "storage", port=port, workers=1, quick_workers=0
        )
        stack.enter_context(running(valkey_command(folder=folder, socket=folder / "redis.sock"), variables, folder))
        stack.enter_context(running([SIGNALPRINT, "api"], variables, folder))
        client = stack.enter_context(Client(f"http://127.0.0.1:{port}"))
        for count, core in enumerate(sorted(os.sched_getaffinity(0))[:2], 1):
            stack.enter_context(running([SIGNALPRINT, "worker"], variables, folder)).cpu_affinity([core])
            eventually(lambda count=count: f"warm_slots {count}" in client.http.get("/metrics").text)
            request = workloads.search(client.upload_dataset(workloads.events(columns=400)))
            took, result = timed(lambda request=request: client.run(request))
            seconds.append(took)
            results.append(result)
    assert results[0] == results[1]
    print(f"one worker {seconds[0]:.1f} s, two {seconds[1]:.1f} s: {seconds[0] / seconds[1]:.2f} times, same result")


CASES = {case.__name__: case for case in (latency, polls, throughput, crowd, growth)}


def main(names):
    if chosen := [case for name, case in CASES.items() if name in names or not names]:
        with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as deployment:
            deployment.await_ready()
            with Client(deployment.url) as client:
                for case in chosen:
                    case(deployment, client)
    if "scaling" in names or not names:
        scaling()


if __name__ == "__main__":
    main(sys.argv[1:])
