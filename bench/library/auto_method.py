#!/usr/bin/env python3
"""Times OPF's fit on the CPU and on the GPU over sizes, beside what method="auto" takes.

    bench/library/auto_method.py

The limits in the package's _methods.py come from this table, which goes to standard output as CSV.
Each time is the least of three. The GPU's first fit, which starts CUDA, is timed apart.
"""

import timeit
from functools import partial

import numpy as np
from datasets import load

import forestbench as fb

SIZES = {
    "letter": (300, 1000, 3000, 10_000, 20_000),
    "ijcnn1": (10_000, 40_000),
    "mnist": (300, 1000, 3000, 10_000, 30_000, 60_000),
}


def fit_seconds(method: str, X: np.ndarray, y: np.ndarray, repeats: int = 3) -> float:
    fit = partial(fb.OPFClassifier(method).fit, X, y)
    return min(timeit.repeat(fit, number=1, repeat=repeats))


def main() -> None:
    fit_seconds("opf-fast", np.eye(9), np.arange(9) % 2)
    start = fit_seconds("opf-cuda-fast", np.eye(9), np.arange(9) % 2, repeats=1)
    print("data,rows,features,work,cpu_s,gpu_s,cuda_start_s,auto")
    for name, sizes in SIZES.items():
        rows, labels = load(name)
        order = np.random.default_rng(1).permutation(len(rows))
        for size in sizes:
            X, y = rows[order[:size]], labels[order[:size]]
            cpu, gpu = (fit_seconds(method, X, y) for method in ("opf-fast", "opf-cuda-fast"))
            chosen = fb.OPFClassifier().fit(X, y).method_
            figures = (f"{value:.3g}" for value in (len(X) * X.size, cpu, gpu, start))
            print(name, *X.shape, *figures, chosen, sep=",", flush=True)


if __name__ == "__main__":
    main()
