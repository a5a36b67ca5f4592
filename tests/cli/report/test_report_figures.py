"""What the figures show, read from their data, their captions and their pictures."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image
from result_folders import cell, read_csv, write_folder

needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is missing")


@pytest.fixture
def report(forestbench, tmp_path):
    """Reports on the cells, and returns a reader of the folder's files."""

    def call(cells, facts=None, *options):
        forestbench("report", write_folder(tmp_path, cells, facts), *options or ["--no-figures"])
        return lambda name: (tmp_path / name).read_text(encoding="utf-8")

    return call


def curves(data, panel, label):
    """The pieces of a series, each a list of (x, y, marks)."""
    (block,) = re.findall(rf"# panel {panel}: {label}\n(.*?)(?:\n\n\n|\Z)", data, re.DOTALL)
    pieces = [np.loadtxt(piece.splitlines(), ndmin=2) for piece in block.strip().split("\n\n")]
    return [[(x, y, marks) for x, y, _, _, marks in piece] for piece in pieces]


def test_a_line_stops_at_a_share_that_was_not_run(report):
    cells = [cell("opf-mst", share, 1, 1) for share in (10, 20, 40, 50)]
    cells += [cell("opf-fast", share, 1, 1) for share in (10, 20, 50)]
    data = report(cells, {"experiment.train_percent": "10..50 step 10"})("plots/splits-iris.dat")
    for label, shares in {"opf-mst": [[10, 20], [40, 50]], "opf-fast": [[10, 20], [50]]}.items():
        assert [[x for x, _, _ in piece] for piece in curves(data, 1, label)] == shares


@pytest.mark.parametrize("absent", [[], [cell("c", 50, 2, 1, status="timeout")]])
def test_a_mean_that_lacks_a_round_is_marked_everywhere(report, tmp_path, absent):
    cells = [
        cell(method, 50, n, n, dataset, accuracy=ord(method) / 200)
        for dataset in ("iris", "wine")
        for method in "abc"
        for n in (1, 2)
        if (dataset, method, n) != ("iris", "c", 2)
    ]
    read = report(cells + absent, {"experiment.rounds": 2})
    tables = ["overview", "accuracy-iris", "train_speedup-iris", "across_accuracy", "friedman"]
    figures = ["splits-iris", "pareto-iris", "pareto", "nemenyi-train_percent-50"]
    for name in [f"tables/{x}.tex" for x in tables] + [f"plots/{x}.caption.txt" for x in figures]:
        assert "Some rounds are missing" in read(name), name
    assert "missing" not in read("tables/accuracy-wine.md") + read("plots/splits-wine.caption.txt")
    assert read_csv(tmp_path / "tables/accuracy-iris.csv")[0]["c"] == "49.50 *"
    data = read("plots/splits-iris.dat")
    assert [curves(data, 1, method)[0][0][2] for method in "abc"] == [0, 0, 1]


def test_a_disturbed_gpu_marks_times_but_not_scores(report, tmp_path):
    state = {"gpu_clock_mhz": 1410, "energy_j": 12.5}
    read = report([cell("opf-cuda", 50, 1, 2, disturbed="power cap", **state)])
    (row,) = read_csv(tmp_path / "tables/overview.csv")
    assert (row["Accuracy (%)"], row["Training time (s)"]) == ("90.00", "2.00 ‡")
    assert "| 1410 |" in read("tables/conditions.md")
    assert "power cap (1 cell)" in read("tables/conditions.md")
    assert "12.5" in read("tables/resources-iris.md")


def test_folds_set_the_methods_side_by_side(report):
    cells = [cell(method, 80, n, 1) for method in "ab" for n in range(1, 6)]
    read = report(cells, {"experiment.folds": 5})
    assert [curves(read("plots/splits-iris.dat"), 1, method)[0][0][0] for method in "ab"] == [0, 1]
    assert "5-fold cross-validation" in read("plots/splits-iris.gp")


def test_the_pareto_front_counts_the_time_of_choosing(report):
    points = {"quick": (1, 0.7), "beaten": (3, 0.6), "good": (4, 0.9), "tuned": (0.1, 0.8)}
    cells = [
        cell(method, 50, 1, seconds, accuracy=score, choose_s=9 if method == "tuned" else "")
        for method, (seconds, score) in points.items()
    ]
    read = report(cells)
    assert "in the other: quick, good." in read("plots/pareto-iris.caption.txt")
    assert curves(read("plots/pareto-iris.dat"), 1, "tuned") == [[(9.6, 80, 0)]]


def test_the_measure_is_chosen_by_the_config_or_by_a_flag(report, forestbench, tmp_path):
    cells = [cell("a", share, 1, 1, kappa=0.25, opf_accuracy=0.75) for share in (10, 90)]
    for options, heading, value in [
        ([], "kappa", 25),
        (["--measure", "opf_accuracy"], "OPF accuracy", 75),
    ]:
        read = report(cells, {"experiment.measure": "kappa"}, "--no-figures", *options)
        assert f"{heading} (%)" in read("plots/splits-iris.gp")
        assert curves(read("plots/splits-iris.dat"), 1, "a")[0][0][1] == value
    assert "macro_f1" in forestbench("report", tmp_path, "--measure", "auc", status=2).stderr
    done = forestbench("report", tmp_path, "--measure", "macro_f1", "--no-figures")
    assert "has no values of macro_f1" in done.stderr


@needs_gnuplot
def test_a_journals_figure(report, tmp_path):
    cells = [cell("opf-fast", share, n, n) for share in (10, 90) for n in (1, 2)]
    facts = {"experiment.figure_width": "one-column", "warning.busy": "the machine is busy"}
    read = report(cells, facts, "--figure-style", "grayscale", "--font-size", 7)
    pixels = np.asarray(Image.open(tmp_path / "plots/splits-iris.png").convert("RGB"), int)
    assert pixels.shape[1] == round(84 / 25.4 * 300)
    assert np.ptp(pixels, axis=2).max() == 0
    assert "font_size = 7.00" in read("plots/splits-iris.gp")
    assert not re.search(">iris<|busy", read("plots/splits-iris.svg"))
    assert re.fullmatch(r"iris\. .* busy\.\n", read("plots/splits-iris.caption.txt"))
    assert r"\includegraphics{splits-iris.pdf}" in read("plots/splits-iris.caption.tex")


def test_ties_between_the_published_and_the_exact_method_are_explained(report, tmp_path):
    read = report(
        [
            cell("opf-traditional", 50, 1, 1, accuracy=0.56, relabelled=412),
            cell("opf-mst", 50, 1, 1, accuracy=0.95, relabelled=""),
        ]
    )
    for name in ("tables/overview.md", "plots/splits-iris.caption.txt"):
        assert re.search("because of ties.* 56.00% against 95.00%.* 412 training rows", read(name))
    assert read_csv(tmp_path / "tables/ties.csv")[0]["Relabelled rows"] == "412"


def test_warnings_about_the_data_are_shown(report, tmp_path):
    cells = [cell("a", 50, 1, 1, dataset) for dataset in ("v1", "v1.warning_2")]
    facts = {"data.v1.warning_1": "column <b> looks odd", "data.v1.warning_2.rows": 5}
    assert "column &lt;b&gt; looks odd" in report(cells, facts)("report.html")
    warnings = read_csv(tmp_path / "tables/warnings.csv")
    assert warnings == [{"Data set": "v1", "Warning": "column <b> looks odd"}]
