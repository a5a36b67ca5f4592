"""The kNN study: its inputs, its refusals, and the cluster paper's configs."""

import numpy as np
import pytest
from experiments import Experiment, read_csv

CONFIG = """
[experiment]
study = knn
methods = knn-mpi, knn-fast
queries = 0, 5, 20
k = 2, 9
rounds = 2

[dataset.points]
"""
GENERATED = "generate = uniform\nrows = 60\nfeatures = 4\n"


@pytest.fixture
def experiment(program, tmp_path):
    experiment = Experiment(program, tmp_path)
    experiment.config.write_text(CONFIG)
    rows = np.random.default_rng(1).random((80, 4), np.float32)
    np.save(tmp_path / "base.npy", rows[:60])
    np.save(tmp_path / "queries.npy", rows[60:])
    return experiment


@pytest.mark.parametrize(
    ("source", "graphs", "searches"),
    [
        (GENERATED, 2, 2),
        ("path = base.npy\n", 1, 2),
        ("path = base.npy\ntest = queries.npy\n", 1, 1),
    ],
)
def test_what_is_drawn_anew_for_each_round(experiment, source, graphs, searches):
    experiment.add(source)
    experiment.run()
    assert experiment.column("status") == ["ok"] * 2 * 3 * 2 * 2
    assert set(experiment.column("base_rows")) == {"60"}
    assert set(experiment.column("params")) == {""}
    assert len(set(experiment.column("digest", queries=0, k=9))) == graphs
    assert len(set(experiment.column("digest", queries=20, k=9))) == searches


def test_a_cell_does_not_depend_on_the_rest_of_the_grid(experiment):
    experiment.add(GENERATED)
    experiment.run()
    in_grid = experiment.column("digest", queries=5, k=2)
    experiment.out = experiment.folder / "alone"
    experiment.run(queries=5, k=2)
    assert experiment.column("digest") == in_grid


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (GENERATED + "[method.knn-fast]\nk = 3\n", {}, "x.ini:14: in this study all methods get"),
        (GENERATED, {"methods": "opf-mst"}, "opf-mst is not one"),
        (GENERATED, {"methods": "rsfk-cpu"}, "rsfk-cpu is not one"),
        ("generate = uniform\n", {}, "needs rows and features"),
        ("path = base.npy\ntest = queries.npy\n", {"queries": 21}, "20 rows, too few for 21"),
    ],
)
def test_refusals(experiment, text, keys, message):
    experiment.add(text)
    assert message in experiment.run(status=2, **keys)


def test_a_k_beyond_the_base_fails_only_its_cells(experiment):
    experiment.add(GENERATED)
    experiment.run(status=1, queries=5, k="60, 2000000000")
    assert set(experiment.column("status", k=60)) == {"ok"}
    assert "more than the 60 rows" in experiment.column("reason", k=2000000000)[0]


def test_the_papers_config_gives_its_tables(experiment, source, info):
    if info["mpi"] != "yes":
        pytest.skip(info["mpi"])
    experiment.config = source / "configs" / "knn-mpi-reduced.ini"
    shrunk = [f"--set=dataset.{name}-shape.rows=256" for name in ("mnist", "imagenet")]
    experiment.run(*shrunk, rounds=1, warmup=0)
    assert experiment.column("status") == ["ok"] * 2 * 2 * 3 * 3
    assert all(float(seconds) > 0 for seconds in experiment.column("search_s"))
    for table in ("rank_speedup", "efficiency", "search_speedup"):
        assert read_csv(experiment.out / "tables" / f"{table}-imagenet-shape.csv")
