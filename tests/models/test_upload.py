import gzip
import pickle
import sys

import lightgbm
import numpy as np
import pytest
import xgboost
from skl2onnx import to_onnx
from sklearn.tree import DecisionTreeRegressor

from schemas.problems import InvalidInput
from signalprint.export import export_model
from tests.models.originals import read, table
from workers.models import upload
from workers.models.predict import margins
from workers.tables.feature_matrix import Features

FORMATS = ["json", "ubj", "lightgbm", "onnx", "own"]


@pytest.fixture(scope="module")
def files():
    frame, target = table(gaps=True, categories=True)
    booster = xgboost.XGBRegressor(n_estimators=2, max_depth=3, enable_categorical=True, n_jobs=1).fit(frame, target)
    light = lightgbm.LGBMRegressor(n_estimators=2, min_data_per_group=5, n_jobs=1, verbose=-1).fit(frame, target)
    numbers, target = table()
    tree = DecisionTreeRegressor(max_depth=3).fit(numbers.to_numpy(), target)
    return {
        **{form: bytes(booster.get_booster().save_raw(form)) for form in ("json", "ubj")},
        "lightgbm": light.booster_.model_to_string().encode(),
        "onnx": to_onnx(tree, numbers.to_numpy(np.float32)).SerializeToString(),
        "own": export_model(tree).partition(b',"sample"')[0] + b"}",
    }


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_cut_short_is_refused(form, files):
    content = files[form]
    for length in [*np.linspace(1, len(content) - 60, 25, dtype=int), len(content) - 3]:
        with pytest.raises(InvalidInput):
            read(content[:length])


@pytest.mark.parametrize("form", ["json", "ubj", "lightgbm", "own"])
def test_a_file_with_changed_bytes_is_refused_or_safe_to_walk(form, files):
    random, refused = np.random.default_rng(0), 0
    for _ in range(100):
        content = bytearray(files[form])
        for position in random.integers(min(len(content), 2500), size=2):
            content[position] = random.choice(list(b"0123456789-\0\xff"))
        try:
            model, _ = read(content)
        except InvalidInput:
            refused += 1
            continue
        counts = [len(model.levels.get(name, "ab")) + 1 for name in model.features]
        values = random.integers(counts, size=(9, len(counts))).T.astype(float)
        # NumPy checks the bounds that the kernel does not.
        assert margins(model, Features(model.features, values)) == pytest.approx(model.body.margins(values))
    assert 20 < refused < 100


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pickle.dumps(DecisionTreeRegressor()), "pickle.*upload_model"),
        (gzip.compress(pickle.dumps(1)), "compressed, perhaps a pickle"),
        (b"", "empty"),
        (b"a,b\n1,2\n", "no model format"),
        (b'[{"nodeid": 0}]', "dump of trees"),
        (b"[" * 100_000, "not whole JSON"),
        (b"{i\x01a" + b"[" * 100_000, "damaged"),
        (b"{i\x01a[$d#L\x7f\xff\xff\xff\xff\xff\xff\xff", "cut short"),
    ],
    ids=range(8),
)
def test_what_is_no_model_is_refused_with_the_way_out(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content)


def test_names_must_fit_the_model(files):
    with pytest.raises(InvalidInput, match="has 3 inputs"):
        read(files["onnx"], features=["a"])
    with pytest.raises(InvalidInput, match="matched by name"):
        read(files["json"], features=["size", "currency", "trend", "carry", "sector"])


@pytest.mark.parametrize(("script", "cause"), [("kill -SEGV $$", "could not be read"), ("exec sleep 9", "took more")])
def test_a_reader_that_crashes_or_stalls_is_a_refusal_and_stores_nothing(script, cause, tmp_path, storage, monkeypatch):
    reader = tmp_path / "reader"
    reader.write_text(f"#!/bin/sh\nulimit -c 0\n{script}\n")
    reader.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(reader))
    monkeypatch.setattr(upload, "MAX_SECONDS", 0.1 if "sleep" in script else 60)
    with pytest.raises(InvalidInput, match=cause):
        upload.import_model(reader, storage)
    assert storage.ids("models") == []
