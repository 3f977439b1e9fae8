"""Results of real analyses, which tests alter to reach each case."""

import numpy as np
import pandas as pd
import pytest

from workers.context import Context
from workers.files import Files
from workers.kinds import REQUESTS, analysis
from workers.storage import Storage


@pytest.fixture(scope="session")
def analyse(tmp_path_factory):
    def analyse(kind, table, *, data=None, **fields):
        storage = Storage(Files(str(tmp_path_factory.mktemp("storage"))))
        roles = {"dataset": storage.save_dataset(table).id, "time": "t", "target": "y", "label_delay": 1}
        request = REQUESTS.validate_python({"kind": kind, "data": roles | (data or {}), **fields})
        return analysis(kind)(request, Context(storage))

    return analyse


@pytest.fixture(scope="session")
def table():
    """`a` drives `y`."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=list("abc"))
    return frame.assign(t=np.arange(200), y=frame.a + 0.5 * random.normal(size=200))


@pytest.fixture(scope="session")
def results(analyse, table):
    attribution = {"returns": "y", "rule": {"type": "tilt", "multiplier": 0.01}}
    trees = {"type": "gradient_boosting", "n_estimators": 20, "min_samples_leaf": 5}
    return {
        "selection": analyse("selection", table, search={"max_size": 1}, luck={"repeats": 39}),
        "leakage": analyse("leakage", table, search={"max_size": 1}),
        "fingerprint": analyse("fingerprint", table, model=trees, attribution=attribution, surfaces=1),
    }


@pytest.fixture
def selected(results):
    return results["selection"].model_copy(deep=True)


@pytest.fixture
def audited(results):
    return results["leakage"].model_copy(deep=True)


@pytest.fixture
def explained(results):
    return results["fingerprint"].model_copy(deep=True)
