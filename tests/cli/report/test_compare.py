"""`forestbench compare` on made-up folders."""

import math
import random
import re
import shutil

import pytest
from result_folders import HOSTILE, cell, read_csv, write_csv, write_folder


def run(factors=None, seed=0, methods=("opf-traditional", "opf-fast"), **changes):
    """Nine cells of each method, with 2% of noise. `factors` scale some methods' times."""
    noise = random.Random(seed)
    seconds = {"opf-traditional": 1, "opf-fast": 0.01, "opf-cuda": 0.1}
    scale = {method: seconds[method] * (factors or {}).get(method, 1) for method in methods}
    return [
        cell(method, share, n, scale[method] * share * noise.uniform(0.98, 1.02), **changes)
        for method in methods
        for share in (10, 50, 90)
        for n in (1, 2, 3)
    ]


@pytest.fixture
def compare(forestbench, tmp_path):
    """Compares `new` with a plain run; its files go to `tmp_path / "out"`."""

    def call(new, *options, status=0, old=None, facts=None):
        write_folder(tmp_path / "old", old or run(seed=1), {"machine.cpu": "Old CPU"})
        write_folder(tmp_path / "new", new, {"machine.cpu": "New CPU"} | (facts or {}))
        arguments = ["compare", "old", "new", "--out", "out", "--no-figures", *options]
        return forestbench(*arguments, status=status, cwd=tmp_path)

    return call


def speedups(tmp_path, folder="new"):
    return {
        row["method"]: float(row["speedup"])
        for row in read_csv(tmp_path / "out" / "comparison.csv")
        if (row["folder"], row["train_percent"], row["time"]) == (folder, "all", "train_s")
    }


def test_cells_are_matched_by_content_not_by_name(compare, tmp_path):
    new = run({"opf-fast": 0.25}, dataset="renamed", data="iris")[::-1]
    done = compare([row | {"method": "new " + row["method"]} for row in new])
    assert speedups(tmp_path) == pytest.approx({"opf-traditional": 1, "opf-fast": 4}, rel=0.03)
    assert all(text in done.stdout for text in ("Old CPU", "New CPU", "18 cells matched"))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"data": "other iris"}, "has no cell with this data"),
        ({"params": "k=3", "shaping": "k=3"}, "did not run this method with these parameters"),
        ({"params": "threads=1"}, "ran this work with other settings"),
        ({"work_key": "", "trial_key": ""}, "has no cell with this data"),
    ],
)
def test_different_work_is_never_divided(compare, tmp_path, changes, reason):
    done = compare(run(**changes))
    assert speedups(tmp_path) == {}
    assert f"old {reason}" in done.stdout
    assert "nothing matched" in compare(run(**changes), "--fail-slower", 10, status=1).stderr


def test_a_baseline_comes_from_one_folder_and_method(compare, tmp_path):
    new = run(methods=["opf-cuda"]) + run(methods=["opf-cuda"], dataset="wine")
    done = compare(new, "--baseline", "old:opf-traditional", facts={"machine.gpu": "New GPU"})
    assert speedups(tmp_path) == pytest.approx({"opf-cuda": 10}, rel=0.03)
    assert speedups(tmp_path, "old")["opf-fast"] == pytest.approx(100, rel=0.03)
    for text in (
        "Old CPU",
        "New GPU",
        "one pair at a time",
        "old has no ok cell of opf-traditional",
    ):
        assert text in done.stdout
    assert "opf-traditional, opf-fast" in compare(new, "--baseline", "old:x", status=2).stderr


def test_the_gate_judges_each_method_by_the_margin(compare):
    assert "The gate passes" in compare(run(), "--fail-slower", 10).stdout
    slower = run({"opf-fast": 1.5, "opf-traditional": 0.5})
    done = compare(slower, "--fail-slower", 10, status=1)
    assert "opf-fast on iris is slower" in done.stderr
    assert "opf-traditional" not in done.stderr
    compare(slower, "--fail-slower", 60)
    compare(slower)


