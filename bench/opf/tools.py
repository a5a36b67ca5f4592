"""The other tools. Each takes a split, and returns the call to time.

A call that builds a spanning tree returns its weight, as a sum of squared lengths.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Call = Callable[[], float | None]


@dataclass
class Split:
    rows: np.ndarray
    labels: np.ndarray
    queries: np.ndarray


@dataclass
class Tool:
    name: str
    package: str
    device: str
    measure: str  # the column of runs.csv that it is set beside
    prepare: Callable[[Split], Call]
    fits: Callable[[int, int], bool] = lambda rows, features: True


def on_gpu(array: np.ndarray) -> Any:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    return torch.from_numpy(array).cuda()


def opfython(split: Split) -> Call:
    from opfython.models import SupervisedOPF

    logging.disable(logging.INFO)

    def fit() -> None:
        SupervisedOPF("squared_euclidean").fit(split.rows, split.labels)

    return fit


def opforch(split: Split, device: str) -> Call:
    import torch
    from opforch.models import SupervisedOPF

    logging.disable(logging.INFO)

    def fit() -> None:
        model = SupervisedOPF("squared_euclidean", device=device)
        model.fit(torch.from_numpy(split.rows), torch.from_numpy(split.labels))
        if device == "cuda":
            torch.cuda.synchronize()

    return fit


def quitefastmst(split: Split) -> Call:
    from quitefastmst import mst_euclid

    return lambda: float(np.square(mst_euclid(split.rows)[0], dtype=np.float64).sum())


def faiss_flat(split: Split) -> Call:
    import faiss

    index = faiss.IndexFlatL2(split.rows.shape[1])
    index.add(split.rows)

    def search() -> None:
        index.search(split.queries, 1)

    return search


def product_on_cpu(split: Split) -> Call:
    """The tiles on and above the diagonal: each pair once."""
    step = 1024
    tile = np.empty(step * step, np.float32)
    blocks = [split.rows[first : first + step] for first in range(0, len(split.rows), step)]

    def multiply() -> None:
        for i, left in enumerate(blocks):
            for right in blocks[i:]:
                out = tile[: len(left) * len(right)].reshape(len(left), -1)
                np.matmul(left, right.T, out=out)

    return multiply


def product_on_gpu(split: Split, precision: str) -> Call:
    """The same, from rows that are already on the card, padded as its tensor cores like."""
    import torch

    padded = np.pad(split.rows, [(0, -size % 8) for size in split.rows.shape])
    rows, step = on_gpu(padded).to(getattr(torch, precision)), 2048

    def multiply() -> None:
        for first in range(0, len(rows), step):
            torch.mm(rows[first : first + step], rows[first:].T)
        torch.cuda.synchronize()

    return multiply


def torch_boruvka(split: Split) -> Call:
    import boruvka

    return lambda: boruvka.tree_weight(on_gpu(split.rows))


def up_to(most_rows: int) -> Callable[[int, int], bool]:
    return lambda rows, features: rows <= most_rows


def tree_or_few_pairs(rows: int, features: int) -> bool:
    """Past 20 features, quitefastmst measures every pair."""
    return features <= 20 or rows * rows * features < 2e11


TOOLS = [
    Tool("opfython", "opfython", "cpu", "train_s", opfython, up_to(2000)),
    Tool("opforch", "opforch", "cpu", "train_s", lambda s: opforch(s, "cpu"), up_to(2000)),
    Tool("quitefastmst", "quitefastmst", "cpu", "train_s", quitefastmst, tree_or_few_pairs),
    Tool("product-fp32", "numpy", "cpu", "train_s", product_on_cpu, up_to(150_000)),
    Tool("faiss-flat", "faiss-cpu", "cpu", "predict_s", faiss_flat, up_to(150_000)),
    Tool("opforch", "opforch", "gpu", "train_s", lambda s: opforch(s, "cuda"), up_to(13_500)),
    Tool("torch-boruvka", "torch", "gpu", "train_s", torch_boruvka, up_to(150_000)),
    Tool("product-fp32", "torch", "gpu", "train_s", lambda s: product_on_gpu(s, "float32")),
    Tool("product-fp16", "torch", "gpu", "train_s", lambda s: product_on_gpu(s, "float16")),
]
