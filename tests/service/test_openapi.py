"""Run as a module, this writes openapi.yaml."""

from pathlib import Path

import yaml

from service.app import create_routes
from service.spec import openapi_document

FILE = Path(__file__).parents[2] / "openapi.yaml"


def test_the_file_is_what_the_schemas_give():
    assert yaml.load(FILE.read_text(), yaml.CSafeLoader) == openapi_document(create_routes()), "run `make openapi`"


if __name__ == "__main__":
    FILE.write_text(yaml.safe_dump(openapi_document(create_routes()), sort_keys=False, allow_unicode=True, width=120))
