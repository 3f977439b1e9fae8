"""The `signalprint` command."""

import typer

from signalprint.cli import analyses, jobs, serving

app = typer.Typer(
    help="Feature selection, leakage audits and model fingerprints for forecasters.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for analysis in (analyses.select, analyses.audit, analyses.fingerprint, analyses.features):
    app.command(rich_help_panel="Analyse")(analysis)
app.add_typer(jobs.app, name="jobs", rich_help_panel="Analyse")
for command in (serving.serve, serving.api, serving.worker):
    app.command(rich_help_panel="Run the service")(command)
