"""The recall studies, and RSFK through the command line."""

import numpy as np
import pytest
from experiments import read_csv

MIXTURE = "[dataset.mixture]\ngenerate = mixture\nrows = 1500\nfeatures = 24\nclasses = 3\n"


@pytest.fixture
def run(forestbench, tmp_path):
    """Runs a config; returns the rows of runs.csv, or the message if it was refused."""

    def run(text, status=0):
        (tmp_path / "study.ini").write_text("[experiment]\nrounds = 1\n" + text)
        done = forestbench("run", tmp_path / "study.ini", "--out", tmp_path / "out", status=status)
        if status == 2:
            return done.stderr
        return read_csv(tmp_path / "out" / "runs.csv")

    return run


def test_a_sweep_of_trees_climbs_towards_the_exact_method(run, tmp_path):
    rows = run(
        "study = recall\nmethods = rsfk-cpu, knn-mpi\nrecall_rows = 200\n"
        + MIXTURE
        + "[method.rsfk-cpu]\ntrees = 1, 4, 32\nexplore = 0\nleaf_size = 64\n"
    )
    recalls = [float(row["recall"]) for row in rows]
    assert recalls == sorted(recalls)
    assert recalls[0] < 0.5 < 0.9 < recalls[2] < recalls[3] == 1
    for row in rows:
        assert (row["status"], row["k"], row["recall_rows"]) == ("ok", "32", "200")
        assert "k=" not in row["params"]
        assert float(row["points_per_s"]) == pytest.approx(1500 / float(row["total_s"]), rel=0.01)
    assert "points_per_s" in (tmp_path / "out" / "summary.csv").read_text()


def test_queries_are_held_out_and_timed_without_the_build(run):
    (row,) = run("study = recall\nmethods = rsfk-cpu\nqueries = 100\nk = 5\n" + MIXTURE)
    assert (row["rows"], row["points"], row["recall_rows"]) == ("1400", "100", "100")
    assert float(row["recall"]) > 0.95
    assert float(row["points_per_s"]) == pytest.approx(100 / float(row["search_s"]), rel=0.01)


def test_a_tie_is_no_error(run):
    (row,) = run(
        "study = recall\nmethods = rsfk-cpu\nrecall_rows = 0\n"
        "[dataset.same]\ngenerate = identical\nrows = 600\nfeatures = 4\n"
        "[method.rsfk-cpu]\ntrees = 1\nexplore = 0\nleaf_size = 40\n"
    )
    assert (float(row["recall"]), row["recall_rows"]) == (1, "600")


def test_unlabelled_rows_and_a_file_of_queries(run, tmp_path):
    random = np.random.default_rng(1)
    np.savetxt(tmp_path / "base.csv", random.random((300, 4)), delimiter=",")
    np.savetxt(tmp_path / "asked.csv", random.random((20, 4)), delimiter=",")
    (row,) = run(
        "study = recall\nmethods = rsfk-cpu\nk = 3\n"
        "[dataset.plain]\npath = base.csv\ntest = asked.csv\n"
    )
    assert (row["status"], row["rows"], row["points"]) == ("ok", "300", "20")


def test_scaling_indexes_samples_of_each_size(run):
    rows = run("study = recall-scaling\nmethods = rsfk-cpu\nsizes = 100, 1500\n" + MIXTURE)
    assert [(row["size"], row["rows"]) for row in rows] == [("100", "100"), ("1500", "1500")]


@pytest.mark.parametrize(
    ("head", "tail", "message"),
    [
        ("study = recall\nmethods = opf-mst", "", "opf-mst finds no neighbours"),
        ("study = recall\nmethods = rsfk-cpu\nk = 1500", "", "more than the 1499 rows"),
        ("study = recall\nmethods = rsfk-cpu\nqueries = 1500", "", "has only 1500"),
        ("study = recall\nmethods = rsfk-cpu", "[method.rsfk-cpu]\nk = 3", "in [experiment]"),
        ("study = recall-scaling\nmethods = rsfk-cpu", "", "needs a line such as `sizes"),
        ("study = recall-scaling\nmethods = rsfk-cpu\nsizes = 2000", "", "has only 1500"),
    ],
)
def test_an_impossible_study_is_refused(run, head, tail, message):
    assert message in run(f"{head}\n{MIXTURE}{tail}\n", status=2)


@pytest.mark.parametrize("method", ["rsfk-cpu", "rsfk-cuda"])
def test_neighbors_takes_the_forest_options(forestbench, request, tmp_path, method):
    if method == "rsfk-cuda":
        request.getfixturevalue("gpu")
    values = np.random.default_rng(1).random((800, 8)).astype(np.float32)
    path = tmp_path / "rows.csv"
    np.savetxt(path, np.column_stack([values, np.zeros(800)]), delimiter=",", fmt="%.9g")
    distances = ((values[:, None] - values) ** 2).sum(axis=2)
    exact = distances.argsort(axis=1)[:, 1:6]

    def graph(*options):
        lines = forestbench("neighbors", path, "-k", 5, "--method", method, *options).stdout
        return np.array([line.split(",") for line in lines.splitlines()], int)

    rough = ("--trees", 1, "--leaf-size", 16, "--explore", 0)
    assert (graph() == exact).mean() > 0.99
    assert (graph(*rough) == exact).mean() < 0.7
    assert (graph(*rough) == graph(*rough)).all()
    assert (graph(*rough) != graph(*rough, "--seed", 2)).any()
