#!/usr/bin/env python3
"""Times our exact kNN beside other tools, on the same rows, with the same threads, in one run.

    bench/knn_peers.py cpu      needs numpy, faiss-cpu and scikit-learn
    bench/knn_peers.py gpu      needs numpy and torch

The peers are for this benchmark only; install them in a virtual environment. Our times come from
`forestbench run`, which also checks the neighbours. Each time is the median of the repeats, after
one warm-up. The table goes to standard output as CSV.
"""

import argparse
import bz2
import csv
import gzip
import lzma
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

SOURCE = Path(__file__).resolve().parents[1]
FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
CASES = {"cpu": ["mnist-shape", "imagenet-shape"], "gpu": ["fashion-graph", "imagenet-shape"]}
SHAPES = {"mnist-shape": (70_000, 784), "imagenet-shape": (1_275_219, 128)}

CONFIG = """\
[experiment]
study = knn
methods = {method}
queries = {queries}
k = {k}
rounds = 1
warmup = 1
repeats = {repeats}

[method.{method}]
{threads}

[dataset.case]
path = base.npy
label = none
{test}
"""


@dataclass
class Case:
    base: np.ndarray
    queries: np.ndarray | None  # None asks for the kNN graph
    k: int


@dataclass
class Timing:
    tool: str
    build_s: float  # on a GPU, with the upload of the base
    search_s: float


def read_idx_images(path: Path) -> np.ndarray:
    unpackers: dict[str, Callable[[bytes], bytes]] = {
        ".gz": gzip.decompress,
        ".xz": lzma.decompress,
        ".bz2": bz2.decompress,
    }
    data = unpackers.get(path.suffix, bytes)(path.read_bytes())
    rows = int.from_bytes(data[4:8], "big")
    return np.frombuffer(data, np.uint8, offset=16).reshape(rows, -1).astype(np.float32)


def make_case(name: str, options: argparse.Namespace) -> Case:
    if name == "fashion-graph":
        images = read_idx_images(options.fashion)
        return Case(images[: round(len(images) * options.shrink)], None, 32)
    rows, features = SHAPES[name]
    queries = 4096 if options.device == "gpu" else 1024
    random = np.random.default_rng(1)
    base = random.random((round(rows * options.shrink), features), np.float32)
    return Case(base, random.random((queries, features), np.float32), 256)


def time_steps(
    tool: str, build: Callable[[], Any], search: Callable[[Any], Any], repeats: int
) -> Timing:
    builds, searches = [], []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        index = build()
        built = time.perf_counter()
        search(index)
        searches.append(time.perf_counter() - built)
        builds.append(built - start)
        del index
    return Timing(tool, statistics.median(builds[1:]), statistics.median(searches[1:]))


def time_ours(case: Case, options: argparse.Namespace) -> Timing:
    on_gpu = options.device == "gpu"
    method = "knn-cuda-fast" if on_gpu else "knn-fast"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "base.npy", case.base)
        if case.queries is not None:
            np.save(folder / "queries.npy", case.queries)
        config = CONFIG.format(
            method=method,
            queries=0 if case.queries is None else len(case.queries),
            k=case.k,
            repeats=options.repeats,
            threads="" if on_gpu else f"threads = {options.threads}",
            test="" if case.queries is None else "test = queries.npy",
        )
        (folder / "case.ini").write_text(config)
        command = [options.program, "run", folder / "case.ini", "--out", folder / "out"]
        done = subprocess.run([*command, "--require", method], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
        with open(folder / "out" / "runs.csv", newline="") as runs:
            row = next(csv.DictReader(runs))
    print(f"{method}: {row['kernel_path']}; {row['phases']}", file=sys.stderr)
    return Timing(method, float(row["build_s"]), float(row["search_s"]))


def time_cpu_peers(case: Case, options: argparse.Namespace) -> Iterator[Timing]:
    import faiss
    import sklearn
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import threadpool_limits

    base, k = case.base, case.k
    queries = base if case.queries is None else case.queries

    def build_flat() -> Any:
        index = faiss.IndexFlatL2(base.shape[1])
        index.add(base)
        return index

    def multiply(tile: np.ndarray) -> None:
        for first in range(0, len(base), len(tile)):
            block = base[first : first + len(tile)]
            np.matmul(block, queries.T, out=tile[: len(block)])

    peers: dict[str, tuple[Callable[[], Any], Callable[[Any], Any]]] = {
        "faiss": (build_flat, lambda index: index.search(queries, k)),
        "sklearn": (
            lambda: NearestNeighbors(n_neighbors=k, algorithm="brute").fit(base),
            lambda index: index.kneighbors(queries),
        ),
        "product": (lambda: np.empty((2048, len(queries)), np.float32), multiply),
    }
    titles = {
        "faiss": f"FAISS {faiss.__version__} flat",
        "sklearn": f"scikit-learn {sklearn.__version__} brute",
        "product": "float32 matrix product alone",
    }
    with threadpool_limits(options.threads):
        for name, (build, search) in peers.items():
            if name not in options.skip:
                yield time_steps(titles[name], build, search, options.repeats)


def time_gpu_peers(case: Case, options: argparse.Namespace) -> Iterator[Timing]:
    """PyTorch's search leaves its queries and its answer on the GPU; ours is host to host."""
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    # Tiles of a billion distances keep the GPU busy and fit its memory.
    tile_rows = max(1, 2**30 // len(case.base))
    queries = None if case.queries is None else torch.from_numpy(case.queries).cuda()

    def build() -> Any:
        base = torch.from_numpy(case.base).cuda()
        norms = base.square().sum(1)
        torch.cuda.synchronize()
        return base, norms

    def search(index: Any, select: bool = True) -> None:
        base, norms = index
        k = case.k + (queries is None)
        for tile in (base if queries is None else queries).split(tile_rows):
            if select:
                torch.addmm(norms, tile, base.T, alpha=-2).topk(k, largest=False)
            else:
                torch.mm(tile, base.T)
        torch.cuda.synchronize()

    if "torch" not in options.skip:
        yield time_steps(f"PyTorch {torch.__version__} float32", build, search, options.repeats)
    if "product" not in options.skip:
        title = "float32 matrix product alone"
        yield time_steps(title, build, lambda index: search(index, False), options.repeats)
    torch.cuda.empty_cache()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("device", choices=list(CASES))
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    parser.add_argument("--fashion", type=Path, default=FASHION, help="Fashion-MNIST's IDX images")
    parser.add_argument("--case", action="append", choices=[*SHAPES, "fashion-graph"])
    parser.add_argument(
        "--skip", action="append", default=[], choices=["faiss", "sklearn", "torch", "product"]
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--shrink", type=float, default=1, help="share of the base rows to use")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    time_peers = time_gpu_peers if options.device == "gpu" else time_cpu_peers
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["case", "tool", "build_s", "search_s", "search_over_ours", "total_over_ours"])
    for name in options.case or CASES[options.device]:
        case = make_case(name, options)
        ours = time_ours(case, options)
        for timing in [ours, *time_peers(case, options)]:
            search_ratio = timing.search_s / ours.search_s
            total_ratio = (timing.build_s + timing.search_s) / (ours.build_s + ours.search_s)
            figures = [timing.build_s, timing.search_s, search_ratio, total_ratio]
            table.writerow([name, timing.tool, *(f"{figure:.4g}" for figure in figures)])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
