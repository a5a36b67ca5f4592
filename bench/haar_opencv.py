#!/usr/bin/env python3
"""Times our Viola-Jones detectors beside OpenCV on one thread and on all, in one run.

It needs OpenCV 4's Python module. The frames are those of `faces` in configs/haar.ini, and further
arguments go to `forestbench run`, such as --set dataset.faces.folder=PHOTOGRAPHS. It fails unless
OpenCV's boxes are ours in every frame. The table goes to standard output as CSV.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

SOURCE = Path(__file__).resolve().parents[1]
CONFIG = SOURCE / "configs" / "haar.ini"
FACES = "/usr/share/opencv4/haarcascades/haarcascade_frontalface_default.xml"

Boxes = list[tuple[int, ...]]


def output_of(*command: object) -> str:
    return subprocess.run(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def time_opencv(cascade: Path, paths: list[Path], threads: int) -> tuple[float, list[Boxes]]:
    """Seconds for a frame, after one warm-up, and the boxes of each."""
    cv2.setNumThreads(threads)
    cv2.ocl.setUseOpenCL(False)
    detector = cv2.CascadeClassifier(str(cascade))
    frames = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    detector.detectMultiScale(frames[0], 1.1, 3)
    start = time.perf_counter()
    found = [detector.detectMultiScale(frame, 1.1, 3) for frame in frames]
    seconds = (time.perf_counter() - start) / len(frames)
    return seconds, [sorted(tuple(map(int, box)) for box in boxes) for boxes in found]


def our_boxes(program: Path, cascade: Path, path: Path) -> Boxes:
    lines = output_of(program, "detect", cascade, path, "--quiet").splitlines()
    return sorted(tuple(map(int, line.split(","))) for line in lines)


def print_table(cells: list[dict[str, str]], opencv: dict[int, float]) -> None:
    times: dict[tuple[str, ...], list[float]] = {}
    for cell in cells:
        name = (cell["algorithm"], cell["params"], cell["stitch"], cell["device"])
        times.setdefault(name, []).append(float(cell["frame_s"]))
    table = csv.writer(sys.stdout)
    table.writerow(
        ["tool", "params", "stitch", "device", "ms_per_frame", "times_opencv", "times_opencv_all"]
    )
    for threads, seconds in opencv.items():
        times[f"OpenCV {cv2.__version__}", f"threads={threads}", "1", ""] = [seconds]
    for method, samples in sorted(times.items()):
        seconds = statistics.median(samples)
        figures = seconds * 1e3, opencv[1] / seconds, opencv[max(opencv)] / seconds
        table.writerow([*method, *(f"{figure:.4g}" for figure in figures)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    parser.add_argument("--cascade", type=Path, default=FACES)
    arguments, settings = parser.parse_known_args()
    program, cascade = arguments.program, arguments.cascade.resolve()
    settings += ["--set=experiment.datasets=faces", f"--set=dataset.faces.cascade={cascade}"]
    with tempfile.TemporaryDirectory() as scratch:
        results, frames = Path(scratch, "results"), Path(scratch, "frames")
        output_of(program, "run", CONFIG, "--out", results, "--no-figures", *settings)
        with open(results / "runs.csv", newline="", encoding="utf-8") as stream:
            cells = [cell for cell in csv.DictReader(stream) if cell["status"] == "ok"]
        output_of(program, "export-split", CONFIG, cells[0]["cell_id"], "--out", frames, *settings)
        paths = sorted(frames.iterdir())
        opencv = {}
        for threads in sorted({1, len(os.sched_getaffinity(0))}, reverse=True):
            opencv[threads], expected = time_opencv(cascade, paths, threads)
        for path, boxes in zip(paths, expected, strict=True):
            if our_boxes(program, cascade, path) != boxes:
                sys.exit(f"OpenCV's boxes differ from ours in {path.name}")
    print_table(cells, opencv)


if __name__ == "__main__":
    main()
