"""The OPF family in the splits study, and the clustering study."""

import numpy as np
import pytest
from experiments import Experiment, read_csv
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

LEARNERS = "supervised, knn, semi, semi-anchored, agglomerative, learn, prune"
CLUSTERING = """
[experiment]
study = clustering
methods = opf-mst, opf-fast
algorithm = hdbscan, opf, single
"""
BLOBS = "[dataset.blobs]\ngenerate = blobs\nrows = 300\nfeatures = 2\nclasses = 4\n"


@pytest.fixture
def lab(program, tmp_path):
    return Experiment(program, tmp_path)


def by_learner(lab, column, **wanted):
    words = [
        dict(word.split("=") for word in text.split()) for text in lab.column("params", **wanted)
    ]
    names = [own.get("learner", own.get("algorithm", "supervised")) for own in words]
    return dict(zip(names, lab.column(column, **wanted), strict=True))


def test_each_learner_gets_its_own_parameters_and_its_own_check(lab):
    keys = {"learner": LEARNERS, "evaluation_percent": 40, "k_max": "3, 5", "rounds": 1}
    lab.run(methods="opf-mst, opf-fast, opf-traditional, knn-fast", train_percent=50, **keys)
    assert set(lab.column("status")) == {"ok"}
    assert lab.column("params", method="opf-fast") == [
        "",
        "learner=knn k_max=3 evaluation_percent=40",
        "learner=knn k_max=5 evaluation_percent=40",
        "learner=semi labelled_percent=10",
        "learner=semi-anchored labelled_percent=10",
        "learner=agglomerative evaluation_percent=40",
        "learner=learn evaluation_percent=40",
        "learner=prune evaluation_percent=40",
    ]
    plain, fast = (lab.column("checks", method=name) for name in ("opf-mst", "opf-fast"))
    assert plain == [f"reference {checks}" for checks in fast]
    assert len({checks.split("=")[0] for checks in fast}) == len(fast)
    kept = by_learner(lab, "model_rows", method="opf-fast")
    assert (kept["knn"], kept["learn"], kept["semi"]) == ("60", "60", "100")
    assert int(kept["prune"]) <= 60 < int(kept["agglomerative"])
    assert by_learner(lab, "lost_labels", method="opf-fast")["semi-anchored"] == "0"


def test_the_test_rows_take_no_part_in_training(lab, tmp_path):
    random = np.random.default_rng(1)
    lab.config.write_text(
        f"[experiment]\nmethods = family\n[method.family]\nmethod = opf-fast\n"
        f"learner = {LEARNERS}\nlabelled_percent = 50\n"
        + "".join(f"[dataset.{name}]\npath = train.csv\ntest = {name}.csv\n" for name in "ab")
    )
    for name in ("train", "a", "b"):
        table = np.column_stack([random.random((120, 3)), random.integers(3, size=120)])
        np.savetxt(tmp_path / f"{name}.csv", table, "%g", ",")
    lab.run()
    for column in ("cost_sum", "model_rows", "best_k"):
        assert lab.column(column, dataset="a") == lab.column(column, dataset="b")
    assert lab.column("accuracy", dataset="a") != lab.column("accuracy", dataset="b")


@pytest.mark.parametrize(
    ("study", "section", "cause"),
    [
        ("splits", "k_max = 3", "learner supervised takes no parameter 'k_max'"),
        ("splits", "learner = semi, learn\nk_max = 3", "takes no parameter 'k_max'"),
        ("splits", "algorithm = opf", "study = clustering"),
        ("clustering", "learner = knn", "takes no parameter 'learner'"),
        ("clustering", "method = knn-fast", "finds no clusters"),
    ],
)
def test_a_parameter_that_nothing_takes_is_refused(lab, study, section, cause):
    lab.config.write_text(
        f"[experiment]\nstudy = {study}\nmethods = opf-fast\n{BLOBS}[method.opf-fast]\n{section}\n"
    )
    assert cause in lab.run(status=2)


