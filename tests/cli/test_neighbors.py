"""`neighbors` against NumPy, on multiples of a half, whose distances are exact and often tie."""

import numpy as np
import pytest

K = 4


@pytest.fixture
def rows(tmp_path):
    """Writes base.npy and queries.npy, and returns their rows."""
    values = np.random.default_rng(1).integers(0, 4, (47, 3)).astype(np.float32) / 2
    np.save(tmp_path / "base.npy", values[:40])
    np.save(tmp_path / "queries.npy", values[40:])
    return values[:40], values[40:]


@pytest.fixture
def neighbors(forestbench, rows, tmp_path):
    def run(*arguments, k=K, method="knn-fast", status=0):
        command = ("neighbors", *arguments, "-k", k, "--method", method)
        return forestbench(*command, cwd=tmp_path, status=status)

    return run


def nearest(base, queries=None):
    distances = (((base if queries is None else queries)[:, None] - base) ** 2).sum(axis=2)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    ids = np.argsort(distances, axis=1, kind="stable")[:, :K]
    return ids, np.take_along_axis(distances, ids, axis=1)


def as_text(ids):
    return "".join(",".join(map(str, row)) + "\n" for row in ids)


def test_exact_methods_print_the_nearest_rows(neighbors, rows, methods):
    base, queries = rows
    exact = [method for method in methods if method.startswith("knn")]
    assert exact
    for method in exact:
        done = neighbors("base.npy", "queries.npy", method=method)
        assert done.stdout == as_text(nearest(base, queries)[0]), method
        assert neighbors("base.npy", method=method).stdout == as_text(nearest(base)[0]), method


def test_npy_output(neighbors, rows, tmp_path):
    done = neighbors("base.npy", "queries.npy", "--ids", "i.npy", "--distances", "d.npy")
    ids, distances = nearest(*rows)
    assert done.stdout == ""
    assert np.array_equal(np.load(tmp_path / "i.npy"), ids)
    assert np.array_equal(np.load(tmp_path / "d.npy"), distances)


def test_vecs_output(neighbors, rows, tmp_path):
    neighbors("base.npy", "--ids", "i.ivecs", "--distances", "d.fvecs")
    ids, distances = nearest(rows[0])
    written = np.fromfile(tmp_path / "i.ivecs", "<i4").reshape(-1, K + 1)
    assert (written[:, 0] == K).all()
    assert np.array_equal(written[:, 1:], ids)
    written = np.fromfile(tmp_path / "d.fvecs", "<f4").reshape(-1, K + 1)
    assert np.array_equal(written[:, 1:], distances)


def test_a_guessed_label_column_is_announced(neighbors, tmp_path):
    (tmp_path / "a.csv").write_text("0,0\n1,9\n3,0\n")
    done = neighbors("a.csv", k=1)
    assert done.stdout == "1\n0\n1\n"
    assert "--label none" in done.stderr
    done = neighbors("a.csv", "--label", "none", k=1)
    assert (done.stdout, done.stderr) == ("2\n0\n0\n", "")


def test_refusals(neighbors, tmp_path):
    np.save(tmp_path / "wide.npy", np.zeros((2, 9), np.float32))
    assert "40 rows" in neighbors("base.npy", "queries.npy", k=41, status=2).stderr
    assert "39 other rows" in neighbors("base.npy", k=40, status=2).stderr
    assert "whole number" in neighbors("base.npy", k=0, status=2).stderr
    assert "classifier" in neighbors("base.npy", method="opf-fast", status=2).stderr
    assert "wide.npy" in neighbors("base.npy", "wide.npy", status=2).stderr
    assert ".ivecs" in neighbors("base.npy", "--ids", "i.fvecs", status=2).stderr
    assert "'trees'" in neighbors("base.npy", "--trees", 4, status=2).stderr


def test_ranks_relay_results_and_refusals(info, neighbors, rows):
    if info["mpi"] != "yes":
        pytest.skip("no MPI")
    done = neighbors("base.npy", "queries.npy", "--ranks", 2, method="knn-mpi")
    assert done.stdout == as_text(nearest(*rows)[0])
    done = neighbors("base.npy", "--ranks", 2, k=40, method="knn-mpi", status=2)
    assert len(done.stderr.splitlines()) == 1
