"""Every format, plain or compressed, gives the rows that were put into it."""

import bz2
import csv
import gzip
import lzma

import numpy as np
import pytest
from data_files import describe, idx, libopf, load, matlab, refusal, vecs, write

VALUES = np.array([[0.5, 0, -3], [0, 2, 0.25], [7, 1.5, 0], [1, 0, 4.5]], dtype=np.float32)
LABELS = [1, 2, 2, 1]
ATTRIBUTES = "@attribute a real\n@attribute 'b c' numeric\n@attribute d real\n"
ROWS = "0.5,0,-3,1\n0,2,0.25,2\n7,1.5,0,2\n1,0,4.5,1\n"
NUMBERED = "0 1 0.5 0 -3\n1 2 0 2 0.25\n2 2 7 1.5 0\n3 1 1 0 4.5\n"
FILES = {
    "csv": ("csv", ROWS),
    "tsv": ("csv", ROWS.replace(",", "\t")),
    "libsvm": ("libsvm", "1 1:0.5 3:-3\n2 3:0.25 2:2\n2 1:7 2:1.5 \n1 1:1 3:4.5"),
    "libsvm from 0": ("libsvm", "# x\n1 0:.5 2:-3\n2 1:2 2:.25\n\n2 0:7 1:1.5\n1 0:1 2:4.5\n"),
    "qid": (
        "libsvm-qid",
        "1 qid:1 1:.5 3:-3 #a:1\n2 qid:1 2:2 3:.25\n2 qid:2 1:7 2:1.5\n1 qid:2 1:1 3:4.5\n",
    ),
    "arff": ("arff", f"% x\n@RELATION r\n{ATTRIBUTES}@attribute y {{1,2}}\n@DATA\n{ROWS}"),
    "sparse arff": (
        "arff",
        f"@relation r\n{ATTRIBUTES}@attribute y {{1,2}}\n@data\n"
        "{0 0.5, 2 -3}\n{1 2, 2 0.25, 3 2}\n{0 7, 1 1.5, 3 2}\n{0 1, 2 4.5}\n",
    ),
    "keel": (
        "keel",
        f"@relation r\n@attribute y {{1, 2}}\n{ATTRIBUTES}@outputs y\n@data\n"
        "1, 0.5, 0, -3\n2, 0, 2, 0.25\n2, 7, 1.5, 0\n1, 1, 0, 4.5\n",
    ),
    "libopf": ("libopf", libopf(VALUES, LABELS)),
    "libopf text": ("libopf-text", "4 2 3\n" + NUMBERED),
    "opfython": ("opfython-text", NUMBERED),
}


def check_rows(forestbench, path, *options, values=VALUES, labels=LABELS):
    found_values, found_labels = load(forestbench, path, *options)
    assert np.array_equal(found_values, values)
    assert found_labels == [str(label) for label in labels]


@pytest.mark.parametrize("name", FILES)
def test_formats_are_recognised_by_content(forestbench, tmp_path, name):
    expected, content = FILES[name]
    path = write(tmp_path / "rows", content)
    check_rows(forestbench, path)
    plain = describe(forestbench, path)
    assert plain["format"] == expected
    content = path.read_bytes()
    for module, compression in ((gzip, "gzip"), (bz2, "bzip2"), (lzma, "xz")):
        write(path, module.compress(content[:9]) + module.compress(content[9:]))
        assert describe(forestbench, path) == plain | {"compression": compression}


@pytest.mark.parametrize(("kind", "order"), [("<f4", "C"), (">f8", "C"), ("<f2", "F")])
def test_npy(forestbench, tmp_path, kind, order):
    np.save(tmp_path / "a.npy", np.column_stack([VALUES, LABELS]).astype(kind, order=order))
    check_rows(forestbench, tmp_path / "a.npy")


def test_npy_with_labels_apart(forestbench, tmp_path):
    np.save(tmp_path / "x.npy", VALUES)
    np.save(tmp_path / "y.npy", np.array(LABELS))
    check_rows(forestbench, tmp_path / "x.npy", "--labels", tmp_path / "y.npy")
    np.save(tmp_path / "y.npy", np.array(LABELS[1:]))
    assert "3 labels" in refusal(forestbench, tmp_path / "x.npy", "--labels", tmp_path / "y.npy")


@pytest.mark.parametrize(("name", "kind"), [("fvecs", "<f4"), ("ivecs", "<i4"), ("bvecs", "u1")])
def test_vecs(forestbench, tmp_path, name, kind):
    values = np.arange(12).reshape(4, 3) * 20
    path = write(tmp_path / "rows", vecs(values.astype(kind)))
    assert describe(forestbench, path)["format"] == name
    labels = write(tmp_path / "labels.txt", "1\n2\n2\n1\n")
    check_rows(forestbench, path, "--labels", labels, values=values)


@pytest.mark.parametrize("kind", ["u1", "i2", "f4"])
def test_idx_finds_its_labels(forestbench, tmp_path, kind):
    images = np.arange(24, dtype=kind).reshape(4, 2, 3)
    write(tmp_path / "a-labels-idx1-ubyte.gz", gzip.compress(idx(np.array(LABELS, dtype="u1"))))
    path = write(tmp_path / "a-images-idx3-ubyte", idx(images))
    check_rows(forestbench, path, values=images.reshape(4, 6))


def require(info, feature):
    if not info[feature].startswith("yes"):
        pytest.skip(f"this build has no {feature}")


