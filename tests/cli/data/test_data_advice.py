"""A message that names a setting is right: with that setting the file reads as it should."""

import re

import numpy as np
import pytest
from birds import (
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
    libsvm,
    mat,
    saved,
    store,
    text,
    with_column,
    workbook,
    zipped,
)
from data_files import describe, write

SERIAL = range(COUNT)
DATES = [f"2024-03-{day + 1:02}" for day in SERIAL]
LABEL_FIRST = [row[3:] + row[:3] for row in TABLE]
NUMBERED = [[*row[:3], number] for row, number in zip(ROWS, NUMBERS, strict=True)]


def first(name, cells):
    return text(with_column(0, name, cells))


def before(cells):
    return [[cell, *row] for cell, row in zip(cells, ROWS, strict=True)]


def option_of(advice):
    """`drop = 1` becomes `--drop=1`."""
    return "--" + advice.replace(" = ", "=")


def assert_gives(message, advice):
    """The message names the key, and its value too unless the user must pick one."""
    key = advice.split(" = ")[0]
    assert advice in message or re.search(rf"(set|or|else|and) {key}\b(?! =)", message)


# The file, the cause that the message gives, and its advice.
TO_BIRDS = [
    (text(LABEL_FIRST), "holds fractions", "label = bird"),
    (text(with_column(4, "year", [2024] * COUNT)), "only one class", "label = bird", "--drop=year"),
    (text(with_column(4, "ring", IDS)), "its own class", "label = bird", "--drop=ring"),
    (
        text(with_column(4, "sex", "fm" * 15)).replace("bird", "class"),
        "is a feature",
        "label = class",
        "--drop=sex",
    ),
    (text(TABLE), "is dropped, but would be the label", "label = bird", "--drop=bird"),
    (first("Id", IDS), "looks like an identifier", "drop = 1"),
    (text(with_column(2, "X", SERIAL)), "counts the rows", "drop = 3"),
    (first("ring", [f"r{i}" for i in SERIAL]), "different text in every row", "drop = 1"),
    (first("seen", DATES), "not a plain number", "drop = seen"),
    (first("time", [1_700_000_000 + 7 * i % 30 for i in SERIAL]), "float32 merges", "drop = time"),
    (arff(before(DATES), "@attribute seen date yyyy-MM-dd\n"), "date attribute", "drop = seen"),
    (
        arff(before(f"'{i} Elm Road'" for i in SERIAL), "@attribute site string\n"),
        "string attribute",
        "drop = 1",
    ),
    (text([*TABLE, [1, "?", 2, "wren"]]), "missing value", "missing = drop"),
    (text([*TABLE, [1, 2, 3, ""]]), "the label is missing", "missing = drop"),
    (text([*TABLE, [1, 2, 3, "Total"]]), "the last row alone", "drop_classes = Total"),
    (text([[400, 410, 420, "type"], *ROWS]), "the first row alone", "header = yes"),
    (text([["wing", 400, 410, 0], *NUMBERED]), "a header or a row", "header = yes"),
    (text([["Birds", "of", "the", "north", "coast"], *ROWS]), "if it is a title", "skip_lines = 1"),
    (text([NAMES, ["cm", "mm", "cm", "-"], *ROWS]), "is no row", "skip_lines = 2"),
    (text([*TABLE, ["# 1", 2, 3, "wren"]]), "start", "comments = yes"),
    (lambda: mat(A=VALUES, B=VALUES.T[:2], y=NUMBERS, C=VALUES + 1), "A (30 x 3)", "variable = A"),
    (
        saved(np.savez, X=VALUES, a=NUMBERS, b=NUMBERS[::-1]),
        "several arrays could be the labels",
        "label = a",
    ),
    (zipped({"a.csv": text(TABLE), "README": "Birds"}), "a.csv, README", "member = a.csv"),
    (workbook({"Notes": [["By hand"]], "Birds": TABLE}), "'Notes', 'Birds'", "sheet = Birds"),
]


@pytest.mark.parametrize("case", TO_BIRDS, ids=lambda case: case[1])
def test_following_the_advice_gives_the_table(forestbench, info, tmp_path, case):
    content, cause, advice, *others = case
    path = store(tmp_path, info, content)
    given = [option for option in others if option == "--drop=bird"]
    model = ["--method", "opf-mst", "-o", tmp_path / "model"]
    message = forestbench("train", path, *given, *model, status=None).stderr
    assert cause in message
    assert_gives(message, advice)
    assert_birds(forestbench, path, option_of(advice), *others)


