"""Makes data files for the tests, and sees them as the program does."""

import struct
import zlib

import numpy as np


def describe(forestbench, path, *options, **keywords):
    """The `key: value` lines of `data info`."""
    lines = forestbench("data", "info", path, *options, **keywords).stdout.splitlines()
    return dict(line.split(": ", 1) for line in lines)


def refusal(forestbench, path, *options, **keywords):
    done = forestbench("data", "info", path, *options, status=2, **keywords)
    assert done.stdout == ""
    return done.stderr


def read_csv(path):
    """The values and labels of a labelled CSV file that the program wrote."""
    rows = [line.split(",") for line in path.read_text().splitlines()[1:]]
    return np.array([row[:-1] for row in rows], dtype=np.float32), [row[-1] for row in rows]


def load(forestbench, path, *options):
    """The values and labels that the program reads from a labelled file."""
    output = path.with_name("loaded.csv")
    forestbench("data", "convert", path, output, *options)
    return read_csv(output)


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def idx(array):
    code = {"u1": 8, "i1": 9, "i2": 11, "i4": 12, "f4": 13, "f8": 14}[array.dtype.str[1:]]
    header = struct.pack(f">2xBB{array.ndim}I", code, array.ndim, *array.shape)
    return header + array.astype(array.dtype.newbyteorder(">")).tobytes()


def vecs(array):
    return b"".join(struct.pack("<i", len(row)) + row.tobytes() for row in array)


def libopf(values, labels):
    rows = zip(labels, values.astype("<f4"), strict=True)
    body = b"".join(struct.pack("<ii", i, c) + row.tobytes() for i, (c, row) in enumerate(rows))
    return struct.pack("<iii", len(values), max(labels), values.shape[1]) + body


def matlab(packed=True, **arrays):
    """Version 5, with class double stored in a narrower type, as the published scenes are."""

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    content = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    for name, array in arrays.items():
        kind = {"u1": 2, "i2": 3, "f8": 9}[array.dtype.str[1:]]
        parts = [
            element(6, struct.pack("<II", 6, 0)),
            element(5, struct.pack(f"<{array.ndim}i", *array.shape)),
            element(1, name.encode()),
            element(kind, array.tobytes(order="F")),
        ]
        matrix = element(14, b"".join(parts))
        small = zlib.compress(matrix)
        content += struct.pack("<II", 15, len(small)) + small if packed else matrix
    return content