def test_the_scores_are_scikit_learns(lab):
    lab.config.write_text(
        f"{CLUSTERING}{BLOBS}[dataset.ties]\ngenerate = lattice\nrows = 99\nfeatures = 3\n"
        "[dataset.one]\ngenerate = identical\nrows = 30\nclasses = 1\n"
    )
    lab.run(keep_predictions="yes", sample_percent="50, 100")
    assert lab.column("status") == ["ok"] * 36
    for row in lab.rows():
        table = read_csv(lab.out / "predictions" / f"{row['cell_id']}.csv")
        truth, found = ([line[name] for line in table] for name in ("true", "predicted"))
        assert float(row["ari"]) == pytest.approx(adjusted_rand_score(truth, found), abs=1e-8)
        assert float(row["nmi"]) == pytest.approx(
            normalized_mutual_info_score(truth, found), abs=1e-8
        )
        assert int(row["clusters"]) == len(set(found) - {"-1"})
        assert float(row["noise"]) == pytest.approx(found.count("-1") / int(row["rows"]))
        assert (lab.out / "points" / f"{row['cell_id']}.csv").exists() == (
            row["dataset"] == "blobs"
        )
    place = {"dataset": "blobs", "method": "opf-fast", "sample_percent": 50}
    assert by_learner(lab, "clusters", **place)["single"] == "4"
    assert set(lab.column("rows", **place)) == {"150"}


def test_each_clustering_of_a_plane_is_drawn_once(lab, forestbench):
    lab.config.write_text(f"{CLUSTERING}{BLOBS}[dataset.cube]\ngenerate = blobs\nrows = 50\n")
    lab.run()
    forestbench("report", lab.out, "--no-figures")
    plots = sorted((lab.out / "plots").glob("scatter-*.dat"))
    assert len(plots) == 3 and all("blobs" in plot.name for plot in plots)
    (row,) = lab.rows(dataset="blobs", method="opf-mst", params="algorithm=single")
    points = np.loadtxt(lab.out / "points" / f"{row['cell_id']}.csv", delimiter=",", skiprows=1)
    colours = plots[2].read_text().split("\n\n\n")
    assert len(colours) == 4
    for cluster, block in enumerate(colours):
        drawn = np.loadtxt(block.splitlines(), ndmin=2)[:, :2]
        assert sorted(drawn.tolist()) == sorted(points[points[:, 2] == cluster, :2].tolist())


def test_rows_without_labels_get_no_scores(lab, tmp_path):
    np.save(tmp_path / "rows.npy", np.random.default_rng(1).random((80, 3)))
    lab.config.write_text(f"{CLUSTERING}[dataset.rows]\npath = rows.npy\nclusters = 7\n")
    lab.run(keep_predictions="yes")
    assert set(lab.column("status")) == {"ok"} and set(lab.column("ari")) == {""}
    assert by_learner(lab, "clusters", method="opf-fast")["single"] == "7"


def test_a_method_that_clusters_otherwise_is_wrong(lab, program):
    lab.program = program.parent / "tests" / "harness" / "forestbench-faulty"
    if not lab.program.exists():
        pytest.skip("forestbench-faulty exists only in a build folder")
    lab.config.write_text(f"{CLUSTERING}{BLOBS}")
    lab.run(methods="opf-mst, moves-a-row", algorithm="single", status=1)
    assert lab.column("status") == ["ok", "wrong"]
    assert "disagrees with opf-mst" in lab.column("reason")[1]


def test_the_smoke_config_runs_every_algorithm(lab, source, methods):
    lab.config = source / "configs" / "clustering-smoke.ini"
    lab.run()
    assert set(lab.column("params")) == {
        f"algorithm={name}" for name in ("opf", "hdbscan", "single")
    }
    for row in lab.rows():
        assert row["status"] == ("ok" if row["algorithm"] in methods else "skipped")


@pytest.mark.parametrize("study", ["splits", "clustering"])
def test_ranks_and_threads_change_nothing(lab, info, study):
    if info["mpi"] != "yes":
        pytest.skip("built without MPI")
    if study == "splits":
        keys = {"learner": LEARNERS, "train_percent": 70, "rounds": 1}
    else:
        keys = {}
        lab.config.write_text(f"{CLUSTERING}{BLOBS}")
    lab.add("[method.ranks]\nmethod = opf-fast\nranks = 3\n[method.opf-fast]\nthreads = 1, 5\n")
    lab.run(methods="opf-mst, opf-fast, ranks", metric="euclidean, manhattan", warmup=0, **keys)
    assert set(lab.column("status")) == {"ok"}
    assert lab.column("digest", method="ranks") == lab.column("digest", method="opf-mst")
