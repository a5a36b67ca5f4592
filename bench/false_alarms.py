#!/usr/bin/env python3
"""Counts how often `compare --fail-slower` fails unchanged code on this machine.

Runs one config again and again, and compares each run with the one before it. Then it multiplies
one method's times in each run, to count how often a real slow-down would have been caught.
"""

import argparse
import csv
import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]


def call(program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def gate_fails(program: str, old: Path, new: Path, margin: str) -> bool:
    out = new.parent / "comparison"
    done = call(program, "compare", old, new, "--out", out, "--no-figures", "--fail-slower", margin)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done.returncode == 1


def slowed_copy(folder: Path, turn: int, factor: float) -> Path:
    """The folder with one data set and method slowed down; they take turns."""
    copy = folder.with_name("slowed")
    copy.mkdir(exist_ok=True)
    shutil.copy(folder / "manifest.csv", copy)
    with open(folder / "runs.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    timed = [row for row in rows if row["status"] == "ok"]
    choices = sorted({(row["dataset"], row["method"]) for row in timed})
    for row in timed:
        if (row["dataset"], row["method"]) == choices[turn % len(choices)]:
            for column in [name for name in row if name.endswith("_s") and row[name]]:
                row[column] = repr(float(row[column]) * factor)
    with open(copy / "runs.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return copy


def run_pairs(arguments: argparse.Namespace, scratch: Path) -> list[tuple[Path, Path]]:
    def run(folder: Path, *options: str) -> Path:
        command = ["run", arguments.config, "--no-figures", "--out", folder, *options]
        done = call(arguments.program, *command)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return folder

    if not arguments.turns:
        runs = (run(scratch / f"run-{n}") for n in range(arguments.comparisons + 1))
        return list(itertools.pairwise(runs))
    pairs = [(scratch / f"old-{n}", scratch / f"new-{n}") for n in range(arguments.comparisons)]
    for pair, rounds in itertools.product(pairs, arguments.turns):
        for folder in pair:
            run(folder, f"--set=experiment.rounds={rounds}")
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--comparisons", type=int, default=20)
    parser.add_argument("--fail-slower", default="10", metavar="PERCENT")
    parser.add_argument(
        "--turns",
        type=int,
        nargs="+",
        metavar="ROUNDS",
        help="let the two runs of a comparison take turns, up to each of these numbers of rounds",
    )
    parser.add_argument("--program", default=str(SOURCE / "build" / "forestbench"))
    arguments = parser.parse_args()
    program, margin = arguments.program, arguments.fail_slower

    with tempfile.TemporaryDirectory() as scratch:
        pairs = run_pairs(arguments, Path(scratch))
        alarms = sum(gate_fails(program, old, new, margin) for old, new in pairs)
        print(f"unchanged: {alarms} of {len(pairs)} comparisons failed")
        for factor in (1.25, 1.5, 2):
            caught = sum(
                gate_fails(program, old, slowed_copy(new, turn, factor), margin)
                for turn, (old, new) in enumerate(pairs)
            )
            print(f"one method's times x {factor}: {caught} of {len(pairs)} comparisons failed")


if __name__ == "__main__":
    main()
