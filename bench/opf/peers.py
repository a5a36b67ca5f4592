#!/usr/bin/env python3
"""Times exact OPF beside other tools, on the same rows and cores, in one run.

Our times come from `forestbench run`, which also checks the forests, and the other tools get each
cell's rows from `forestbench export-split`. A tool's time is the median of five calls after one
warm-up, or its one call if that took over three seconds. The table goes to standard output as CSV.
"""

import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path

import numpy as np
from tools import TOOLS, Call, Split, Tool

SOURCE = Path(__file__).resolve().parents[2]
OURS = {"cpu": "opf-fast", "gpu": "opf-cuda-fast"}
REPEATS, LONG_S = 5, 3
COLUMNS = ["dataset", "rows", "device", "measure", "tool", "version", "seconds", "ours_s"]
COLUMNS += ["over_ours", "tree_weight_error", "note"]


def forestbench(options: argparse.Namespace, command: str, *arguments: str | Path) -> None:
    settings = [f"experiment.methods={OURS[options.device]}", "experiment.baseline=", *options.set]
    words = [options.program, command, options.config, *arguments]
    done = subprocess.run(
        words + [f"--set={setting}" for setting in settings], capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(done.stderr)


def read_libopf(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Three counts, then for each row its number, its label from 1, and its features."""
    words = np.fromfile(path, np.int32)
    table = words[3:].reshape(words[0], -1)
    return np.ascontiguousarray(table[:, 2:]).view(np.float32), table[:, 1].astype(np.int64) - 1


def time_call(call: Call) -> tuple[float, float | None]:
    times: list[float] = []
    while len(times) <= REPEATS and (not times or times[0] < LONG_S):
        start = time.perf_counter()
        weight = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), weight


def measure(tool: Tool, split: Split, cell: dict[str, str]) -> dict[str, str]:
    try:
        version = metadata.version(tool.package)
    except metadata.PackageNotFoundError:
        return {"note": f"not run: {tool.package} is not installed"}
    if not tool.fits(*split.rows.shape):
        return {"note": "not run: too large"}
    try:
        seconds, weight = time_call(tool.prepare(split))
    except (MemoryError, RuntimeError) as failure:
        return {"version": version, "note": f"failed: {str(failure).partition('.')[0]}"}
    figures = {"seconds": seconds, "over_ours": seconds / float(cell[tool.measure])}
    if weight is not None:
        figures["tree_weight_error"] = weight / float(cell["mst_weight"]) - 1
    return {"version": version} | {name: f"{value:.4g}" for name, value in figures.items()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("device", choices=list(OURS))
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    parser.add_argument("--config", type=Path, default=SOURCE / "configs" / "opf-peers.ini")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    parser.add_argument("--tool", action="append", choices=sorted({tool.name for tool in TOOLS}))
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    chosen = [tool for tool in TOOLS if not options.tool or tool.name in options.tool]
    table = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        forestbench(options, "run", "--out", out, "--no-figures", "--require", OURS[options.device])
        table.writeheader()
        with open(out / "runs.csv", newline="", encoding="utf-8") as runs:
            cells = list(csv.DictReader(runs))
        for cell in cells:
            folder = out / cell["cell_id"]
            forestbench(options, "export-split", folder.name, "--out", folder, "--format=libopf")
            queries, _ = read_libopf(folder / "test.libopf")
            split = Split(*read_libopf(folder / "train.libopf"), queries)
            work = {
                "dataset": cell["dataset"],
                "rows": cell["train_rows"],
                "device": cell["device"],
            }
            for tool in (tool for tool in chosen if tool.device == options.device):
                ours = {"measure": tool.measure, "tool": tool.name, "ours_s": cell[tool.measure]}
                table.writerow(work | ours | measure(tool, split, cell))
                sys.stdout.flush()


if __name__ == "__main__":
    main()
