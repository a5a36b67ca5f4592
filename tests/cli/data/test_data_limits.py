"""Damaged and oversized files are refused, under a cap on memory and processor time."""

import bz2
import gzip
import io
import lzma
import resource
import struct
import zipfile

import numpy as np
import pytest
from birds import TABLE, hdf5, mat, store, text, workbook, zipped
from data_files import describe, idx, libopf, refusal, vecs, write
from scipy import sparse

MIB = 1 << 20
VALUES = np.arange(600, dtype=np.float32).reshape(100, 6) / 4
TEXT = "".join(f"{i},{i * i},{i % 3}\n" for i in range(3000)).encode()


@pytest.fixture(scope="module")
def capped(forestbench):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    if forestbench("--version", preexec_fn=cap, status=None).returncode != 0:
        pytest.skip("this build, like any with a sanitizer, cannot start under a memory cap")
    return {"preexec_fn": cap}


def npy(shape, descr="<f4"):
    file = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + VALUES.tobytes()


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 4]) + content[position + 1 :]


LIBOPF = libopf(VALUES, [1, 2] * 50)
CASES = {
    "index of two billion": ("1 1:1\n2 2000000000:1\n", "line 2: the index of '2000000000:1'"),
    "index past 64 bits": (f"1 {2**64 + 1}:1\n", "limit of 1048576 features"),
    "wide sparse rows": ("1 1000000:1\n" * 1000, "memory limit of 256 MiB"),
    "negative index": ("1 1:1 -2:1\n", "expected index:value"),
    "cut libsvm": ("1 1:1\n2 1:2 3:", "truncated"),
    "cut arff": ("@relation r\n@attribute a real\n", "truncated"),
    "undeclared value": ("@relation r\n@attribute a real\n@attribute y {p}\n@data\n1,q\n", "'q'"),
    "cut npy": (npy((100, 6))[:-5], "truncated"),
    "npy claim": (npy((2**31 - 1, 6)), "claims 2147483647 rows"),
    "npy overflow": (npy((2, 2**32, 2**32)), "limit of 1048576"),
    "packed npy claim": (gzip.compress(npy((10**7, 6))), "claims 10000000 rows"),
    "long npy": (npy((99, 6)), "goes on after"),
    "npy of objects": (npy((100, 6), "|O"), "not a plain number"),
    "cut idx": (idx(VALUES)[:-1], "truncated"),
    "idx claim": (struct.pack(">4I", 0x803, 2**32 - 1, 28, 28) + bytes(999), "claims"),
    "cut libopf": (LIBOPF[:-4], "truncated"),
    "libopf claim": (struct.pack("<i", 2**31 - 1) + LIBOPF[4:], "claims 2147483647 rows"),
    "libopf text claim": ("2000000000 2 2\n0 1 0.5 1\n1 2 0.5 2\n", "claims 2000000000 rows"),
    "cut fvecs": (vecs(VALUES)[:-2], "truncated within row 100"),
    "fvecs claim": (struct.pack("<i", 2**31 - 1) + bytes(99), "nor an intact"),
    "nan in fvecs": (vecs(np.where(VALUES == 2, np.nan, VALUES)), "row 2, column 3"),
    "endless line": (gzip.compress(b"1" * MIB) * 400, "longer than the limit"),
    "endless rows": (gzip.compress(b"1 9999:1\n" * 100000) * 400, "memory limit"),
    "as wide as news20": ("1 1:1 1355191:1\n" * 19996, "101 GiB of memory; reduce the features"),
    "fbin claim": (struct.pack("<II", 2**31 - 1, 96) + bytes(999), "nor an intact"),
    "zip": (b"PK\3\4" + bytes(99), "save it as CSV"),
    "web page": ("<!DOCTYPE html>\n<p>Not found</p>\n", "a web page"),
}
for module in (gzip, bz2, lzma):
    packed = module.compress(TEXT)
    CASES[f"cut {module.__name__}"] = (packed[:-3], "truncated")
    CASES[f"flipped {module.__name__}"] = (flipped(packed, len(packed) // 2), "corrupt")


@pytest.mark.parametrize("case", CASES)
def test_refused_within_the_caps(forestbench, capped, tmp_path, case):
    content, cause = CASES[case]
    message = refusal(forestbench, write(tmp_path / "rows", content), **capped)
    assert cause in message.removeprefix(f"forestbench: {tmp_path}")


def bomb(name, start, claimed=None):
    """A zip archive whose one file is 100 MiB long, and may claim another length."""
    content = zipped({name: start + b"1,1\n" * (25 * MIB)})
    true = struct.pack("<I", len(start) + 100 * MIB)
    return content.replace(true, struct.pack("<I", claimed)) if claimed else content


STORED = zipped({"a.csv": text(TABLE)}, zipfile.ZIP_STORED)
CORNERS = '<row r="1"><c r="XFD1"><v>1</v></c></row><row r="1048576"><c><v>1</v></c></row>'
CONTAINERS = {
    "zip bomb": (lambda: bomb("a.csv", b""), "500 times its size"),
    "npz bomb that lies": (lambda: bomb("X.npy", npy((10**6, 25)), 999), "claims 1000000 rows"),
    "flipped zip": (flipped(STORED, 100), "corrupt"),
    "cut zip": (STORED[:200], "truncated"),
    "npz claim": (zipped({"X.npy": npy((2**31 - 1, 6))}), "2147483647 rows"),
    "sheet's far corners": (workbook({"A": CORNERS}), "stray cells"),
    "sheet's far column": (workbook({"A": CORNERS.replace("XFD", "Z" * 9)}), "out of order"),
    "sheet's lost string": (workbook({"A": '<row><c t="s"><v>9</v></c></row>'}), "lacks"),
    "sheet's broken XML": (workbook({"A": "<row><c>"}), "corrupt"),
    "huge sparse matrix": (lambda: mat(X=sparse.csc_matrix((10**6, 10**4))), "memory limit"),
    "cut hdf5": (lambda: hdf5({"X": VALUES})[:-9], "truncated"),
}


@pytest.mark.parametrize("case", CONTAINERS)
def test_a_container_is_refused_within_the_caps(forestbench, info, capped, tmp_path, case):
    content, cause = CONTAINERS[case]
    message = refusal(forestbench, store(tmp_path, info, content), **capped)
    assert cause in message.removeprefix(f"forestbench: {tmp_path}")


def test_a_wide_table_is_read_and_matched_within_the_caps(forestbench, capped, tmp_path):
    names, model = [f"gene{j}" for j in range(150000)], tmp_path / "model"
    ramp = [j % 1000 for j in range(len(names))]
    path = write(tmp_path / "rows", text([["y", *names], ["up", *ramp], ["down", *ramp[::-1]]]))
    forestbench("train", path, "--label", "y", "--method", "opf-mst", "-o", model, **capped)
    write(path, text([names[::-1], ramp]).upper())
    assert forestbench("predict", model, path, **capped).stdout == "down\n"


def test_one_hot_growth_is_counted(forestbench, capped, tmp_path):
    path = write(tmp_path / "rows", "".join(f"w{i % 4000},{i % 2}\n" for i in range(40000)))
    assert "memory limit" in refusal(forestbench, path, "--header", "no", **capped)


def test_generating_is_limited_too(forestbench, capped, tmp_path):
    output = tmp_path / "big.npy"
    done = forestbench("data", "generate", "--rows", 2 * 10**9, "-o", output, status=2, **capped)
    assert "memory limit" in done.stderr
    assert not output.exists()


def test_memory_follows_the_rows_and_not_the_text(forestbench, capped, tmp_path):
    row = b"1 1:0.5 #" + b"x" * 1000 + b"\n"
    path = write(tmp_path / "rows", gzip.compress(row * 1000) * 300)
    assert describe(forestbench, path, **capped)["rows"] == "300000"
