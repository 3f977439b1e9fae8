"""The `signalprint` command."""

import typer

from signalprint.cli import serving

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (serving.serve, serving.api, serving.worker):
    app.command(rich_help_panel="Run the service")(command)
