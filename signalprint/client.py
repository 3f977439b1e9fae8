"""The Python client."""

import io
import os
from pathlib import Path
from typing import Any, Self

import httpx


class ServiceError(Exception):
    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem["detail"])
        self.problem = problem
        self.status: int = problem["status"]


class Client:
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.url = url or os.environ.get("SIGNALPRINT_URL", "http://127.0.0.1:8000")
        self.token = token or os.environ.get("SIGNALPRINT_TOKEN")
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=600)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.http.close()

    def upload_dataset(self, frame_or_path: Any, **options: Any) -> str:
        if isinstance(frame_or_path, str | Path):
            content = Path(frame_or_path).read_bytes()
        else:
            frame_or_path.to_parquet(buffer := io.BytesIO(), index=False)
            content = buffer.getvalue()
        return str(self._call("POST", "/v1/datasets", content=content, params=options)["id"])

    def upload_model(self, estimator_or_path: Any, **options: Any) -> str:
        from signalprint.export import export_model

        return str(self._call("POST", "/v1/models", content=export_model(estimator_or_path, **options))["id"])

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        job = self._call("POST", "/v1/jobs", json=request)
        while job["finished_at"] is None:
            job = self._call("GET", job["links"]["self"], params={"wait": 30})
        if job["error"]:
            raise ServiceError(job["error"])
        return self._call("GET", job["links"]["result"])

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        response = self.http.request(method, path, **options)
        if response.is_error:
            raise ServiceError(response.json())
        return dict(response.json())
