"""The OpenAPI document, and Swagger UI from this service's own files."""

import json
from typing import cast

from flask import Blueprint, Response, current_app, render_template_string
from flask_openapi import OpenAPI
from flask_openapi_swagger.templates import swagger_html_string

from service.spec import openapi_document

blueprint = Blueprint("docs", __name__)


@blueprint.get("/openapi.json")
def document() -> Response:
    return Response(json.dumps(openapi_document(cast("OpenAPI", current_app))), mimetype="application/json")


@blueprint.get("/docs")
def page() -> str:
    # Swagger UI's badge would send the document's address to an outside validator.
    offline = {"validatorUrl": None}
    return render_template_string(
        swagger_html_string, doc_url="openapi.json", swagger_config=offline, oauth_config=None
    )
