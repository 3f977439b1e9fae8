"""scikit-learn's linear models, trees, forests, boosters and networks."""

from collections import defaultdict
from typing import Any

import numpy as np
from sklearn import dummy, ensemble, linear_model, neural_network, svm, tree
from sklearn.base import is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from signalprint.export.parts import Json, Part, fitted_names, unsupported

LARGEST = np.finfo(np.float64).max

_TREES = (tree.DecisionTreeRegressor, tree.DecisionTreeClassifier)
_FORESTS = (
    *(ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    *(ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
)
_BOOSTERS = (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier)
_HISTOGRAM_BOOSTERS = (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier)
_LOG_LINEAR = (linear_model.PoissonRegressor, linear_model.GammaRegressor, linear_model.TweedieRegressor)


def sklearn_part(estimator: Any) -> Part:
    check_is_fitted(estimator)
    if is_classifier(estimator) and len(estimator.classes_) < 2:
        raise ValueError("The classifier was fitted on one class, so there is nothing to explain.")
    fields, predict = _fields(estimator), estimator.predict
    if is_classifier(estimator) and "notes" in fields:
        predict = estimator.decision_function
    elif is_classifier(estimator):
        fields["classes"], predict = estimator.classes_.tolist(), estimator.predict_proba
    thresholds = defaultdict(list)
    for each in fields.get("ensemble", {}).get("trees", []):
        for column, threshold, left in zip(each["column"], each["threshold"], each["left"], strict=True):
            if left >= 0:
                thresholds[column].append(threshold)
    return Part(
        fields,
        estimator.n_features_in_,
        fitted_names(estimator),
        predict,
        takes_gaps=get_tags(estimator).input_tags.allow_nan,
        thresholds=thresholds,
        levels=_histogram_levels(estimator) if isinstance(estimator, _HISTOGRAM_BOOSTERS) else {},
    )


def _fields(estimator: Any) -> Json:
    if isinstance(estimator, _TREES + _FORESTS):
        return _forest(estimator)
    if isinstance(estimator, _BOOSTERS):
        return _booster(estimator)
    if isinstance(estimator, _HISTOGRAM_BOOSTERS):
        return _histogram_booster(estimator)
    if isinstance(estimator, neural_network.MLPRegressor | neural_network.MLPClassifier):
        return _network(estimator)
    in_linear_model = any(kind.__module__.startswith(linear_model.__name__) for kind in type(estimator).__mro__)
    if hasattr(estimator, "coef_") and (in_linear_model or isinstance(estimator, svm.LinearSVR | svm.LinearSVC)):
        return _linear(estimator)
    raise unsupported(f"`{type(estimator).__name__}`")


def _require_one_target(estimator: Any, targets: int) -> None:
    if targets > 1:
        raise unsupported(f"A `{type(estimator).__name__}` of several targets", "Fit one model for each target.")


def _linear(estimator: Any) -> Json:
    weights, name = np.atleast_2d(estimator.coef_), type(estimator).__name__
    fields: Json = {"linear": {"weights": weights.tolist(), "intercept": np.ravel(estimator.intercept_).tolist()}}
    if not is_classifier(estimator):
        _require_one_target(estimator, len(weights))
        logarithmic = isinstance(estimator, _LOG_LINEAR) and _has_log_link(estimator._base_loss)
        return fields | {"link": "exp" if logarithmic else "identity"}
    if isinstance(estimator, linear_model.LogisticRegression):
        return fields
    if len(weights) > 1:
        raise unsupported(f"A `{name}` of more than two classes")
    if getattr(estimator, "loss", None) == "log_loss":
        return fields
    return fields | {"notes": [f"A {name} has no logistic probability, so the prediction is its `decision_function`."]}


def _has_log_link(loss: Any) -> bool:
    return type(loss.link).__name__ == "LogLink"


def _network(estimator: Any) -> Json:
    if estimator.out_activation_ != "softmax":
        _require_one_target(estimator, estimator.n_outputs_)
    layers = [
        {"weights": weights.T.tolist(), "biases": biases.tolist(), "activation": estimator.activation}
        for weights, biases in zip(estimator.coefs_, estimator.intercepts_, strict=True)
    ]
    del layers[-1]["activation"]
    return {"network": layers, "link": estimator.out_activation_}


def _tree(nodes: Any, value: Any, output: int) -> Json:
    return {
        "column": nodes.feature.tolist(),
        "threshold": np.minimum(nodes.threshold, LARGEST).tolist(),
        "left": nodes.children_left.tolist(),
        "right": nodes.children_right.tolist(),
        "gap_left": nodes.missing_go_to_left.astype(bool).tolist(),
        "value": np.where(nodes.children_left < 0, value, 0.0).tolist(),
        "output": output,
    }


def _forest(estimator: Any) -> Json:
    _require_one_target(estimator, estimator.n_outputs_)
    members, trees = getattr(estimator, "estimators_", [estimator]), []
    for member in members:
        values = member.tree_.value[:, 0].T
        kept = values[1:] if len(values) == 2 else values
        trees += [_tree(member.tree_, value / len(members), output) for output, value in enumerate(kept)]
    return {"ensemble": {"trees": trees, "base": [0.0] * len(kept), "float32": True}, "link": "identity"}


def _booster(estimator: Any) -> Json:
    if not isinstance(estimator.init_, str | dummy.DummyRegressor | dummy.DummyClassifier):
        raise unsupported(f"Boosting from `init={type(estimator.init_).__name__}()`", "Train with the default `init`.")
    # The exponential loss works on half the log-odds.
    factor = 2.0 if estimator.loss == "exponential" else 1.0
    trees = [
        _tree(member.tree_, member.tree_.value[:, 0, 0] * estimator.learning_rate * factor, output)
        for (_, output), member in np.ndenumerate(estimator.estimators_)
    ]
    base = estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_)))[0] * factor
    return {"ensemble": {"trees": trees, "base": base.tolist(), "float32": True}}


