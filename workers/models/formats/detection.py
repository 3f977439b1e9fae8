"""Tells a model file's format from its content."""

from importlib.util import find_spec
from typing import Any

from pydantic_core import from_json

from schemas.problems import InvalidInput
from workers.models.assembly import Damaged
from workers.models.formats.document import FORMAT
from workers.models.formats.imported import Imported
from workers.models.formats.lightgbm_text import read_lightgbm
from workers.models.formats.own_json import read_own
from workers.models.formats.ubjson import read_ubjson
from workers.models.formats.xgboost_json import read_xgboost

HOW_TO_EXPORT = (
    "Pass the fitted model to `signalprint.Client.upload_model`, or upload XGBoost's `save_model('model.json')`, "
    "LightGBM's `save_model('model.txt')`, or an ONNX export."
)

_PICKLE = "a pickle or joblib file, which is never opened because it can run code"
_OTHER_FORMATS = {
    (b"\x80", b"ccopy_reg", b"(dp", b"(lp"): _PICKLE,
    (b"\x1f\x8b", b"\x78", b"BZh", b"\xfd7zXZ", b"\x04\x22\x4d\x18"): f"compressed, perhaps {_PICKLE}",
    (b"PK",): "a zip archive, as from PyTorch, Keras or skops",
    (b"\x89HDF",): "an HDF5 file, as from Keras",
    (b"CBM1",): "in CatBoost's own format",
    (b"binf",): "in XGBoost's old binary format",
}


def read_model(content: bytes) -> Imported:
    try:
        return _read(content)
    except KeyError as error:
        raise Damaged(f"it lacks `{error.args[0]}`") from None
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError) as error:
        raise Damaged(f"a part has the wrong type or size ({str(error)[:200]})") from None


def _read(content: bytes) -> Imported:
    if content.startswith((b"{L", b"{i", b"{U")):
        return _read_document(read_ubjson(content))
    if content.lstrip().startswith((b"{", b"[")):
        return _read_document(_parsed(content))
    if content.startswith((b"tree\n", b"tree\r\n")):
        return read_lightgbm(content.decode())
    # An ONNX file opens with its `ir_version` field.
    if content.startswith(b"\x08"):
        return _read_onnx(content)
    known = (what for starts, what in _OTHER_FORMATS.items() if content.startswith(starts))
    raise InvalidInput(
        f"The file is {next(known, 'in no model format that we read' if content else 'empty')}. {HOW_TO_EXPORT}"
    )


def _parsed(content: bytes) -> Any:
    try:
        return from_json(content)
    except ValueError as error:
        raise Damaged(f"it is not whole JSON ({error})") from None


def _read_document(document: Any) -> Imported:
    if isinstance(document, dict) and "learner" in document:
        if "learner_train_param" in document["learner"]:
            raise InvalidInput(f"The file is XGBoost's `save_config`, which holds no trees. {HOW_TO_EXPORT}")
        return read_xgboost(document)
    if isinstance(document, dict) and document.get("format") == FORMAT:
        return read_own(document, read_model)
    raise InvalidInput(
        f'The JSON is neither a saved XGBoost model nor has `"format": "{FORMAT}"`. A dump of trees, or '
        f"CatBoost's JSON, cannot be read. {HOW_TO_EXPORT}"
    )


def _read_onnx(content: bytes) -> Imported:
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        raise InvalidInput("This service was installed without ONNX. Install it as `signalprint[onnx]`.")
    from workers.models.formats.onnx_file import read_onnx  # optional, and slow to import

    return read_onnx(content)
