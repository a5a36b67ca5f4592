#!/usr/bin/env python3
"""Times the kNN graph of MNIST rows under each metric, beside scikit-learn and FAISS.

It needs numpy, faiss-cpu and scikit-learn, and the data: `forestbench data fetch mnist`. Every tool
gets the same rows and all cores. A time includes the building of the index, and is the least of the
repeats, or for ours their median. The table goes to standard output as CSV.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import faiss
import numpy as np
import sklearn
from sklearn.neighbors import NearestNeighbors

SOURCE = Path(__file__).resolve().parents[1]
K = 10

# Our name, scikit-learn's, and FAISS's.
METRICS = {
    "cosine": ("cosine", faiss.METRIC_INNER_PRODUCT),
    "manhattan": ("manhattan", faiss.METRIC_L1),
    "chebyshev": ("chebyshev", faiss.METRIC_Linf),
    "hamming": ("hamming", None),
    "bray-curtis": ("braycurtis", faiss.METRIC_BrayCurtis),
    "canberra": ("canberra", faiss.METRIC_Canberra),
}


def forestbench(options: argparse.Namespace, *arguments: object) -> None:
    command = [options.program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)


def sample_rows(options: argparse.Namespace, folder: Path) -> np.ndarray:
    """The sample that `rows` draws in a config."""
    path = folder / "rows.npy"
    forestbench(options, "data", "convert", "mnist", path, "--rows", options.rows)
    return np.ascontiguousarray(np.load(path)[:, :-1], np.float32)


def time_ours(options: argparse.Namespace, folder: Path) -> dict[str, float]:
    settings = [
        "experiment.methods=knn-fast",
        "experiment.datasets=mnist-12000",
        f"experiment.metric={','.join(METRICS)}",
        f"dataset.mnist-12000.rows={options.rows}",
    ]
    run = ["run", SOURCE / "configs" / "metrics-knn.ini", "--out", folder / "out", "--no-figures"]
    forestbench(options, *run, *(f"--set={setting}" for setting in settings))
    with open(folder / "out" / "runs.csv", newline="") as runs:
        rows = list(csv.DictReader(runs))
    return {row["params"].removeprefix("metric="): float(row["total_s"]) for row in rows}


def list_peers(metric: str, rows: np.ndarray) -> Iterator[tuple[str, Callable[[], object]]]:
    name, number = METRICS[metric]

    def with_sklearn() -> object:
        search = NearestNeighbors(n_neighbors=K, algorithm="brute", metric=name, n_jobs=-1)
        return search.fit(rows).kneighbors()

    def with_faiss() -> object:
        base = rows / np.linalg.norm(rows, axis=1, keepdims=True) if metric == "cosine" else rows
        return faiss.knn(base, base, K + 1, metric=number)

    yield f"scikit-learn {sklearn.__version__} brute", with_sklearn
    if number is not None:
        yield f"FAISS {faiss.__version__} flat", with_faiss


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    parser.add_argument("--rows", type=int, default=12_000)
    parser.add_argument("--repeats", type=int, default=2, help="of each peer")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rows = sample_rows(options, Path(name))
        ours = time_ours(options, Path(name))
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["rows", "metric", "tool", "total_s", "over_ours"])
    for metric in METRICS:
        table.writerow([len(rows), metric, "knn-fast", f"{ours[metric]:.4g}", 1])
        for tool, search in list_peers(metric, rows):
            seconds = min(timeit.repeat(search, number=1, repeat=options.repeats))
            ratio = seconds / ours[metric]
            table.writerow([len(rows), metric, tool, f"{seconds:.4g}", f"{ratio:.3g}"])
            sys.stdout.flush()


if __name__ == "__main__":
    main()
