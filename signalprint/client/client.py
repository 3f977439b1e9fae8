"""The client of one service."""

import io
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, Unpack, cast

from signalprint.client.errors import SignalprintError
from signalprint.client.fields import (
    FeaturesFields,
    FingerprintFields,
    Json,
    LeakageFields,
    SelectionFields,
    request_bytes,
)
from signalprint.client.jobs import Job
from signalprint.client.report import Report
from signalprint.client.requests import is_id, nested, with_ids
from signalprint.client.resources import Dataset, Model, Plan
from signalprint.client.results import FeaturesResult, FingerprintResult, LeakageResult, Result, SelectionResult

if TYPE_CHECKING:
    import pandas as pd

    from signalprint.rebuilds import Cutoff, Raw, RawTime

DEFAULT_URL = "http://127.0.0.1:8000"
PAGE_SIZE = 200
CANCEL_SECONDS = 3


class Client:
    """A connection to a service. Threads may share it.

    `url` and `token` default to SIGNALPRINT_URL and SIGNALPRINT_TOKEN. `progress` defaults to a bar on a terminal or in
    a notebook. A busy or restarting service is tried again for `retry_seconds`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        progress: bool | None = None,
        retry_seconds: float = 60,
    ) -> None:
        # httpx is most of the time that importing the client would take.
        from signalprint.client.connection import Connection

        self.url = url or os.environ.get("SIGNALPRINT_URL") or DEFAULT_URL
        self.token = (token or os.environ.get("SIGNALPRINT_TOKEN", "")).strip() or None
        self.progress = progress
        self.connection = Connection(self.url, self.token, retry_seconds=retry_seconds)
        self.http = self.connection.http

    def select(self, data: Any, **fields: Unpack[SelectionFields]) -> SelectionResult:
        """Finds the features that forecast `target` best.

        `data` is a DataFrame, a file's path, a dataset's id or the result of `features`. The roles (`time`, `entity`,
        `target`, `features`, `label_available` or `label_delay`, ...) and the request's other fields (`model`,
        `metric`, `validation`, `holdout`, `search`, ...) are keywords.
        """
        return cast(SelectionResult, self.finish(self.request("selection", data, **fields)))

    def audit(self, data: Any, **fields: Unpack[LeakageFields]) -> LeakageResult:
        """Looks for leakage. It takes what `select` does, and `shortcuts`, `rebuilds`, `feature_available`, ..."""
        return cast(LeakageResult, self.finish(self.request("leakage", data, **fields)))

    def check_pipeline(
        self,
        function: "Callable[[Any], pd.DataFrame]",
        raw: "Raw",
        *,
        raw_time: "RawTime" = None,
        cutoffs: "int | Sequence[Cutoff]" = 3,
        **fields: Unpack[LeakageFields],
    ) -> LeakageResult:
        """Audits the table that `function(raw)` builds, and compares it with builds from history cut at `cutoffs`.

        The function runs on this machine. `raw` is a DataFrame, or a dict or list of them. `time` names the table's
        time column, and `raw_time` that of the raw data, if it differs. The other keywords are those of `audit`.
        """
        from signalprint.rebuilds import build_tables

        if not isinstance(time := fields.get("time"), str):
            raise TypeError("Give `time`, the name of the time column in the table that the function returns.")
        builds = build_tables(function, raw, time=time, raw_time=raw_time, cutoffs=cutoffs)
        rebuilds = [{"dataset": table, "cutoff": cutoff} for cutoff, table in builds.cuts]
        fields["rebuilds"] = [*fields.get("rebuilds", ()), *rebuilds]
        return self.audit(builds.full, **fields)

    def fingerprint(self, data: Any, model: Any, **fields: Unpack[FingerprintFields]) -> FingerprintResult:
        """Splits a model's predictions into linear, nonlinear and pairwise effects.

        `model` is a fitted model, a model file's path, a model's id, the result of `select`, or a type to fit on
        `target`, such as "gradient_boosting". `data` and the roles are as in `select`.
        """
        return cast(FingerprintResult, self.finish(self.request("fingerprint", data, model=model, **fields)))

    def features(self, sources: Any, **fields: Unpack[FeaturesFields]) -> FeaturesResult:
        """Builds a point-in-time table. Each source is a table, or a dict with one as its `dataset`."""
        return cast(FeaturesResult, self.finish(self.request("features", sources, **fields)))

    def request(self, kind: str, data: Any, **fields: Any) -> dict[str, Any]:
        """Uploads what the arguments of the methods above hold, and gives the request for `plan`, `submit` or `run`."""
        return with_ids(self, nested(kind, data, fields))

    def plan(self, request: Json) -> Plan:
        """A dry run: checks the request and says how much work it is."""
        return Plan(self._post_job(request, params={"dry_run": True}))

    def submit(self, request: Json, *, idempotency_key: str | None = None) -> Job:
        """Queues a job without waiting. With your own key, a script that is run again gets the same job."""
        return Job(self._post_job(request, key=idempotency_key or uuid.uuid4().hex), self)

    def finish(self, request: Json) -> Result:
        """Submits a job and waits for its typed result. Ctrl-C cancels it."""
        job = self.submit(request)
        try:
            return job.result()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(_abandon(job))
            raise
        except SignalprintError as error:
            if not job.has_ended:
                error.add_note(f"Job {job.id} may still finish. Ask for it again by that id.")
            raise

    def run(self, request: Json) -> dict[str, Any]:
        """Like `finish`, but the result is plain JSON."""
        return dict(self.finish(request))

    def job(self, job_id: str) -> Job:
        return Job(self.connection.json("GET", _path("jobs", job_id)), self)

    def jobs(self, *, kind: str | None = None, status: str | None = None, limit: int | None = 50) -> list[Job]:
        """Newest first. A `limit` of None lists them all."""
        return [Job(item, self) for item in self._list("jobs", limit, kind=kind, status=status)]

    def compare(self, results: Mapping[str, Result | Job]) -> Report:
        """One report of several fingerprints side by side, under their labels."""
        first, *others = (item.job if isinstance(item, Result) else item for item in results.values())
        return first.report(compare=[job.id for job in others], labels=list(results))

    def upload_dataset(self, frame_or_path: Any, **options: Any) -> str:
        """The dataset's id. `options` say how to read a file, as in `sheet="Monthly"` or `missing=["-999"]`."""
        with ExitStack() as stack:
            if isinstance(frame_or_path, str | os.PathLike):
                content = _open_rewindable(Path(frame_or_path).expanduser(), stack)
            else:
                from signalprint.client.frames import parquet_file

                content = parquet_file(frame_or_path)
            return str(self.connection.json("POST", "/v1/datasets", content=content, params=_given(options))["id"])

    def dataset(self, dataset_id: str) -> Dataset:
        """How a table was read: its columns, and notes on whatever was skipped or converted."""
        return Dataset(self.connection.json("GET", _path("datasets", dataset_id)))

    def datasets(self, *, limit: int | None = None) -> list[Dataset]:
        return [Dataset(item) for item in self._list("datasets", limit)]

    def download_dataset(self, dataset_id: str) -> "pd.DataFrame":
        import pandas as pd

        self._download(dataset_id, "parquet", buffer := io.BytesIO())
        return pd.read_parquet(buffer)

    def save_dataset(self, dataset_id: str, path: str | os.PathLike[str]) -> Path:
        """Streams a dataset to a .csv, .parquet or .json file, which appears only when it is whole."""
        file = Path(path).expanduser()
        format = table_format(file)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".signalprint-") as folder:
            with (partial := Path(folder) / file.name).open("wb") as sink:
                self._download(dataset_id, format, sink)
            return partial.replace(file)

    def delete_dataset(self, dataset_id: str) -> None:
        self.connection.call("DELETE", _path("datasets", dataset_id))

    def upload_model(self, estimator_or_path: Any, **options: Any) -> str:
        """The model's id. `sample` gives rows on which the service must reproduce it; `features` names its inputs."""
        from signalprint.export import export_model

        return str(self.connection.json("POST", "/v1/models", content=export_model(estimator_or_path, **options))["id"])

    def model(self, model_id: str) -> Model:
        return Model(self.connection.json("GET", _path("models", model_id)))

    def models(self, *, limit: int | None = None) -> list[Model]:
        return [Model(item) for item in self._list("models", limit)]

    def delete_model(self, model_id: str) -> None:
        self.connection.call("DELETE", _path("models", model_id))

    def close(self) -> None:
        self.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Results get pickled into caches, where a token must not go."""
        return Client, (self.url,)

    def _post_job(self, request: Json, *, key: str | None = None, **options: Any) -> dict[str, Any]:
        headers = _given({"Content-Type": "application/json", "Idempotency-Key": key})
        return self.connection.json("POST", "/v1/jobs", content=request_bytes(request), headers=headers, **options)

    def _download(self, dataset_id: str, format: str, sink: IO[bytes]) -> None:
        self.connection.call("GET", f"{_path('datasets', dataset_id)}/rows", params={"format": format}, into=sink)

    def _list(self, collection: str, limit: int | None, **filters: str | None) -> Iterator[dict[str, Any]]:
        def items() -> Iterator[dict[str, Any]]:
            query = {**filters, "limit": min(limit or PAGE_SIZE, PAGE_SIZE), "after": None}
            while True:
                page = self.connection.json("GET", f"/v1/{collection}", params=_given(query))
                yield from page["items"]
                if page["next"] is None:
                    return
                query["after"] = page["next"]

        return islice(items(), limit)


def table_format(file: Path) -> str:
    if (format := file.suffix.lower().removeprefix(".")) not in ("csv", "parquet", "json"):
        raise ValueError(f"Cannot tell the format of {file}. End its name in .csv, .parquet or .json.")
    return format


def _abandon(job: Job) -> str:
    """One quick try at cancelling, because the user wants the prompt back."""
    import httpx

    try:
        status = job.client.http.post(job.links["cancel"], timeout=CANCEL_SECONDS).raise_for_status().json()["status"]
    except httpx.HTTPError:
        return f"Job {job.id} could not be cancelled, and may still run."
    return f"Job {job.id} {'was' if status == 'cancelled' else 'had already'} {status}."


def _path(collection: str, item_id: str) -> str:
    if not is_id(item_id):
        raise ValueError(f"{item_id!r} is not an id. An id has 32 hexadecimal digits.")
    return f"/v1/{collection}/{item_id}"


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _open_rewindable(path: Path, stack: ExitStack) -> IO[bytes]:
    """A pipe has no length and cannot be sent twice, so it is copied first."""
    file = stack.enter_context(path.open("rb"))
    if path.is_file():
        return file
    shutil.copyfileobj(file, copy := stack.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
    return copy