WITH_NA = text(TABLE).replace("kite", "NA")
LETTERS = text([LABELS[i], i % 5, i % 7, i % 4, i % 6] for i in SERIAL)
COUNTED = text([range(4), *([i % 5, i % 7, i % 4, i % 3 + 1] for i in SERIAL)])
SECOND = text(([i, i % 2, 7, i % 3] for i in SERIAL), " ")
PIXELS = text([i % 3, i % 7, max(0, i - 190)] for i in range(200))
ORANGE = [NAMES, "cccd", ["", "", "class", "class"], *ROWS]
KEEL = arff().replace("@data", "@inputs wing, beak\n@outputs tail, bird\n@data")

# The same, and then the rows, encoded features and classes that result.
TO_SHAPE = [
    (WITH_NA, "the label 'NA'", "not_missing = NA", (30, 3, 3)),
    (WITH_NA, "10 rows labelled 'NA'", "not_missing = NA", (30, 3, 3), "--missing=impute"),
    (text([*TABLE, [1, "?", 2, "wren"]]), "missing value", "missing = impute", (31, 3, 3)),
    (first("grade", ["# 1", "top"] * 15), "passed over", "comments = no", (30, 5, 3)),
    (first("size", ["1", "2", "big"] * 10), "big", "categorical = size", (30, 6, 3)),
    (first("ring", [f"r{i}" for i in SERIAL]), "different text", "categorical = 1", (30, 33, 3)),
    (
        first("cost", ["free", *(f"${i}" for i in range(14))] * 2),
        "amounts",
        "categorical = 1",
        (30, 18, 3),
    ),
    (LETTERS, "like its neighbours", "label = 1", (30, 4, 3)),
    (LETTERS, "like its neighbours", "label = 5", (30, 6, 6)),
    (PIXELS, "nearly always 0", "label = 1", (200, 2, 3)),
    (text([i % 7, 3 * i // 2] for i in range(400)), "measurement", "label = 2", (400, 1, 400)),
    ("1,234\ta\n5,678\tb\n", "is ambiguous", "decimal = comma", (2, 1, 2)),
    ("x;y\n1.234;a\n987;b\n", "is ambiguous", "decimal = point", (2, 1, 2)),
    (COUNTED, "reads 0, 1, 2", "header = no", (31, 3, 3)),
    (COUNTED, "reads 0, 1, 2", "header = yes", (30, 3, 3)),
    (SECOND, "layout", "format = opfython-text", (30, 2, 2)),
    (SECOND, "layout", "drop = 1", (30, 2, 3)),
    (text(ORANGE, "\t"), "several columns are flagged", "label = bird", (30, 3, 3)),
    (KEEL, "several outputs", "label = bird", (30, 3, 3)),
    (
        text([NAMES[:3], "ccc", ["", "", "class"], *FEATURES[1:]], "\t"),
        "continuous target",
        "label = tail",
        (30, 2, len(set(VALUES[:, 2]))),
    ),
    (
        saved(np.savez, X=VALUES.round(), ring=np.arange(COUNT)),
        "look like ids",
        "label = ring",
        (30, 3, 30),
    ),
    (
        saved(np.savez, X=np.c_[VALUES, NUMBERS], Y=np.ones((COUNT, 2))),
        "only one label",
        "label = 4",
        (30, 3, 3),
    ),
    (
        text([f"w{i % 5000}", i % 9, i % 2] for i in range(10000)),
        "limit of 4096 categories",
        "drop = 1",
        (10000, 1, 2),
    ),
    (
        text(with_column(4, "note", ["ok"] + [""] * 29)),
        "is empty in",
        "label = bird",
        (30, 3, 3),
        "--drop=5",
    ),
]


@pytest.mark.parametrize("case", TO_SHAPE, ids=lambda case: f"{case[1]}: {case[2]}")
def test_following_the_advice_gives_the_shape(forestbench, info, tmp_path, case):
    content, cause, advice, shape, *others = case
    path = store(tmp_path, info, content)
    given = [option for option in others if not option.startswith("--drop")]
    model = ["--method", "opf-mst", "-o", tmp_path / "model"]
    message = forestbench("train", path, *given, *model, status=None).stderr
    assert cause in message
    assert_gives(message, advice)
    found = describe(forestbench, path, option_of(advice), *others)
    features = found.get("encoded_features", found["features"])
    assert (int(found["rows"]), int(features), int(found["classes"])) == shape
    assert "warning" not in found


COLOURS = with_column(0, "colour", ["red", "grey"] * 15)

# The training file, the queries, the cause, and the advice that gets 30 right answers.
QUERIES = [
    (text(TABLE), first("ring", IDS), "was not in the training file", "drop = ring"),
    (text(ROWS), text([i, i, *r[:3]] for i, r in enumerate(ROWS)), "have 5 columns", "drop = 1,2"),
    (text(COLOURS), text(COLOURS).replace("red", "pink"), "'pink' was not in", "unseen = zero"),
    (text(NUMBERED), text([[0, 1, 2], *FEATURES[1:]]), "reads 0, 1, 2", "header = yes"),
    (
        text(ROWS),
        text([*r[:3], i] for r, i in zip(ROWS, IDS, strict=True)),
        "one column more",
        "drop = 4",
    ),
    (libsvm(), libsvm(first=0), "there is an index 0", "index_base = 0"),
]


@pytest.mark.parametrize("case", QUERIES, ids=lambda case: case[2])
def test_following_the_advice_on_queries(forestbench, tmp_path, case):
    training, queries, cause, advice = case
    model = tmp_path / "model"
    forestbench("train", write(tmp_path / "rows", training), "--method", "opf-mst", "-o", model)
    path = write(tmp_path / "queries", queries)
    message = forestbench("predict", model, path, status=None).stderr
    assert cause in message
    assert_gives(message, advice)
    done = forestbench("predict", model, path, option_of(advice))
    assert "warning" not in done.stderr
    assert done.stdout.split() in (LABELS, list(map(str, NUMBERS)))


def test_a_wider_libsvm_file_trains_as_advised(forestbench, tmp_path):
    rows = write(tmp_path / "rows", libsvm())
    queries = write(tmp_path / "queries", libsvm().replace("\n", " 7:0\n"))
    train = ["train", rows, "--method", "opf-mst", "-o", tmp_path / "model"]
    forestbench(*train)
    assert "features = 7" in forestbench("predict", train[-1], queries, status=2).stderr
    forestbench(*train, "--features", 7)
    assert forestbench("predict", train[-1], queries).stdout.split() == list(map(str, NUMBERS))


def test_an_empty_query_gets_an_answer_as_advised(forestbench, tmp_path):
    model = tmp_path / "model"
    forestbench("train", write(tmp_path / "rows", text(TABLE)), "--method", "opf-mst", "-o", model)
    for cell in ("", "?"):
        queries = write(tmp_path / "queries", text([*FEATURES[:5], [cell] * 3, *FEATURES[5:]]))
        done = forestbench("predict", model, queries, "--missing", "impute")
        assert len(done.stdout.split()) == COUNT + 1 or "write ? in its cells" in done.stderr
    assert len(done.stdout.split()) == COUNT + 1


@pytest.mark.parametrize(
    ("content", "advice", "mended"),
    [
        (
            text([["id", "a", "b"], *zip(IDS, LABELS, NUMBERS[::-1], strict=True)]),
            "head the right one 'label'",
            text([["id", "label", "b"], *zip(IDS, LABELS, NUMBERS[::-1], strict=True)]),
        ),
        (
            "Birds\nof 2024\n" + text(zip(LABELS)),
            "remove all lines but the labels and one heading",
            "Birds\n" + text(zip(LABELS)),
        ),
        (
            saved(np.save, np.array(LABELS, object)),
            "labels.astype(str)",
            saved(np.save, np.array(LABELS, object).astype(str)),
        ),
    ],
    ids=["columns", "titles", "objects"],
)
def test_a_labels_file_is_mended_as_advised(forestbench, tmp_path, content, advice, mended):
    rows, labels = write(tmp_path / "rows", text(FEATURES)), write(tmp_path / "labels", content)
    assert advice in forestbench("data", "info", rows, "--labels", labels, status=2).stderr
    assert_birds(forestbench, rows, "--labels", write(labels, mended))
