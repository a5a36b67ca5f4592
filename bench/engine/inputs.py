#!/usr/bin/env python3
"""Writes the inputs of configs/engine-*.ini that no built-in generator makes.

Each input becomes NAME.npy and NAME-labels.npy in the folder. A habit of real tables also gets
NAME-queries.npy and NAME-queries-labels.npy, a tenth as long. The digits need MNIST in the same
folder, as `forestbench data convert mnist mnist.libopf` writes it.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Labelled = tuple[np.ndarray, np.ndarray]
PHOTOGRAPHS = [
    "astronaut.png",
    "chelsea.png",
    "coffee.png",
    "hubble_deep_field.jpg",
    "ihc.png",
    "motorcycle_left.png",
    "rocket.jpg",
]
FEATURES = 64


def patches(rows: int, random: np.random.Generator) -> Labelled:
    """A draw from the 8 x 8 windows of scikit-image's colour pictures, labelled by picture."""
    import skimage
    from PIL import Image

    windows = []
    for name in PHOTOGRAPHS:
        image = np.asarray(Image.open(Path(skimage.__file__).parent / "data" / name).convert("RGB"))
        windows.append(sliding_window_view(image, (8, 8, 3)).reshape(-1, 192))
    labels = np.repeat(np.arange(len(windows)), [len(part) for part in windows])
    drawn = random.permutation(len(labels))[:rows]
    return np.concatenate(windows)[drawn], labels[drawn]


def digits(rows: int, random: np.random.Generator, folder: Path) -> Labelled:
    """A draw from MNIST's images, each moved by up to two pixels each way."""
    table = np.fromfile(folder / "mnist.libopf", np.int32)[3:].reshape(-1, 2 + 784)
    images = table[:, 2:].view(np.float32).astype(np.uint8).reshape(-1, 28, 28)
    moved = sliding_window_view(np.pad(images, [(0, 0), (2, 2), (2, 2)]), (28, 28), axis=(1, 2))
    image, shift = np.divmod(random.permutation(25 * len(images))[:rows], 25)
    return moved[image, shift // 5, shift % 5].reshape(-1, 784), table[image, 1]


def queries_of(values: np.ndarray) -> np.ndarray:
    return values[len(values) * 10 // 11 :]


def one_wild_value(values: np.ndarray, _: np.random.Generator) -> None:
    values[len(values) // 3, 5] = 1e9


def wild_values(values: np.ndarray, random: np.random.Generator) -> None:
    wild = random.random(values.shape) < 0.001
    values[wild] *= 10 ** random.uniform(2, 9, wild.sum())


def wild_rows(values: np.ndarray, random: np.random.Generator) -> None:
    values[random.random(len(values)) < 0.02] *= 1e6


def heavy_tails(values: np.ndarray, _: np.random.Generator) -> None:
    values[:] = np.exp(3 * values)


def wide_column(values: np.ndarray, _: np.random.Generator) -> None:
    values[:, 7] *= 1e6


def codes(values: np.ndarray, random: np.random.Generator) -> None:
    values[:, 3] = 10_000 * random.integers(50, size=len(values))


def few_codes(values: np.ndarray, random: np.random.Generator) -> None:
    values[:, 3:5] = 1e6 * random.integers(2, size=(len(values), 2))


def near_copies(values: np.ndarray, random: np.random.Generator) -> None:
    values[:] = values[random.integers(50, size=len(values))] + 1e-4 * values


def half_near_copies(values: np.ndarray, random: np.random.Generator) -> None:
    chosen = random.random(len(values)) < 0.5
    values[chosen] = values[random.integers(3, size=chosen.sum())] + 1e-5 * values[chosen]


def many_near_copies(values: np.ndarray, random: np.random.Generator) -> None:
    chosen = random.random(len(values)) < 0.5
    values[chosen] = values[random.integers(60, size=chosen.sum())] + 1e-5 * values[chosen]


def sparse_bits(values: np.ndarray, random: np.random.Generator) -> None:
    values[:] = random.random(values.shape) < 0.05


def scaled_bits(values: np.ndarray, random: np.random.Generator) -> None:
    values[:] = 0.3 * (random.random(values.shape) < 0.05)


def missing(values: np.ndarray, random: np.random.Generator) -> None:
    values[random.random(values.shape) < 0.01] = -9999


def often_missing(values: np.ndarray, random: np.random.Generator) -> None:
    values[random.random(values.shape) < 0.05] = -9999


def missing_in_queries(values: np.ndarray, random: np.random.Generator) -> None:
    missing(queries_of(values), random)


def far_queries(values: np.ndarray, _: np.random.Generator) -> None:
    queries_of(values)[:] += 100


def remote_queries(values: np.ndarray, _: np.random.Generator) -> None:
    queries_of(values)[:] *= 1e6


def one_far_column(values: np.ndarray, _: np.random.Generator) -> None:
    queries_of(values)[:, 9] += 1e4


def identical(values: np.ndarray, random: np.random.Generator) -> None:
    values[random.random(len(values)) < 0.5] = values[0]


def few_distinct(values: np.ndarray, random: np.random.Generator) -> None:
    values[:] = values[random.integers(20, size=len(values))]


HABITS: dict[str, Callable[[np.ndarray, np.random.Generator], None]] = {
    "gaussian": lambda values, random: None,
    "one-wild-value": one_wild_value,
    "wild-values": wild_values,
    "wild-rows": wild_rows,
    "heavy-tails": heavy_tails,
    "wide-column": wide_column,
    "codes": codes,
    "few-codes": few_codes,
    "near-copies": near_copies,
    "half-near-copies": half_near_copies,
    "many-near-copies": many_near_copies,
    "sparse-bits": sparse_bits,
    "scaled-bits": scaled_bits,
    "missing": missing,
    "often-missing": often_missing,
    "missing-in-queries": missing_in_queries,
    "far-queries": far_queries,
    "remote-queries": remote_queries,
    "one-far-column": one_far_column,
    "identical": identical,
    "few-distinct": few_distinct,
}


def save(folder: Path, name: str, values: np.ndarray, labels: np.ndarray) -> None:
    np.save(folder / f"{name}.npy", values)
    np.save(folder / f"{name}-labels.npy", labels.astype(np.int32))


def save_habits(folder: Path, rows: int) -> None:
    for name, change in HABITS.items():
        random = np.random.default_rng(1)
        values = random.standard_normal((rows + rows // 10, FEATURES), np.float32)
        labels = values[:, 0] > 0
        change(values, random)
        save(folder, name, values[:rows], labels[:rows])
        save(folder, f"{name}-queries", values[rows:], labels[rows:])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    for name in ("patches", "digits", "habits"):
        parser.add_argument(f"--{name}", type=int, metavar="ROWS")
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    if options.patches:
        save(folder, "patches", *patches(options.patches, np.random.default_rng(1)))
    if options.digits:
        save(folder, "digits", *digits(options.digits, np.random.default_rng(1), folder))
    if options.habits:
        save_habits(folder, options.habits)


if __name__ == "__main__":
    main()
