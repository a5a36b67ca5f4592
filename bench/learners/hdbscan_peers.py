#!/usr/bin/env python3
"""Times exact HDBSCAN beside scikit-learn's and that of the package hdbscan.

It needs numpy, scikit-learn and hdbscan, and the data: `forestbench data fetch mnist covtype`.
Every tool gets the same rows, all cores and a least cluster size of 15. Each of a peer's exact
algorithms runs once, if it fits into memory, and is stopped at the time limit. The table goes to
standard output as CSV.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path

import hdbscan
import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

SOURCE = Path(__file__).resolve().parents[2]
SIZE, MOST_MATRIX_ROWS = 15, 20_000
DATASETS = {"mnist-20k": ("mnist", 20_000), "covtype-100k": ("covtype", 100_000)}
PEERS = [
    "scikit-learn:brute",
    "scikit-learn:kd_tree",
    "hdbscan:generic",
    "hdbscan:prims_kdtree",
    "hdbscan:boruvka_kdtree",
]


def cluster_with(peer: str, rows: np.ndarray) -> np.ndarray:
    package, algorithm = peer.split(":")
    if package == "scikit-learn":
        return HDBSCAN(SIZE, algorithm=algorithm, n_jobs=-1, copy=False).fit_predict(rows)
    # Its min_samples leaves out the row itself.
    exact = {"min_samples": SIZE - 1, "approx_min_span_tree": False, "core_dist_n_jobs": -1}
    return hdbscan.HDBSCAN(SIZE, algorithm=algorithm, **exact).fit_predict(rows)


def time_peer(peer: str, rows: np.ndarray) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    clusters = cluster_with(peer, rows)
    return time.perf_counter() - start, clusters


def run_ours(program: Path, dataset: str, folder: Path) -> tuple[np.ndarray, np.ndarray, float]:
    """The rows, our clusters and our time."""
    name, count = DATASETS[dataset]
    settings = [f"datasets={dataset}", "methods=opf-fast", "keep_predictions=yes"]
    run = ["run", SOURCE / "configs" / "clustering-speed.ini", "--out", folder, "--no-figures"]
    convert = ["data", "convert", name, folder / "rows.npy", "--rows", count]
    for words in (run + [f"--set=experiment.{setting}" for setting in settings], convert):
        subprocess.run([program, *map(str, words)], stdout=subprocess.DEVNULL, check=True)
    with open(folder / "runs.csv", newline="") as runs:
        (cell,) = csv.DictReader(runs)
    predictions = folder / "predictions" / f"{cell['cell_id']}.csv"
    clusters = np.loadtxt(predictions, int, delimiter=",", skiprows=1, usecols=2)
    rows = np.ascontiguousarray(np.load(folder / "rows.npy")[:, :-1], np.float64)
    return rows, clusters, float(cell["cluster_s"])


def measure(
    peer: str, rows: np.ndarray, ours: np.ndarray, ours_s: float, limit: float
) -> list[str]:
    executor = ProcessPoolExecutor(1)
    executor.submit(time_peer, peer, rows[:100]).result()
    try:
        seconds, theirs = executor.submit(time_peer, peer, rows).result(limit)
    except TimeoutError:
        executor.shutdown(wait=False, kill_workers=True)
        return [f">{limit:g}", f"{ours_s:.4g}", f">{limit / ours_s:.4g}", ""]
    executor.shutdown()
    figures = [seconds, ours_s, seconds / ours_s, adjusted_rand_score(ours, theirs)]
    return [f"{value:.4g}" for value in figures]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    parser.add_argument("--dataset", action="append", choices=list(DATASETS))
    parser.add_argument("--peer", action="append", choices=PEERS)
    parser.add_argument("--limit", type=float, default=600, metavar="SECONDS")
    options = parser.parse_args()
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["dataset", "tool", "version", "seconds", "ours_s", "over_ours", "ari_to_ours"])
    for dataset in options.dataset or DATASETS:
        with tempfile.TemporaryDirectory() as folder:
            rows, ours, ours_s = run_ours(options.program, dataset, Path(folder))
        for peer in options.peer or PEERS:
            if peer.endswith(("brute", "generic")) and len(rows) > MOST_MATRIX_ROWS:
                continue
            figures = measure(peer, rows, ours, ours_s, options.limit)
            version = metadata.version(peer.partition(":")[0])
            table.writerow([dataset, peer, version, *figures])
            sys.stdout.flush()


if __name__ == "__main__":
    main()
