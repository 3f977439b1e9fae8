"""What the client and the command line add to a job."""

import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.harness import running_service, timed
from signalprint.client.frames import parquet_file

EXAMPLE = Path(__file__).parents[1] / "examples" / "monthly_events.csv"
REPEATS = 3


def bare(http, content, build_request):
    """The same job with no client: the file is already written, and the answer is left as bytes."""
    job = http.post("/v1/jobs", json=build_request(http.post("/v1/datasets", content=content).json()["id"])).json()
    while job["finished_at"] is None:
        job = http.get(job["links"]["self"], params={"wait": 30}).json()
    return http.get(job["links"]["result"]).content


def with_client(client, frame, build_request):
    request = build_request(None)
    roles = {name: value for name, value in request.pop("data").items() if name != "dataset"}
    result = client.finish(client.request(request.pop("kind"), frame, **roles, **request))
    return result, result.ranking if "ranking" in result else result.effects


def overhead():
    jobs = {
        "selection, 240 x 110": (workloads.events(columns=110), workloads.search),
        "selection, 100,000 x 20": (workloads.events(rows=100_000, columns=20), partial(workloads.search, size=2)),
        "selection, 400,000 x 10": (workloads.events(rows=400_000, columns=10), partial(workloads.search, size=1)),
        "fingerprint, 10,000 x 10": (workloads.events(rows=10_000, columns=10), workloads.fingerprint),
    }
    with running_service() as client:
        for name, (frame, build_request) in jobs.items():
            plain = partial(bare, client.http, parquet_file(frame).getvalue(), build_request)
            full = partial(with_client, client, frame, build_request)
            expected = json.loads(plain())
            started = time.process_time()
            result, _ = full()
            own = time.process_time() - started
            assert result == expected
            # Taken in turns, so that a drift in the machine's speed falls on both.
            turns = [(timed(plain)[0], timed(full)[0]) for _ in range(REPEATS)]
            without, through = map(statistics.median, zip(*turns, strict=True))
            print(f"{name}: bare HTTP {without:.2f} s, client {through:.2f} s ({through / without - 1:+.0%})")
            print(f"  of which the client's own processor time: {1000 * own:.0f} ms ({own / without:.1%})")


def cold():
    """Each run starts and stops a service of its own."""
    environment = {name: value for name, value in os.environ.items() if name != "SIGNALPRINT_URL"}
    run = partial(subprocess.run, env=environment, check=True, stdout=subprocess.DEVNULL)
    roles = [EXAMPLE, "--time", "origin", "--target", "target", "--label-available", "label_available"]
    for command in (["select"], ["audit"], ["fingerprint", "--model", "gradient_boosting"]):
        seconds, _ = timed(partial(run, [sys.executable, "-m", "signalprint", *command, *roles]), repeats=3)
        print(f"signalprint {command[0]}, cold: {seconds:.1f} s")
    for code in ("pass", "import signalprint"):
        seconds, _ = timed(partial(run, [sys.executable, "-c", code]), repeats=REPEATS)
        print(f"python -c '{code}': {1000 * seconds:.0f} ms")


CASES = {case.__name__: case for case in (overhead, cold)}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        CASES[name]()