@pytest.mark.parametrize("packed", [False, True])
def test_matlab_scene(forestbench, info, tmp_path, packed):
    require(info, "matlab")
    cube = np.arange(-4, 20, dtype="i2").reshape(2, 3, 4)
    truth = np.array([[0, 1, 2], [1, 0, 2]], dtype="u1")
    write(tmp_path / "Scene_gt.mat", matlab(packed, scene_gt=truth))
    path = write(tmp_path / "Scene_corrected.mat.xz", lzma.compress(matlab(packed, scene=cube)))
    pixels, labels = cube.reshape(6, 4, order="F"), truth.ravel(order="F")
    check_rows(forestbench, path, values=pixels, labels=labels)
    kept = labels > 0
    check_rows(forestbench, path, "--drop-classes", 0, values=pixels[kept], labels=labels[kept])

    turned = write(tmp_path / "turned.mat", matlab(packed, gt=truth.T))
    assert "3 pixels high" in refusal(forestbench, path, "--labels", turned)
    whole = matlab(packed, scene=cube)
    for size in range(130, len(whole) - 1, 11):
        assert "truncated" in refusal(forestbench, write(tmp_path / "cut.mat", whole[:size]))


def test_matlab_variables(forestbench, info, tmp_path):
    require(info, "matlab")
    path = write(tmp_path / "a.mat", matlab(X=VALUES.astype("f8"), y=np.array([LABELS], "u1")))
    check_rows(forestbench, path)
    assert "X (4 x 3), y (1 x 4)" in refusal(forestbench, path, "--variable", "Z")
    check_rows(forestbench, path, "--variable", "X", "--labels", path)


def test_ann_benchmarks_hdf5(forestbench, info, tmp_path):
    require(info, "hdf5")
    h5py = pytest.importorskip("h5py")
    path = tmp_path / "set.hdf5"
    with h5py.File(path, "w") as file:
        file.attrs["distance"] = "angular"
        file.create_dataset("train", data=VALUES, compression="gzip")
        file["test"] = VALUES[[2, 0]].astype("f8")
        file["labels"] = LABELS
        file.create_dataset("unwritten", (1000, 3), "f4")
    assert "angular" in describe(forestbench, path)["note"]
    check_rows(forestbench, path, "--labels", path)
    nearest = forestbench("neighbors", path, path, "-k", 1, "--method", "knn-fast")
    assert nearest.stdout == "2\n0\n"
    assert "claims more" in refusal(forestbench, path, "--variable", "unwritten")
    assert "no matrix 'x'" in refusal(forestbench, path, "--variable", "x")
    assert "truncated" in refusal(forestbench, write(path, path.read_bytes()[:-10]))


def test_real_samples(forestbench, shared):
    with open(shared / "samples" / "EXPECTED.tsv", newline="") as table:
        samples = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert samples
    for sample in samples:
        path, options = shared / "samples" / sample["file"], []
        if "REPEATED" in sample["notes"]:
            assert "is repeated within the row" in refusal(forestbench, path)
            continue
        if sample["format"] == "csv" and sample["label_column"] == "first":
            options += ["--label", "first"]
        if "missing values" in sample["notes"] or "empty cells" in sample["notes"]:
            assert "missing = impute" in refusal(forestbench, path, *options)
            options += ["--missing", "impute"]
        found = describe(forestbench, path, *options)
        for key in ("format", "rows", "features", "classes"):
            assert found[key] == sample[key], (path.name, key)


@pytest.mark.parametrize(
    ("name", "classes", "duplicates"),
    [
        ("connect-4", 3, 0),
        ("ijcnn1", 2, 0),
        ("letter", 26, 831),
        ("mushrooms", 2, 0),
        ("poker", 10, 2),
        ("salinas-crop", 8, 3117),
        ("indian-pines", 17, 0),
    ],
)
def test_published_sets_by_name(forestbench, info, shared, name, classes, duplicates):
    if name == "indian-pines":
        require(info, "matlab")
    found = describe(forestbench, name, env={"FORESTBENCH_DATA": shared / "data"})
    assert (int(found["classes"]), int(found["duplicates"])) == (classes, duplicates)


@pytest.mark.parametrize("name", ["csv", "tsv", "libsvm", "libopf", "libopf-text", "npy", "fvecs"])
def test_conversion_loses_no_bit(forestbench, tmp_path, name):
    bits = np.random.default_rng(1).integers(0, 2**32, (200, 5), dtype=np.uint32)
    bits[~np.isfinite(bits.view("f4"))] = 0
    bits[0] = [0x80000000, 1, 0x7F7FFFFF, 0x00800000, 0]
    table = np.column_stack([bits.view("f4"), np.arange(200, dtype="f4") % 3 + 1])
    np.save(tmp_path / "first.npy", table)
    forestbench("data", "convert", "first.npy", "middle", "--to", name, cwd=tmp_path)
    labels = ["--labels", "middle.labels"] if name == "fvecs" else []
    forestbench("data", "convert", "middle", "last.npy", *labels, cwd=tmp_path)
    assert np.load(tmp_path / "last.npy").tobytes() == table.tobytes()


def test_conversion_says_how_it_numbers_labels(forestbench, tmp_path):
    path = write(tmp_path / "rows.csv", "1,dog\n2,cat\n")
    done = forestbench("data", "convert", path, tmp_path / "rows.dat")
    assert "1 = cat, 2 = dog" in done.stderr
    assert (tmp_path / "rows.dat").read_bytes() == libopf(np.array([[1], [2]]), [2, 1])


def test_the_input_is_never_overwritten(forestbench, tmp_path):
    path = write(tmp_path / "rows.csv", ROWS)
    forestbench("data", "convert", path, "./rows.csv", cwd=tmp_path, status=2)
    for outputs in (["rows.csv", "b.csv"], ["a.csv", "a.csv"], ["a.csv", "./a.csv"]):
        forestbench("data", "split", path, *outputs, "--folds", 2, cwd=tmp_path, status=2)
    assert path.read_text() == ROWS
