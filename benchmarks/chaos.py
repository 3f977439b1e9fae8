"""Runs mixed jobs under random kills, and compares every result with an undisturbed run's."""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

from benchmarks import workloads
from benchmarks.deployment import VICTIMS, Deployment, comparable, eventually
from signalprint import Client

OUTCOMES = ("identical", "lost", "duplicated", "different")


def mixed_requests(client):
    """Requests of every kind, each with its share of the mix. The wide search splits into shards."""
    small, medium, wide = (client.upload_dataset(workloads.events(columns=columns)) for columns in (6, 60, 150))
    return [
        (workloads.search(small), 25),
        (workloads.search(small, luck={"repeats": 99}), 10),
        (workloads.search(medium), 15),
        (workloads.search(wide), 5),
        (workloads.audit(small), 15),
        (workloads.fingerprint(small), 10),
        (workloads.fingerprint(small, model="random_forest"), 10),
        (workloads.lags(small), 10),
    ]


def submit(http, request, *, key):
    """Like a careful caller: the same key until the service accepts."""

    def accepted():
        response = http.post("/v1/jobs", json=request, headers={"Idempotency-Key": key})
        return response.status_code == 202 and response.json()["id"]

    return eventually(accepted)


def get(http, path, **query):
    return eventually(lambda: (response := http.get(path, params=query)).status_code != 503 and response)


def seconds_to_recover(http):
    """From a kill until every job that it may have hit has ended.

    The next kill waits for this, because the service fails a job on purpose when it loses the same work three times.
    """
    killed = time.monotonic()
    for job in get(http, "/v1/jobs", limit=500).json()["items"]:
        if job["started_at"] and not job["finished_at"]:
            get(http, f"/v1/jobs/{job['id']}", wait=50)
    return time.monotonic() - killed


def all_jobs(http):
    jobs, query = [], {"limit": 500}
    while query.get("after", "") is not None:
        page = get(http, "/v1/jobs", **query).json()
        jobs, query["after"] = jobs + page["items"], page["next"]
    return jobs


def run(deployment, *, jobs, kills, chance):
    with Client(deployment.url) as client, httpx.Client(base_url=deployment.url, timeout=60) as http:
        requests, shares = zip(*mixed_requests(client), strict=True)
        expected = [comparable(client.run(request)) for request in requests]
        accepted, pauses, hit = {}, {}, Counter()
        for round_ in range(kills):
            for number in range(round_ * jobs // kills, (round_ + 1) * jobs // kills):
                (choice,) = chance.choices(range(len(requests)), shares)
                accepted[submit(http, requests[choice], key=f"job-{number}")] = choice
            time.sleep(chance.uniform(0, 0.1))
            victim = chance.choice(VICTIMS)
            deployment.kill(victim, lambda processes: [chance.choice(processes)])
            pause = seconds_to_recover(http)
            pauses[victim], hit[victim] = max(pause, pauses.get(victim, 0)), hit[victim] + 1
        outcomes = Counter(outcome(http, job_id, expected[choice]) for job_id, choice in accepted.items())
        listed = all_jobs(http)
    outcomes["duplicated"] = len(listed) - len(requests) - len(accepted)
    outcomes["lost"] += jobs - len(accepted)
    for victim, count in hit.items():
        print(f"{victim:>10}: {count:>2} kills, the jobs in flight ended within {pauses[victim]:.1f} s")
    print(f"{sum(job['attempts'] > 1 for job in listed)} jobs needed another attempt")
    print(f"{jobs} jobs, {kills} kills:", ", ".join(f"{outcomes[name]} {name}" for name in OUTCOMES))
    return outcomes["identical"] == jobs and not outcomes["duplicated"]


def outcome(http, job_id, expected):
    get(http, f"/v1/jobs/{job_id}", wait=50)
    result = get(http, f"/v1/jobs/{job_id}/result")
    if not result.is_success:
        print(result.json()["detail"])
        return "lost"
    return "identical" if comparable(result.json()) == expected else "different"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as deployment:
        deployment.await_ready()
        sys.exit(not run(deployment, jobs=options.jobs, kills=options.kills, chance=random.Random(options.seed)))


if __name__ == "__main__":
    main()
