"""The OPF family against LibOPF's own outputs, and the clusterings against scikit-learn's."""

import pytest

SETS = ["blobs", "cancer", "letter", "moons"]


@pytest.fixture(params=SETS)
def folder(request, shared):
    return shared / "opf-family" / request.param


@pytest.fixture
def settings(folder):
    return dict(line.split(": ") for line in (folder / "settings.txt").read_text().splitlines())


@pytest.fixture
def engines(methods):
    return [name for name in ("opf-mst", "opf-fast", "opf-cuda-fast") if name in methods]


def test_classifiers_predict_as_libopf_does(forestbench, engines, folder, settings, tmp_path):
    model = tmp_path / "model"
    evaluation = ["--evaluation", folder / "evaluation.dat"]
    cases = {
        "knn": ([*evaluation, "--k-max", settings["knn-k-max"]], f"k = {settings['knn-best-k']} "),
        "semi": (["--unlabelled", folder / "unlabelled.dat"], "unlabelled rows took labels"),
        "agglomerative": (evaluation, f"kept {settings['agglomerative-rows']} rows"),
    }
    for method in engines:
        for learner, (options, note) in cases.items():
            chosen = ["--method", method, "--learner", learner, *options]
            assert note in forestbench("train", folder / "train.dat", *chosen, "-o", model).stderr
            predicted = forestbench("predict", model, folder / "test.dat").stdout
            assert predicted == (folder / f"{learner}.txt").read_text(), (method, learner)


def test_opf_clusters_as_libopf_does(forestbench, engines, folder, settings, tmp_path):
    model = tmp_path / "model"
    cases = {
        "cluster": [],
        "cluster-height": ["--height", settings["height"]],
        "cluster-manhattan": ["--metric", "manhattan"],
    }
    for method in engines:
        for name, options in cases.items():
            chosen = ["--method", method, "--algorithm", "opf", *options, "-o", model]
            done = forestbench(
                "cluster", folder / "train.dat", *chosen, "--k-max", settings["cluster-k-max"]
            )
            assert done.stdout == (folder / f"{name}.txt").read_text(), (method, name)
            best_k = settings.get(f"{name}-best-k", settings["cluster-best-k"])
            assert f"k = {best_k} " in done.stderr
            assigned = forestbench("predict", model, folder / "test.dat")
            assert assigned.stdout == (folder / f"{name}-test.txt").read_text(), (method, name)
            assert "accuracy" not in assigned.stderr


def test_hierarchies_are_cut_as_scikit_learn_cuts_them(forestbench, engines, folder, settings):
    hdbscan = ["hdbscan", "--min-cluster-size", settings["min-cluster-size"]]
    cases = {
        "single": ["single", "--clusters", settings["clusters"]],
        "hdbscan": hdbscan,
        "hdbscan-samples": [*hdbscan, "--min-samples", settings["min-samples"]],
    }
    for method in engines:
        for name, options in cases.items():
            done = forestbench(
                "cluster", folder / "train.dat", "--method", method, "--algorithm", *options
            )
            assert done.stdout == (folder / f"{name}.txt").read_text(), (method, name)
