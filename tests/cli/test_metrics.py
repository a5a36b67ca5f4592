"""Every metric in the commands, against numpy's formulas and LibOPF's predictions."""

import numpy as np
import pytest
from experiments import Experiment
from metric_reference import FORMULAS, distances, histograms, nearest

LIBOPF = set(FORMULAS) - {"cosine", "chebyshev", "hamming"}
ROWS, LABELS = histograms(200, seed=2)
QUERIES, _ = histograms(30, seed=3)


@pytest.fixture
def files(tmp_path):
    np.save(tmp_path / "rows.npy", ROWS)
    np.save(tmp_path / "queries.npy", QUERIES)
    np.savetxt(tmp_path / "labels.txt", LABELS, "%d")
    return tmp_path


@pytest.fixture
def run(forestbench, files):
    """Runs a command line in that folder."""
    return lambda line, **keywords: forestbench(*line.split(), cwd=files, **keywords)


def numbers(text):
    return np.loadtxt(text.splitlines(), int, delimiter=",", ndmin=2)


def present(methods, names):
    return [name for name in names.split() if name in methods]


@pytest.mark.parametrize("metric", FORMULAS)
def test_neighbours_have_the_bits_of_the_formula(run, files, methods, metric):
    for method in present(methods, "knn-mpi knn-fast knn-cuda-fast"):
        for name, queries in [("queries.npy", QUERIES), ("", ROWS)]:
            options = f"-k 7 --method {method} --metric {metric} --distances d.npy"
            found = numbers(run(f"neighbors rows.npy {name} {options}").stdout)
            ids, values = nearest(distances(metric, queries, ROWS), 7, graph=not name)
            assert (found == ids).all(), method
            assert (np.load(files / "d.npy") == values).all(), method


@pytest.mark.parametrize("name", ["blobs", "cancer", "letter", "moons"])
def test_predictions_are_those_of_libopf(run, files, methods, shared, name):
    (files / "set").symlink_to(shared / "opf-family" / name)
    for method in present(methods, "opf-traditional opf-fast opf-cuda opf-cuda-fast"):
        for metric in LIBOPF:
            run(f"train set/train.dat --method {method} --metric {metric} -o model")
            expected = (files / "set" / f"metric-{metric}.txt").read_text()
            assert run("predict model set/test.dat").stdout == expected, (method, metric)


@pytest.mark.parametrize("method", ["opf-fast", "knn-fast"])
def test_a_model_keeps_its_metric(run, method):
    run(f"train rows.npy --labels labels.txt --method {method} --metric canberra -o model")
    predicted = run("predict model queries.npy").stdout
    assert run("predict model queries.npy --metric canberra").stdout == predicted
    refused = run("predict model queries.npy --metric euclidean", status=2)
    assert "trained under the metric canberra" in refused.stderr
    run(f"train rows.npy --labels labels.txt --method {method} -o model")
    assert run("predict model queries.npy").stdout != predicted


def test_ranks_agree_with_the_plain_loops(program, info, files):
    if info["mpi"] != "yes":
        pytest.skip("no MPI")
    experiment = Experiment(program, files)
    experiment.config.write_text(
        "[experiment]\nmethods = opf-mst, opf-fast, opf-cuda-fast, alone, knn-mpi, knn-fast\n"
        "train_percent = 70\nwarmup = 0\n"
        f"[dataset.rows]\npath = rows.npy\nlabels = labels.txt\nmetric = {', '.join(FORMULAS)}\n"
        "[dataset.bits]\npath = bits.npy\nlabels = labels.txt\nmetric = hamming\n"
        "[dataset.matrix]\npath = matrix.npy\nlabels = labels.txt\nmetric = precomputed\n"
        "[method.alone]\nmethod = knn-mpi\n[method.knn-mpi]\nranks = 2\n"
        "[method.knn-fast]\nranks = 2\nshard = yes\n"
        "[method.opf-fast]\nranks = 2\n[method.opf-cuda-fast]\nranks = 2\n"
    )
    np.save(files / "bits.npy", ROWS > 0)
    np.save(files / "matrix.npy", distances("manhattan", ROWS, ROWS))
    experiment.run("--require", "opf-fast")
    for plain, shared in [("opf-mst", "opf-fast"), ("alone", "knn-mpi"), ("alone", "knn-fast")]:
        expected = experiment.column("digest", method=plain)
        assert len(set(expected)) == len(FORMULAS) + 1  # the matrix is Manhattan's again
        assert experiment.column("digest", method=shared) == expected


