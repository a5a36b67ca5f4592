"""The committed results under results/reference/MACHINE/CONFIG still give their tables."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from result_folders import cell, read_csv, write_folder

REFERENCE = Path(__file__).resolve().parents[3] / "results" / "reference"
FOLDERS = sorted(
    f"{path.parent.name}/{path.name}" for path in REFERENCE.glob("*/*") if path.is_dir()
)


def same_field(old, new):
    """The last digits of a logarithm depend on the C library."""
    try:
        return old == new or float(old) == pytest.approx(float(new), rel=1e-9)
    except (TypeError, ValueError):
        return False


def same_table(old, new):
    if not (old.exists() and new.exists()):
        return False
    if old.name != "summary.csv":
        return old.read_bytes() == new.read_bytes()
    before, now = read_csv(old), read_csv(new)
    return len(before) == len(now) and all(
        same_field(row[name], other.get(name))
        for row, other in zip(before, now, strict=True)
        for name in row
    )


def stale_tables(forestbench, folder, scratch):
    """The summary and the tables that `report` no longer writes as they are in the folder."""
    for name in ("runs.csv", "manifest.csv"):
        shutil.copy(folder / name, scratch)
    forestbench("report", scratch, "--no-figures")
    names = {"summary.csv", "tables/overview.md"}
    names |= {f"tables/{path.name}" for path in folder.glob("tables/*.md")}
    return sorted(name for name in names if not same_table(folder / name, scratch / name))


@pytest.mark.parametrize("name", FOLDERS)
def test_report_gives_the_committed_tables(forestbench, tmp_path, name):
    folder = REFERENCE / name
    assert not stale_tables(forestbench, folder, tmp_path), f"run `forestbench report {folder}`"
    forestbench(
        "compare", folder, tmp_path, "--out", tmp_path / "both", "--no-figures", "--fail-slower", 0
    )


def test_the_page_of_the_thesis_is_up_to_date(program, source):
    script = source / "scripts" / "thesis_figures.py"
    subprocess.run([sys.executable, script, "--check", "--program", program], check=True)


def test_a_stale_table_is_noticed(forestbench, tmp_path):
    folder = write_folder(tmp_path / "kept", [cell("opf-mst", 50, 1, train_s=2)])
    forestbench("report", folder, "--no-figures")
    assert stale_tables(forestbench, folder, tmp_path) == []
    write_folder(folder, [cell("opf-mst", 50, 1, train_s=3)])
    stale = stale_tables(forestbench, folder, tmp_path)
    assert {"summary.csv", "tables/train_s-iris.md"} <= set(stale)
    assert "tables/accuracy-iris.md" not in stale
