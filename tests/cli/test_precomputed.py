"""A matrix of distances in place of features, in the commands."""

import gzip

import numpy as np
import pytest
from data_files import idx, libopf, matlab, vecs
from metric_reference import distances, histograms

ROWS, LABELS = histograms(60, seed=4)
ROWS, QUERIES = np.round(ROWS * 20), np.round(histograms(25, seed=5)[0] * 20)
# Whole numbers, whose last column a reader could take for labels.
MATRIX, TO_ROWS = distances("manhattan", ROWS, ROWS), distances("manhattan", QUERIES, ROWS)
TRAIN = "train --method opf-fast -o model"


def text(matrix, delimiter=","):
    return "".join(delimiter.join(f"{value:g}" for value in row) + "\n" for row in matrix)


def framed(matrix):
    """With the names of rows and columns, as pandas and R write them."""
    lines = [f"s{i},{line}" for i, line in enumerate(text(matrix).splitlines())]
    return "\n".join(["".join(f",s{j}" for j in range(matrix.shape[1])), *lines])


def libopf_distances(matrix):
    return np.int32(len(matrix)).tobytes() + matrix.tobytes()


WRITERS = {
    "csv": lambda matrix: text(matrix).encode(),
    "txt": lambda matrix: text(matrix, " ").encode(),
    "named.csv": lambda matrix: framed(matrix).encode(),
    "fvecs": vecs,
    "idx": idx,
    "mat": lambda matrix: matlab(D=np.float64(matrix)),
    "dat": libopf_distances,
    "dat.gz": lambda matrix: gzip.compress(libopf_distances(matrix)),
}


@pytest.fixture
def run(forestbench, tmp_path):
    for name, values in {"rows": ROWS, "queries": QUERIES, "m": MATRIX, "q": TO_ROWS}.items():
        np.save(tmp_path / f"{name}.npy", values)
    np.savetxt(tmp_path / "labels.txt", LABELS + 1, "%d")
    return lambda line, **keywords: forestbench(*line.split(), cwd=tmp_path, **keywords)


@pytest.fixture
def expected(run):
    run(f"{TRAIN} rows.npy --labels labels.txt --metric manhattan")
    return run("predict model queries.npy --cost --margin").stdout


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_model_of_the_features(run, info, tmp_path, expected, kind):
    if kind == "mat" and not info["matlab"].startswith("yes"):
        pytest.skip("no matio")
    (tmp_path / f"m.{kind}").write_bytes(WRITERS[kind](MATRIX))
    assert "warning" not in run(f"{TRAIN} m.{kind} --labels labels.txt --metric precomputed").stderr
    queries = "q.npy" if "dat" in kind else f"q.{kind}"
    if queries != "q.npy":
        (tmp_path / queries).write_bytes(WRITERS[kind](TO_ROWS))
    assert run(f"predict model {queries} --cost --margin").stdout == expected


@pytest.mark.parametrize("source", ["m.npy --labels rows.dat", "m.npz", "m.csv --label last"])
def test_labels_come_from_where_they_are(run, tmp_path, expected, source):
    (tmp_path / "rows.dat").write_bytes(libopf(ROWS, LABELS + 1))
    np.savez(tmp_path / "m.npz", D=MATRIX, y=LABELS + 1)
    (tmp_path / "m.csv").write_text(text(np.column_stack([MATRIX, LABELS + 1])))
    run(f"{TRAIN} {source} --metric precomputed")
    assert run("predict model q.npy --cost --margin").stdout == expected


@pytest.mark.parametrize(
    "line",
    [
        "neighbors {rows} -k 4 --method knn-fast",
        "neighbors {rows} {queries} -k 4 --method knn-mpi",
        "tree {rows} --method opf-fast",
        "cluster {rows} --method opf-fast --algorithm hdbscan --min-cluster-size 3",
        "cluster {rows} --method opf-mst --algorithm opf --k-max 5",
    ],
)
def test_the_diagonal_is_ignored_by_every_command(run, tmp_path, line):
    np.save(tmp_path / "m.npy", MATRIX + np.diag(np.resize([np.nan, np.inf, -1, 7], len(MATRIX))))
    given = run(line.format(rows="m.npy", queries="q.npy") + " --metric precomputed")
    computed = line.format(rows="rows.npy", queries="queries.npy")
    assert given.stdout == run(f"{computed} --metric manhattan --label none").stdout


@pytest.mark.parametrize("kind", ["csv", "dat"])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({(8, 2): -1, (9, 1): np.nan}, "row 9, column 3 is -1"),
        ({(8, 2): np.nan, (9, 1): -1}, "row 9, column 3 is NaN"),
        ({(30, 4): 5, (7, 20): 5}, "row 5, column 31 is"),
    ],
)
def test_the_first_bad_cell_is_named(run, tmp_path, kind, cells, message):
    matrix = MATRIX.copy()
    for cell, value in cells.items():
        matrix[cell] = value
    (tmp_path / "bad").write_bytes(WRITERS[kind](matrix))
    assert message in run(f"{TRAIN} bad --labels labels.txt --metric precomputed", status=2).stderr


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (text(MATRIX[:, 1:]).encode(), "", "60 rows and 59 columns"),
        (libopf_distances(MATRIX)[:-400], "", "truncated"),
        ("".join(f"a,{line}\n" for line in text(MATRIX).splitlines()).encode(), "", "holds words"),
        (text(MATRIX).encode(), "--scale zscore", "scale does not apply"),
        (text(MATRIX).encode(), "--drop-classes 1", "drop_classes does not apply"),
    ],
    ids=["oblong", "cut", "words", "scale", "drop-classes"],
)
def test_refusals(run, tmp_path, content, options, message):
    (tmp_path / "bad").write_bytes(content)
    line = f"{TRAIN} bad --labels labels.txt --metric precomputed {options}"
    assert message in run(line, status=2).stderr


def test_labels_in_another_order_are_refused(run, tmp_path):
    words = np.frombuffer(libopf(ROWS, LABELS + 1), np.int32).copy()
    words[3] = 9
    words.tofile(tmp_path / "rows.dat")
    line = f"{TRAIN} m.npy --labels rows.dat --metric precomputed"
    assert "row 1 has the id 9" in run(line, status=2).stderr


def test_queries_need_a_distance_to_each_row(run, tmp_path):
    run(f"{TRAIN} m.npy --labels labels.txt --metric precomputed")
    np.save(tmp_path / "wide.npy", np.column_stack([TO_ROWS, np.ones(len(TO_ROWS))]))
    assert "61 columns" in run("predict model wide.npy", status=2).stderr
    np.save(tmp_path / "gap.npy", np.insert(TO_ROWS[:, 1:], 2, np.nan, axis=1))
    assert "row 1, column 3 is NaN" in run("predict model gap.npy", status=2).stderr
