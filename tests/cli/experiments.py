"""A small experiment in a temporary folder, for the tests of `run`, `merge` and `export-split`."""

import csv
import os
import subprocess
import time
from pathlib import Path

CONFIG = """
[experiment]
methods = opf-mst
train_percent = 20, 50, 80
rounds = 2

[dataset.blobs]
generate = blobs
rows = 200
features = 4
classes = 3
separation = 1
"""


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def process_fields(pid):
    """The fields of /proc/PID/stat from the state on; None once the process has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields


def descendants(pid):
    processes = {int(name): process_fields(name) for name in os.listdir("/proc") if name.isdigit()}
    family = [pid]
    for parent in family:
        family += [
            child for child, fields in processes.items() if fields and int(fields[1]) == parent
        ]
    return family[1:]


class Experiment:
    """Keyword arguments of `run` and `start` set keys of [experiment]."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        self.config, self.out, self.log = folder / "x.ini", folder / "out", folder / "log"
        self.config.write_text(CONFIG)
        self.env = {"FAULTY_LOG": str(self.log), "XDG_CACHE_HOME": str(folder / "cache")}

    def add(self, text):
        self.config.write_text(self.config.read_text() + text)

    def start(self, *arguments, prepare=None, **keys):
        """`prepare` runs in the new process, before the program does."""
        out = ["--out", self.out] if self.out else []
        sets = [f"--set=experiment.{key}={value}" for key, value in keys.items()]
        return subprocess.Popen(
            [self.program, "run", self.config, "--no-figures", *out, *sets, *arguments],
            cwd=self.folder,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=prepare,
        )

    def run(self, *arguments, status=0, **keys):
        """Returns standard error, and leaves standard output in `stdout`."""
        self.log.unlink(missing_ok=True)
        process = self.start(*arguments, **keys)
        self.stdout, stderr = process.communicate(timeout=200)
        assert process.returncode == status, stderr
        return stderr

    def text(self):
        return (self.out / "runs.csv").read_text()

    def rows(self, **wanted):
        rows = read_csv(self.out / "runs.csv")
        assert len({row["cell_id"] for row in rows}) == len(rows)
        return [row for row in rows if all(row[key] == str(wanted[key]) for key in wanted)]

    def column(self, name, **wanted):
        return [row[name] for row in self.rows(**wanted)]

    def manifest(self):
        return {row["key"]: row["value"] for row in read_csv(self.out / "manifest.csv")}

    def trainings(self):
        """(method, rows, process id) of each call of a faulty method in the last run."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [(name, int(rows), int(pid)) for name, rows, pid in map(str.split, lines)]
