"""Options that several commands share."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from signalprint.cli.assignments import assign, names, read_options, read_request, split, typed
from signalprint.client.client import table_format


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no shared options, so this shows it each dataclass parameter as that class's fields."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        parameter.name: parameter.annotation for parameter in parameters if is_dataclass(parameter.annotation)
    }

    @wraps(command)
    def flat(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    spread = [
        inner.replace(kind=inner.KEYWORD_ONLY)
        for outer in parameters
        for inner in (inspect.signature(outer.annotation).parameters.values() if outer.name in groups else [outer])
    ]
    flat.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return flat


def option(panel: str, help: str, metavar: str | None = None, *declarations: str, **settings: Any) -> Any:
    return typer.Option(*declarations, help=help, metavar=metavar, rich_help_panel=panel, **settings)


def writable(path: Path | None) -> Path | None:
    """Checked before the job runs, since a temporary service's result cannot be fetched again."""
    if path is not None and (path.is_dir() or not path.parent.is_dir()):
        raise typer.BadParameter(f"{path} must name a file in a folder that exists.")
    if path is not None and not os.access(path if path.exists() else path.parent, os.W_OK):
        raise typer.BadParameter(f"There is no permission to write {path}.")
    return path


def _table_file(path: Path | None) -> Path | None:
    if path is not None:
        try:
            table_format(path)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
    return writable(path)


class FailOn(StrEnum):
    violation = "violation"
    suspicious = "suspicious"
    never = "never"


AsJson = Annotated[bool, option("Output", "Print JSON, for scripts.", None, "--json")]
SaveTable = Annotated[
    Path | None,
    option("Output", "Save the job's table as .csv, .parquet or .json.", "FILE", "--save", callback=_table_file),
]
FailOnOption = Annotated[FailOn, option("Output", "The mildest leakage verdict that gives exit status 3.")]


@dataclass(frozen=True)
class Columns:
    time: Annotated[str | None, option("Columns", "When each forecast is made.", "COLUMN")] = None
    entity: Annotated[str | None, option("Columns", "The asset, in a panel.", "COLUMN")] = None
    target: Annotated[str | None, option("Columns", "The outcome.", "COLUMN")] = None
    label_available: Annotated[str | None, option("Columns", "When the outcome became known.", "COLUMN")] = None
    label_delay: Annotated[str | None, option("Columns", "Or how much later: periods, or as in P3M.", "SPAN")] = None
    features: Annotated[list[str] | None, option("Columns", "Default: all that have no other role.", "A,B")] = None
    weight: Annotated[str | None, option("Columns", "Row weights.", "COLUMN")] = None
    positive: Annotated[str | None, option("Columns", "The label that counts as the event.", "LABEL")] = None

    def flags(self) -> dict[str, Any]:
        parsed = {"label_delay": typed(self.label_delay), "positive": typed(self.positive)}
        return {
            f"data.{name}": value for name, value in (vars(self) | parsed | {"features": names(self.features)}).items()
        }


@dataclass(frozen=True)
class Search:
    model: Annotated[str | None, option("Search", "logistic, ridge, lasso, random_forest, ...", "TYPE")] = None
    metric: Annotated[str | None, option("Search", "brier, log_loss, auc, mse, mae or rank_ic.", "NAME")] = None
    method: Annotated[str | None, option("Search", "exhaustive, forward, beam, ...", "NAME")] = None
    max_size: Annotated[int | None, option("Search", "The most features in a subset.", "N")] = None
    folds: Annotated[int | None, option("Search", "How many validation folds.", "N")] = None
    holdout: Annotated[str | None, option("Search", "Where it starts. Default: the last fifth.", "TIME")] = None

    def flags(self) -> dict[str, Any]:
        return {
            "model": self.model and {"type": self.model},
            "metric": self.metric,
            "search.method": self.method,
            "search.max_size": self.max_size,
            "validation.folds": self.folds,
            "holdout.start": typed(self.holdout),
        }


@dataclass(frozen=True)
class Fields:
    request: Annotated[Path | None, option("Request", "JSON to start from.", "FILE", exists=True, dir_okay=False)] = (
        None
    )
    set: Annotated[list[str] | None, option("Request", "Any field, as in search.top=5.", "PATH=VALUE")] = None
    read: Annotated[list[str] | None, option("Request", "A read option, as in sheet=Monthly.", "NAME=VALUE")] = None

    def build(self, kind: str, flags: dict[str, Any]) -> dict[str, Any]:
        """The request's file, under the flags that were given, under `--set`."""
        request = read_request(self.request) if self.request else {}
        given = [(path, value) for path, value in flags.items() if value is not None]
        assigned = [(path, typed(text)) for path, text in (split(item, "--set") for item in self.set or [])]
        for path, value in given + assigned:
            assign(request, path, value)
        if not isinstance(request.get("data", {}), dict):
            raise typer.BadParameter("`data` must be a JSON object.")
        return request | {"kind": kind}

    def read_options(self) -> dict[str, list[str]] | None:
        return read_options(self.read)


@dataclass(frozen=True)
class Output:
    as_json: AsJson = False
    report: Annotated[Path | None, option("Output", "Save the HTML report.", "FILE", callback=writable)] = None


@dataclass(frozen=True)
class Running:
    url: Annotated[
        str | None,
        option("Service", "Default: a temporary one, for this command.", "URL", "--url", envvar="SIGNALPRINT_URL"),
    ] = None
    dry_run: Annotated[bool, option("Service", "Check the request and size the work.", None, "--dry-run")] = False
    detach: Annotated[bool, option("Service", "Print the job's id, and do not wait.", None, "--detach")] = False
