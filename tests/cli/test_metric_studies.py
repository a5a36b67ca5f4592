"""Metrics and precomputed matrices in configs."""

import numpy as np
import pytest
from experiments import Experiment
from metric_reference import FORMULAS, distances, histograms
from result_folders import cell, read_csv, write_folder

SET = "\n[dataset.{name}]\npath = {name}.npy\nlabels = labels.txt\n"


@pytest.fixture
def experiment(program, tmp_path):
    """Beside it, some rows and the matrix of their Canberra distances."""
    rows, labels = histograms(150, seed=1)
    np.save(tmp_path / "rows.npy", rows)
    matrix = distances("canberra", rows, rows)
    # Only the entries above the diagonal count.
    np.save(tmp_path / "matrix.npy", matrix + np.tril(np.full_like(matrix, 1e-3)))
    np.savetxt(tmp_path / "labels.txt", labels, "%d")
    return Experiment(program, tmp_path)


def configure(experiment, keys, rest=""):
    experiment.config.write_text(f"[experiment]\n{keys}\n{SET.format(name='rows')}{rest}")


def test_a_sweep_checks_each_metric_on_its_own(experiment):
    keys = "methods = opf-traditional, opf-mst, opf-fast, knn-mpi, knn-fast\ntrain_percent = 60"
    configure(experiment, f"{keys}\nmetric = {', '.join(FORMULAS)}")
    experiment.run()
    assert experiment.column("status") == ["ok"] * 5 * len(FORMULAS)
    digests = [experiment.column("digest", method=name) for name in ("opf-mst", "opf-fast")]
    assert digests[0] == digests[1]
    assert len(set(digests[0])) == len(FORMULAS)


def test_the_default_metric_keeps_its_names(experiment):
    def names(folder):
        experiment.out = experiment.folder / folder
        experiment.run()
        return {(row["params"], row["cell_id"], row["work_key"]) for row in experiment.rows()}

    configure(experiment, "methods = opf-mst\ntrain_percent = 50")
    before = names("before")
    experiment.add("[method.opf-mst]\nmetric = euclidean, manhattan\n")
    assert [params for params, _, _ in names("after") - before] == ["metric=manhattan"]
    assert len(experiment.rows(params="")) == 1


def test_a_method_overrides_its_data_set_and_that_the_experiment(experiment):
    rest = "metric = cosine\n[method.own]\nmethod = opf-fast\nmetric = hamming\n"
    rest += "[dataset.other]\ngenerate = blobs\nrows = 50\nfeatures = 2\n"
    configure(experiment, "methods = opf-fast, own\ntrain_percent = 50\nmetric = chebyshev", rest)
    experiment.run()
    assert sorted((row["dataset"], row["params"]) for row in experiment.rows()) == [
        ("other", "metric=chebyshev"),
        ("other", "metric=hamming"),
        ("rows", "metric=cosine"),
        ("rows", "metric=hamming"),
    ]


@pytest.mark.parametrize(
    "keys",
    [
        "methods = opf-traditional, opf-fast, knn-fast, tuned\ntrain_percent = 30, 70\nrounds = 2",
        "study = scaling\nmethods = opf-fast\nrows = 40, 90",
        "study = recall\nmethods = knn-fast\nk = 4",
        "study = recall-scaling\nmethods = knn-fast\nk = 4\nsizes = 50\nqueries = 9",
        "study = knn\nmethods = knn-mpi, knn-fast\nk = 4\nqueries = 0",
    ],
)
def test_a_matrix_is_split_by_rows_and_columns(experiment, keys):
    rest = "metric = canberra\n" + SET.format(name="matrix") + "metric = precomputed\n"
    if "tuned" in keys:
        rest += "[method.tuned]\nmethod = knn-fast\nk = 1, 5, 9\nchoose = k\n"
    configure(experiment, keys, rest)
    experiment.run()
    assert set(experiment.column("status")) == {"ok"}
    expected = experiment.column("digest", dataset="rows")
    assert all(expected)
    assert experiment.column("digest", dataset="matrix") == expected


def test_recall_is_judged_under_each_metric(experiment):
    keys = "study = recall\nmethods = knn-fast, rsfk-cpu\nk = 5\nmetric = euclidean, cosine"
    configure(experiment, keys)
    experiment.run()
    assert experiment.column("recall") == ["1"] * 4


@pytest.mark.parametrize(
    ("keys", "rest", "message"),
    [
        ("methods = rsfk-cpu\nmetric = cosine, canberra", "", "not canberra"),
        ("methods = opf-mst\nmetric = manhatan", "", "manhattan"),
        ("methods = opf-mst\nmetric = cosine, cosine", "", "listed twice"),
        ("methods = opf-mst\nmetric = precomputed", "", "150 rows and 37 columns"),
        ("methods = opf-mst\nmetric = precomputed", "scale = zscore", "scale does not apply"),
        ("methods = opf-mst\nmetric = precomputed, cosine", "", "some as features"),
        ("methods = opf-mst\nmetric = cosine, bray-curtis", "noise = 1", "row 1, column"),
    ],
)
def test_refusals(experiment, keys, rest, message):
    configure(experiment, keys, rest)
    assert message in experiment.run(status=2)


def test_the_report_sets_metrics_against_data_sets(forestbench, tmp_path):
    scores = {("iris", ""): 0.8, ("iris", "canberra"): 0.9, ("wine", ""): 0.7}
    cells = [
        cell(method, percent, 1, seconds * (3 if metric else 1), dataset)
        | {
            "params": metric and f"metric={metric}",
            "cell_id": f"{method}{percent}{dataset}{metric}",
        }
        | dict.fromkeys(["accuracy", "opf_accuracy"], score * percent / 50)
        for (dataset, metric), score in scores.items()
        for method, seconds in [("opf-mst", 10), ("opf-fast", 1)]
        for percent in (10, 50)
    ]
    forestbench("report", write_folder(tmp_path, cells), "--no-figures")
    table = (tmp_path / "tables" / "metrics_accuracy.md").read_text()
    rows = [[part.strip() for part in line.split("|")[1:-1]] for line in table.splitlines()]
    assert ["Method", "Metric", "iris", "wine"] in rows
    assert ["opf-fast", "euclidean", "80.00", "**70.00**"] in rows
    assert ["opf-fast", "canberra", "**90.00**", "not run"] in rows
    summary = read_csv(tmp_path / "summary.csv")
    speedups = [float(row["train_speedup"]) for row in summary if row["method"] == "opf-fast"]
    assert speedups == pytest.approx([10] * 6)
