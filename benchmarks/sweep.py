"""Every kind of job, model and search, from a CSV file to the result: bare HTTP, the client and the command line."""

import json
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import workloads
from benchmarks.deployment import SIGNALPRINT, environment
from benchmarks.harness import running_service, timed

ROWS = (500, 5000)
COLUMNS = 12
MODELS = ("logistic", "ridge", "lasso", "random_forest", "gradient_boosting", "mlp")
SEARCHES = ("exhaustive", "forward", "backward", "floating", "beam", "lasso_path")
COMMANDS = {"selection": "select", "leakage": "audit", "fingerprint": "fingerprint", "features": "features"}

CASES = {
    "select, defaults": lambda dataset: {"kind": "selection", "data": workloads.roles(dataset)},
    **{f"select, {name}": partial(workloads.search, search={"method": name, "max_size": 4}) for name in SEARCHES},
    "select, filter": partial(workloads.search, search={"filter": {"method": "mutual_information", "keep": 6}}),
    "select, walk-forward": partial(workloads.search, walk_forward={}),
    **{f"select 1, {name}": partial(workloads.search, size=1, model={"type": name}) for name in MODELS},
    "audit": workloads.audit,
    "audit, shortcuts": partial(workloads.audit, shortcuts=["shuffled_folds", "scale_on_all_rows"]),
    **{f"fingerprint, {name}": partial(workloads.fingerprint, model=name) for name in MODELS},
    "features": workloads.lags,
}


def bare(client, file, build):
    dataset = client.http.post("/v1/datasets", content=file.read_bytes()).json()["id"]
    job = client.http.post("/v1/jobs", json=build(dataset)).raise_for_status().json()
    client.http.get(job["links"]["self"], params={"wait": 300})
    return client.http.get(job["links"]["result"]).raise_for_status().json()


def with_client(client, file, build):
    return client.finish(build(client.upload_dataset(file)))


def command_line(client, file, build):
    request = build(str(file))
    file.with_suffix(".json").write_text(json.dumps(request))
    command = [SIGNALPRINT, COMMANDS[request["kind"]], file, "--request", file.with_suffix(".json"), "--json"]
    variables = environment(url=client.url, token=client.token or "")
    assert subprocess.run(command, env=variables, capture_output=True).stdout.startswith(b"{")


def main():
    print(f"{'seconds':32}", *(f"{rows:>6,} rows: estimate, HTTP, client, command" for rows in ROWS))
    with running_service() as client, TemporaryDirectory() as folder:
        for seed, (name, build) in enumerate(CASES.items()):
            seconds = []
            for rows in ROWS:
                file = Path(folder, "table.csv")
                workloads.events(rows=rows, columns=COLUMNS, seed=seed).to_csv(file, index=False)
                took = [timed(partial(way, client, file, build))[0] for way in (bare, with_client, command_line)]
                seconds += [client.plan(build(client.upload_dataset(file))).estimated_seconds, *took]
            print(f"{name:32}", *(f"{value:10.2f}" for value in seconds), flush=True)


if __name__ == "__main__":
    main()