def test_the_gate_lets_noise_pass(compare):
    factors = [0.5, 3, 0.8, 2.5, 1.2, 0.7, 2, 1.1, 1.6] * 2
    noisy = [row | {"train_s": row["train_s"] * f} for row, f in zip(run(), factors, strict=True)]
    assert "inconclusive" in compare(noisy, "--fail-slower", 10).stdout


def test_a_machine_that_is_slower_in_most_rounds_does_not_fail_the_gate(compare):
    def timed(quick_rounds, factor):
        return [
            cell("opf-mst", share, r, share * (1 if r in quick_rounds else factor))
            for share in (10, 50)
            for r in range(1, 21)
        ]

    old = timed((), 1)
    assert "inconclusive" in compare(timed((7,), 1.5), "--fail-slower", 10, old=old).stdout
    compare(timed((), 1.5), "--fail-slower", 10, old=old, status=1)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"digest": "0" * 32}, "the exact result changed"),
        ({"accuracy": 0.8}, "the exact result changed"),
        ({"status": "wrong", "reason": "bad edge"}, "was ok, and is wrong: bad edge"),
        ({"status": "skipped"}, "was ok, and is skipped"),
        ({"status": "failed", "work_key": "", "trial_key": ""}, "was ok, and is failed"),
    ],
)
def test_one_bad_cell_fails_the_gate(compare, changes, reason):
    new = run()
    new[4] |= changes
    done = compare(new, "--fail-slower", 10, status=1)
    assert reason in done.stderr
    assert "17 cells matched" in done.stdout


def test_what_never_ran_or_is_approximate_does_not_fail_the_gate(compare):
    skipped = run(methods=["opf-cuda"], status="skipped")
    old, new = run(digest="") + skipped, run(digest="", accuracy=0.5) + skipped
    compare(new, "--fail-slower", 10, old=old)
    assert "did not run" in compare(run(methods=["opf-fast"]), "--fail-slower", 10).stdout


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is missing")
def test_each_machine_is_drawn(forestbench, tmp_path):
    for name, factor in (("a", 1), ("b", 0.5), ("c", 0.1)):
        cells = run({"opf-fast": factor}, dataset=HOSTILE)
        cells = [row | {"method": row["method"] + " 5%d"} for row in cells]
        write_folder(tmp_path / name, cells, {"machine.gpu": f"GPU {name}"})
    assert forestbench("compare", "a", "b", "c", cwd=tmp_path).stderr == ""
    plots = tmp_path / "results" / "local" / "compare" / "plots"
    (machines,) = plots.glob("machines-*.svg")
    for text in ("GPU b", "GPU c", "opf-fast 5%d"):
        assert text in machines.read_text(encoding="utf-8")
    assert len(list(plots.glob("speedups-*.png"))) == 2


def test_bad_usage_is_refused(compare, forestbench, tmp_path):
    assert "percentage" in compare(run(), "--fail-slower", "ten", status=2).stderr
    assert "DIR:METHOD" in compare(run(), "--baseline", "old", status=2).stderr
    assert "two result folders" in forestbench("compare", tmp_path / "old", status=2).stderr
    done = forestbench("compare", "old", "new", "--out", "new", cwd=tmp_path, status=2)
    assert "is a result folder" in done.stderr


def test_a_pooled_interval_has_only_the_scatter_among_rounds(compare, tmp_path):
    def pooled(rounds):
        places = [(share, n) for share in (10, 90) for n in rounds]
        old = [cell("opf-fast", share, n, share * math.exp(0.1 * n)) for share, n in places]
        compare([cell("opf-fast", share, n, 1.0) for share, n in places], old=old)
        return read_csv(tmp_path / "out" / "comparison.csv")[0]

    row = pooled((1, 2, 3))
    assert (row["train_percent"], row["time"]) == ("all", "train_s")
    assert float(row["speedup"]) == pytest.approx(30 * math.exp(0.2))
    reach = math.exp(2.7764451 * 0.1 / math.sqrt(6))  # Student's t with 4 degrees of freedom
    assert float(row["speedup_ci_high"]) == pytest.approx(float(row["speedup"]) * reach)
    assert pooled((1,))["speedup_ci_high"] == ""


