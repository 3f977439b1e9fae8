"""A request's way through a service that is named, or started for the purpose."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import typer
from rich.console import Console

from signalprint.cli.options import FailOn, Output, Running
from signalprint.cli.outcomes import deliver, explained_errors, print_json
from signalprint.cli.summaries import show_plan
from signalprint.cli.terminal import Terminal
from signalprint.client.client import Client
from signalprint.client.requests import is_id, model_reference, with_ids
from signalprint.client.results import Result
from signalprint.launcher.temporary import temporary_service


def run_request(
    request: dict[str, Any],
    running: Running,
    output: Output,
    *,
    save: Path | None = None,
    save_roles: Path | None = None,
    fail_on: FailOn = FailOn.violation,
) -> None:
    _check_usage(request, running, [path for path in (output.report, save, save_roles) if path is not None])
    with explained_errors(), connected(running.url) as client:
        ready = with_ids(client, request)
        _tell_how_files_were_read(client, request, ready)
        if running.dry_run:
            (print_json if output.as_json else show_plan)(client.plan(ready))
        elif running.detach:
            job = client.submit(ready)
            print_json(job) if output.as_json else print(job.id)
        else:
            result = client.finish(ready)
            if save_roles is not None:
                roles = {role: name for role, name in result["roles"].items() if name is not None}
                save_roles.write_text(json.dumps({"data": roles}, indent=2))
            if running.url:
                _tell_ids(result)
            deliver(result, output, save=save, fail_on=fail_on)


@contextmanager
def connected(url: str | None) -> Iterator[Client]:
    with ExitStack() as stack:
        if url:
            client = stack.enter_context(Client(url))
        else:
            with Console(stderr=True, quiet=not sys.stderr.isatty()).status(
                "Starting a temporary service. The first start compiles kernels, for about a minute."
            ):
                client = stack.enter_context(temporary_service(workers=1, quick_workers=0, api_processes=1))
        yield client


def _check_usage(request: dict[str, Any], running: Running, outputs: list[Path]) -> None:
    if running.detach and not running.url:
        raise typer.BadParameter("A temporary service ends with the command. Give --url too.", param_hint="--detach")
    if outputs and (running.detach or running.dry_run):
        raise typer.BadParameter(f"With --detach or --dry-run there is no result to save as {outputs[0]}.")
    model = model_reference(request.get("model", {})).get("id")
    inputs = [Path(name) for name in [*_tables(request), model] if isinstance(name, str)]
    for output in outputs:
        if output.exists() and any(file.exists() and output.samefile(file) for file in inputs):
            raise typer.BadParameter(f"{output} is an input, and would be overwritten. Choose another name.")


def _tables(request: dict[str, Any]) -> list[str]:
    """Each path or id that the request gives as a dataset."""
    lists = [entries for name in ("sources", "rebuilds") if isinstance(entries := request.get(name), list)]
    parts = [request.get("data"), *(entry for entries in lists for entry in entries)]
    tables = [part.get("dataset") if isinstance(part, dict) else part for part in parts]
    return [table for table in tables if isinstance(table, str)]


def _tell_how_files_were_read(client: Client, request: dict[str, Any], ready: dict[str, Any]) -> None:
    for name, dataset in zip(_tables(request), _tables(ready), strict=True):
        for note in [] if is_id(name) else client.dataset(dataset).notes:
            Terminal(stderr=True).line(f"{Path(name).name}: {note}", style="dim")


def _tell_ids(result: Result) -> None:
    ids = {"job": result.job.id} | {name: value for name, value in result.items() if is_id(value)}
    Terminal(stderr=True).line(", ".join(f"{name} {value}" for name, value in ids.items()), style="dim")
