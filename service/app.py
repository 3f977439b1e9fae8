"""The Flask application."""

from importlib.metadata import version

from flask_openapi import OpenAPI
from flask_openapi_swagger.plugins import RegisterPlugin

from service.access import identify_caller
from service.backend import Backend
from service.errors import handle_errors, invalid_request
from service.request_log import begin_request, end_request
from service.routes import datasets, docs, health, jobs, metrics, models, reports
from workers.jobs.broker import announce
from workers.settings import Settings

_DESCRIPTION = "Feature selection, leakage audits and model fingerprints. Submit a job, poll its id, get JSON back."


def create_routes() -> OpenAPI:
    """The application with no connections, which is enough to describe it."""
    app = OpenAPI(
        __name__,
        info={"title": "signalprint", "version": version("signalprint"), "description": _DESCRIPTION},
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_callback=invalid_request,
        doc_ui=False,
        static_folder=None,
    )
    app.openapi_version = "3.1.0"
    for routes in (datasets, models, jobs, reports, health, metrics):
        app.register_api(routes.blueprint)
    app.register_blueprint(docs.blueprint)
    app.register_blueprint(RegisterPlugin.register(doc_url="openapi.json"))
    app.before_request(begin_request)
    app.before_request(identify_caller)
    app.after_request(end_request)
    handle_errors(app)
    return app


def create_app(settings: Settings) -> OpenAPI:
    app = create_routes()
    app.extensions["signalprint"] = backend = Backend.connect(settings)
    backend.waiters.start()
    # Opens Celery's connection, which would otherwise cost the first submission more than its job.
    announce(backend.celery)
    return app
