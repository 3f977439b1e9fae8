"""Runs a selection, a leakage audit and a fingerprint on the example table, through a temporary service."""

import sys
import time
from pathlib import Path

from rich.console import Console

from signalprint import Client
from signalprint.cli.summaries import show_result
from signalprint.launcher.errors import LaunchError
from signalprint.launcher.temporary import temporary_service

EXAMPLE = Path(__file__).parent / "monthly_events.csv"

console = Console(highlight=False, markup=False)


def demonstrate(client: Client) -> None:
    """The table holds 237 made-up months, four features, and an event that is announced three months late."""
    dataset = client.upload_dataset(EXAMPLE)
    study = {
        "data": {"dataset": dataset, "time": "origin", "target": "target", "label_available": "label_available"},
        "model": {"type": "logistic", "C": 1},
        "metric": "brier",
        "validation": {"folds": [{"start": 120, "end": 140}, {"start": 140, "end": 160}, {"start": 160, "end": 180}]},
        "holdout": {"start": 180},
        "search": {"method": "exhaustive", "min_size": 1, "max_size": 3, "top": 20},
        "inspect": "all",
        "importance": {"block": 6, "repeats": 20},
        "luck": {"repeats": 99},
        "seed": 502,
    }
    run(client, "Which features forecast the event?", {"kind": "selection", **study})
    run(client, "Does anything see the future?", {"kind": "leakage", **study})
    boosting = {"kind": "fingerprint", "data": study["data"], "model": {"type": "gradient_boosting"}}
    run(client, "What does gradient boosting do with each feature?", boosting)


def run(client: Client, question: str, request: dict) -> None:
    console.print()
    console.rule(question)
    started = time.perf_counter()
    result = client.run(request)
    seconds = time.perf_counter() - started
    show_result(request["kind"], result)
    console.print(f"\nThe {request['kind']} job took {seconds:.2f} s, from submission to result.", style="dim")


def main() -> None:
    console.print("Starting a temporary service. A first start compiles the kernels, which takes about a minute.")
    try:
        with temporary_service(workers=1, quick_workers=0, api_processes=1) as client:
            console.print(f"It answers on {client.url}.")
            demonstrate(client)
    except LaunchError as error:
        sys.exit(str(error))
    console.print("\nThe service has stopped. `make serve` starts one that stays, and docs/client.md shows more.")


if __name__ == "__main__":
    main()
