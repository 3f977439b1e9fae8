import threading

from flask import Response

from schemas.models import ModelOptions
from schemas.queries import ItemPath, ModelPage, PageQuery
from service.backend import records, storage
from service.bodies import answer, receive_upload
from service.paging import page_of
from service.spec import FILE_BODY, json_of, problems, resource
from workers.limits import MAX_MODEL_BYTES
from workers.models.upload import import_model

blueprint = resource("models", url_prefix="/v1")

# Each upload is read by a process of its own.
_readers = threading.Semaphore(2)


@blueprint.post("/models", request_body=FILE_BODY, responses={201: json_of("ModelInfo"), **problems(413, 507)})
def upload_model(query: ModelOptions) -> Response:
    """Upload a trained model

    XGBoost JSON or UBJSON, LightGBM text, ONNX, or signalprint's own JSON form.
    """
    with receive_upload(limit=MAX_MODEL_BYTES) as upload, _readers:
        model = import_model(upload.path, storage(), query)
    return answer(model, 201, location=f"/v1/models/{model.id}")


@blueprint.get("/models", responses={200: json_of("ModelPage")})
def list_models(query: PageQuery) -> Response:
    """List models"""
    items, cursor = page_of(storage().ids("models"), query, storage().model)
    return answer(ModelPage(items=items, next=cursor))


@blueprint.get("/models/<id>", responses={200: json_of("ModelInfo")})
def get_model(path: ItemPath) -> Response:
    """Describe a model"""
    return answer(storage().model(path.id))


@blueprint.delete("/models/<id>", responses={204: None, **problems(409)})
def delete_model(path: ItemPath) -> Response:
    """Delete a model that no unfinished job needs"""
    records().require_unused(path.id)
    storage().delete("models", path.id)
    return Response(status=204)