def _histogram_booster(estimator: Any) -> Json:
    levels = _histogram_levels(estimator)
    # It moves the categories to the front before it grows its trees.
    columns = np.array([*levels, *(column for column in range(estimator.n_features_in_) if column not in levels)])
    trees = [
        _histogram_tree(predictor, columns, levels) | {"output": output}
        for iteration in estimator._predictors
        for output, predictor in enumerate(iteration)
    ]
    fields: Json = {"ensemble": {"trees": trees, "base": estimator._baseline_prediction.ravel().tolist()}}
    return fields | ({"link": "exp"} if _has_log_link(estimator._loss) else {})


def _histogram_levels(estimator: Any) -> dict[int, list[Any]]:
    if estimator.is_categorical_ is None:
        return {}
    found = estimator._preprocessor.named_transformers_["encoder"].categories_
    columns = np.flatnonzero(estimator.is_categorical_).tolist()
    # NaN alone differs from itself.
    return {column: [x for x in labels.tolist() if x == x] for column, labels in zip(columns, found, strict=True)}


def _histogram_tree(predictor: Any, columns: Any, levels: dict[int, list[Any]]) -> Json:
    nodes = predictor.nodes
    leaf, column, gap_left = nodes["is_leaf"] > 0, columns[nodes["feature_idx"]], nodes["missing_go_to_left"] > 0
    left_levels = {}
    for node in np.flatnonzero((nodes["is_categorical"] > 0) & ~leaf).tolist():
        words = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]].astype("<u4")
        known = np.unpackbits(words.view(np.uint8), bitorder="little")[: len(levels[column[node]])]
        # An unseen level is read as a gap.
        left_levels[node] = np.flatnonzero(np.append(known, gap_left[node])).tolist()
    return {
        "column": column.tolist(),
        "threshold": np.minimum(nodes["num_threshold"], LARGEST).tolist(),
        "left": np.where(leaf, -1, nodes["left"].astype(np.int64)).tolist(),
        "right": nodes["right"].tolist(),
        "gap_left": gap_left.tolist(),
        "value": nodes["value"].tolist(),
        "left_levels": left_levels,
    }
