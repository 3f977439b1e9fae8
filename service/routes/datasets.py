import threading
from contextlib import nullcontext

import pyarrow as pa
from flask import Response, send_file

from schemas.datasets import Dataset
from schemas.queries import DatasetPage, ItemPath, PageQuery, RowsQuery
from schemas.reading import ReadOptions
from service.backend import records, storage
from service.bodies import Upload, answer, receive_upload
from service.paging import page_of
from service.spec import FILE_BODY, json_of, media, problems, resource
from workers.limits import MAX_UPLOAD_BYTES
from workers.storage import content_id
from workers.tables.download import table_chunks
from workers.tables.reading.upload import read_file

blueprint = resource("datasets", url_prefix="/v1")

_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "parquet": "application/vnd.apache.parquet"}

# A table is whole in memory while it is read, so large ones take turns.
_LARGE_BYTES = 32 * 2**20
_large_read = threading.Lock()


@blueprint.post("/datasets", request_body=FILE_BODY, responses={201: json_of("Dataset"), **problems(413, 507)})
def upload_dataset(query: ReadOptions) -> Response:
    """Upload a table

    The same content and options give the same id.
    """
    with receive_upload(limit=MAX_UPLOAD_BYTES) as upload:
        dataset = _store(upload, query)
    return answer(dataset, 201, location=f"/v1/datasets/{dataset.id}")


@blueprint.get("/datasets", responses={200: json_of("DatasetPage")})
def list_datasets(query: PageQuery) -> Response:
    """List datasets"""
    items, cursor = page_of(storage().ids("datasets"), query, storage().dataset)
    return answer(DatasetPage(items=items, next=cursor))


@blueprint.get("/datasets/<id>", responses={200: json_of("Dataset")})
def get_dataset(path: ItemPath) -> Response:
    """Describe a dataset"""
    return answer(storage().dataset(path.id))


@blueprint.get("/datasets/<id>/rows", responses={200: media(*_MEDIA_TYPES.values())})
def get_rows(path: ItemPath, query: RowsQuery) -> Response:
    """Download the table as it was read"""
    if query.format == "parquet":
        return send_file(storage().open_parquet(path.id), _MEDIA_TYPES["parquet"])
    return Response(table_chunks(storage().open_table(path.id), query.format), mimetype=_MEDIA_TYPES[query.format])


@blueprint.delete("/datasets/<id>", responses={204: None, **problems(409)})
def delete_dataset(path: ItemPath) -> Response:
    """Delete a dataset that no unfinished job needs"""
    records().require_unused(path.id)
    storage().delete("datasets", path.id)
    return Response(status=204)


def _store(upload: Upload, options: ReadOptions) -> Dataset:
    dataset_id = content_id(upload.digest, options.model_dump_json(exclude_defaults=True))
    if storage().has("datasets", dataset_id):
        return storage().describe_dataset(storage().dataset(dataset_id))
    with _large_read if upload.path.stat().st_size > _LARGE_BYTES else nullcontext():
        try:
            return storage().save_dataset(*read_file(upload.path, options), dataset_id=dataset_id)
        finally:
            pa.default_memory_pool().release_unused()
