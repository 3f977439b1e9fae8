import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn import ensemble, linear_model, svm
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from schemas.problems import InvalidInput
from signalprint.export import export_model
from tests.models.originals import as_stored, assert_same, ours, outcome, read, table

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FEW = {"n_estimators": 4, "max_depth": 4, "random_state": 0}
BRIEF = {"hidden_layer_sizes": (5, 3), "max_iter": 4, "random_state": 0}


def runtime(content):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options)

    def predict(rows):
        result = session.run(None, {session.get_inputs()[0].name: rows.to_numpy(np.float32)})[-1]
        return [list(row.values()) for row in result] if isinstance(result, list) else result

    return predict


@pytest.mark.parametrize(
    ("kind", "estimator", "body"),
    [
        ("number", ensemble.RandomForestRegressor(**FEW), "trees"),
        ("two", ensemble.RandomForestClassifier(**FEW), "trees"),
        ("three", ensemble.RandomForestClassifier(**FEW), "trees"),
        ("two", ensemble.GradientBoostingClassifier(**FEW), "trees"),
        ("three", ensemble.GradientBoostingClassifier(**FEW), "trees"),
        ("number", linear_model.Ridge(), "linear"),
        ("two", linear_model.LogisticRegression(), "linear"),
        ("three", linear_model.LogisticRegression(), "linear"),
        ("number", MLPRegressor(**BRIEF), "network"),
        ("two", MLPClassifier(**BRIEF, activation="tanh"), "network"),
        ("number", svm.SVR(), "onnx"),
    ],
    ids=str,
)
def test_predictions_are_the_runtimes_and_plain_graphs_are_recognised(kind, estimator, body):
    frame, target = table(gaps=True)
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), estimator).fit(frame.to_numpy(), outcome(target, kind))
    content = to_onnx(pipeline, frame.to_numpy(np.float32)).SerializeToString()
    model, description = read(content, features=list(frame))
    assert description.body == body
    assert_same(model, runtime(content), frame, tolerance=2e-6 if body == "trees" else 1e-4)


def test_an_input_for_each_feature_names_it_and_may_be_text():
    frame, target = table(categories=True)
    frame = as_stored(frame)[["carry", "currency"]].astype({"currency": object})
    encoder = make_column_transformer((OneHotEncoder(), ["currency"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, linear_model.LogisticRegression()).fit(frame, np.where(target > 0, "up", "down"))
    proto = to_onnx(pipeline, frame.astype({"carry": np.float32}))
    model, description = read(export_model(proto, sample=frame, predictions=pipeline.predict_proba(frame)))
    assert (model.features, model.classes, description.checked_rows) == (list(frame), ["down", "up"], len(frame))
    assert_same(model, pipeline, frame.astype({"currency": "str"}), tolerance=1e-6)
    with pytest.raises(InvalidInput, match="differs from the original"):
        read(export_model(proto, sample=frame, predictions=pipeline.predict_proba(frame)[:, 0]))


def graph(*operations, shape=(None, 3), units=1):
    """A dense layer, then `operations` one after another."""
    weights = numpy_helper.from_array(np.arange(3 * units, dtype=np.float32).reshape(3, units) - 1.5, "w")
    nodes = [helper.make_node("MatMul", ["x", "w"], ["t0"])]
    nodes += [
        helper.make_node(kind, [f"t{i}"], [f"t{i + 1}"], **options) for i, (kind, options) in enumerate(operations)
    ]
    inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
    outputs = [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)]
    body = helper.make_graph(nodes, "test", inputs, outputs, [weights])
    return helper.make_model(body, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])


@pytest.fixture
def frame():
    return table()[0].assign(size=lambda frame: frame["size"] - 1001)


def test_a_graph_exported_for_one_row_and_named_in_its_metadata(frame):
    proto = graph(("Softplus", {}), shape=(1, 3))
    helper.set_model_props(proto, {"features": '["carry", "trend", "size"]'})
    model, _ = read(proto.SerializeToString())
    assert ours(model, frame) == pytest.approx(np.logaddexp(0, frame @ [-1.5, -0.5, 0.5]), rel=1e-5)
    assert model.needs_value == list(frame)


def test_a_prediction_that_is_no_number_is_refused(frame):
    model, _ = read(graph(("Exp", {}), ("Log", {})).SerializeToString(), features=list(frame))
    with pytest.raises(InvalidInput, match="predicts NaN or infinity"):
        ours(model, frame * 1000)


def test_a_final_sigmoid_makes_a_classifier_with_exact_log_odds(frame):
    model, _ = read(graph(("Sigmoid", {})).SerializeToString(), features=list(frame))
    assert ours(model, frame, scale="log_odds") == pytest.approx(frame @ [-1.5, -0.5, 0.5], abs=1e-12)


def test_a_kink_that_probes_would_miss_keeps_the_graph_as_it_is():
    assert read(graph(("Shrink", {"lambd": 1e-9})).SerializeToString())[1].body == "onnx"


@pytest.mark.parametrize(
    ("proto", "cause"),
    [
        (graph(("RandomNormalLike", {})), "randomness"),
        (graph(("Softmax", {"axis": 0})), "other rows"),
        (graph(units=3), "3 outputs that are not probabilities"),
        (graph(shape=(None, 5, 3)), "input `x` of shape"),
        (graph(shape=(32, 3)), "dynamic first axis"),
        (graph(("Homemade", {})), "Homemade"),
    ],
)
def test_what_is_no_function_of_a_row_is_refused(proto, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(proto.SerializeToString())


@pytest.mark.parametrize("place", ["initializer", "attribute"])
def test_external_data_is_refused_wherever_it_is(place):
    proto = graph()
    tensor = proto.graph.initializer[0]
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    if place == "attribute":
        proto.graph.node.insert(0, helper.make_node("Constant", [], ["w"], value=tensor))
        del proto.graph.initializer[0]
    with pytest.raises(InvalidInput, match="external data"):
        read(proto.SerializeToString())
