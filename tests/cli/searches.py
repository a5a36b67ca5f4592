"""A small search with a known answer, for the tests on several ranks and hosts."""

import numpy as np


def write_search(folder):
    """Writes a base and 7 queries with many ties. Returns a command, and what it must print."""
    rows = np.random.default_rng(1).integers(0, 4, (3007, 40)).astype(np.float32)
    base, queries = rows[:3000], rows[3000:]
    files = [folder / "base.npy", folder / "queries.npy"]
    np.save(files[0], base)
    np.save(files[1], queries)
    distances = ((queries[:, None] - base) ** 2).sum(axis=2)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :5]
    expected = "".join(",".join(map(str, row)) + "\n" for row in nearest)
    return ["neighbors", *files, "--label", "none", "-k", "5"], expected
