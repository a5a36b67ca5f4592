"""Annoy as a method. `search_k` is the number of candidates; -1 means trees times k."""

from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

from protocol import Array, Search, Task, need, np, read_task, serve_neighbors

annoy = need("annoy", "annoy")


def build(task: Task) -> Search:
    metric = task.metric({"euclidean": "euclidean", "cosine": "angular", "manhattan": "manhattan"})
    index = annoy.AnnoyIndex(task.rows.shape[1], metric)
    index.set_seed(task.seed)
    for number, row in enumerate(task.rows):
        index.add_item(number, row.tolist())
    index.build(int(task.parameters["trees"]), n_jobs=task.threads)
    search_k = int(task.parameters["search_k"])

    def search(queries: Array | None, k: int) -> Array:
        found = np.full((len(task.rows if queries is None else queries), k), -1, np.int32)

        # Annoy lets go of Python's lock while it searches.
        def search_share(first: int) -> None:
            for i in range(first, len(found), task.threads):
                if queries is None:
                    rows = index.get_nns_by_item(i, k, search_k)
                else:
                    rows = index.get_nns_by_vector(queries[i].tolist(), k, search_k)
                found[i, : len(rows)] = rows

        with ThreadPoolExecutor(task.threads) as pool:
            list(pool.map(search_share, range(task.threads)))
        return found

    return search


if __name__ == "__main__":
    asked = read_task(trees=10, search_k=-1, k=1, metric="euclidean")
    serve_neighbors(asked, build, f"annoy {version('annoy')}")
