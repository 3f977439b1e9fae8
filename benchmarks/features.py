"""Feature tables over HTTP, beside pandas and Polars going from the same Parquet file to a Parquet file.

The peers shift by row position, which is right here only because no entity skips a date.

python -m benchmarks.features [panel macro]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import running_service, timed
from signalprint import Client

LAGS, WINDOW = [1, 2, 3, 4, 5, 6], 21

# Dates, entities and columns.
CASES = {"panel": (1000, 1000, 4), "macro": (800, 1, 120)}


def prices(dates: int, entities: int, columns: int) -> pd.DataFrame:
    keys = pd.MultiIndex.from_product(
        [pd.bdate_range("2000-01-03", periods=dates), range(entities)], names=["date", "id"]
    )
    levels = np.exp(np.random.default_rng(0).normal(0, 0.01, (dates, entities, columns)).cumsum(axis=0))
    return pd.DataFrame(levels.reshape(-1, columns), keys).add_prefix("x").reset_index()


def recipe(dataset: str) -> dict[str, Any]:
    return {
        "kind": "features",
        "sources": [{"dataset": dataset, "entity": "id"}],
        "steps": [
            {"op": "log_difference", "name": "{column}_r"},
            {"op": "lags", "columns": ["*_r"], "lags": LAGS},
            {"op": "trailing", "columns": ["*_r"], "statistic": "sd", "window": WINDOW, "name": "{column}_sd"},
            {"op": "exponential", "columns": ["*_r"], "halflife": 10, "name": "{column}_ew"},
            {"op": "rank", "columns": ["*_r"]},
        ],
        "target": {"column": "x0", "type": "return"},
    }


def with_pandas(source: Path, destination: Path) -> None:
    frame = pd.read_parquet(source)
    returns = np.log(frame.filter(regex="^x")).groupby(frame.id).diff().add_suffix("_r")
    by_entity, by_date = returns.groupby(frame.id), returns.groupby(frame.date)
    parts = [
        frame[["date", "id"]].assign(target=frame.groupby("id").x0.shift(-1) / frame.x0 - 1),
        *(by_entity.shift(lag).add_suffix(f"_lag{lag}") for lag in LAGS),
        by_entity.rolling(WINDOW).std().droplevel(0).add_suffix("_sd"),
        by_entity.ewm(halflife=10).mean().droplevel(0).add_suffix("_ew"),
        ((by_date.rank() - 0.5) / by_date.transform("count")).add_suffix("_rank"),
    ]
    pd.concat(parts, axis=1).to_parquet(destination, compression=None, use_dictionary=False)


def with_polars(source: Path, destination: Path) -> None:
    returns = pl.col("^x.*_r$")
    frame = pl.scan_parquet(source).with_columns(pl.col("^x.*$").log().diff().over("id").name.suffix("_r"))
    frame.select(
        "date",
        "id",
        (pl.col("x0").shift(-1) / pl.col("x0") - 1).over("id").alias("target"),
        *(returns.shift(lag).over("id").name.suffix(f"_lag{lag}") for lag in LAGS),
        returns.rolling_std(WINDOW).over("id").name.suffix("_sd"),
        returns.ewm_mean(half_life=10).over("id").name.suffix("_ew"),
        ((returns.rank() - 0.5) / returns.count()).over("date").name.suffix("_rank"),
    ).collect().write_parquet(destination, compression="uncompressed", statistics=False)


def measure(name: str, client: Client, folder: Path) -> None:
    prices(*CASES[name]).to_parquet(source := folder / "prices", compression=None)
    request = recipe(client.upload_dataset(source))

    def build() -> float:
        # A table that is stored already would not be written again.
        seconds, result = timed(lambda: client.run(request))
        address = f"/v1/datasets/{result['dataset']}"
        (folder / "ours").write_bytes(client.http.get(f"{address}/rows", params={"format": "parquet"}).content)
        client.http.delete(address).raise_for_status()
        return seconds

    seconds, ours = float(np.median([build() for _ in range(3)])), pd.read_parquet(folder / "ours")
    line = f"{name}, {len(ours):,} rows x {ours.shape[1]:,} columns: signalprint {seconds:.2f} s"
    for peer, function in {"pandas": with_pandas, "Polars": with_polars}.items():
        theirs, _ = timed(lambda function=function: function(source, folder / "theirs"), repeats=3)
        expected = pd.read_parquet(folder / "theirs").drop(columns="date")
        np.testing.assert_allclose(ours[expected.columns], expected, atol=1e-9)
        line += f", {peer} {theirs:.2f} s ({theirs / seconds:.1f}x)"
    print(line)


def main(names: list[str]) -> None:
    with running_service() as client, TemporaryDirectory() as folder:
        for name in names or CASES:
            measure(name, client, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
