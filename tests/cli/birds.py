"""One small table, and the means to save it as other programs do."""

import io
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import pytest
from data_files import read_csv, write

NAMES = ["wing", "beak", "tail", "bird"]
CLASSES = ["wren", "kite", "gull"]
COUNT = 30
NUMBERS = np.arange(COUNT) % 3 + 1
LABELS = [CLASSES[number - 1] for number in NUMBERS]
VALUES = np.random.default_rng(7).integers(0, 400, (COUNT, 3)) / 4 + 0.125
ROWS = [[*map(str, values), label] for values, label in zip(VALUES, LABELS, strict=True)]
TABLE = [NAMES, *ROWS]
FEATURES = [row[:3] for row in TABLE]
IDS = [str(1000 + 37 * i % 101) for i in range(COUNT)]


def text(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def with_column(place, name, cells, table=TABLE):
    pairs = zip(table, [name, *cells], strict=True)
    return [[*row[:place], cell, *row[place:]] for row, cell in pairs]


def arff(rows=ROWS, first=""):
    numbers = "".join(f"@attribute {name} numeric\n" for name in NAMES[:3])
    classes = f"@attribute bird {{{', '.join(CLASSES)}}}\n"
    return f"@relation birds\n{first}{numbers}{classes}@data\n{text(rows)}"


def libsvm(pair="{}:{}", first=1):
    pairs = [[pair.format(j, value) for j, value in enumerate(row, first)] for row in VALUES]
    return text(([number, *row] for number, row in zip(NUMBERS, pairs, strict=True)), " ")


def saved(save, *arguments, **keywords):
    file = io.BytesIO()
    save(file, *arguments, **keywords)
    return file.getvalue()


def mat(**arrays):
    return saved(pytest.importorskip("scipy.io").savemat, arrays)


def hdf5(arrays, **keywords):
    file = io.BytesIO()
    with pytest.importorskip("h5py").File(file, "w") as store:
        for name, array in arrays.items():
            store.create_dataset(name, data=array, **keywords)
    return file.getvalue()


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(sheets, compression=zipfile.ZIP_DEFLATED):
    """A sheet is its rows, or their XML. Words are shared strings, and style 1 is a date's."""
    words = {}

    def cell(place, value):
        if str(value).replace(".", "").isdigit():
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="s"><v>{words.setdefault(value, len(words))}</v></c>'

    def row(i, cells):
        filled = (cell(f"{chr(65 + j)}{i}", value) for j, value in enumerate(cells) if value != "")
        return f'<row r="{i}">{"".join(filled)}</row>'

    parts, listed = {}, ""
    links = '<Relationship Type="r/sharedStrings" Target="words.xml"/>'
    links += '<Relationship Type="r/styles" Target="styles.xml"/>'
    for n, (name, rows) in enumerate(sheets.items()):
        data = rows if isinstance(rows, str) else "".join(row(*r) for r in enumerate(rows, 1))
        parts[f"xl/{n}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
        listed += f'<sheet name="{name}" r:id="s{n}"/>'
        links += f'<Relationship Id="s{n}" Type="r/worksheet" Target="{n}.xml"/>'
    strings = "".join(f"<si><t>{escape(word)}</t></si>" for word in words)
    parts["xl/words.xml"] = f"<sst>{strings}</sst>"
    parts["xl/styles.xml"] = '<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>'
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="urn:r"><sheets>{listed}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    return zipped(parts, compression)


def store(folder, info, content, name="rows"):
    """Writes the file, or skips the test if this build cannot read its kind."""
    content = content() if callable(content) else content
    needs = {b"MATL": ["matlab"], b"\x89HDF": ["hdf5"], b"PK\3\4": ["archives", "xlsx"]}
    for key in needs.get(content[:4], []):
        if not info[key].startswith("yes"):
            pytest.skip(f"{key}: {info[key]}")
    return write(folder / name, content)


def assert_birds(forestbench, path, *options):
    """The file gives the table's values and classes, and no warning."""
    output = path.with_name("loaded.csv")
    assert "warning" not in forestbench("data", "convert", path, output, *options).stderr
    values, labels = read_csv(output)
    assert np.array_equal(values, VALUES)
    assert labels in (LABELS, list(map(str, NUMBERS)))
