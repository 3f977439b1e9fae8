import json
import os
import runpy
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from signalprint.cli import app

ROLES = "--time origin --target target --label-available label_available"
QUICK = f"{ROLES} --set luck=null"
PROGRAM = Path(sys.executable).with_name("signalprint")


@pytest.fixture
def command(client, example, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds the example as events.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGNALPRINT_URL", client.url)
    monkeypatch.setenv("SIGNALPRINT_TOKEN", client.token or "")
    example.to_csv("events.csv", index=False)

    def run(line, status=0):
        outcome = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome

    return run


def test_select_prints_tables_and_saves_files(command):
    folds = json.dumps([{"start": start, "end": start + 20} for start in (120, 140, 160)])
    line = f"select events.csv {ROLES} --holdout 180 --set 'validation.folds={folds}' --report r.html --save p.csv"
    text = command(line).stdout
    assert text.startswith("Selected: indicator_lag1\n")
    assert all(score in text for score in ("0.184626", "0.181867", "0.184059"))
    assert len(pd.read_csv("p.csv")) == 58 + 59
    assert "indicator_lag1" in Path("r.html").read_text()


def test_set_overrides_flags_which_override_the_request_file(command):
    Path("request.json").write_text('{"seed": 4, "metric": "auc", "search": {"top": 2, "max_size": 4}}')
    flags = "--request request.json --metric log_loss --set search.max_size=2 --max-size 1 --features market,noise"
    request = json.loads(command(f"select events.csv {QUICK} {flags} --dry-run --json").stdout)["request"]
    assert (request["seed"], request["metric"], request["data"]["features"]) == (4, "log_loss", ["market", "noise"])
    assert (request["search"]["top"], request["search"]["max_size"], request["luck"]) == (2, 2, None)


def test_a_dry_run_shows_the_work(command):
    assert "237 rows, 4 features, 4 subsets" in command(f"select events.csv {QUICK} --max-size 1 --dry-run").stdout


def test_read_options_reach_the_reader(command):
    assert "/date_order" in command(f"select events.csv {QUICK} --read date_order=never", status=1).stderr
    assert "read already" in command(f"select {'a' * 32} --read sheet=Monthly", status=1).stderr


def test_a_violation_and_an_error_have_different_statuses(command, example):
    example.assign(peek=2 * example["target"]).to_csv("leaky.csv", index=False)
    assert command(f"audit events.csv {ROLES}").stdout.startswith("Verdict: passed")
    assert "peek" in command(f"audit leaky.csv {ROLES} --report r.html", status=3).stdout
    assert Path("r.html").exists()
    assert json.loads(command(f"audit leaky.csv {ROLES} --fail-on never --json").stdout)["verdict"] == "violation"
    refused = command(f"audit leaky.csv {ROLES} --target taget", status=1)
    assert (refused.stdout, "Did you mean `target`?" in refused.stderr) == ("", True)


def test_an_audit_compares_a_rebuilt_file(command, example):
    example[:150].assign(market=example["market"] + 1).to_csv("earlier.csv", index=False)
    assert "violation: rebuild" in command(f"audit events.csv {ROLES} --rebuild earlier.csv", status=3).stdout


def test_names_are_neither_markup_nor_escapes(command, example):
    example.rename(columns={"market": "[/b]:cat:\x1b[2J"}).to_parquet("odd.parquet")
    text = command(f"fingerprint odd.parquet {ROLES} --model logistic").stdout
    assert "[/b]:cat:\\x1b[2J" in text
    error = command(f"select odd.parquet {ROLES} --features zzzzzz", status=1).stderr
    assert "\\x1b[2J" in error
    assert "\x1b" not in text + error


def test_a_model_file_is_fingerprinted_with_its_returns(command, example):
    from sklearn.linear_model import LinearRegression

    from signalprint.export import export_model

    model = LinearRegression().fit(example[["market"]], 3 * example["market"])
    Path("model.json").write_bytes(export_model(model))
    example.assign(earned=example["noise"] / 100).to_csv("returns.csv", index=False)
    line = "fingerprint returns.csv --time origin --model model.json --returns earned --rule sign --save c.parquet"
    assert "overwritten" in command(f"{line} --save model.json", status=2).stderr
    assert "not all known to be out of sample" in command(line).stdout
    assert pd.read_parquet("c.parquet")["prediction"].tolist() == pytest.approx((3 * example["market"]).tolist())


def test_a_built_table_and_its_roles_feed_the_next_command(command):
    source = {"time": "origin", "columns": ["market", "noise"]}
    steps = [{"op": "lags", "columns": ["market"], "lags": [1, 2]}]
    recipe = {"sources": [source], "steps": steps, "target": {"column": "market"}, "features": ["market_lag*"]}
    Path("recipe.json").write_text(json.dumps(recipe | {"keep": ["noise"]}))
    built = command("features events.csv --request recipe.json --save t.parquet --save-roles roles.json")
    assert "with 2 features" in built.stdout
    plan = json.loads(command("select t.parquet --request roles.json --dry-run --json").stdout)
    assert plan["request"]["data"]["features"] == ["market_lag1", "market_lag2"]


def test_a_detached_job_is_followed_with_the_jobs_commands(command):
    job = command(f"select events.csv {QUICK} --detach").stdout.strip()
    assert json.loads(command(f"jobs result {job} --json").stdout)["selected"]
    assert job in command("jobs list --kind selection --status succeeded").stdout
    assert "succeeded" in command(f"jobs show {job}").stdout
    assert json.loads(command(f"jobs cancel {job} --json").stdout)["status"] == "succeeded"
    command(f"jobs report {job} r.html")
    assert "<html" in Path("r.html").read_text()
    command(f"jobs delete {job}")
    assert "no job" in command(f"jobs show {job}", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "no file"),
        ("events.csv --save events.csv", "overwritten"),
        ("events.csv --save p.xlsx", "format"),
        ("events.csv --report absent/r.html", "folder"),
        ("events.csv --report r.html --dry-run", "no result"),
        ("events.csv --set seed", "NAME=VALUE"),
        ("events.csv --set 'search={top'", "JSON"),
        ("events.csv --set data=3", "object"),
        ("events.csv --request events.csv", "JSON"),
        ("events.csv --url '' --detach", "temporary"),
    ],
)
def test_a_wrong_command_line_is_refused_before_any_work(command, arguments, message):
    assert message in " ".join(command(f"select {arguments}", status=2).stderr.replace("│", "").split())


def test_a_stopped_command_cancels_its_job(command, client):
    line = f"select events.csv {ROLES} --model mlp --set luck.repeats=99"
    earlier = {job.id for job in client.jobs(status="running")}
    with subprocess.Popen([PROGRAM, *line.split()], stderr=subprocess.PIPE, text=True) as process:
        while not (jobs := [job for job in client.jobs(status="running") if job.id not in earlier and job.progress]):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert "was cancelled" in process.stderr.read()
    assert (process.returncode, jobs[0].refresh().status) == (130, "cancelled")


def test_without_a_url_a_temporary_service_runs_the_job_beside_the_users_own_modules(example_file, tmp_path):
    for name in ("schemas", "service", "workers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIGNALPRINT_")}
    line = [PROGRAM, "select", example_file, *QUICK.split(), "--json", "--save", "p.csv"]
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["subsets_evaluated"] == 14
    assert (tmp_path / "p.csv").exists()


def test_the_demo_shows_all_three_jobs(client, example_file, capsys):
    runpy.run_path(str(example_file.with_name("demo.py")))["demonstrate"](client)
    text = capsys.readouterr().out
    assert all(part in text for part in ("0.184626", "Verdict: passed", "Fingerprint of the probability"))
