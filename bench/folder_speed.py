"""Times `merge`, `report` and `compare` on result folders of growing size.

Usage: folder_speed.py FORESTBENCH [CELLS...]

One real trial of four methods is copied under new names, with its confusion counts, into 20 shards.
Times are processor seconds. That of `merge` includes that of its report. No figure is drawn.
"""

import csv
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SHARDS = 20
CONFIG = """
[experiment]
methods = opf-traditional, opf-mst, opf-fast, knn-fast
train_percent = 50
[dataset.blobs]
generate = blobs
classes = 3
separation = 1
"""

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Rows) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def copy_trial(rows: Rows, number: int) -> Rows:
    keys = ("cell_id", "trial_key", "work_key")
    return [
        row
        | {key: f"{row[key]}{number}" for key in keys if key in row}
        | ({"round": str(number)} if "round" in row else {})
        for row in rows
    ]


def write_shards(trial: Path, folder: Path, cells: int) -> list[Path]:
    tables = {name: read(trial / name) for name in ("runs.csv", "confusion.csv")}
    rounds = cells // len(tables["runs.csv"])
    shards = [folder / f"shard-{i}" for i in range(SHARDS)]
    for i, shard in enumerate(shards):
        shard.mkdir(parents=True)
        shutil.copy(trial / "manifest.csv", shard)
        for name, rows in tables.items():
            numbers = range(i + 1, rounds + 1, SHARDS)
            write(shard / name, [row for number in numbers for row in copy_trial(rows, number)])
    return shards


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    program, *sizes = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*arguments: str | Path) -> str:
            start = processor_seconds()
            subprocess.run([program, *arguments, "--no-figures"], check=True, capture_output=True)
            return f"{processor_seconds() - start:.2f}"

        (folder / "x.ini").write_text(CONFIG)
        run("run", folder / "x.ini", "--out", folder / "trial")
        print("cells,merge_s,report_s,compare_s")
        for cells in sizes or ["12500", "25000", "50000", "100000"]:
            shards = write_shards(folder / "trial", folder / cells, int(cells))
            whole = folder / cells / "whole"
            seconds = [
                run("merge", *shards, "--out", whole),
                run("report", whole),
                run("compare", whole, whole, "--fail-slower=10", "--out", folder / cells / "both"),
            ]
            print(cells, *seconds, sep=",", flush=True)
            shutil.rmtree(folder / cells)


if __name__ == "__main__":
    main()
