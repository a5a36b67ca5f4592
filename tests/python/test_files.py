"""Models pass between the package and the command."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import forestbench as fb

RELEASED = Path(__file__).resolve().parents[1] / "released" / "0.1.0"


def write_csv(path, X, labels=None):
    lines = [",".join(map(repr, row)) for row in X.tolist()]
    lines = lines if labels is None else map("{},{}".format, lines, labels)
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("names", [["pear", "Fig", "apple"], [10, -1, 9], [2**40, 5, 3]])
@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (fb.OPFClassifier(metric="cosine"), "--method opf-fast --metric cosine"),
        (fb.KNNClassifier(3), "--method knn-fast -k 3"),
    ],
)
def test_each_opens_the_other_s_classifier(data, command, tmp_path, names, estimator, options):
    X, y, queries = data
    labels = np.array(names)[y]
    write_csv(tmp_path / "train.csv", X, labels)
    write_csv(tmp_path / "queries.csv", queries)
    expected = estimator.fit(X, labels).predict(queries)
    estimator.save(tmp_path / "python.model")
    assert command("predict", "python.model", "queries.csv") == list(map(str, expected))
    assert command("predict", "python.model", "train.csv") == list(map(str, estimator.predict(X)))

    command("train", "train.csv", *options.split(), "-o", "command.model")
    loaded = fb.load(tmp_path / "command.model")
    assert loaded.get_params() == estimator.get_params()
    assert_array_equal(loaded.classes_, estimator.classes_)
    assert_array_equal(loaded.predict(queries), expected)
    assert_array_equal(loaded.predict_proba(queries), estimator.predict_proba(queries))


@pytest.mark.filterwarnings("error")
def test_the_names_of_the_columns_pass_both_ways(data, command, tmp_path):
    pd = pytest.importorskip("pandas")
    frame, y = pd.DataFrame(data[0], columns=[*"uvwxy", "größe"]), data[1]
    backwards = frame[frame.columns[::-1]]
    frame.assign(label=y).to_csv(tmp_path / "train.csv", index=False)
    backwards.to_csv(tmp_path / "backwards.csv", index=False)
    fb.OPFClassifier().fit(frame, y).save(tmp_path / "python.model")
    assert command("predict", "python.model", "backwards.csv") == list(map(str, y))
    assert command("predict", "python.model", "train.csv") == list(map(str, y))

    command("train", "train.csv", "--method", "opf-fast", "-o", "command.model")
    for name in ("python.model", "command.model"):
        loaded = fb.load(tmp_path / name)
        assert loaded.score(frame, y) == loaded.score(data[0], y) == 1
        with pytest.raises(ValueError, match="same order"):
            loaded.predict(backwards)


def test_a_loaded_model_knows_the_k_that_it_chose(data, tmp_path):
    model = fb.OPFClassifier(learner="knn").fit(data[0], data[1])
    model.save(tmp_path / "model")
    assert fb.load(tmp_path / "model").k_ == model.k_


def test_a_clustering_opens_in_both(data, command, tmp_path):
    X, _, queries = data
    model = fb.OPFClustering(12).fit(X)
    model.save(tmp_path / "model")
    write_csv(tmp_path / "queries.csv", queries)
    assert command("predict", "model", "queries.csv") == list(map(str, model.predict(queries)))
    loaded = fb.load(tmp_path / "model")
    assert (loaded.get_params(), loaded.k_) == (model.get_params(), model.k_)
    assert_array_equal(loaded.labels_, model.labels_)
    assert_array_equal(loaded.predict(queries), model.predict(queries))


@pytest.mark.parametrize("name", ["opf-plain", "knn-plain"])
def test_released_models_open(name):
    queries = np.genfromtxt(RELEASED / "plain-queries.csv", delimiter=",", skip_header=1)
    model = fb.load(RELEASED / "models" / f"{name}.model")
    lines = (RELEASED / "models" / f"{name}.expected").read_text().splitlines()
    expected = [line.split()[0] for line in lines]
    assert list(map(str, model.predict(queries[:, : model.n_features_in_]))) == expected


def test_a_model_that_scales_scales_its_queries(data, command, tmp_path):
    X, y, queries = data
    write_csv(tmp_path / "train.csv", X * [1, 1e3, 1, 1, 1, 1], y)
    write_csv(tmp_path / "queries.csv", queries := queries * [1, 1e3, 1, 1, 1, 1])
    command("train", "train.csv", "--method", "opf-mst", "--scale", "zscore", "-o", "model")
    predicted = fb.load(tmp_path / "model").predict(queries)
    assert list(map(str, predicted)) == command("predict", "model", "queries.csv")


def test_bad_files_are_refused(data, tmp_path):
    model, path = fb.OPFClassifier().fit(data[0], data[1]), tmp_path / "model"
    with pytest.raises(OSError, match="cannot write"):
        model.save(tmp_path / "absent" / "model")
    with pytest.raises(FileNotFoundError):
        fb.load(path)
    model.save(path)
    with pytest.raises(ValueError, match="cannot use a model"):
        fb.load(path, "knn-fast")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="model: the checksum does not match"):
        fb.load(path)
