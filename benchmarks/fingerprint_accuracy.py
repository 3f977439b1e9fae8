"""How far the default approximation is from a fine grid over every row, on fat tails and rare dummies.

python -m benchmarks.fingerprint_accuracy [SEEDS]
"""

import sys
import warnings
from itertools import product
from typing import Any

import numpy as np

from benchmarks.harness import running_service
from tests.fingerprint.hard_cases import MODELS, SIGNALS, hard_case

ROWS = 30_000
FINE_GRID = 128


def effects(result: dict[str, Any]) -> np.ndarray:
    singles = [effect[part] for effect in result["effects"] for part in ("linear", "nonlinear")]
    return np.array(singles + [pair["effect"] for pair in sorted(result["pairs"], key=lambda pair: pair["features"])])


def main(seeds: int) -> None:
    print("Errors as a share of the largest effect: the worst found, the worst estimated, and how often that held.")
    with running_service() as client:
        for model, signal in product(MODELS, SIGNALS):
            frame, fitted = hard_case(signal, model, rows=ROWS, seed=0)
            data, stored = {"dataset": client.upload_dataset(frame)}, {"id": client.upload_model(fitted)}
            request = {"kind": "fingerprint", "data": data, "model": stored}
            right = effects(client.run(request | {"grid": FINE_GRID, "background_rows": ROWS}))
            results = [client.run(request | {"seed": seed}) for seed in range(seeds)]
            found = np.array([np.abs(effects(result) - right).max() for result in results]) / right.max()
            stated = np.array([(result["approximation"] or {"error": 0})["error"] for result in results]) / right.max()
            print(f"{model:20}{signal:13}{found.max():7.2%}{stated.max():7.2%}  {(found <= stated).sum()} of {seeds}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
