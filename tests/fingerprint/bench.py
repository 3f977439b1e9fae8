"""Runs fingerprint jobs in process, and compares them with the reference."""

import numpy as np
import pandas as pd
import pytest

from schemas.fingerprint import FingerprintRequest
from schemas.models import ModelOptions
from signalprint.export import export_model
from workers.context import Context
from workers.files import Files
from workers.fingerprint.job import run
from workers.fingerprint.plan import plan
from workers.models.reader import convert
from workers.storage import Storage


class Bench:
    def __init__(self, folder):
        self.storage = Storage(Files(str(folder / "storage")))

    def upload(self, model):
        """As the service does, less the process that it starts to read the file."""
        description, payload = convert(model if isinstance(model, bytes) else export_model(model), ModelOptions())
        return {"id": self.storage.save_model(payload, description).id}

    def request(self, frame, model, data=None, **options):
        text = {name: "str" for name in frame if isinstance(frame[name].dtype, pd.CategoricalDtype)}
        data = {"dataset": self.storage.save_dataset(frame.astype(text)).id, **(data or {})}
        model = model if isinstance(model, dict) else self.upload(model)
        return FingerprintRequest.model_validate({"kind": "fingerprint", "data": data, "model": model, **options})

    def plan(self, *arguments, **options):
        return plan(self.request(*arguments, **options), self.storage)

    def run(self, *arguments, threads=1, **options):
        request = self.request(*arguments, **options)
        plan(request, self.storage)
        return run(request, Context(self.storage, threads=threads))

    def components(self, result):
        return self.storage.read_frame(result.components)

    def assert_matches(self, result, expected, tolerance=1e-9):
        for effect in result.effects:
            found = effect.linear, effect.nonlinear, effect.slope
            assert found == pytest.approx(expected.effects[effect.feature], abs=tolerance), effect.feature
        assert {pair.features for pair in result.pairs} == set(expected.pairs)
        for pair in result.pairs:
            effect, h2 = expected.pairs[pair.features]
            assert pair.effect == pytest.approx(effect, abs=tolerance), pair.features
            assert effect < 1000 * tolerance or pair.h2 == pytest.approx(h2, abs=1000 * tolerance), pair.features
        found = self.components(result)[expected.components.columns]
        np.testing.assert_allclose(found, expected.components, atol=10 * tolerance, rtol=0)


def largest_error(result, expected):
    """Of any effect, as a share of the largest."""
    found = [size for effect in result.effects for size in (effect.linear, effect.nonlinear)]
    right = [size for effect in result.effects for size in expected.effects[effect.feature][:2]]
    found += [pair.effect for pair in result.pairs]
    right += [expected.pairs[pair.features][0] for pair in result.pairs]
    return np.abs(np.subtract(found, right)).max() / max(right)


def make_table(seed, rows=40, *, gaps=False, category=False):
    """Correlated features with ties and a dummy, and a signal with interactions of three."""
    generator = np.random.default_rng(seed)
    a, b, c = generator.normal(size=(3, rows))
    frame = pd.DataFrame({"a": a.round(1), "b": (a + b).round(), "c": np.exp(c).round(1), "d": 1.0 * (b + c > 1)})
    signal = a * b + np.sin(2 * c) + a * c * frame["d"] + 0.3 * generator.normal(size=rows)
    if category:
        frame["e"] = pd.Categorical(generator.choice(list("pqrst"), rows))
        signal += 2 * a * frame["e"].isin(["p", "s"]) + (frame["e"] == "q")
    if gaps:
        frame = frame.mask(generator.random(frame.shape) < 0.12)
    return frame, signal.to_numpy()