def test_folders_of_one_config_are_named_by_their_machines(forestbench, tmp_path):
    folders = [write_folder(tmp_path / name / "grid", run()) for name in ("a100", "h100", "h200")]
    done = forestbench("compare", *folders, "--out", tmp_path / "out", "--no-figures")
    heading = read_csv(tmp_path / "out" / "tables" / "speedups.csv")[0]
    assert {"Training time, h100", "Training time, h200"} <= set(heading), done.stdout


def test_a_noisy_comparison_says_what_it_could_have_caught(compare, tmp_path):
    def scaled(factor):
        scatter = [0.6, 1.7, 0.8, 1.3, 1, 0.7, 1.4, 1.1, 0.9]
        cells = zip(run(methods=["opf-fast"]), scatter, strict=True)
        return [row | {"train_s": row["train_s"] * f * factor} for row, f in cells]

    done = compare(scaled(1), "--fail-slower", 10)
    assert "The gate is inconclusive" in done.stdout
    least = float(re.search(r"could have been caught is ([\d.]+)%", done.stderr)[1])
    compare(scaled(1), "--fail-slower", 10, "--fail-inconclusive", status=1)
    change = float(read_csv(tmp_path / "out/tables/gate.csv")[0]["Change (%)"])
    for share, status in ((0.99, 0), (1.01, 1)):
        factor = share * (100 + least) / (100 + change)
        compare(scaled(factor), "--fail-slower", 10, status=status)
    compare(run(), "--fail-slower", 20, "--fail-inconclusive")
    assert "needs a margin" in compare(run(), "--fail-inconclusive", status=2).stderr


def test_a_fall_in_accuracy_fails_the_gate(compare):
    old = run(digest="")
    new = [row | ({"accuracy": 0.88} if row["train_percent"] == 50 else {}) for row in old]
    done = compare(new, "--fail-accuracy", 1.9, old=old, status=1)
    assert "accuracy fell by 2 points, from 90.00% to 88.00%, at train_percent=50" in done.stderr
    compare(new, "--fail-accuracy", 2, old=old)
    compare(old, "--fail-accuracy", 0, old=new)


def test_a_fall_in_recall_fails_the_gate(forestbench, source, tmp_path):
    old = source / "tests/released/0.1.0/results/recall"
    shutil.copy(old / "manifest.csv", tmp_path)
    rows = read_csv(old / "runs.csv")
    write_csv(tmp_path / "runs.csv", [row | {"recall": float(row["recall"]) / 2} for row in rows])
    options = ["--out", tmp_path / "out", "--no-figures", "--fail-accuracy", 1]
    assert "recall fell" in forestbench("compare", old, tmp_path, *options, status=1).stderr


def test_cards_are_named_and_their_differences_flagged(forestbench, tmp_path):
    differing = {
        "build.commit": "commit",
        "build.type": "build type",
        "machine.gpu_module": "driver",
        "library.cuda": "CUDA version",
    }
    for number, card in enumerate(["Card A", "Card B", "Card C"]):
        cells = [row for name in ("iris", "wine") for row in run(dataset=name, device=card)]
        facts = dict.fromkeys(differing, f"{number}.0") | {"build.compiler": "cc 1"}
        write_folder(tmp_path / str(number), cells, facts | {"machine.gpu": card})
    done = forestbench("compare", 0, 1, 2, "--out", "out", "--no-figures", cwd=tmp_path)
    assert re.findall("Warning: the ([^:]*) differs", " ".join(done.stdout.split())) == list(
        differing.values()
    )
    assert "Training time, Card C" in read_csv(tmp_path / "out/tables/speedups.csv")[0]
    script = (tmp_path / "out/plots/machines.gp").read_text()
    assert all(name in script for name in ("over Card A", "Card B", "Card C", "iris", "wine"))


@pytest.mark.parametrize("name", ["summary.csv", "report.html", "comparison.csv", "plots/a.svg"])
def test_a_users_own_files_are_never_overwritten(compare, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert name.partition("/")[0] in compare(run(), status=2).stderr
    assert [file.read_text() for file in path.parent.iterdir()] == ["mine"]