def test_rsfk_takes_cosine_and_names_what_it_refuses(run, files, methods):
    ids, values = nearest(distances("cosine", QUERIES, ROWS), 5)
    for method in present(methods, "rsfk-cpu rsfk-cuda"):
        line = f"neighbors rows.npy queries.npy -k 5 --method {method} --distances d.npy"
        found = numbers(run(f"{line} --metric cosine --leaf-size 64").stdout)
        assert (found == ids).mean() > 0.9
        assert np.allclose(np.load(files / "d.npy")[found == ids], values[found == ids], 1e-5)
    for metric in [*FORMULAS[2:], "precomputed"]:
        refused = run(f"neighbors rows.npy -k 5 --method rsfk-cuda --metric {metric}", status=2)
        assert f"euclidean and cosine, not {metric}" in refused.stderr


@pytest.mark.parametrize(
    "line",
    [
        "train bad.npy --labels labels.txt --method opf-traditional -o model",
        "train rows.npy --labels labels.txt --method opf-fast --learner semi --unlabelled bad.npy"
        " -o model",
        "neighbors bad.npy -k 1 --method knn-mpi",
        "neighbors rows.npy bad.npy -k 1 --method knn-fast",
        "cluster bad.npy --method opf-fast --algorithm hdbscan",
        "tree bad.npy --method opf-mst",
    ],
)
def test_undefined_values_are_refused_with_their_place(run, files, line):
    bad = ROWS.copy()
    bad[16, 4] = -0.5
    np.save(files / "bad.npy", bad)
    message = run(f"{line} --metric squared-chord", status=2).stderr
    assert "row 17, column 5" in message
    assert "squared-chord is undefined" in message


@pytest.fixture
def declare(info, files):
    """Writes the rows and queries as ann-benchmarks does."""
    if not info["hdf5"].startswith("yes"):
        pytest.skip("no HDF5")
    h5py = pytest.importorskip("h5py")

    def write(distance):
        with h5py.File(files / "set.hdf5", "w") as file:
            file["train"], file["test"], file.attrs["distance"] = ROWS, QUERIES, distance

    return write


@pytest.mark.parametrize(
    ("distance", "option", "metric", "message"),
    [
        ("angular", "", "cosine", "angular distance, so the default metric here is cosine"),
        ("angular", "--metric euclidean", "euclidean", None),
        ("jaccard", "", "euclidean", "jaccard distance, but the default metric here is euclidean"),
        ("euclidean", "", "euclidean", None),
    ],
)
def test_a_file_declares_its_metric(run, declare, distance, option, metric, message):
    declare(distance)
    done = run(f"neighbors set.hdf5 set.hdf5 -k 5 --method knn-fast {option}")
    assert (numbers(done.stdout) == nearest(distances(metric, QUERIES, ROWS), 5)[0]).all()
    assert message in done.stderr if message else "meant for" not in done.stderr


def test_a_study_follows_the_declared_metric(program, files, declare):
    declare("angular")
    experiment = Experiment(program, files)
    experiment.config.write_text(
        "[experiment]\nstudy = recall\nmethods = knn-fast\nk = 5\n"
        "[dataset.free]\npath = set.hdf5\ntest = set.hdf5\n"
        "[dataset.bound]\npath = set.hdf5\nmetric = euclidean\n"
    )
    notes = [line for line in experiment.run().splitlines() if "metric here is cosine" in line]
    assert ["free" in line for line in notes] == [True]
    assert [(row["dataset"], row["params"], row["recall"]) for row in experiment.rows()] == [
        ("free", "metric=cosine", "1"),
        ("bound", "", "1"),
    ]
