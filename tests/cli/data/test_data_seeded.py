"""Splits and generated rows are part of the results' format, and must never change unnoticed.

The splits are worked out again here from their definition in docs/data.md.
"""

from collections import Counter

import numpy as np
import pytest
from data_files import describe, read_csv, write

MASK = 2**64 - 1
LABELS = list("bbabcabbbabbdabbbabcbbabbbabbcabbbabbab")


def mix(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


class Stream:
    def __init__(self, seed, *keys):
        self.state = seed
        for key in keys:
            self.state = mix(self.state) ^ key
            self.state = self.next()

    def next(self):
        self.state = self.state + 0x9E3779B97F4A7C15 & MASK
        return mix(self.state)

    def below(self, bound):
        while (draw := self.next()) < 2**64 % bound:
            pass
        return draw % bound


def choose(wanted, stream):
    left, quota, rows = Counter(LABELS), {}, len(LABELS)
    for label in sorted(left, key=left.get):
        if left[label] * wanted < rows:
            quota[label], rows, wanted = 1, rows - left[label], wanted - 1
    rest = [label for label in left if label not in quota]
    quota |= {label: left[label] * wanted // rows for label in rest}
    spare = wanted - sum(quota[label] for label in rest)
    for label in sorted(rest, key=lambda label: -(left[label] * wanted % rows))[:spare]:
        quota[label] += 1
    chosen = []
    for row, label in enumerate(LABELS):
        if stream.below(left[label]) < quota[label]:
            chosen.append(row)
            quota[label] -= 1
        left[label] -= 1
    return chosen


@pytest.fixture
def table(tmp_path):
    return write(tmp_path / "rows.csv", "".join(f"{i},{c}\n" for i, c in enumerate(LABELS)))


def split(forestbench, table, *options):
    paths = [table.with_name("train.csv"), table.with_name("test.csv")]
    forestbench("data", "split", table, *paths, *options)
    return [read_csv(path)[0][:, 0].tolist() for path in paths]


@pytest.mark.parametrize(("percent", "seed", "number"), [(1, 1, 1), (30, 1, 2), (62.5, MASK, 9)])
def test_shares(forestbench, table, percent, seed, number):
    share = round(percent * 10**4)
    wanted = max((len(LABELS) * share + 500000) // 10**6, len(set(LABELS)))
    options = ["--train-percent", f"{percent}%", "--split-seed", seed, "--round", number]
    train, test = split(forestbench, table, *options)
    assert train == choose(wanted, Stream(seed, share, number))
    assert test == [row for row in range(len(LABELS)) if row not in train]


def test_samples(forestbench, table):
    output = table.with_name("sample.csv")
    forestbench("data", "convert", table, output, "--rows", 12, "--seed", 5)
    assert read_csv(output)[0][:, 0].tolist() == choose(12, Stream(5, 2000000, 0))


@pytest.mark.parametrize("number", [1, 3, 5])
def test_folds(forestbench, table, number):
    stream, order = Stream(1, 3000000 + 3, (number - 1) // 3 + 1), list(range(len(LABELS)))
    for i in range(len(order), 1, -1):
        j = stream.below(i)
        order[i - 1], order[j] = order[j], order[i - 1]
    order = [row for row in order if LABELS.count(LABELS[row]) > 1]
    order.sort(key=lambda row: LABELS.index(LABELS[row]))
    _, test = split(forestbench, table, "--folds", 3, "--round", number)
    assert test == sorted(order[(number - 1) % 3 :: 3])


def test_every_nth_row(forestbench, table):
    assert split(forestbench, table, "--test-every", 10)[1] == [9, 19, 29]


def test_a_cell_of_a_config_has_the_same_split(forestbench, table, tmp_path):
    config = write(
        tmp_path / "a.ini",
        "[experiment]\nmethods = opf-mst\ntrain_percent = 30\nrounds = 2\nseed = 4\n"
        "[dataset.a]\npath = rows.csv\nscale = minmax\n",
    )
    cell = forestbench("run", config, "--dry-run").stdout.splitlines()[1].split()[0]
    forestbench("export-split", config, cell, "--out", tmp_path / "cell")
    options = ["--train-percent", 30, "--split-seed", 4, "--round", 2, "--scale", "minmax"]
    train, _ = split(forestbench, table, *options)
    assert (min(train), max(train)) == (0, 1)
    for name in ("train.csv", "test.csv"):
        assert (tmp_path / "cell" / name).read_text() == (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("kind", "checksum"),
    [
        ("blobs", "16049215462d8a00"),
        ("uniform", "1f539e860682024b"),
        ("lattice", "a53453430255bd8a"),
        ("identical", "b2a2ce53a4aefcfe"),
        ("mixture", "43bcdf33a824ad15"),
    ],
)
def test_generated_bits_are_fixed(forestbench, tmp_path, kind, checksum):
    path = tmp_path / "rows.npy"
    options = ["--rows", 9000, "--features", 32, "--classes", 5, "--seed", 7, "-o", path]
    for threads in (1, 3):
        forestbench("data", "generate", kind, *options, env={"OMP_NUM_THREADS": threads})
        assert describe(forestbench, path)["checksum"][:16] == checksum


def test_blobs_are_unit_gaussians(forestbench, tmp_path):
    path = tmp_path / "rows.npy"
    forestbench("data", "generate", "--rows", 8000, "--features", 400, "--offset", 50, "-o", path)
    table = np.load(path)
    assert table[:4, -1].tolist() == [1, 2, 1, 2]
    first = table[::2, :-1].astype(float)
    assert first.std(axis=0).mean() == pytest.approx(1, abs=0.01)
    assert first.mean(axis=0).std() == pytest.approx(3, abs=0.4)
    assert first.mean() == pytest.approx(50, abs=0.5)
