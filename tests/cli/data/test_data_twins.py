"""A table that other programs have saved reads as the plain one, and the commands say what they
read."""

import gzip
import struct
import tarfile

import numpy as np
import pytest
from birds import (
    CLASSES,
    COUNT,
    FEATURES,
    IDS,
    LABELS,
    NAMES,
    NUMBERS,
    ROWS,
    TABLE,
    VALUES,
    arff,
    assert_birds,
    hdf5,
    libsvm,
    mat,
    saved,
    store,
    text,
    with_column,
    workbook,
    zipped,
)
from data_files import describe, load, refusal, write
from experiments import read_csv
from scipy import sparse

WORDS = np.array(LABELS)
FILES = {
    "matlab X and Y": lambda: mat(X=VALUES, Y=NUMBERS[:, None]),
    "matlab sparse": lambda: mat(gnd=NUMBERS, fea=sparse.csc_matrix(VALUES)),
    "matlab by columns": lambda: mat(data=VALUES.T, labels=NUMBERS),
    "matlab cell of words": lambda: mat(X=VALUES, y=WORDS.astype(object)),
    "matlab char matrix": lambda: mat(X=VALUES, y=WORDS),
    "matlab with class names": lambda: mat(X=VALUES, y=NUMBERS, classes=np.array(CLASSES), n=30),
    "matlab stack of images": lambda: mat(X=VALUES.T.reshape(3, 1, COUNT), y=NUMBERS),
    "hdf5": lambda: hdf5({"X": VALUES, "y": NUMBERS}, compression="gzip"),
    "hdf5 group": lambda: hdf5({"set/data": VALUES, "set/target": WORDS.astype("S")}),
    "hdf5 strings": lambda: hdf5({"features": VALUES, "labels": [w.encode() for w in LABELS]}),
    "npz": saved(np.savez, X=VALUES, y=WORDS),
    "npz without names": saved(np.savez_compressed, VALUES, NUMBERS),
    "npz of keras": saved(
        np.savez, x_test=VALUES[:4], x_train=VALUES, y_train=NUMBERS, y_test=NUMBERS[:4]
    ),
    "zip from a mac": zipped({"a/birds.csv": text(TABLE), "__MACOSX/a/._birds.csv": "x"}),
    "workbook": workbook({"Empty": [], "Birds": TABLE}),
    "workbook with a title": workbook({"A": [["Survey"], [], *(["", *row] for row in TABLE)]}),
    "workbook in a zip": zipped({"birds.xlsx": workbook({"A": TABLE})}),
    "orange": text([NAMES, "cccd", ["", "", "", "class"], *ROWS], "\t"),
    "orange with the class first": text(
        [["bird", "ring", *NAMES[:3]], ["wren kite gull", "string", *["continuous"] * 3]]
        + [["class", "meta", "", "", ""]]
        + [[row[3], f"r{i}", *row[:3]] for i, row in enumerate(ROWS)],
        "\t",
    ),
    "orange with prefixes": text([["cD#bird", "C#a", "b", "c"], *(r[3:] + r[:3] for r in ROWS)]),
    "single quotes": text([NAMES, *([*row[:3], f"'{row[3]}'"] for row in ROWS)]),
    "empty last column": text(with_column(4, "notes", [""] * COUNT)),
    "index that restarts": text(with_column(0, "", [i % 20 for i in range(COUNT)])),
    "pandas' numbered columns": text([[0, 1, 2, "bird"], *ROWS]),
    "arff with wrapped values": arff().replace(", ", ",\n    "),
    "arff with comments": arff([[*row[:3], f"{row[3]} % seen"] for row in ROWS]),
    "arff with an empty attribute": arff([["?", *row] for row in ROWS], "@attribute age real\n"),
    "libsvm with blanks": libsvm("{}: {}"),
}
LABEL_FILES = {
    "plain": text(zip(LABELS)),
    "pandas": text([["", "bird"], *enumerate(LABELS)]),
    "pandas without names": text([["", 0], *enumerate(NUMBERS)]),
    "write.csv": '"","x"\n' + "".join(f'"{i}","{w}"\n' for i, w in enumerate(LABELS, 1)),
    "write.table": '"x"\n' + "".join(f'"{i}" "{w}"\n' for i, w in enumerate(LABELS, 1)),
    "ids that are words": text(((f"s{i}", w) for i, w in zip(IDS, LABELS, strict=True)), "\t"),
    "ids last": text([["species", "sample"], *zip(LABELS, IDS, strict=True)], ";"),
    "one line": text([NUMBERS], " "),
    "npy of strings": saved(np.save, WORDS),
    "npy of bytes": saved(np.save, WORDS.astype("S")),
}
NOTES = {
    "escaped quotes": '"a 3\\" ring, red"',
    "many lines": '"' + "line\n" * 200 + '"',
    "semicolons": "a;b",
    "single quotes": "'a, b'",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_reads_as_its_twin(forestbench, info, tmp_path, name):
    assert_birds(forestbench, store(tmp_path, info, FILES[name]))


@pytest.mark.parametrize("name", LABEL_FILES)
def test_a_labels_file_reads_as_its_twin(forestbench, tmp_path, name):
    labels = write(tmp_path / "labels", LABEL_FILES[name])
    assert_birds(forestbench, write(tmp_path / "rows", text(FEATURES)), "--labels", labels)


@pytest.mark.parametrize("name", NOTES)
def test_a_note_is_one_cell(forestbench, tmp_path, name):
    path = write(tmp_path / "rows", text(with_column(0, "note", [NOTES[name]] * COUNT)))
    assert_birds(forestbench, path, "--drop", "note")


def test_a_tar_archive_of_one_file(forestbench, info, tmp_path):
    store(tmp_path, info, zipped({"needs": "libarchive"}))
    with tarfile.open(tmp_path / "rows.tgz", "w:gz") as archive:
        archive.add(write(tmp_path / "birds.csv", text(TABLE)), "birds.csv")
    assert_birds(forestbench, tmp_path / "rows.tgz")


@pytest.mark.parametrize(("name", "kind"), [("fbin", "<f4"), ("u8bin", "u1"), ("i8bin", "i1")])
def test_big_ann_files(forestbench, tmp_path, name, kind):
    values = (VALUES.astype(int) - 50 * (kind == "i1")).astype(kind)
    path = write(tmp_path / f"rows.{name}", struct.pack("<II", *values.shape) + values.tobytes())
    labels = write(tmp_path / "labels", LABEL_FILES["plain"])
    assert np.array_equal(load(forestbench, path, "--labels", labels)[0], values)


@pytest.mark.parametrize(
    "cells", [["None", "2.5", "4", "1"], ["2 years", "young", "old", "young"], ["?", "a", "b", "a"]]
)
def test_the_order_of_the_rows_does_not_matter(forestbench, tmp_path, cells):
    rows = [[cell, i, "ab"[i % 2]] for i, cell in enumerate(cells)]
    results = set()
    for turn in range(len(rows)):
        path = write(tmp_path / "rows", text([["age", "x", "y"], *rows[turn:], *rows[:turn]]))
        values, _ = load(forestbench, path, "--missing", "impute")
        results.add(values[np.argsort(values[:, -1])].tobytes())
    assert len(results) == 1


@pytest.mark.parametrize(
    "command", [["info"], ["convert", "a.csv"], ["split", "a.csv", "b.csv", "--test-every=3"]]
)
@pytest.mark.parametrize("content", [gzip.compress(text(TABLE).encode()), FILES["npz"]], ids=len)
def test_standard_input(forestbench, info, tmp_path, command, content):
    path = store(tmp_path, info, content)

    def outputs(source):
        with path.open("rb") as stream:
            done = forestbench("data", command[0], source, *command[1:], stdin=stream, cwd=tmp_path)
        facts = [line for line in done.stdout.splitlines() if not line.startswith("file")]
        return facts, [(tmp_path / name).read_text() for name in command[1:3]]

    assert outputs("-") == outputs(path)


def test_the_commands_say_what_they_read(forestbench, tmp_path):
    table = with_column(0, "ring", [*IDS, 1, 2], [*TABLE, ["?", 1, 1, "wren"], [1, 1, "?", "kite"]])
    path, model = write(tmp_path / "rows.csv", text(table)), tmp_path / "model"
    options = ["--drop", "ring", "--missing", "drop"]
    config = "[experiment]\nmethods = opf-mst\ntrain_percent = 50\n[dataset.a]\npath = rows.csv\n"
    write(tmp_path / "a.ini", config + "drop = ring\nmissing = drop\n")
    for command in (
        ["train", path, *options, "--method", "opf-mst", "-o", model],
        ["predict", model, path, "--missing", "drop"],
        ["run", tmp_path / "a.ini", "--no-figures", "--out", tmp_path / "out"],
    ):
        lines = [line for line in forestbench(*command).stderr.splitlines() if "30 rows" in line]
        for fact in ("3 features", "3 classes", "column 5 (bird)", "ring", "2 rows"):
            assert fact in lines[0], command[0]


def test_a_run_keeps_its_warnings(forestbench, tmp_path):
    write(tmp_path / "rows.csv", text(with_column(0, "Id", IDS)))
    write(tmp_path / "test.csv", text(with_column(0, "Id", IDS)).replace("kite", "Kite"))
    config = "[experiment]\nmethods = opf-mst\n[dataset.a]\npath = rows.csv\ntest = test.csv\n"
    out = tmp_path / "out"
    done = forestbench("run", write(tmp_path / "a.ini", config), "--no-figures", "--out", out)
    manifest = " ".join(row["value"] for row in read_csv(out / "manifest.csv"))
    for place in (done.stderr, manifest, (out / "report.html").read_text()):
        assert "looks like an identifier" in place
        assert "10 rows have a label that the training rows lack" in place


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (arff([[*row, "{2}"] for row in ROWS]), "instance weights are not used"),
        ("x,y\n1,01\n2,001\n3,2\n", "'01' and '001' are one number"),
        (lambda: mat(X=VALUES.round(), y=NUMBERS[1:]), "y (1 x 29) is not used"),
        (
            workbook({"A": "<row><c><v>1</v></c><c><f>A1</f></c><c><v>2</v></c></row>" * 20}),
            "formula",
        ),
    ],
    ids=["weights", "leading zeros", "too few labels", "formula"],
)
def test_what_is_not_used_gets_a_warning(forestbench, info, tmp_path, content, words):
    path = store(tmp_path, info, content)
    assert words in forestbench("data", "convert", path, tmp_path / "a.csv").stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1, 2 1:0.5 2:1\n3 1:1\n", "several labels"),
        (lambda: hdf5({"X": VALUES, "y": NUMBERS}, compression="lzf", chunks=True), "LZF"),
        (lambda: hdf5({"df/block0_values": VALUES}), "store of pandas"),
        (saved(sparse.save_npz, sparse.csr_matrix(VALUES)), "toarray"),
        (zipped({"a.zip": zipped({"a.csv": "1,a"})}), "archive within an archive"),
        (b"PAR1\x15\x00\x00", "Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_what_cannot_be_read_is_named(forestbench, info, tmp_path, content, cause):
    assert cause in refusal(forestbench, store(tmp_path, info, content))


def test_a_workbooks_dates_are_not_taken_for_numbers(forestbench, info, tmp_path):
    row = '<row><c s="1"><v>{}</v></c><c><v>0.5</v></c><c><v>1</v></c></row>'
    path = store(tmp_path, info, workbook({"A": "".join(map(row.format, range(45000, 45005)))}))
    assert "2023-03-15" in refusal(forestbench, path)
    assert describe(forestbench, path, "--drop", 1)["rows"] == "5"
