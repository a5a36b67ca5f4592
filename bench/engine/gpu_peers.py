#!/usr/bin/env python3
"""Times other tools on the work of configs/engine-gpu.ini and engine-gpu-graph.ini.

Run those configs first, on the same machine. A GPU tool's time starts with the rows on the card, in
its own precision, and leaves its answer there; a CPU tool gets every core. A time is the least of
three calls, or of as many as start within 5 s, after a small call that compiles the tool's
kernels. Recall is measured on 1,000 rows, in double precision. The table goes to standard output.

The OpenBLAS in FAISS's wheel may not know a recent processor. On one with AVX-512, set
OPENBLAS_CORETYPE=SkylakeX.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch

K, SAMPLE = 32, 1000
SOURCES = {
    "mnist": ["convert", "mnist"],
    "mixture": ["generate", "--rows=1275219", "--features=128", "mixture", "-o"],
    "plane": ["generate", "--rows=10000000", "--features=2", "uniform", "-o"],
}

# A tool takes the rows, and returns a search of the first so many of them.
Search = Callable[[int], Any]


def on_gpu(rows: np.ndarray, precision: str) -> Any:
    """Centred and scaled, which half precision needs to stay in range."""
    centred = torch.from_numpy(rows).cuda()
    centred -= centred.mean(0)
    return (centred / centred.abs().max()).to(getattr(torch, precision))


def pytorch(rows: np.ndarray, precision: str) -> Search:
    torch.backends.cuda.matmul.allow_tf32 = True
    base = on_gpu(rows, precision)
    norms = base.square().sum(1)

    def search(count: int) -> Any:
        tiles = base[:count].split(2**31 // len(base))
        scores = (torch.addmm(norms, tile, base.T, alpha=-2) for tile in tiles)
        return torch.cat([tile.topk(K + 1, largest=False, sorted=False)[1] for tile in scores])

    return search


def flashlib(rows: np.ndarray) -> Search:
    from flashlib import flash_knn

    base = on_gpu(rows, "float16")
    # Its lists are quickest at a power of two, so the row itself takes one of the 32 places.
    return lambda count: flash_knn(base[:count], base, K, return_distances=False)


def faiss_flat(rows: np.ndarray) -> Search:
    import faiss

    return lambda count: torch.from_numpy(faiss.knn(rows[:count], rows, K + 1)[1])


def quitefastmst(rows: np.ndarray) -> Search:
    from quitefastmst import mst_euclid

    return lambda count: mst_euclid(rows[:count])


# name: package, the column of runs.csv that it is set beside, the tool, and its data sets
TOOLS: dict[str, tuple[str, str, Callable[[np.ndarray], Search], list[str]]] = {
    "quitefastmst": ("quitefastmst", "train_s", quitefastmst, ["plane"]),
    "pytorch-tf32": ("torch", "total_s", lambda rows: pytorch(rows, "float32"), ["mnist"]),
    "pytorch-fp16": (
        "torch",
        "total_s",
        lambda rows: pytorch(rows, "float16"),
        ["mnist", "patches"],
    ),
    "flashlib-fp16": ("flashlib", "total_s", flashlib, ["mnist", "mixture"]),
    "faiss-flat": ("faiss-cpu", "total_s", faiss_flat, ["mnist"]),
}


def load(name: str, options: argparse.Namespace) -> np.ndarray:
    if name not in SOURCES:
        return np.load(options.inputs / f"{name}.npy").astype(np.float32)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.libopf"
        command = [options.program, "data", *SOURCES[name], path]
        subprocess.run(command, check=True, capture_output=True)
        words = np.fromfile(path, np.int32)
    return np.ascontiguousarray(words[3:].reshape(words[0], -1)[:, 2:]).view(np.float32)


def time_search(search: Search, rows: int) -> tuple[float, Any]:
    search(min(rows, 20 * SAMPLE))
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        torch.cuda.synchronize()
        start = time.perf_counter()
        found = search(rows)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times), found


def recall(rows: np.ndarray, found: Any) -> float:
    """The share of the listed rows that are no further than the last true neighbour."""
    base = torch.from_numpy(rows).cuda().double()
    listed = found[:SAMPLE].cuda().long()
    distances = torch.cdist(base[:SAMPLE], base)
    last = distances.topk(listed.shape[1], largest=False)[0][:, -1:]
    return float((distances.gather(1, listed) <= last * (1 + 1e-9)).double().mean())


def read_our_times(folders: list[Path]) -> dict[tuple[str, str], float]:
    times = {}
    for folder in folders:
        with open(folder / "runs.csv", newline="", encoding="utf-8") as runs:
            for cell in csv.DictReader(runs):
                measure = "train_s" if "train_s" in cell else "total_s"
                times[cell["dataset"], measure] = float(cell[measure] or "nan")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", type=Path, help="the folder that inputs.py wrote")
    parser.add_argument("results", type=Path, nargs="+", help="the result folders of the configs")
    parser.add_argument("--program", default="build/forestbench")
    parser.add_argument("--tool", action="append", choices=list(TOOLS))
    options = parser.parse_args()
    ours = read_our_times(options.results)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["gpu", "dataset", "work", "tool", "version", "seconds", "recall", "ours_s"])
    tools = options.tool or list(TOOLS)
    for name in dict.fromkeys(name for tool in tools for name in TOOLS[tool][3]):
        rows = load(name, options)
        for tool in tools:
            package, measure, prepare, datasets = TOOLS[tool]
            if name not in datasets:
                continue
            seconds, found = time_search(prepare(rows), len(rows))
            work, share = (
                ("tree", "") if measure == "train_s" else ("graph", f"{recall(rows, found):.4f}")
            )
            table.writerow(
                [
                    torch.cuda.get_device_name(),
                    name,
                    work,
                    tool,
                    metadata.version(package),
                    f"{seconds:.4g}",
                    share,
                    ours.get((name, measure)),
                ]
            )
            sys.stdout.flush()


if __name__ == "__main__":
    main()
