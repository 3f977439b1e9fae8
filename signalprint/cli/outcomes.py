"""How a command ends: what it prints, what it saves, and its exit status."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import typer

from signalprint.cli.options import FailOn, Output
from signalprint.cli.summaries import show_result
from signalprint.cli.terminal import Terminal
from signalprint.client.errors import ServiceError, SignalprintError
from signalprint.client.results import Result
from signalprint.launcher.errors import LaunchError

# Python's own failures give 1 and Typer's usage errors 2, so neither can be taken for a leak.
ERROR = 1
LEAKAGE = 3
INTERRUPTED = 130

_TABLE_FIELDS = {"selection": "predictions", "fingerprint": "components", "features": "dataset"}
_FAILING_VERDICTS = {FailOn.violation: ["violation"], FailOn.suspicious: ["violation", "suspicious"], FailOn.never: []}


@contextmanager
def explained_errors() -> Iterator[None]:
    """Also takes SIGTERM, with which CI systems stop a step, as Ctrl-C."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt as interrupt:
        _exit(INTERRUPTED, ["Interrupted."], interrupt)
    except BrokenPipeError:
        raise
    except ServiceError as error:
        _exit(ERROR, error.lines(), error)
    except (SignalprintError, LaunchError, OSError, TypeError, ValueError) as error:
        _exit(ERROR, str(error).split("\n"), error)
    finally:
        signal.signal(signal.SIGTERM, before)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def deliver(result: Result, output: Output, *, save: Path | None = None, fail_on: FailOn = FailOn.violation) -> None:
    try:
        _save_files(result, report=output.report, table=save)
    finally:
        print_json(result) if output.as_json else show_result(result.job.kind, result)
    if result.get("verdict") in _FAILING_VERDICTS[fail_on]:
        raise typer.Exit(LEAKAGE)


def _save_files(result: Result, *, report: Path | None, table: Path | None) -> None:
    if table is not None:
        if result.job.kind not in _TABLE_FIELDS:
            raise ValueError(f"A {result.job.kind} job makes no table. Leave out --save.")
        result.job.client.save_dataset(result[_TABLE_FIELDS[result.job.kind]], table)
    if report is not None:
        result.report().save(report)


def _exit(status: int, lines: list[str], cause: BaseException) -> NoReturn:
    for line in [*lines, *getattr(cause, "__notes__", [])]:
        Terminal(stderr=True).line(line, style="red")
    raise typer.Exit(status)
