#!/usr/bin/env python3
"""Times whole `train` and `predict` commands with hyperfine, beside their in-process times.

The whole command includes start-up, reading the data, and writing or reading the model. The
in-process time is the one that the command itself reports, taken from the very same runs.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
REPORTED_TIME = re.compile(r" (?:trained|predicted) in (\S+) s\b")


@dataclass
class Timing:
    name: str
    median: float
    deviation: float
    in_process: float | None


def time_command(name: str, command: list[str], runs: int, scratch: Path) -> Timing:
    export = scratch / "hyperfine.json"
    hyperfine = ["hyperfine", "--shell=none", "--warmup=1", f"--runs={runs}", "--show-output"]
    done = subprocess.run(
        [*hyperfine, f"--export-json={export}", shlex.join(command)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stderr}")
    result = json.loads(export.read_text())["results"][0]
    # The first is the warm-up's.
    reported = [float(seconds) for seconds in REPORTED_TIME.findall(done.stderr)][1:]
    in_process = statistics.median(reported) if reported else None
    return Timing(name, result["median"], result["stddev"], in_process)


def print_row(timing: Timing) -> None:
    inside = rest = ""
    if timing.in_process is not None:
        inside = f"{1000 * timing.in_process:.1f}"
        rest = f"{1000 * (timing.median - timing.in_process):.1f}"
    whole = f"{1000 * timing.median:.1f} ± {1000 * timing.deviation:.1f}"
    print(f"| `{timing.name}` | {whole} | {inside} | {rest} |", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="the data file to train on")
    parser.add_argument("test", nargs="?", help="the data file to predict (default: the same)")
    parser.add_argument("--method", action="append", help="may be repeated (default: opf-fast)")
    parser.add_argument("--runs", type=int, default=10, help="timed runs of each command")
    parser.add_argument("--program", default=str(SOURCE / "build" / "forestbench"))
    arguments = parser.parse_args()
    if arguments.runs < 2:
        parser.error("--runs must be at least 2")
    if not shutil.which("hyperfine"):
        parser.error("hyperfine is missing; install the package of that name")
    version = subprocess.check_output(["hyperfine", "--version"], text=True).split()[1]
    if [int(part) for part in version.split(".")[:2]] < [1, 13]:
        parser.error(f"hyperfine {version} cannot run without a shell; install 1.13 or later")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program, train, test = arguments.program, arguments.train, arguments.test or arguments.train
    print("| Command | Whole command (ms) | In process (ms) | Start-up and files (ms) |")
    print("|:--|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        model = str(scratch / "model")
        print_row(time_command("--version", [program, "--version"], 10 * arguments.runs, scratch))
        for method in arguments.method or ["opf-fast"]:
            for command in (["train", train, "-o", model], ["predict", model, test]):
                name = f"{command[0]} --method {method}"
                whole = [program, *command, "--method", method]
                print_row(time_command(name, whole, arguments.runs, scratch))


if __name__ == "__main__":
    main()
