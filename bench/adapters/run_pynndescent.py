"""pynndescent as a method. 0 leaves `trees`, `iterations` or `candidates` at its own default."""

import os
from dataclasses import replace

from protocol import Array, Search, Task, need, np, read_task, serve_neighbors, wanted_neighbors

pynndescent = need("pynndescent", "pynndescent")

QUERY_GRAPH_NEIGHBORS = 30  # pynndescent's default
WARM_UP_ROWS = 2000
METRICS = ("euclidean", "cosine", "manhattan", "chebyshev", "hamming", "canberra")


def build(task: Task) -> Search:
    is_graph = task.kind == "graph"
    index = pynndescent.NNDescent(
        task.rows,
        metric=task.metric({name: name for name in METRICS}),
        n_neighbors=wanted_neighbors(task) if is_graph else QUERY_GRAPH_NEIGHBORS,
        n_trees=int(task.parameters["trees"]) or None,
        n_iters=int(task.parameters["iterations"]) or None,
        max_candidates=int(task.parameters["candidates"]) or None,
        random_state=task.seed,
        n_jobs=min(task.threads, len(os.sched_getaffinity(0))),
        parallel_batch_queries=True,
    )
    if not is_graph:
        index.prepare()

    def search(queries: Array | None, k: int) -> Array:
        if queries is None:
            return index.neighbor_graph[0]
        return index.query(queries, k, epsilon=float(task.parameters["epsilon"]))[0]

    return search


def compile_kernels(task: Task) -> None:
    """Numba compiles on first use, which is no part of the algorithm's time."""
    shape = (max(WARM_UP_ROWS, 2 * wanted_neighbors(task)), task.rows.shape[1])
    rows = np.random.default_rng(0).random(shape, np.float32)
    build(replace(task, rows=rows))(None if task.queries is None else rows[:10], 1)


if __name__ == "__main__":
    asked = read_task(trees=0, iterations=0, candidates=0, epsilon=0.1, k=1, metric="euclidean")
    compile_kernels(asked)
    serve_neighbors(asked, build, f"pynndescent {pynndescent.__version__}")
