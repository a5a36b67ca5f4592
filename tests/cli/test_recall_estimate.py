"""RSFK says how good it is, and grows until it is as good as was asked."""

import re

import numpy as np
import pytest
from experiments import read_csv

K = 8
ROUGH = ("--trees", 2, "--leaf-size", 32)


@pytest.fixture(params=["rsfk-cpu", "rsfk-cuda"])
def method(request):
    if request.param == "rsfk-cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Gaussian rows, which are hard for a forest, and queries from around and outside them."""
    folder = tmp_path_factory.mktemp("recall")
    random = np.random.default_rng(1)
    np.save(folder / "base.npy", random.standard_normal((2500, 24), np.float32))
    np.save(folder / "near.npy", random.standard_normal((1500, 24), np.float32))
    np.save(folder / "far.npy", 4 * random.standard_normal((200, 24), np.float32) + 3)
    return folder


@pytest.fixture(scope="module")
def search(forestbench, folder):
    """The lists, and what was said on standard error."""

    def search(method, *options, queries=None):
        files = [folder / f"{name}.npy" for name in ("base", queries) if name]
        done = forestbench("neighbors", *files, "-k", K, "--method", method, *options)
        return np.loadtxt(done.stdout.splitlines(), int, delimiter=","), done.stderr

    return search


def recall(found, exact):
    return (found[:, :, None] == exact[:, None]).any(axis=2).mean()


def estimate(said):
    return float(re.search(r"estimated recall: ([\d.]+)", said)[1])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("queries", [None, "near"])
def test_the_estimate_is_close_and_warns_when_it_is_low(search, method, queries, metric):
    exact, silence = search("knn-fast", "--metric", metric, queries=queries)
    found, said = search(method, *ROUGH, "--metric", metric, queries=queries)
    assert estimate(said) == pytest.approx(recall(found, exact), abs=0.02)
    assert estimate(said) < 0.8
    assert "warning" in said
    assert "--recall" in said
    assert silence == ""


def test_a_good_search_is_not_warned_of(search, method):
    said = search(method)[1]
    assert estimate(said) > 0.95
    assert "warning" not in said
    assert "--method" not in said


def test_quiet_changes_only_what_is_said(search, method):
    found, said = search(method, *ROUGH, "--quiet")
    assert (found == search(method, *ROUGH)[0]).all()
    assert said == ""


@pytest.mark.parametrize(
    ("queries", "wanted"), [(None, 0.8), (None, 0.99), ("near", 0.95), ("far", 0.95), ("far", 1)]
)
def test_the_forest_grows_to_the_recall(search, method, queries, wanted):
    found, said = search(method, *ROUGH, "--recall", wanted, queries=queries)
    assert recall(found, search("knn-fast", queries=queries)[0]) >= wanted
    assert estimate(said) >= wanted
    assert "warning" not in said


def test_the_settings_that_were_reached_give_the_same_lists(search, method):
    found, said = search(method, *ROUGH, "--recall", 0.9)
    trees, explore = re.search(r"trees = (\d+) and explore = (\d+)", said).groups()
    assert int(trees) > 2
    again = search(method, "--leaf-size", 32, "--trees", trees, "--explore", explore)[0]
    assert (found == again).all()


def test_a_recall_that_is_already_reached_changes_nothing(search, method):
    assert (search(method, "--recall", 0.5)[0] == search(method)[0]).all()


@pytest.mark.parametrize("value", ["0", "1.5", "95", "-1", "nan", "high"])
def test_an_impossible_recall_is_refused(forestbench, folder, value):
    options = "-k", K, "--method", "rsfk-cpu", f"--recall={value}"
    assert "recall" in forestbench("neighbors", folder / "base.npy", *options, status=2).stderr


def test_a_config_sweeps_the_recall(forestbench, folder, method, tmp_path):
    (tmp_path / "study.ini").write_text(
        f"[experiment]\nstudy = recall\nrounds = 1\nmethods = {method}\nk = {K}\nrecall_rows = 0\n"
        f"[dataset.rows]\npath = {folder}/base.npy\n"
        f"[method.{method}]\ntrees = 1\nleaf_size = 32\nrecall = 0.2, 0.99\n"
    )
    forestbench("run", tmp_path / "study.ini", "--out", tmp_path / "out")
    low, high = read_csv(tmp_path / "out" / "runs.csv")
    assert 0.2 <= float(low["recall"]) < 0.99 <= float(high["recall"])
    assert "recall=0.99" in high["params"]
    assert re.search(r"trees=\d+ explore=\d", high["kernel_path"])


def test_a_model_grows_the_same_forest_again(forestbench, folder, method, tmp_path):
    labels, model = tmp_path / "labels.npy", tmp_path / "rows.model"
    np.save(labels, np.arange(2500) % 50)

    def train(*options):
        options = "--labels", labels, "--method", method, "--leaf-size", 32, *options
        said = forestbench("train", folder / "base.npy", *options, "-o", model).stderr
        return said, forestbench("predict", model, folder / "near.npy").stdout

    said, grown = train("--trees", 1, "--recall", 0.9)
    trees, explore = re.search(r"trees = (\d+) and explore = (\d+)", said).groups()
    assert grown == train("--trees", trees, "--explore", explore)[1]
    assert grown != train("--trees", 1)[1]
