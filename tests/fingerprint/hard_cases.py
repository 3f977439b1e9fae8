"""Tables and models that a coarse grid or a plain sample of rows gets wrong."""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SIGNALS = {
    "fat tails": lambda x: 0.3 * x["lognormal"] * x["normal"] + 0.2 * x["student"] + np.tanh(x["student"]),
    "rare dummy": lambda x: x["rare"] * (30 * x["normal"] + 20 * x["normal"] * np.sign(x["student"])),
    "three-way": lambda x: 2 * np.tanh(x["normal"] * x["student"] * np.log(x["lognormal"])) + 5 * x["rare"],
    "mostly zero": lambda x: np.log1p(x["spiky"]) * (1 + x["normal"]) + 0.2 * x["normal"],
}

MODELS = {
    "network": lambda: make_pipeline(
        StandardScaler(), MLPRegressor(hidden_layer_sizes=[12], learning_rate_init=0.03, max_iter=20, random_state=0)
    ),
    "boosted classifier": lambda: LGBMClassifier(
        n_estimators=30, num_leaves=12, learning_rate=0.3, min_child_samples=5, verbose=-1, n_jobs=1
    ),
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression()),
}


def hard_case(signal, model, *, rows, seed):
    """A table and a model fitted on it."""
    random = np.random.default_rng(seed)
    normal = random.normal(size=rows)
    frame = pd.DataFrame(
        {
            "normal": normal,
            "student": random.standard_t(2, rows) + 0.5 * normal,
            "lognormal": random.lognormal(0.3 * normal, 1.5),
            "rare": 1.0 * (random.random(rows) < 0.005),
            "spiky": (random.random(rows) < 0.05) * random.pareto(1.5, rows) * 10,
        }
    )
    target = SIGNALS[signal](frame)
    labels = target + 0.5 * random.logistic(size=rows) > 1
    return frame, MODELS[model]().fit(frame, target if model == "network" else labels)
