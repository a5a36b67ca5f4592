"""The smallest useful classifier, as a pattern for your own: the class with the nearest mean."""

import time

from protocol import np, read_task


def main() -> None:
    task = read_task()
    if task.kind != "classify" or task.queries is None:
        raise SystemExit("this program only classifies; use it in the splits study")
    began = time.perf_counter()
    classes = np.unique(task.labels)
    means = np.stack([task.rows[task.labels == c].mean(axis=0) for c in classes])
    trained = time.perf_counter()
    distances = np.stack([((task.queries - mean) ** 2).sum(axis=1) for mean in means])
    predicted = classes[distances.argmin(axis=0)]
    task.answer(predicted, trained - began, time.perf_counter() - trained, "nearest centroid")


if __name__ == "__main__":
    main()
