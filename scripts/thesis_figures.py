#!/usr/bin/env python3
"""Redraws the figures of docs/thesis.md, and rewrites its tables, from results/reference.

A figure's methods ran on several machines. Their cells are gathered in a temporary result folder,
and `forestbench report` draws that folder and judges the published claims on it.
"""

import argparse
import configparser
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
MARKER = "<!-- scripts/thesis_figures.py writes the rest of this page. -->\n"
BASELINE = "opf-traditional"

Rows = list[dict[str, str]]


@dataclass
class Folder:
    machine: str
    names: list[str]
    rows: Rows
    manifest: dict[str, str]

    def cells(self, dataset: str, method: str) -> Rows:
        wanted = (dataset, method, "ok")
        return [r for r in self.rows if (r["dataset"], r["method"], r["status"]) == wanted]


@dataclass
class Figure:
    number: str
    dataset: str
    title: str
    methods: list[str]


def read(path: Path) -> Rows:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Rows) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def load_folders() -> list[Folder]:
    """The folders that one commit wrote for one config on one machine count as one."""
    folders: dict[tuple[str, str, str], Folder] = {}
    for runs in sorted((SOURCE / "results" / "reference").glob("*/thesis-*/runs.csv")):
        machine, name = runs.parts[-3:-1]
        manifest = {row["key"]: row["value"] for row in read(runs.with_name("manifest.csv"))}
        key = (machine, manifest["config"], manifest["build.commit"])
        folder = folders.setdefault(key, Folder(machine, [], [], {}))
        folder.names.append(f"`{machine}/{name}`")
        folder.rows += read(runs)
        folder.manifest |= manifest
    return list(folders.values())


def list_figures(name: str, folders: list[Folder]) -> list[Figure]:
    """A stand-in takes the place of a data set on which the baseline did not run."""
    config = configparser.ConfigParser(interpolation=None)
    config.read(SOURCE / "configs" / f"{name}.ini")
    methods = config["experiment"]["methods"].split(", ")
    figures: dict[str, Figure] = {}
    for section, keys in config.items():
        dataset = section.removeprefix("dataset.")
        if any(folder.cells(dataset, BASELINE) for folder in folders):
            title, _, stands_for = keys["title"].partition(": not comparable with Figure ")
            number = stands_for or keys["figure"]
            title += " (a stand-in)" * bool(stands_for)
            figures.setdefault(number, Figure(number, dataset, title, methods))
    return sorted(figures.values(), key=lambda figure: int(figure.number.split(".")[1]))


def choose_folders(figure: Figure, folders: list[Folder]) -> dict[str, Folder]:
    """Each method's fullest, then newest folder. CPU methods share a machine, as do GPU ones."""
    chosen: dict[str, Folder] = {}
    machines: dict[bool, str] = {}
    for method in figure.methods:
        on_gpu = "cuda" in method
        having = [
            folder
            for folder in folders
            if folder.cells(figure.dataset, method)
            and machines.get(on_gpu, folder.machine) == folder.machine
        ]
        if having:
            chosen[method] = max(
                having, key=lambda f: (len(f.cells(figure.dataset, method)), f.manifest["started"])
            )
            machines[on_gpu] = chosen[method].machine
    return chosen


def gather(figure: Figure, chosen: dict[str, Folder], out: Path) -> int:
    """Writes a folder of the rounds that the baseline has, and returns their number."""
    baseline = chosen[BASELINE]
    rounds = max(int(row["round"]) for row in baseline.cells(figure.dataset, BASELINE))
    rows = [
        row
        for method, folder in chosen.items()
        for row in folder.cells(figure.dataset, method)
        if int(row["round"]) <= rounds
    ]
    trials = {(row["train_percent"], row["round"], row["trial_key"]) for row in rows}
    if len(trials) != len({trial[:2] for trial in trials}):
        sys.exit(f"the folders of Figure {figure.number} hold different data or splits")
    kept = rf"format|study|(machine|build|warning)\..*|data\.{re.escape(figure.dataset)}\..*"
    manifest = {key: text for key, text in baseline.manifest.items() if re.fullmatch(kept, key)}
    manifest |= {
        "experiment.rounds": str(rounds),
        "experiment.train_percent": "10..90 step 10",
        f"dataset.{figure.dataset}.title": figure.title,
        f"dataset.{figure.dataset}.figure": figure.number,
    }
    write(out / "runs.csv", rows)
    write(out / "manifest.csv", [{"key": key, "value": text} for key, text in manifest.items()])
    return rounds


def describe(figure: Figure, chosen: dict[str, Folder], rounds: int, claims: Rows) -> str:
    places = [f"`{method}` in {' and '.join(f.names)}" for method, f in chosen.items()]
    busy = " The baseline ran on a busy machine." * ("warning.busy" in chosen[BASELINE].manifest)
    lines = [
        f"### Figure {figure.number}: {figure.title}\n",
        f'<img src="../plots/figures/thesis/{figure.number}.png" width="560" '
        f'alt="Accuracy, training time and speed-up on {figure.title}">\n',
        f"Rounds: {rounds}. Results: {', '.join(places)}.{busy}\n",
        "| Claim | Published | Ours | Verdict |",
        "|---|--:|--:|---|",
    ]
    for claim in claims:
        if figure.methods[1] in claim["Claim"]:
            ours, verdict = claim["Measured"].removeprefix("'"), claim["Verdict"]
            lines.append(f"| {claim['Claim']} | {claim['Published']} | {ours} | {verdict} |")
    return "\n".join(lines) + "\n"


def redraw(figure: Figure, folders: list[Folder], program: Path, pictures: Path | None) -> str:
    chosen = choose_folders(figure, folders)
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        rounds = gather(figure, chosen, out)
        options = [] if pictures else ["--no-figures"]
        subprocess.run([program, "report", name, *options], check=True, stdout=subprocess.DEVNULL)
        if pictures:
            drawn = out / "plots" / f"splits-{figure.dataset}.png"
            shutil.copy(drawn, pictures / f"{figure.number}.png")
        return describe(figure, chosen, rounds, read(out / "tables" / "claims.csv"))


def main() -> None:
    build = Path(os.environ.get("FORESTBENCH_BUILD", SOURCE / "build"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=build / "forestbench")
    parser.add_argument("--check", action="store_true", help="only fail if the page is outdated")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        sys.exit(f"{arguments.program} is not built; run scripts/run first")
    if not (arguments.check or shutil.which("gnuplot")):
        sys.exit("gnuplot is needed to draw the figures; install it")

    folders = load_folders()
    pictures = None if arguments.check else SOURCE / "plots" / "figures" / "thesis"
    page = SOURCE / "docs" / "thesis.md"
    before = page.read_text(encoding="utf-8")
    parts = [before[: before.index(MARKER)] + MARKER]
    for name, heading in (("thesis-cpu", "Propagation"), ("thesis-gpu", "CUDA")):
        parts.append(f"## {heading}\n")
        parts += [
            redraw(f, folders, arguments.program, pictures) for f in list_figures(name, folders)
        ]
    if not arguments.check:
        page.write_text("\n".join(parts), encoding="utf-8")
    elif "\n".join(parts) != before:
        sys.exit(f"{page} is outdated; run scripts/thesis_figures.py")


if __name__ == "__main__":
    main()
