"""What the classifiers of the OPF family promise, seen through `train` and `predict`."""

import re

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons

TRAINING = 200


def opf_accuracy(truth, predicted):
    classes = np.unique(truth)
    errors = sum(
        np.mean(predicted[truth == c] != c) + np.mean(predicted[truth != c] == c) for c in classes
    )
    return 1 - errors / (2 * len(classes))


class Study:
    """The first rows are train.csv, and the rest other.csv."""

    def __init__(self, forestbench, folder, rows, labels, training=TRAINING):
        self.forestbench, self.folder, self.labels = forestbench, folder, labels
        table = np.column_stack([rows, labels])
        for name, part in (
            ("train", table[:training]),
            ("other", table[training:]),
            ("all", table),
        ):
            np.savetxt(folder / f"{name}.csv", part, "%.7g", ",")

    def train(self, options, **keywords):
        """Returns standard error."""
        fixed = "train train.csv --method opf-fast -o model --kept-rows kept"
        return self.forestbench(*f"{fixed} {options}".split(), cwd=self.folder, **keywords).stderr

    def kept(self):
        return np.loadtxt(self.folder / "kept", int)

    def predict(self, *options):
        done = self.forestbench("predict", "model", "all.csv", *options, cwd=self.folder)
        return np.loadtxt(done.stdout.splitlines())


@pytest.fixture
def blobs(forestbench, tmp_path):
    rows, labels = make_blobs(400, 2, centers=4, cluster_std=2.5, random_state=1)
    return Study(forestbench, tmp_path, rows, labels)


def test_only_semi_relabels_and_it_says_so(forestbench, tmp_path):
    rows, labels = make_moons(600, noise=0.15, random_state=5)
    moons = Study(forestbench, tmp_path, rows, labels, training=40)
    said = moons.train("--learner semi --unlabelled other.csv --quiet")
    lost = np.sum(moons.predict()[:40] != labels[:40])
    assert re.search(f"warning: .* relabelled {lost} of the 40 .*semi-anchored", said)
    assert not moons.train("--learner semi-anchored --unlabelled other.csv --quiet")
    right = moons.predict() == labels
    assert right[:40].all() and right.mean() > 0.9


def test_agglomerative_ends_with_no_evaluation_row_wrong(blobs):
    said = blobs.train("--learner agglomerative --evaluation other.csv")
    kept = blobs.kept()
    assert list(kept[:TRAINING]) == list(range(TRAINING)) and TRAINING < len(kept) < 400
    assert f"kept {len(kept)} rows" in said
    assert np.delete(blobs.predict() == blobs.labels, kept).all()


def test_learning_keeps_its_size_and_never_scores_worse(blobs):
    blobs.train("")
    first = opf_accuracy(blobs.labels[TRAINING:], blobs.predict()[TRAINING:])
    choices = []
    for seed in (1, 2, 1):
        assert "kept 200 rows" in blobs.train(
            f"--learner learn --evaluation other.csv --seed {seed}"
        )
        kept = blobs.kept()
        assert len(set(kept)) == TRAINING
        assert opf_accuracy(np.delete(blobs.labels, kept), np.delete(blobs.predict(), kept)) > first
        choices.append(list(kept))
    assert choices[0] == choices[2] != choices[1]


def test_pruning_keeps_every_class_and_its_bound(blobs):
    blobs.train("")
    whole = opf_accuracy(blobs.labels[TRAINING:], blobs.predict()[TRAINING:])
    for loss in (0, 0.01, 1):
        said = blobs.train(f"--learner prune --evaluation other.csv --max-loss {loss}")
        kept = blobs.kept()
        assert f"kept {len(kept)} of 200 rows" in said
        assert kept.max() < TRAINING and set(blobs.labels[kept]) == set(blobs.labels)
        pruned = opf_accuracy(blobs.labels[TRAINING:], blobs.predict()[TRAINING:])
        assert pruned >= whole - loss - 1e-12
    assert len(kept) < TRAINING


@pytest.mark.parametrize("options", ["", "--learner knn --evaluation other.csv"])
def test_scores_sum_to_one_and_the_largest_is_the_label(blobs, options):
    blobs.train(options)
    table = blobs.predict("--scores")
    assert table[:, 1:].sum(axis=1) == pytest.approx(1, abs=1e-6)
    assert list(table[:, 1:].argmax(axis=1)) == list(table[:, 0]) == list(blobs.predict())


def test_the_scores_of_knn_are_shares_of_the_votes(forestbench, tmp_path):
    (tmp_path / "train.csv").write_text("x,class\n0,a\n1,b\n2,b\n3,b\n9,c\n")
    (tmp_path / "new.csv").write_text("x\n0\n")
    forestbench("train", "train.csv", "--method", "knn-fast", "-k", 4, "-o", "model", cwd=tmp_path)
    done = forestbench("predict", "model", "new.csv", "--scores", cwd=tmp_path)
    assert done.stdout == "b\t0.25\t0.75\t0\n"
    assert "not calibrated" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--learner prune --evaluation wide.csv", "wide.csv"),
        ("--learner semi --unlabelled wide.csv", "wide.csv"),
        ("--learner knn --evaluation other.csv --k-max 200", "below the number of rows"),
        ("--learner knn", "needs evaluation rows"),
        ("--learner semi", "needs unlabelled rows"),
        ("--learner semi --unlabelled other.csv --label none", "has no labels"),
        ("--evaluation other.csv", "only for --learner knn, agglomerative, learn, prune"),
        ("--learner learn --evaluation other.csv --max-loss 0.1", "takes no parameter"),
        ("--learner learn --evaluation other.csv --evaluation-percent 9", "not both"),
    ],
)
def test_bad_input_names_its_cause(blobs, tmp_path, options, cause):
    (tmp_path / "wide.csv").write_text("1,2,3,4,0\n2,3,4,5,1\n")
    assert cause in blobs.train(options, status=2)
    assert not (tmp_path / "model").exists()
