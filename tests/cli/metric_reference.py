"""The metrics of docs/metrics.md in numpy, one float32 operation at a time."""

import numpy as np

FORMULAS = [
    "euclidean",
    "cosine",
    "manhattan",
    "chebyshev",
    "hamming",
    "chi-square",
    "canberra",
    "squared-chord",
    "squared-chi-square",
    "bray-curtis",
]


def total(terms):
    """Unlike sum, cumsum adds in order."""
    return np.cumsum(terms, axis=-1, dtype=terms.dtype)[..., -1]


def over(dividend, divisor):
    return np.where(divisor == 0, np.float32(0), dividend / np.where(divisor == 0, 1, divisor))


def unit(rows):
    wide = rows.astype(np.float64)
    length = np.sqrt(total(wide * wide))[:, None]
    return np.hstack([over(wide, length), length == 0]).astype(np.float32)


def distances(metric, queries, rows):
    """From each query to each row."""
    prepare = {"cosine": unit, "squared-chord": np.sqrt}.get(metric, np.asarray)
    a, b = prepare(np.float32(queries))[:, None], prepare(np.float32(rows))[None]
    if metric == "chi-square":
        u = a / total(a)[..., None] - b / total(b)[..., None]
        return np.sqrt(total(u * u / ((a + b) + np.float32(1e-9))))
    formulas = {
        "euclidean": lambda: total((a - b) * (a - b)),
        "cosine": lambda: total((a - b) * (a - b)) * np.float32(0.5),
        "manhattan": lambda: total(abs(a - b)),
        "chebyshev": lambda: abs(a - b).max(axis=-1),
        "hamming": lambda: total(np.float32(a != b)),
        "canberra": lambda: total(over(abs(a - b), abs(a) + abs(b))),
        "squared-chord": lambda: total((a - b) * (a - b)),
        "squared-chi-square": lambda: total(over((a - b) * (a - b), a + b)),
        "bray-curtis": lambda: over(total(abs(a - b)), total(a) + total(b)),
    }
    return formulas[metric]()


def nearest(matrix, k, graph=False):
    """The k least columns of each row, and their values."""
    if graph:
        matrix = np.where(np.eye(len(matrix), dtype=bool), np.float32(np.inf), matrix)
    ids = np.argsort(matrix, axis=1, kind="stable")[:, :k]
    return ids, np.take_along_axis(matrix, ids, axis=1)


def histograms(count, seed, features=37):
    """Rows of three classes, half of whose values are zero, and their labels."""
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=count)
    rows = random.gamma(2, 1 + (np.arange(features) % 3 == labels[:, None]))
    rows[:, 1:] *= random.random((count, features - 1)) < 0.5
    return np.float32(rows), labels
