"""Stores an uploaded model. A process of its own reads the file, so that no file can stall or crash the service."""

import os
import subprocess
import sys
from pathlib import Path

from schemas.models import ModelDescription, ModelInfo, ModelOptions
from schemas.problems import FieldProblem, InvalidInput
from workers.storage import Storage

MAX_SECONDS = 120
MAX_MEMORY_BYTES = 6 * 2**30


def import_model(path: Path, storage: Storage, options: ModelOptions | None = None) -> ModelInfo:
    reader = _run_reader(path, options or ModelOptions())
    if reader.returncode == os.EX_DATAERR:
        problem = FieldProblem.model_validate_json(reader.stdout)
        raise InvalidInput(problem.detail, pointer=problem.pointer)
    if reader.returncode != 0:
        raise InvalidInput(
            f"The model file could not be read: it is damaged, or needs more than {MAX_MEMORY_BYTES // 2**30} GiB of "
            "memory. Save the model again, or a smaller one."
        )
    description, _, payload = reader.stdout.partition(b"\n")
    return storage.save_model(payload, ModelDescription.model_validate_json(description))


def _run_reader(path: Path, options: ModelOptions) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            [sys.executable, "-P", "-m", "workers.models.reader", str(path), str(MAX_MEMORY_BYTES)],
            input=options.model_dump_json().encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InvalidInput(f"Reading the model took more than {MAX_SECONDS} s. Upload a smaller one.") from None
