"""Tables as people save them, and the settings that choose and encode their columns."""

import re

import numpy as np
import pytest
from data_files import describe, load, refusal, write

HEADER = "length,width,mass,kind\n"
ROWS = "5.1,-3.5,1400,são\n4.9,3,1250,são\n7,3.25,4700,dog\n6.4,0.5,4500,dog\n5,2,900,são\n"
CLEAN = HEADER + ROWS


def each_line(text, before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in text.splitlines())


def numbered(text, name):
    names = [name, *range(text.count("\n") - 1)]
    return "".join(f"{i},{line}\n" for i, line in zip(names, text.splitlines(), strict=True))


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "no header": ROWS,
    "no final newline": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "bom and no header": "\ufeff" + ROWS,
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas in quotes": each_line(EUROPEAN.replace(";", '","'), '"', '"'),
    "sep line": "sep=;\n" + EUROPEAN,
    "pipes": CLEAN.replace(",", "|"),
    "aligned": each_line(CLEAN.replace(",", "   "), " "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": each_line(CLEAN.replace(",", '","'), '"', '"'),
    "header with delimiters": '"length; cm","width\n(cm)","mass, g",kind\n' + ROWS,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN + ",,,\n,,,\n",
    "empty columns": each_line(CLEAN, ",", ",,"),
    "title": "Measurements of 2024\n\n" + CLEAN,
    "spreadsheet title": "Survey, second part;;;\n;;;\n" + EUROPEAN,
    "comments": "# made by hand\n" + CLEAN + "# the end\n",
    "pandas index": numbered(CLEAN, ""),
    "R row names": HEADER + numbered(CLEAN, "").split("\n", 1)[1],
    "exponents": CLEAN.replace("1400", "1.4E+03").replace("7,", "+7.,").replace("0.5", ".5"),
    "typeset minus": CLEAN.replace("-", "\u2212"),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_read_as_the_clean_file(forestbench, tmp_path, form):
    values, labels = load(forestbench, write(tmp_path / "rows.csv", FORMS[form]))
    cells = [line.split(",") for line in ROWS.splitlines()]
    assert np.array_equal(values, np.array([row[:3] for row in cells], dtype=np.float32))
    assert labels == [row[3] for row in cells]


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift_jis", "utf-32"])
def test_a_named_encoding(forestbench, tmp_path, encoding):
    path = write(tmp_path / "a.csv", "x,y\n1,да\n2,нет\n".encode(encoding))
    assert load(forestbench, path, "--encoding", encoding)[1] == ["да", "нет"]
    labels = write(tmp_path / "labels", "юг\nюг\n".encode(encoding))
    options = ["--encoding", encoding, "--drop", "y", "--labels", labels]
    assert load(forestbench, path, *options)[1] == ["юг", "юг"]


def test_a_wrong_encoding_is_refused(forestbench, tmp_path):
    path = write(tmp_path / "a.csv", CLEAN.encode("cp1252"))
    assert "line 2: the text is not valid utf-8" in refusal(forestbench, path, "--encoding=utf-8")
    assert "iconv -l" in refusal(forestbench, path, "--encoding", "ansi")


@pytest.mark.parametrize("names", [("no", "yes"), ("-1", "+1"), ("0", "1"), ("2.0", "1.0")])
def test_labels_keep_their_spelling(forestbench, tmp_path, names):
    labels = [names[i % 2] for i in range(6)]
    path = write(tmp_path / "a.csv", "".join(f"{i % 2}.{i},{c}\n" for i, c in enumerate(labels)))
    forestbench("train", path, "--method", "opf-mst", "-o", tmp_path / "model")
    assert forestbench("predict", tmp_path / "model", path).stdout.split() == labels


def test_one_number_is_one_class(forestbench, tmp_path):
    found = describe(forestbench, write(tmp_path / "a.csv", "5,1\n6,1.0\n7,+1\n5,2\n"))
    assert (found["classes"], found["class 1"]) == ("2", "3")
    assert (found["duplicates"], found["duplicates_with_another_label"]) == ("1", "1")


@pytest.mark.parametrize(
    "options",
    [
        ["--label", "Mass", "--drop", "kind,width"],
        ["--label", "3", "--drop", "2,last"],
        ["--label=-2", "--drop", "2-4"],
    ],
)
def test_columns_by_name_or_position(forestbench, tmp_path, options):
    values, labels = load(forestbench, write(tmp_path / "a.csv", CLEAN), *options)
    assert values[2:].tolist() == [[7], [np.float32(6.4)], [5]]
    assert labels == ["1400", "1250", "4700", "4500", "900"]


def test_categories_are_one_hot_and_remembered(forestbench, tmp_path):
    path = write(tmp_path / "a.csv", "x,colour,y\n1,red,p\n1,blue,q\n1,green,r\n2,red,p\n")
    values, _ = load(forestbench, path)
    assert values.tolist() == [[1, 0, 0, 1], [1, 1, 0, 0], [1, 0, 1, 0], [2, 0, 0, 1]]
    assert describe(forestbench, path, "--categorical", "x")["encoded_features"] == "5"
    model = tmp_path / "model"
    forestbench("train", path, "--method", "opf-mst", "-o", model)
    for queries in ("1,green\n1,blue\n", "colour;x\ngreen;1\nblue;1\n"):
        assert forestbench("predict", model, write(path, queries)).stdout == "r\nq\n"
    write(path, "1,pink\n")
    assert "'pink' was not in the training" in forestbench("predict", model, path, status=2).stderr
    assert forestbench("predict", model, path, "--unseen", "zero").stdout in ("p\n", "q\n", "r\n")


def test_a_quoted_na_is_a_word_and_a_bare_one_is_missing(forestbench, tmp_path):
    path = write(tmp_path / "a.csv", 'x,region,y\n1,EU,p\n2,"NA",q\n3,EU,p\n4,NA,q\n')
    assert "row 4, column 2 (region): missing" in refusal(forestbench, path)


@pytest.mark.parametrize("gap", ["", "?", "NA", "nan", "#N/A"])
def test_missing_values(forestbench, tmp_path, gap):
    path = write(tmp_path / "a.csv", f"x,c,y\n1,b,p\n{gap},b,q\n5,{gap},q\n6,a,p\n")
    message = refusal(forestbench, path)
    assert re.search(r"line 3: row 2, column 1 \(x\).*missing = drop.*missing = impute", message)
    assert load(forestbench, path, "--missing", "drop")[0][:, 0].tolist() == [1, 6]
    imputed = load(forestbench, path, "--missing", "impute")[0]
    assert imputed[1:3].tolist() == [[4, 0, 1], [5, 0, 1]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,234\ta\n5,678\tb\n", "is ambiguous; set decimal"),
        ("x;y\n1.234;a\n987;b\n", "is ambiguous; set decimal"),
        ("x;y\n1,5;a\n2,5;b\n3.5;b\n", "line 4"),
        ('n,x,y\n1,"1,234.5",a\n2,"2,000.5",b\n', "not a plain number"),
        ("n,x,y\n1,12%,a\n2,15%,b\n", "not a plain number"),
        ("n,x,y\n1,2024-01-02,a\n2,2024-01-03,b\n", "not a plain number"),
        ("x,y\n1,a\n2,a\nthree,b\n", "line 4: row 3, column 1 (x)"),
        ("x,z,y\nkg,cm,-\n1,2,a\n3,4,b\n5,6,b\n", "line 2"),
        ("oops,2,a\n1,2,a\n3,4,b\n", "whether this line is a header"),
        ("x,y\n1,a\n2,a\ninf,b\n", "infinite"),
        ("x,y\n1,a\n1e39,b\n", "too large for float32"),
        ("1,2,a\n3,4,b\n5,6,b\n7,8\n", "line 4: the row has 2 cells"),
        ("1,2,a\n3,4,b\n5,6,b\n7,8,9,a\n", "line 4: the row has 4 cells"),
        ('1,2,a\n3,4,"b\n', "quote is opened"),
        ("x,y\n1,a\n2,\n", "the label is missing"),
        ("n,y\n" + "".join(f"name{i},a\n" for i in range(12)), "like an identifier"),
        ("".join(f"{i} {i % 2} 7 {i % 3}\n" for i in range(6)), "the layout is ambiguous"),
        ("x,y\n", "no rows"),
        ("", "empty"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(forestbench, tmp_path, content, cause):
    assert cause in refusal(forestbench, write(tmp_path / "a.csv", content))


def test_measurements_are_not_taken_for_labels(forestbench, tmp_path):
    path = write(tmp_path / "a.csv", "1,0.5\n2,0.75\n")
    done = forestbench("train", path, "--method", "opf-mst", "-o", tmp_path / "m", status=2)
    assert "holds fractions" in done.stderr


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("class,x,sex\na,1,f\nb,2,m\n", "set label = class"),
        ("id,x,y\n" + "".join(f"{i},0.5,{i // 6}\n" for i in range(12)), "set drop = 1"),
        ("400,410,type\n" + "0.5,0.25,a\n0.75,0.5,b\n" * 5, "set header = yes"),
        ("x,y\n1,a\n2,b\n3,Total\n", "set drop_classes = Total"),
        ("x,y\n1,cat\n2,Cat\n", "'Cat' and 'cat'"),
        ("x,y\n1,caf\u00e9\n2,cafe\u0301\n", "kept apart"),
        ("x,y\n1,-1\n2,\u22121\n", "kept apart"),
        ("x,c,y\n1,red,a\n2,red.,b\n", "column 2 (c): 'red' and 'red.'"),
        ("x,y\n1,\uff4e\uff4f\n2,no\n", "kept apart"),
    ],
)
def test_likely_mistakes_get_a_warning(forestbench, tmp_path, content, warning):
    path = write(tmp_path / "a.csv", content)
    assert warning in describe(forestbench, path)["warning"]
    assert warning in forestbench("train", path, "--method", "opf-mst", "-o", tmp_path / "m").stderr


def test_a_run_warns_too(forestbench, tmp_path):
    write(tmp_path / "a.csv", "x,y\n1,cat\n2,Cat\n3,cat\n")
    config = "[experiment]\nmethods = opf-mst\ntrain_percent = 50\n[dataset.a]\npath = a.csv\n"
    done = forestbench("run", write(tmp_path / "a.ini", config), "--out", tmp_path / "out")
    assert "warning: a: the labels: 'Cat' and 'cat'" in done.stderr


def test_a_sound_table_gets_no_warning(forestbench, tmp_path):
    for content in (CLEAN, "x,y\n1,a\n2,A\n3,-1\n4,1\n"):
        assert "warning" not in describe(forestbench, write(tmp_path / "a.csv", content))
