import pandas as pd
import pytest

from schemas.features import FeaturesRequest
from schemas.problems import InvalidInput
from workers.features.job import run
from workers.features.plan import plan


@pytest.fixture
def request_for(storage):
    """A source is a frame, or a frame or dataset id with its options."""

    def request_for(*sources, **recipe):
        pairs = [source if isinstance(source, tuple) else (source, {}) for source in sources]
        stored = [{"dataset": t if isinstance(t, str) else storage.save_dataset(t).id, **spec} for t, spec in pairs]
        return FeaturesRequest.model_validate({"kind": "features", "sources": stored, **recipe})

    return request_for


@pytest.fixture
def build(request_for, context):
    """The new table, with the job's result in `attrs`."""

    def build(*sources, **recipe) -> pd.DataFrame:
        request = request_for(*sources, **recipe)
        result = run(request, context)
        assert plan(request, context.storage).rows == result.rows
        frame = context.storage.read_frame(result.dataset)
        frame.attrs["result"] = result
        return frame

    return build


@pytest.fixture
def refusal(request_for, storage):
    """The pointer and the message with which a recipe is refused at submission."""

    def refusal(*sources, **recipe):
        with pytest.raises(InvalidInput) as caught:
            plan(request_for(*sources, **recipe), storage)
        return f"{caught.value.pointer}: {caught.value.detail}"

    return refusal
