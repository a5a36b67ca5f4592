"""The catalogue's data sets as arrays, read by the forestbench program."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

PROGRAM = os.environ.get("FORESTBENCH", Path(__file__).resolve().parents[2] / "build/forestbench")


def load(name: str, rows: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The rows and labels of a data set or file, or of a seeded sample of it."""
    sample = ["--rows", str(rows)] if rows else []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.npy")
        command = [PROGRAM, "data", "convert", name, path, *sample]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        table = np.load(path)
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(np.int32)
