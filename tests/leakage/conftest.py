import numpy as np
import pytest

from benchmarks.leakage_corpus import World, simulated_prices
from schemas.leakage import LeakageRequest
from workers.leakage.job import run

SERIES = {"time": "time", "target": "target", "label_delay": 1}


class Outcome:
    def __init__(self, result):
        self.result = result
        self.checks = {check.check: check for check in result.checks}

    def __getitem__(self, name):
        return self.checks[name]

    @property
    def findings(self):
        """For each check that found something: its status and the columns that it names."""
        return {name: (check.status, check.features) for name, check in self.checks.items() if check.evidence}


@pytest.fixture
def request_for(storage):
    """Roles are keywords; `fields` are the rest of the request. A rebuild is a frame and its cutoff."""

    def make(frame, fields=None, rebuilds=(), **roles):
        data = {"dataset": storage.save_dataset(frame).id, **SERIES, **roles}
        cuts = [{"dataset": storage.save_dataset(cut).id, "cutoff": cutoff} for cutoff, cut in rebuilds]
        return LeakageRequest.model_validate({"kind": "leakage", "data": data, "rebuilds": cuts, **(fields or {})})

    return make


@pytest.fixture
def audit(request_for, context):
    return lambda *arguments, **keywords: Outcome(run(request_for(*arguments, **keywords), context))


@pytest.fixture
def random():
    return np.random.default_rng(11)


@pytest.fixture
def make_world(random):
    return lambda kind="log return", rows=300, assets=1: World(
        simulated_prices(random, rows=rows, assets=assets), kind, random
    )


@pytest.fixture
def plain(random, make_world):
    """A price, its next return as the target, and a feature that has nothing to do with either."""
    world = make_world()
    table = world.prices.set_axis(["price"], axis=1)
    return table.assign(time=table.index, target=world.target[0], noise=random.normal(size=len(table)))
