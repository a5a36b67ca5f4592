"""The program's side of forestbench's file protocol (docs/external-methods.md)."""

import configparser
import importlib
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT = 1
UNAVAILABLE = 69  # the exit status that makes a cell `skipped`


def need(module: str, package: str) -> Any:
    """Imports a module, or ends the program with the way to get it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"{sys.executable} lacks {module}; run `pip install {package}`", file=sys.stderr)
        sys.exit(UNAVAILABLE)


np = need("numpy", "numpy")
Array = Any

# Given queries (None for the indexed rows themselves) and k, returns k row numbers for each,
# nearest first, with -1 where it found too few.
Search = Callable[[Array | None, int], Array]


@dataclass
class Task:
    folder: Path
    kind: str
    rows: Array
    labels: Array | None
    queries: Array | None
    width: int
    threads: int
    seed: int
    parameters: dict[str, str]

    def metric(self, spellings: dict[str, str]) -> str:
        """The tool's own name for the task's metric. Skips the cell if it has none."""
        name = self.parameters["metric"]
        if name not in spellings:
            print(f"this adapter takes only the metrics {', '.join(spellings)}", file=sys.stderr)
            sys.exit(UNAVAILABLE)
        return spellings[name]

    def answer(self, values: Array, train_s: float, predict_s: float, version: str) -> None:
        np.asarray(values, dtype=np.int32).tofile(self.folder / "answer.i32")
        (self.folder / "result.ini").write_text(
            f"[result]\ntrain_s = {train_s}\npredict_s = {predict_s}\nversion = {version}\n"
        )


def read_task(**defaults: object) -> Task:
    """The task in the folder that the command line ends with. Takes only the named parameters."""
    if len(sys.argv) < 2 or not Path(sys.argv[-1], "task.ini").is_file():
        sys.exit("forestbench runs this program: name it as a method's `command` in a config")
    folder = Path(sys.argv[-1])
    ini = configparser.ConfigParser(interpolation=None)
    ini.read(folder / "task.ini", encoding="utf-8")
    task = ini["task"]
    if int(task["format"]) != FORMAT:
        sys.exit(f"this adapter reads format {FORMAT}, not {task['format']}")
    for name in ini["parameters"]:
        if name not in defaults:
            sys.exit(f"unknown parameter '{name}'; this adapter takes {', '.join(defaults)}")

    def matrix(name: str) -> Array:
        return np.fromfile(folder / name, np.float32).reshape(-1, int(task["features"]))

    kind = task["kind"]
    return Task(
        folder=folder,
        kind=kind,
        rows=matrix("rows.f32"),
        labels=np.fromfile(folder / "labels.i32", np.int32) if kind == "classify" else None,
        queries=None if kind == "graph" else matrix("queries.f32"),
        width=int(task["width"]),
        threads=int(task["threads"]),
        seed=int(task["seed"]) % 2**31,
        parameters={name: str(value) for name, value in defaults.items()} | dict(ini["parameters"]),
    )


def without_self(found: Array) -> Array:
    """Drops from each list of a graph its own row or, failing that, its last entry."""
    is_self = found == np.arange(len(found))[:, None]
    order = np.argsort(is_self, axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1)[:, :-1]


def vote(found: Array, labels: Array) -> Array:
    """The commonest class of each list; a tie goes to the tied class with the nearest member."""
    classes = labels[found]
    votes = np.zeros(found.shape, np.int32)
    for column in range(found.shape[1]):
        votes += (classes == classes[:, [column]]) & (found[:, [column]] >= 0)
    return classes[np.arange(len(found)), votes.argmax(axis=1)]


def wanted_neighbors(task: Task) -> int:
    """How many rows the tool is asked for. In a graph each row also finds itself."""
    if task.kind == "classify":
        return int(task.parameters["k"])
    return task.width + (task.kind == "graph")


def serve_neighbors(task: Task, build: Callable[[Task], Search], version: str) -> None:
    """Answers any kind of task with a neighbour search. Only `build` and the search are timed."""
    began = time.perf_counter()
    search = build(task)
    built = time.perf_counter()
    found = search(task.queries, wanted_neighbors(task))
    if task.kind == "classify":
        found = vote(found, task.labels)
    ended = time.perf_counter()
    if task.kind == "graph":
        found = without_self(found)
    if task.kind != "classify":
        # A list may be short, but not empty: any other row will do as a guess.
        empty = np.flatnonzero(found[:, 0] < 0)
        found[empty, 0] = (empty + 1) % len(task.rows)
    task.answer(found, built - began, ended - built, version)
