"""Kappa, macro F1, confusion counts and kept predictions, against scikit-learn."""

import csv
from collections import Counter

import numpy as np
import pytest
from experiments import Experiment, read_csv
from sklearn import metrics

NAMES = ["plain", "a, b", 'say "x"', "=1+1", "rare"]


@pytest.fixture
def experiment(program, tmp_path):
    """Overlapping classes with awkward names, one of which has a single row."""
    random = np.random.default_rng(1)
    labels = [*random.choice(4, 150, p=[0.5, 0.3, 0.15, 0.05]), 4]
    with open(tmp_path / "d.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["x", "y", "class"])
        writer.writerows([*(random.normal(size=2) + c % 4), NAMES[c]] for c in labels)
    made = Experiment(program, tmp_path)
    made.config.write_text(
        "[experiment]\nmethods = opf-mst, knn-fast\ntrain_percent = 30, 70\nrounds = 2\n"
        "[dataset.d]\npath = d.csv\n"
    )
    made.labels = [NAMES[c] for c in labels]
    return made


def confusion(folder):
    rows = read_csv(folder / "confusion.csv")
    counts = {(row["cell_id"], row["true"], row["predicted"]): int(row["count"]) for row in rows}
    assert len(counts) == len(rows)
    return counts


def predictions(folder):
    return {path.name: path.read_text() for path in (folder / "predictions").iterdir()}


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_measures_equal_scikit_learns(experiment):
    experiment.run(keep_predictions="yes")
    expected = Counter()
    for row in experiment.rows():
        kept = read_csv(experiment.out / "predictions" / f"{row['cell_id']}.csv")
        true, predicted = ([line[name] for line in kept] for name in ("true", "predicted"))
        assert len(kept) == int(row["test_rows"])
        assert [name.lstrip("'") for name in true] == [
            experiment.labels[int(line["row"])] for line in kept
        ]
        for column, value in {
            "accuracy": metrics.accuracy_score(true, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(true, predicted),
            "kappa": metrics.cohen_kappa_score(true, predicted),
            "macro_f1": metrics.f1_score(true, predicted, average="macro"),
        }.items():
            assert float(row[column]) == pytest.approx(value, abs=1e-12), column
        expected.update((row["cell_id"], *pair) for pair in zip(true, predicted, strict=True))
    assert confusion(experiment.out) == expected
    assert any(predicted == "rare" for _, _, predicted in expected)
    assert "'=1+1" in {true for _, true, _ in expected}


def test_class_scores_and_matrices_equal_scikit_learns(experiment):
    experiment.run(keep_predictions="yes", methods="knn-fast", train_percent=70)
    kept = [line for path in experiment.out.glob("predictions/*") for line in read_csv(path)]
    true, predicted = ([line[name] for line in kept] for name in ("true", "predicted"))
    rows = read_csv(experiment.out / "classes.csv")
    names = [row["class"] for row in rows]
    assert set(names) == {*true, *predicted}
    expected = metrics.precision_recall_fscore_support(
        true, predicted, labels=names, zero_division=0
    )
    for column, values in zip(["precision", "recall", "f1", "support"], expected, strict=True):
        assert [float(row[column]) for row in rows] == pytest.approx(values, abs=1e-9)
    table = read_csv(experiment.out / "tables" / "confusion-d-knn-fast.csv")
    matrix = metrics.confusion_matrix(true, predicted, labels=names)
    assert [[int(row[name]) for name in names] for row in table] == matrix.tolist()
    assert (experiment.out / "plots" / "confusion-d-knn-fast.gp").exists()


def test_a_test_file_may_bring_a_class_and_one_class_has_no_kappa(experiment, tmp_path):
    (tmp_path / "d.csv").write_text("0,a\n1,a\n")
    (tmp_path / "t.csv").write_text("0,a\n5,b\n")
    experiment.run(
        "--set=dataset.d.test=t.csv", methods="opf-mst", rounds=1, keep_predictions="yes"
    )
    assert list(predictions(experiment.out).values()) == ["row,true,predicted\n0,a,a\n1,b,a\n"]
    assert (experiment.column("kappa"), experiment.column("macro_f1")) == (
        ["0"],
        ["0.333333333333333"],
    )
    experiment.out = tmp_path / "one"
    experiment.run("--set=dataset.d.test=d.csv", methods="opf-mst", rounds=1)
    assert (experiment.column("kappa"), experiment.column("macro_f1")) == ([""], ["1"])
    assert not (experiment.out / "predictions").exists()


def test_confusion_survives_a_crash_between_the_two_files(experiment):
    experiment.run()
    whole = confusion(experiment.out)
    runs = experiment.out / "runs.csv"
    runs.write_text("".join(runs.read_text().splitlines(keepends=True)[:-2]))
    counts = experiment.out / "confusion.csv"
    counts.write_bytes(counts.read_bytes()[:-5])
    experiment.run()
    assert confusion(experiment.out) == whole


def test_predictions_asked_for_later_leave_the_rows_alone(experiment):
    experiment.run()
    before = experiment.text(), confusion(experiment.out)
    experiment.run(keep_predictions="yes")
    assert (experiment.text(), confusion(experiment.out)) == before
    assert set(predictions(experiment.out)) == {f"{id}.csv" for id in experiment.column("cell_id")}


def test_details_go_through_shards_and_merges(experiment, forestbench, tmp_path):
    experiment.run(keep_predictions="yes")
    whole = experiment.out
    parts = [tmp_path / f"part{i}" for i in (1, 2, 3)]
    for i, experiment.out in enumerate(parts, 1):
        experiment.run(f"--shard={i}/3", keep_predictions="yes")
    merged = tmp_path / "merged"
    forestbench("merge", *parts[:2], "--out", merged, "--no-figures")
    forestbench("merge", *parts[1:], merged, "--out", merged, "--no-figures")
    assert confusion(merged) == confusion(whole)
    assert predictions(merged) == predictions(whole)


def test_rows_that_ties_relabel_are_counted(experiment, tmp_path):
    """At x = 1 the last row is as far from the first as from the b, a prototype that wins it."""
    counts = []
    for x in ("0.5", "1"):
        (tmp_path / "d.csv").write_text(f"0,0,a\n1,-0.5,a\n2,0,b\n{x},10,a\n")
        experiment.out = tmp_path / x
        experiment.run(methods="opf-traditional, opf-mst", train_percent=100, rounds=1)
        assert experiment.column("relabelled", method="opf-mst") == [""]
        counts += experiment.column("relabelled", method="opf-traditional")
    assert counts == ["0", "1"]
