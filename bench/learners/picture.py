#!/usr/bin/env python3
"""Draws the picture of docs/learners.md. It needs numpy, matplotlib and scikit-learn."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons

SOURCE = Path(__file__).resolve().parents[2]
COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#332288"]
CLASSIFIERS = {
    "supervised": [],
    "semi-anchored": ["--unlabelled", "moons.npy"],
    "prune": ["--evaluation-percent", "30", "--kept-rows", "kept.txt"],
}
CLUSTERINGS = {
    "hdbscan": ["--min-cluster-size", "25"],
    "opf": ["--k-max", "60"],
    "single": ["--clusters", "3"],
}


def numbers(program: Path, folder: Path, *arguments: str) -> np.ndarray:
    done = subprocess.run(
        [program, *arguments, "-q"], cwd=folder, stdout=subprocess.PIPE, check=True
    )
    return np.array(done.stdout.split(), int)


def scatter(axes: plt.Axes, rows: np.ndarray, groups: np.ndarray, **style: object) -> None:
    colours = [COLOURS[group % len(COLOURS)] if group >= 0 else "#b0b0b0" for group in groups]
    axes.scatter(*rows.T, c=colours, **({"s": 6, "linewidths": 0} | style))
    axes.set(xticks=[], yticks=[])


def draw_classifiers(program: Path, folder: Path, panels: list[plt.Axes]) -> None:
    rows, labels = make_moons(1000, noise=0.07, random_state=1)
    np.save(folder / "moons.npy", rows)
    table = np.column_stack([rows, labels])
    for axes, (learner, options) in zip(panels, CLASSIFIERS.items(), strict=True):
        given = table if learner == "prune" else table[:8]
        np.savetxt(folder / "given.csv", given, "%g", ",")
        train = ["train", "given.csv", "--method", "opf-fast", "-o", "model"]
        numbers(program, folder, *train, "--learner", learner, *options)
        found = numbers(program, folder, "predict", "model", "moons.npy")
        scatter(axes, rows, found)
        if learner == "prune":
            given = given[np.loadtxt(folder / "kept.txt", int)]
            axes.scatter(*given[:, :2].T, s=10, c="none", edgecolors="black", linewidths=0.4)
            title = f"prune keeps {len(given)} of {len(rows)} rows"
        else:
            scatter(axes, given[:, :2], given[:, 2].astype(int), s=55, edgecolors="k", linewidths=1)
            title = f"{learner}, {len(given)} labels: {np.mean(found == labels):.0%} right"
        axes.set_title(title, fontsize=10)


def draw_clusterings(program: Path, folder: Path, panels: list[plt.Axes]) -> None:
    random = np.random.default_rng(1)
    moons = make_moons(800, noise=0.06, random_state=1)[0]
    blob, noise = random.normal([2, 1.1], 0.12, (200, 2)), random.uniform(-1.2, 2.4, (50, 2))
    rows = np.concatenate([moons, blob, noise * [1, 0.7]])
    np.save(folder / "rows.npy", rows)
    cluster = ["cluster", "rows.npy", "--label", "none", "--method", "opf-fast"]
    for axes, (algorithm, options) in zip(panels, CLUSTERINGS.items(), strict=True):
        found = numbers(program, folder, *cluster, "--algorithm", algorithm, *options)
        scatter(axes, rows, found)
        axes.set_title(f"{algorithm} {' '.join(options)}", fontsize=10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=SOURCE / "build" / "forestbench")
    program = parser.parse_args().program.resolve()
    figure, panels = plt.subplots(2, 3, figsize=(10, 5.2), layout="constrained")
    with tempfile.TemporaryDirectory() as folder:
        draw_classifiers(program, Path(folder), list(panels[0]))
        draw_clusterings(program, Path(folder), list(panels[1]))
    figure.savefig(SOURCE / "plots" / "figures" / "learners.png", dpi=100)


if __name__ == "__main__":
    main()
