"""The process that reads one uploaded model: `python -m workers.models.reader PATH MEMORY`, with options on stdin.

It answers with a line of JSON, the description, and then the packed body; or with a problem and the status EX_DATAERR.
"""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from schemas.models import ModelDescription, ModelOptions
from schemas.problems import FieldProblem, InvalidInput
from workers.models.formats.detection import read_model
from workers.models.formats.imported import check_shape, renamed
from workers.models.packing import describe, pack


def convert(content: bytes, options: ModelOptions) -> tuple[ModelDescription, bytes]:
    with np.errstate(all="ignore"):
        imported = read_model(content)
        if options.features is not None:
            imported = renamed(imported, options.features)
        check_shape(model := imported.model)
    notes = [
        f"The file holds no labels for the category `{model.features[index]}`, "
        "so its column must hold the codes used in training."
        for index in sorted(imported.coded)
    ]
    description = describe(
        model,
        imported.source,
        named=imported.named,
        checked_rows=imported.checked_rows,
        notes=[*imported.notes, *notes],
    )
    return description, pack(model.body)


def main(path: Path, memory: int) -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit, and a lower one may be in force
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        description, payload = convert(path.read_bytes(), ModelOptions.model_validate_json(sys.stdin.read()))
    except InvalidInput as error:
        sys.stdout.buffer.write(FieldProblem(pointer=error.pointer, detail=error.detail).model_dump_json().encode())
        return os.EX_DATAERR
    sys.stdout.buffer.writelines([description.model_dump_json().encode(), b"\n", payload])
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
