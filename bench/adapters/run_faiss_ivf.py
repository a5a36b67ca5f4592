"""FAISS's IVFFlat on the CPU as a method. `nlist = 0` means the square root of the rows."""

from math import isqrt

from protocol import Array, Search, Task, need, read_task, serve_neighbors

faiss = need("faiss", "faiss-cpu")


def prepared(task: Task, rows: Array) -> Array:
    """Rows of length 1 have the same order under cosine as under the Euclidean distance."""
    if task.metric({"euclidean": "as given", "cosine": "unit"}) == "unit":
        rows = rows.copy()
        faiss.normalize_L2(rows)
    return rows


def build(task: Task) -> Search:
    faiss.omp_set_num_threads(task.threads)
    rows = prepared(task, task.rows)
    count, features = rows.shape
    lists = min(int(task.parameters["nlist"]) or isqrt(count), count)
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(features), features, lists)
    index.cp.seed = task.seed
    index.train(rows)
    index.add(rows)
    index.nprobe = int(task.parameters["nprobe"])

    def search(queries: Array | None, k: int) -> Array:
        return index.search(rows if queries is None else prepared(task, queries), k)[1]

    return search


if __name__ == "__main__":
    asked = read_task(nlist=0, nprobe=1, k=1, metric="euclidean")
    serve_neighbors(asked, build, f"faiss {faiss.__version__}")
