"""The client's types are written apart from the service's schemas. These tests keep them in step."""

import html
import sys
from types import SimpleNamespace
from typing import get_args

import pandas as pd
import pytest
from pydantic import BaseModel

from schemas.data import Data
from schemas.datasets import Dataset
from schemas.features import FeaturesRequest
from schemas.fingerprint import FingerprintRequest
from schemas.jobs import Job, Kind
from schemas.leakage import LeakageRequest
from schemas.models import ModelInfo
from schemas.plans import Plan
from schemas.selection import SelectionRequest
from signalprint import Client, Report
from signalprint.client import fields, jobs, resources, results
from signalprint.client.records import Field, Maybe, Record, frame_of
from workers.kinds import AnyResult


def annotated(record):
    names = {name for base in record.__mro__ for name in vars(base).get("__annotations__", ())}
    return {name for name in names if not name.startswith("_")}


def assert_in_step(record, schema):
    converted = {name: field for name, field in vars(record).items() if isinstance(field, Field)}
    assert annotated(record) | set(converted) <= set(schema.model_fields), f"{record.__name__} has a stale field"
    untyped = {name for name in schema.model_fields if not hasattr(record, name)} - annotated(record)
    assert not untyped, f"declare {untyped} in the client's {record.__name__}"
    for name, field in converted.items():
        part = field.part if isinstance(field, Maybe) else field.convert
        if isinstance(part, type) and issubclass(part, Record):
            annotation = schema.model_fields[name].annotation
            assert (type(None) in get_args(annotation)) == isinstance(field, Maybe)
            assert_in_step(part, next(t for t in get_args(annotation) or [annotation] if issubclass(t, BaseModel)))


@pytest.mark.parametrize("schema", get_args(AnyResult))
def test_results_have_the_fields_of_their_schemas(schema):
    assert_in_step(getattr(results, schema.__name__), schema)


@pytest.mark.parametrize(
    ("record", "schema"),
    [(jobs.Job, Job), (resources.Plan, Plan), (resources.Dataset, Dataset), (resources.Model, ModelInfo)],
)
def test_resources_have_the_fields_of_their_schemas(record, schema):
    assert_in_step(record, schema)


def test_every_kind_has_a_result():
    assert set(results.RESULTS) == set(get_args(Kind))


@pytest.mark.parametrize(
    ("keywords", "schema", "positional"),
    [
        (fields.SelectionFields, SelectionRequest, {"data"}),
        (fields.LeakageFields, LeakageRequest, {"data"}),
        (fields.FingerprintFields, FingerprintRequest, {"data", "model"}),
        (fields.FeaturesFields, FeaturesRequest, {"sources"}),
    ],
)
def test_keywords_are_the_fields_of_their_requests(keywords, schema, positional):
    in_data = set(Data.model_fields) - {"dataset", "rows"} | {"read"} if "data" in positional else set()
    assert set(keywords.__annotations__) == set(schema.model_fields) - {"kind", *positional} | in_data


def test_a_table_has_timestamps_and_nan():
    rows = [{"time": "2020-01-31", "sd": None}, {"time": "2020-02-01T09:30:00", "sd": None}]
    frame = frame_of(rows, "time", times=["time"])
    assert list(frame.index) == [pd.Timestamp("2020-01-31"), pd.Timestamp("2020-02-01 09:30")]
    assert frame["sd"].dtype == float


def test_times_across_a_clock_change_keep_their_instants():
    times = ["2020-01-01T00:00:00-05:00", "2020-07-01T00:00:00-04:00"]
    assert list(frame_of([{"time": t} for t in times], times=["time"])["time"]) == [pd.Timestamp(t) for t in times]


def test_a_report_is_inline_in_a_sandbox_and_saved_as_utf8(tmp_path):
    report = Report('<p title="é">"></iframe><script>1</script>')
    opening, page, closing = report._repr_html_().partition(html.escape(report.html))
    assert page
    assert 'sandbox="allow-scripts"' in opening
    assert closing == '"></iframe>'
    assert report.save(tmp_path / "r.html").read_bytes() == report.html.encode()


def slow_job(server):
    server.job("queued").job("running").job("succeeded").json({})


def test_no_bar_is_drawn_into_a_log(server, caller, pauses, capsys):
    slow_job(server)
    caller.run({})
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_bar_on_stderr(server, caller, pauses, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    slow_job(server)
    caller.run({})
    out, err = capsys.readouterr()
    assert (out, "selection" in err, "25%" in err) == ("", True, True)


@pytest.mark.parametrize(("progress", "texts"), [(None, ["selection 25%", ""]), (False, [])])
def test_a_notebook_gets_a_bar_that_is_cleared(server, pauses, monkeypatch, progress, texts):
    shown = []
    output = SimpleNamespace(update=lambda bundle, raw: shown.append(bundle["text/plain"]))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None)))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda *_, **options: output))
    slow_job(server)
    Client(server.url, progress=progress).run({})
    assert shown == texts
