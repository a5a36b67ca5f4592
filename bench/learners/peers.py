#!/usr/bin/env python3
"""Times exact HDBSCAN beside scikit-learn's and that of the package hdbscan.

It needs numpy, scikit-learn and hdbscan, and the data: `forestbench data fetch mnist covtype`.
Every tool gets the same rows, all cores and a least cluster size of 15. Each of a peer's exact
algorithms runs once, if it fits into memory. The table goes to standard output as CSV.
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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    parser.add_argument("--dataset", action="append", choices=list(DATASETS))
    parser.add_argument("--peer", action="append", choices=PEERS)
    options = parser.parse_args()
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["dataset", "tool", "version", "seconds", "ours_s", "over_ours", "ari_to_ours"])
    for dataset in options.dataset or DATASETS:
        with tempfile.TemporaryDirectory() as folder:
            rows, ours, ours_s = run_ours(options.program, dataset, Path(folder))
        for peer in options.peer or PEERS:
            if peer.endswith(("brute", "generic")) and len(rows) > MOST_MATRIX_ROWS:
                continue
            start = time.perf_counter()
            theirs = cluster_with(peer, rows)
            seconds = time.perf_counter() - start
            figures = [seconds, ours_s, seconds / ours_s, adjusted_rand_score(ours, theirs)]
            version = metadata.version(peer.partition(":")[0])
            table.writerow([dataset, peer, version, *(f"{value:.4g}" for value in figures)])
            sys.stdout.flush()


if __name__ == "__main__":
    main()
