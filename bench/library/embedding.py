#!/usr/bin/env python3
"""Embeds MNIST by t-SNE and UMAP from a precomputed graph, and times the ways to that graph.

    pip install . matplotlib umap-learn
    bench/library/embedding.py [--rows N] [--picture FILE.png]

Without --picture it only times the graphs. The table goes to standard output as CSV.
"""

import argparse
import time
from typing import Any

import numpy as np
from datasets import load
from sklearn.manifold import TSNE
from sklearn.neighbors import KNeighborsTransformer

import forestbench as fb

PERPLEXITY = 10
NEIGHBORS = 3 * PERPLEXITY + 1  # what t-SNE asks for
METHODS = ("knn-fast", "rsfk-cpu", "knn-cuda-fast", "rsfk-cuda")  # the first is the truth


def draw(graph: Any, digits: np.ndarray, path: str) -> None:
    import matplotlib.pyplot as plt
    from umap import UMAP

    tsne = TSNE(perplexity=PERPLEXITY, metric="precomputed", init="random", random_state=1)
    umap = UMAP(metric="precomputed", random_state=1)
    embeddings = {
        "t-SNE": tsne.fit_transform(graph),
        "UMAP": umap.fit_transform(graph.maximum(graph.T)),
    }
    figure, panels = plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")
    for panel, (name, points) in zip(panels, embeddings.items(), strict=True):
        panel.scatter(*points.T, c=digits, cmap="tab10", s=0.6, linewidths=0)
        for digit in range(10):
            centre = np.median(points[digits == digit], axis=0)
            panel.text(*centre, str(digit), size=14, weight="bold", ha="center", va="center")
        panel.set(title=f"{name} of {len(digits):,} MNIST digits", xticks=[], yticks=[])
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=int, help="a sample of the 60,000 rows")
    parser.add_argument("--picture", help="where to draw the embeddings of the exact graph")
    options = parser.parse_args()
    X, digits = load("mnist", options.rows)
    transformers = {
        method: fb.KNeighborsTransformer(n_neighbors=NEIGHBORS, method=method) for method in METHODS
    }
    transformers["scikit-learn"] = KNeighborsTransformer(n_neighbors=NEIGHBORS, n_jobs=-1)
    print("tool,rows,neighbours,graph_s,recall")
    exact, graphs = None, {}
    for tool, transformer in transformers.items():
        try:
            transformer.fit_transform(X[:2000])  # starts threads and CUDA
        except fb.UnavailableError:
            continue
        start = time.perf_counter()
        graph = graphs[tool] = transformer.fit_transform(X)
        seconds = time.perf_counter() - start
        links = graph.copy() > 0  # comparing sorts a graph by column
        exact = links if exact is None else exact
        recall = exact.multiply(links).sum() / exact.sum()
        print(f"{tool},{len(X)},{NEIGHBORS},{seconds:.3f},{recall:.4f}", flush=True)
    if options.picture:
        draw(graphs["knn-fast"], digits, options.picture)


if __name__ == "__main__":
    main()
