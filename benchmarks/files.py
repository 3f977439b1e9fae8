"""Large uploads: the reader beside pyarrow's own, then the whole upload over HTTP with the API's memory and latency.

python -m benchmarks.files [csv whole_numbers titled parquet]
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.harness import running_service, timed
from schemas.reading import ReadOptions
from signalprint import Client
from workers.tables.reading.upload import read_file

ENTITIES = 2000


def panel(rows: int, columns: int, *, whole: bool = False) -> pa.Table:
    random = np.random.default_rng(0)
    days = (np.arange(rows) // ENTITIES).astype("datetime64[D]")
    tickers = pa.array([f"T{number:04}" for number in range(ENTITIES)]).take(np.arange(rows) % ENTITIES)
    values = (random.integers(0, 10**6, rows) if whole else random.normal(size=rows) for _ in range(columns))
    return pa.table({"date": days, "ticker": tickers} | {f"x{index}": cells for index, cells in enumerate(values)})


def write_titled(path: Path) -> None:
    with path.open("wb") as file:
        file.write(b"Daily signals\n\n")
        pyarrow.csv.write_csv(panel(1_220_000, 20), file)
        file.write(b"\nSource: simulated\n")


def read_titled(path: Path) -> pa.Table:
    """pyarrow has to be told about the title and the footer."""
    parsing = pyarrow.csv.ParseOptions(invalid_row_handler=lambda row: "skip")
    return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(skip_rows=2), parsing)


CASES: dict[str, tuple[Callable[[Path], None], Callable[[Path], pa.Table]]] = {
    "csv": (lambda path: pyarrow.csv.write_csv(panel(1_220_000, 20), path), pyarrow.csv.read_csv),
    "whole_numbers": (lambda path: pyarrow.csv.write_csv(panel(3_200_000, 20, whole=True), path), pyarrow.csv.read_csv),
    "titled": (write_titled, read_titled),
    "parquet": (lambda path: pq.write_table(panel(2_500_000, 50), path), pq.read_table),
}


def watched_upload(client: Client, path: Path) -> tuple[str, float, int, float]:
    """The id, the seconds, the most that a process of the service grew, and the slowest other request meanwhile."""
    before = {process: process.memory_info().rss for process in psutil.Process().children(recursive=True)}
    growth, slowest = 0, 0.0
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(timed, lambda: client.upload_dataset(path))
        while not upload.done():
            slowest = max(slowest, timed(lambda: client.http.get("/healthz").raise_for_status())[0])
            growth = max([growth, *(process.memory_info().rss - rss for process, rss in before.items())])
            time.sleep(0.02)
    seconds, dataset = upload.result()
    return dataset, seconds, growth, slowest


def measure(name: str, client: Client, path: Path) -> None:
    write, read_with_pyarrow = CASES[name]
    write(path)
    theirs, expected = timed(lambda: read_with_pyarrow(path), repeats=3)
    ours, (table, _) = timed(lambda: read_file(path, ReadOptions()), repeats=3)
    assert table.equals(expected.cast(table.schema))
    dataset, seconds, growth, slowest = watched_upload(client, path)
    client.http.delete(f"/v1/datasets/{dataset}").raise_for_status()
    memory = f"{growth / table.nbytes:.1f}x the table" if growth else "not measured (the service runs elsewhere)"
    print(
        f"{name}, {path.stat().st_size / 1e6:.0f} MB: pyarrow {theirs:.2f} s, "
        f"reader {ours:.2f} s ({ours / theirs:.2f}x); "
        f"upload to stored {seconds:.2f} s ({seconds / theirs:.2f}x), memory {memory}, "
        f"slowest other request {slowest * 1000:.0f} ms"
    )


def main(names: list[str]) -> None:
    with running_service() as client, TemporaryDirectory() as folder:
        for name in names or CASES:
            measure(name, client, Path(folder, name))


if __name__ == "__main__":
    main(sys.argv[1:])
