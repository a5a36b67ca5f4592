#!/usr/bin/env python3
"""Times the Python package beside opfython, scikit-learn and FAISS, on the same rows and cores.

    pip install . faiss-cpu opfython
    bench/library/python_peers.py [CASE]...

Every fifth row is a query, and the rest train. A time is the median of three runs after a warm-up,
or that of the first run if it took over two seconds. The table goes to standard output as CSV.
"""

import argparse
import csv
import logging
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from datasets import load
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

import forestbench as fb

# The tool, the measure and its value.
Figures = Iterator[tuple[str, str, float]]
Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def split(X: np.ndarray, y: np.ndarray) -> Split:
    asked = np.arange(len(X)) % 5 == 0
    return X[~asked], y[~asked], X[asked], y[asked]


def once(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    first, result = once(call)
    return (first if first > 2 else statistics.median(once(call)[0] for _ in range(3))), result


class FaissVote:
    """FAISS's exact search as a classifier by the nearest row."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import faiss

        self.index, self.labels = faiss.IndexFlatL2(X.shape[1]), y
        self.index.add(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.labels[self.index.search(X, 1)[1][:, 0]]


def classify(tool: str, model: Any, data: Split, single_calls: int = 200) -> Figures:
    X, y, queries, truth = data
    yield tool, "fit_s", timed(lambda: model.fit(X, y))[0]
    seconds, labels = timed(lambda: model.predict(queries))
    yield tool, "predict_s", seconds
    yield tool, "accuracy", float(np.mean(labels == truth))
    calls = [once(partial(model.predict, row[None]))[0] for row in queries[:single_calls]]
    for percent in (50, 99):
        yield tool, f"one_row_p{percent}_us", 1e6 * float(np.percentile(calls, percent))


def opf(X: np.ndarray, y: np.ndarray) -> Figures:
    from opfython.models import SupervisedOPF

    logging.disable(logging.INFO)
    data = split(X, np.unique(y, return_inverse=True)[1])
    peer = SupervisedOPF("squared_euclidean")
    peer.fit(data[0][::40], np.arange(len(data[0][::40])) % 2)  # compiles its distance
    yield from classify("forestbench opf", fb.OPFClassifier("opf-fast"), data)
    yield from classify("opfython", peer, data)


def knn(X: np.ndarray, y: np.ndarray) -> Figures:
    data = split(X, y)
    yield from classify("forestbench knn", fb.KNNClassifier(1, method="knn-fast"), data)
    yield from classify("forestbench opf", fb.OPFClassifier("opf-fast"), data)
    yield from classify("faiss-flat", FaissVote(), data)
    for algorithm, jobs in [("brute", None)] + [("kd_tree", -1)] * (X.shape[1] < 50):
        peer = KNeighborsClassifier(1, algorithm=algorithm, n_jobs=jobs)
        yield from classify(f"scikit-learn {algorithm}", peer, data)


def hdbscan(X: np.ndarray, y: np.ndarray) -> Figures:
    seconds, ours = timed(lambda: fb.HDBSCAN(25, method="opf-fast").fit_predict(X))
    yield "forestbench", "fit_s", seconds
    for algorithm in ("brute", "kd_tree") if X.shape[1] < 50 else ("brute",):
        peer = HDBSCAN(25, algorithm=algorithm, n_jobs=-1, copy=True)
        seconds, theirs = timed(partial(peer.fit_predict, X))
        yield f"scikit-learn {algorithm}", "fit_s", seconds
        yield f"scikit-learn {algorithm}", "rand_index_with_ours", adjusted_rand_score(ours, theirs)


def wrapper(X: np.ndarray, y: np.ndarray) -> Figures:
    """The estimator's whole fit, and the part of it that is spent outside the C call."""
    library: Any = fb._library.lib
    inside = []
    fit = library.fb_fit

    def timed_fit(*arguments: Any) -> int:
        seconds, status = once(lambda: fit(*arguments))
        inside.append(seconds)
        return status

    library.fb_fit = timed_fit
    whole = [once(lambda: fb.OPFClassifier("opf-fast").fit(X, y))[0] for _ in range(3)]
    library.fb_fit = fit
    yield "forestbench", "fit_s", statistics.median(whole)
    yield "forestbench", "outside_library_s", float(np.median(np.subtract(whole, inside)))


CASES: dict[str, tuple[Callable[[np.ndarray, np.ndarray], Figures], str, int | None]] = {
    "opf-letter": (opf, "letter", 2500),
    "knn-letter": (knn, "letter", None),
    "knn-mnist": (knn, "mnist", None),
    "hdbscan-letter": (hdbscan, "letter", None),
    "hdbscan-mnist": (hdbscan, "mnist", 10000),
    "wrapper-mnist": (wrapper, "mnist", None),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    chosen = parser.parse_args().cases or list(CASES)
    if unknown := set(chosen) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}")
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["case", "rows", "features", "tool", "measure", "value"])
    for case in chosen:
        compare, name, rows = CASES[case]
        X, y = load(name, rows)
        for tool, measure, value in compare(X, y):
            table.writerow([case, *X.shape, tool, measure, f"{value:.4g}"])
            sys.stdout.flush()


if __name__ == "__main__":
    main()
