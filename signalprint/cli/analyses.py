"""The commands that run a job on a file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from signalprint.cli.assignments import names
from signalprint.cli.options import (
    Columns,
    FailOn,
    FailOnOption,
    Fields,
    Output,
    Running,
    SaveTable,
    Search,
    option,
    with_option_groups,
    writable,
)
from signalprint.cli.running import run_request
from signalprint.client.requests import is_id, model_reference


def _existing(table: str) -> str:
    """Checked here, so that a slip does not wait for a service to start."""
    if not is_id(table) and (Path(table).is_dir() or not Path(table).exists()):
        raise typer.BadParameter(f"There is no file {table!r}.")
    return table


def _all_existing(tables: list[str] | None) -> list[str]:
    return [_existing(table) for table in tables or []]


File = Annotated[str, typer.Argument(help="A table, or the id of a dataset at --url.", callback=_existing)]


@with_option_groups
def select(
    file: File,
    columns: Columns,
    search: Search,
    fields: Fields,
    output: Output,
    running: Running,
    save: SaveTable = None,
) -> None:
    """Find the features that forecast a target best. --save keeps the winner's predictions."""
    request = fields.build("selection", _data(file, columns, fields) | search.flags())
    run_request(request, running, output, save=save)


@with_option_groups
def audit(
    file: File,
    columns: Columns,
    search: Search,
    fields: Fields,
    output: Output,
    running: Running,
    shortcuts: Annotated[list[str] | None, option("Audit", "What your own study did, such as no_purge.", "A,B")] = None,
    rebuild: Annotated[
        list[str] | None,
        option("Audit", "The same table built from less history. Repeat for each.", "FILE", callback=_all_existing),
    ] = None,
    fail_on: FailOnOption = FailOn.violation,
) -> None:
    """Look for leakage in a table. A violation gives exit status 3."""
    flags = {"shortcuts": names(shortcuts), "rebuilds": [{"dataset": table} for table in rebuild or []] or None}
    request = fields.build("leakage", _data(file, columns, fields) | search.flags() | flags)
    run_request(request, running, output, fail_on=fail_on)


@with_option_groups
def fingerprint(
    file: File,
    columns: Columns,
    fields: Fields,
    output: Output,
    running: Running,
    model: Annotated[
        str | None, option("Fingerprint", "A model's file or id, or a type to fit on --target.", "MODEL", "--model")
    ] = None,
    scale: Annotated[str | None, option("Fingerprint", "A classifier's probability or log_odds.", "NAME")] = None,
    top_pairs: Annotated[int | None, option("Fingerprint", "Only so many pairs. Default: all.", "N")] = None,
    returns: Annotated[str | None, option("Attribution", "The return that each row earns.", "COLUMN")] = None,
    rule: Annotated[str | None, option("Attribution", "long_short, rank, sign, threshold or tilt.", "TYPE")] = None,
    count: Annotated[int | None, option("Attribution", "Assets on each side of long_short.", "N")] = None,
    cost_bps: Annotated[float | None, option("Attribution", "Charged on each unit of turnover.", "BPS")] = None,
    save: SaveTable = None,
) -> None:
    """Split a model's predictions into linear, nonlinear and pairwise effects. --save keeps each row's parts."""
    flags = {
        "model": model and model_reference(model),
        "scale": scale,
        "pairs.top": top_pairs,
        "attribution.returns": returns,
        "attribution.rule.type": rule,
        "attribution.rule.count": count,
        "attribution.cost_bps": cost_bps,
    }
    request = fields.build("fingerprint", _data(file, columns, fields) | flags)
    run_request(request, running, output, save=save)


@with_option_groups
def features(
    files: Annotated[
        list[str], typer.Argument(help="The table of each of the recipe's sources, in order.", callback=_all_existing)
    ],
    fields: Fields,
    output: Output,
    running: Running,
    save: SaveTable = None,
    save_roles: Annotated[
        Path | None,
        option("Output", "Save the columns' roles, for another command's --request.", "FILE", callback=writable),
    ] = None,
) -> None:
    """Build a point-in-time table from raw files, by the recipe in --request. --save keeps the table."""
    flags: dict[str, Any] = {}
    for index, file in enumerate(files):
        flags |= {f"sources.{index}.dataset": file, f"sources.{index}.read": fields.read_options()}
    run_request(fields.build("features", flags), running, output, save=save, save_roles=save_roles)


def _data(file: str, columns: Columns, fields: Fields) -> dict[str, Any]:
    return {"data.dataset": file, "data.read": fields.read_options(), **columns.flags()}
