"""One owner's datasets, models and holdout looks, as files.

A dataset or model is a payload and a JSON description. The description is written last and removed first, so
whatever is listed is whole.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal, get_args

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.datasets import Annotations, Column, ColumnType, Dataset
from schemas.models import ModelDescription, ModelInfo
from schemas.problems import NotFound
from workers.files import Files, storage_errors

DEFAULT_OWNER = "local"

# Floats barely compress, and trying costs several times the plain write. Large pages are a third quicker again.
_PLAIN_PARQUET = {
    "compression": "none",
    "write_statistics": False,
    "write_batch_size": 2**17,
    "max_rows_per_page": 2**17,
}

Collection = Literal["datasets", "models"]


def content_id(*parts: bytes | memoryview | str) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()[:32]


@dataclass(frozen=True)
class Storage:
    files: Files
    owner: str = DEFAULT_OWNER

    @classmethod
    def of_every_owner(cls, files: Files) -> list["Storage"]:
        return [cls(files, owner) for owner in files.names("owners")]

    def dataset(self, dataset_id: str) -> Dataset:
        return Dataset.model_validate_json(self._read("datasets", dataset_id, "json"))

    def read_table(self, dataset_id: str, columns: Sequence[str] | None = None) -> pa.Table:
        with storage_errors(), self.open_table(dataset_id) as file:
            return file.read(None if columns is None else list(dict.fromkeys(columns)))

    def read_frame(self, dataset_id: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        frame: pd.DataFrame = self.read_table(dataset_id, columns).to_pandas(ignore_metadata=True, split_blocks=True)
        return frame

    def open_table(self, dataset_id: str) -> pq.ParquetFile:
        if not self.files.is_local:
            return pq.ParquetFile(self.open_parquet(dataset_id), pre_buffer=True)
        try:
            return pq.ParquetFile(self.files.location(self._key("datasets", dataset_id, "data")))
        except FileNotFoundError:
            raise _not_found("datasets", dataset_id) from None

    def open_parquet(self, dataset_id: str) -> BinaryIO:
        try:
            return self.files.open(self._key("datasets", dataset_id, "data"))
        except FileNotFoundError:
            raise _not_found("datasets", dataset_id) from None

    def save_dataset(
        self, table: pa.Table | pd.DataFrame, annotations: Annotations | None = None, *, dataset_id: str | None = None
    ) -> Dataset:
        """Without an id the table gets one from its content, so a job that runs twice stores it once."""
        if isinstance(table, pd.DataFrame):
            table = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
        annotations = annotations or Annotations()
        dataset = Dataset(
            id=dataset_id or content_id(annotations.model_dump_json(), *map(_column_id, table.schema, table.columns)),
            rows=table.num_rows,
            columns=[
                Column(name=field.name, type=_column_type(field.type), missing=column.null_count)
                for field, column in zip(table.schema, table.columns, strict=True)
            ],
            **dict(annotations),
        )
        if not self.has("datasets", dataset.id):
            with self.files.create(self._key("datasets", dataset.id, "data")) as file:
                text = [column.name for column in dataset.columns if column.type == "text"]
                pq.write_table(table, file, use_dictionary=text, **_PLAIN_PARQUET)
        return self.describe_dataset(dataset)

    def describe_dataset(self, dataset: Dataset) -> Dataset:
        """Written on every save, because retention counts from the last one."""
        self.files.write(self._key("datasets", dataset.id, "json"), dataset.model_dump_json().encode())
        return dataset

    def model(self, model_id: str) -> ModelInfo:
        return ModelInfo.model_validate_json(self._read("models", model_id, "json"))

    def read_model(self, model_id: str) -> bytes:
        return self._read("models", model_id, "data")

    def save_model(self, payload: bytes, description: ModelDescription) -> ModelInfo:
        model = ModelInfo(id=content_id(payload, description.model_dump_json()), **dict(description))
        if not self.has("models", model.id):
            self.files.write(self._key("models", model.id, "data"), payload)
        self.files.write(self._key("models", model.id, "json"), model.model_dump_json().encode())
        return model

    def count_look(self, *, subject: str, look: str) -> int:
        """Record that `look` was taken at `subject`; returns how many different looks it has had."""
        folder = f"owners/{self.owner}/looks/{content_id(subject)}"
        if not self.files.exists(key := f"{folder}/{content_id(look)}"):
            self.files.write(key, b"")
        return len(self.files.names(folder))

    def has(self, collection: Collection, item_id: str) -> bool:
        return self.files.exists(self._key(collection, item_id, "json"))

    def ids(self, collection: Collection) -> list[str]:
        names = self.files.names(f"owners/{self.owner}/{collection}")
        return [name.removesuffix(".json") for name in names if name.endswith(".json")]

    def saved_at(self, collection: Collection, item_id: str) -> float:
        return self.files.written_at(self._key(collection, item_id, "json"))

    def undescribed_files(self) -> list[str]:
        """Payloads that are being saved, or whose writer was killed."""
        keys = []
        for collection in get_args(Collection):
            names = set(self.files.names(f"owners/{self.owner}/{collection}"))
            ids = {name.partition(".")[0] for name in names}
            keys += [self._key(collection, item_id, "data") for item_id in ids if f"{item_id}.json" not in names]
        return keys

    def delete(self, collection: Collection, item_id: str) -> None:
        if not self.has(collection, item_id):
            raise _not_found(collection, item_id)
        self.files.remove(self._key(collection, item_id, "json"))
        self.files.remove(self._key(collection, item_id, "data"))

    def _key(self, collection: Collection, item_id: str, suffix: str) -> str:
        return f"owners/{self.owner}/{collection}/{item_id}.{suffix}"

    def _read(self, collection: Collection, item_id: str, suffix: str) -> bytes:
        try:
            return self.files.read(self._key(collection, item_id, suffix))
        except FileNotFoundError:
            raise _not_found(collection, item_id) from None


def _not_found(collection: Collection, item_id: str) -> NotFound:
    return NotFound(
        f"There is no {collection.removesuffix('s')} {item_id}. Upload it with POST /v1/{collection}.", item_id=item_id
    )


def _column_type(arrow_type: pa.DataType) -> ColumnType:
    if pa.types.is_boolean(arrow_type):
        return "boolean"
    if pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type):
        return "number"
    return "date" if pa.types.is_timestamp(arrow_type) else "text"


def _column_id(field: pa.Field, column: pa.ChunkedArray) -> str:
    return content_id(str(field), memoryview(pa.record_batch([column.combine_chunks()], names=[""]).serialize()))
