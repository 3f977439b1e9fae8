"""The commands on a running service's jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from signalprint.cli.options import AsJson, FailOn, FailOnOption, Output, SaveTable, with_option_groups, writable
from signalprint.cli.outcomes import deliver, explained_errors, print_json
from signalprint.cli.terminal import Terminal
from signalprint.client.client import DEFAULT_URL, Client
from signalprint.client.jobs import Job

app = typer.Typer(no_args_is_help=True, help="Look at a running service's jobs.")

Url = Annotated[str, typer.Option(envvar="SIGNALPRINT_URL")]
JobId = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_jobs(
    kind: Annotated[str | None, typer.Option(help="selection, leakage, fingerprint or features.")] = None,
    status: Annotated[str | None, typer.Option(help="queued, running, succeeded, failed or cancelled.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """List jobs, newest first."""
    with _client(url) as client:
        jobs = client.jobs(kind=kind, status=status, limit=limit)
        if as_json:
            print_json(jobs)
        else:
            rows = [(job.id, job.kind, _state(job), f"{job.created_at.astimezone():%Y-%m-%d %H:%M}") for job in jobs]
            Terminal().table(["id", "kind", "status", "created"], rows, most=None)


@app.command()
def show(job_id: JobId, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Show a job's state, and its error if it failed."""
    with _client(url) as client:
        _show(client.job(job_id), as_json=as_json)


@app.command()
@with_option_groups
def result(
    job_id: JobId,
    output: Output,
    save: SaveTable = None,
    fail_on: FailOnOption = FailOn.violation,
    url: Url = DEFAULT_URL,
) -> None:
    """Wait for a job, and show its result. Ctrl-C leaves it running."""
    with _client(url) as client:
        deliver(client.job(job_id).result(), output, save=save, fail_on=fail_on)


@app.command()
def report(
    job_id: JobId,
    file: Annotated[Path, typer.Argument(help="Where to save the page.", callback=writable)],
    compare: Annotated[list[str] | None, typer.Option(metavar="ID", help="A fingerprint to show beside it.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="A name for each of the jobs compared, in order.")] = None,
    url: Url = DEFAULT_URL,
) -> None:
    """Wait for a job, and save its HTML report."""
    with _client(url) as client:
        client.job(job_id).wait().report(compare=compare or (), labels=label or ()).save(file)


@app.command()
def cancel(job_id: JobId, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Cancel a job, unless it has ended."""
    with _client(url) as client:
        _show(client.job(job_id).cancel(), as_json=as_json)


@app.command()
def delete(job_id: JobId, url: Url = DEFAULT_URL) -> None:
    """Delete an ended job and its result."""
    with _client(url) as client:
        client.job(job_id).delete()


@contextmanager
def _client(url: str) -> Iterator[Client]:
    with explained_errors(), Client(url) as client:
        yield client


def _show(job: Job, *, as_json: bool) -> None:
    if as_json:
        print_json(job)
        return
    times = {"created": job.created_at, "started": job.started_at, "finished": job.finished_at}
    facts = {"id": job.id, "kind": job.kind, "status": _state(job), "attempts": job.attempts}
    facts |= {name: f"{time.astimezone():%Y-%m-%d %H:%M:%S %Z}" for name, time in times.items() if time}
    for name, value in (facts | ({"error": job.error["detail"]} if job.error else {})).items():
        Terminal().line(f"{name:<9} {value}")


def _state(job: Job) -> str:
    return f"running {job.progress:.0%}" if job.status == "running" else job.status
