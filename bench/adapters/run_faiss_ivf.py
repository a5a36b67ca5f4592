"""FAISS's IVFFlat on the CPU as a method. `nlist = 0` means the square root of the rows."""

from math import isqrt

from protocol import Array, Search, Task, need, read_task, serve_neighbors

faiss = need("faiss", "faiss-cpu")


def build(task: Task) -> Search:
    faiss.omp_set_num_threads(task.threads)
    count, features = task.rows.shape
    lists = min(int(task.parameters["nlist"]) or isqrt(count), count)
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(features), features, lists)
    index.cp.seed = task.seed
    index.train(task.rows)
    index.add(task.rows)
    index.nprobe = int(task.parameters["nprobe"])

    def search(queries: Array | None, k: int) -> Array:
        return index.search(task.rows if queries is None else queries, k)[1]

    return search


if __name__ == "__main__":
    serve_neighbors(read_task(nlist=0, nprobe=1, k=1), build, f"faiss {faiss.__version__}")
