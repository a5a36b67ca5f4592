"""Parity with LibOPF's own models and predictions, and exchange of its classifier.opf."""

import numpy as np
import pytest

FOLDERS = ["boat", "data1", "data2", "data4", "data5", "mpeg7_BAS", "petals", "saturn"]
CPU_METHODS = ["opf-traditional", "opf-mst", "opf-fast"]


@pytest.fixture(params=FOLDERS)
def folder(request, shared):
    return shared / "libopf" / request.param


def expected(folder):
    return (folder / "predictions.txt").read_text().split()


def read_classifier(path):
    """The header, the rows and the order of a classifier.opf."""
    raw = path.read_bytes()
    header = np.frombuffer(raw, "<i4", 8)
    rows, _, features = header[:3]
    fields = [(name, "<i4") for name in ("id", "true_label", "predecessor", "label")]
    record = np.dtype(
        [*fields, ("cost", "<f4"), ("zeros", "<f4", 2), ("values", "<f4", (features,))]
    )
    order = np.frombuffer(raw, "<i4", offset=32 + rows * record.itemsize)
    return header, np.frombuffer(raw, record, rows, offset=32), order


def test_every_folder_is_tested(shared):
    assert sorted(path.name for path in (shared / "libopf").iterdir() if path.is_dir()) == FOLDERS


@pytest.mark.parametrize("method", CPU_METHODS)
def test_training_gives_libopfs_predictions(forestbench, folder, method, tmp_path):
    forestbench("train", folder / "train.dat", "--method", method, "-o", tmp_path / "model")
    done = forestbench("predict", tmp_path / "model", folder / "test.dat")
    assert done.stdout.split() == expected(folder)


@pytest.mark.parametrize("options", [[], ["--method", "opf-traditional"]])
def test_libopfs_model_gives_its_predictions(forestbench, folder, options):
    done = forestbench("predict", folder / "classifier.opf", folder / "test.dat", *options)
    assert done.stdout.split() == expected(folder)


def test_exported_model_is_libopfs(forestbench, folder, tmp_path):
    model, exported = tmp_path / "model", tmp_path / "classifier.opf"
    forestbench("train", folder / "train.dat", "--method", "opf-fast", "-o", model)
    forestbench("export", model, "-o", exported)
    header, ours, order = read_classifier(exported)
    their_header, theirs, _ = read_classifier(folder / "classifier.opf")

    assert header.tolist() == their_header.tolist()
    for field in ("true_label", "label", "zeros", "values"):
        assert np.array_equal(ours[field], theirs[field]), field
    assert np.array_equal(ours["predecessor"] == -1, theirs["predecessor"] == -1)
    assert np.abs(ours["cost"] - theirs["cost"]).max() <= 0.1
    assert sorted(order) == list(range(len(ours)))
    assert (np.diff(ours["cost"][order]) >= 0).all()
    assert forestbench("predict", exported, folder / "test.dat").stdout.split() == expected(folder)


def test_export_numbers_named_classes(forestbench, tmp_path):
    data, model, exported = tmp_path / "a.csv", tmp_path / "model", tmp_path / "classifier.opf"
    data.write_text("0,dog\n1,dog\n5,cat\n")
    forestbench("train", data, "--method", "opf-mst", "-o", model)
    assert "'dog' is LibOPF's label 2" in forestbench("export", model, "-o", exported).stderr
    assert read_classifier(exported)[1]["label"].tolist() == [2, 2, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "knn-mpi"], "only OPF"),
        (["--method", "opf-mst", "--scale", "minmax"], "scale"),
    ],
)
def test_export_refuses_what_libopf_would_misread(forestbench, tmp_path, options, cause):
    data, model, exported = tmp_path / "a.csv", tmp_path / "model", tmp_path / "classifier.opf"
    data.write_text("0,1\n1,1\n5,2\n")
    forestbench("train", data, "-o", model, *options)
    assert cause in forestbench("export", model, "-o", exported, status=2).stderr
    assert not exported.exists()
