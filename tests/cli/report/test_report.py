"""`forestbench report` on made-up folders."""

import base64
import html.parser
import os
import re
import shutil
import statistics
import subprocess
import xml.etree.ElementTree as ET

import pytest
from result_folders import HOSTILE, cell, read_csv, write_folder

needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is missing")
LETTER = {"data.letter.rows": 15000, "data.letter.features": 16}
MUSHROOMS = {"data.mushrooms.rows": 8124, "data.mushrooms.features": 112}
SHARES = range(10, 100, 10)


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def two_methods(dataset="iris", other="opf-mst", speedup=2, shares=(10, 90), **changes):
    return [
        row
        for share in shares
        for n in (1, 2, 3)
        for row in (
            cell("opf-traditional", share, n, share * n, dataset),
            cell(other, share, n, share * n / speedup, dataset, **changes),
        )
    ]


def summary(folder, method, share):
    rows = read_csv(folder / "summary.csv")
    (row,) = (r for r in rows if (r["method"], r["train_percent"]) == (method, str(share)))
    return row


def test_the_summary_has_the_statistics_of_each_group(forestbench, tmp_path):
    old, new = [10, 12, 11, 30, 10, 14], [5, 4, 6, 9, 5, 2]
    cells = [cell("opf-traditional", 50, n, time) for n, time in enumerate(old, 1)]
    cells += [cell("opf-mst", 50, n, t, accuracy=0.9 + n / 100) for n, t in enumerate(new, 1)][::-1]
    done = forestbench("report", write_folder(tmp_path, cells), "--no-figures")

    row = summary(tmp_path, "opf-mst", 50)
    reach = 2.5705818356 * statistics.stdev(new) / 6**0.5
    expected = {
        "train_s_mean": statistics.mean(new),
        "train_s_sd": statistics.stdev(new),
        "train_s_median": 5,
        "train_s_ci_high": statistics.mean(new) + reach,
        "train_speedup": statistics.geometric_mean(a / b for a, b in zip(old, new, strict=True)),
        "accuracy_wilcoxon_p": 2 / 2**6,
    }
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected)
    assert row["baseline"] == "opf-traditional"
    assert "one pair at a time" in done.stdout
    assert "one pair at a time" in (tmp_path / "tables" / "train_speedup-iris.tex").read_text()


def test_cells_that_are_not_ok_are_shown_but_not_counted(forestbench, tmp_path):
    cells = two_methods()
    cells[1] |= {"status": "wrong", "reason": "another forest", "train_s": 1e-9}
    cells += [cell("opf-cuda", 10, 1, "", status="skipped", reason="no GPU")]
    done = forestbench("report", write_folder(tmp_path, cells), "--no-figures")

    row = summary(tmp_path, "opf-mst", 10)
    assert (row["rounds_ok"], row["rounds_wrong"], row["train_speedup_pairs"]) == ("2", "1", "2")
    assert (row["train_s_mean"], row["train_speedup"]) == ("12.5", "2")
    assert summary(tmp_path, "opf-cuda", 10)["train_s_mean"] == ""
    assert "5 ok, 1 wrong" in done.stdout
    table = read_csv(tmp_path / "tables" / "train_s-iris.csv")
    assert [row["opf-cuda"] for row in table] == ["skipped", "not run"]
    assert table[0]["opf-mst"].endswith("*")
    assert {"another forest", "no GPU"} <= set(Page(tmp_path / "report.html").texts)

    forestbench("report", write_folder(tmp_path, two_methods()), "--no-figures")
    assert not list(tmp_path.glob("tables/failures.*"))


def test_the_baseline_can_be_chosen(forestbench, tmp_path):
    write_folder(tmp_path, two_methods(), {"experiment.baseline": "opf-mst"})
    done = forestbench("report", tmp_path, "--no-figures")
    assert summary(tmp_path, "opf-traditional", 90)["train_speedup"] == "0.5"
    assert "one pair at a time" not in done.stdout
    forestbench("report", tmp_path, "--no-figures", "--baseline", "opf-traditional")
    assert summary(tmp_path, "opf-mst", 90)["train_speedup"] == "2"
    refused = forestbench("report", tmp_path, "--baseline", "opf", status=2)
    assert "opf-traditional, opf-mst" in refused.stderr


def test_swept_parameters_name_the_variants(forestbench, tmp_path):
    cells = [cell("vote", 50, 1, k, params=f"k={k} threads=2") for k in (11, 3)]
    forestbench("report", write_folder(tmp_path, cells), "--no-figures")
    table = read_csv(tmp_path / "tables" / "overview.csv")
    assert [row["Method"] for row in table] == ["vote k=3", "vote k=11"]


@needs_gnuplot
def test_without_gnuplot_the_figures_can_be_drawn_later(forestbench, tmp_path):
    folder = write_folder(tmp_path / "results", two_methods())
    done = forestbench("report", folder, env={"PATH": tmp_path / "nowhere"})
    assert "gnuplot" in done.stderr
    assert (folder / "tables" / "overview.md").exists()
    assert not list(folder.glob("plots/*.svg"))

    assert forestbench("report", folder).stderr == ""
    figure = folder / "plots" / "splits-iris"
    for ending, magic in ((".svg", b"<?xml"), (".png", b"\x89PNG"), (".pdf", b"%PDF")):
        assert figure.with_suffix(ending).read_bytes().startswith(magic)
    drawn = figure.with_suffix(".svg").read_bytes()
    figure.with_suffix(".svg").unlink()
    again = subprocess.run(
        ["gnuplot", "splits-iris.gp"], cwd=figure.parent, capture_output=True, check=True
    )
    assert b"warning" not in again.stderr
    assert figure.with_suffix(".svg").read_bytes() == drawn


def test_a_failing_gnuplot_leaves_no_broken_figure(forestbench, tmp_path):
    fake = tmp_path / "gnuplot"
    fake.write_text("#!/bin/sh\n: > splits-iris.svg\necho 'unknown terminal' >&2\nexit 1\n")
    fake.chmod(0o755)
    folder = write_folder(tmp_path / "results", two_methods())
    done = forestbench("report", folder, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert "unknown terminal" in done.stderr
    assert not list(folder.glob("plots/*.svg"))


@needs_gnuplot
@pytest.mark.parametrize("name", [HOSTILE, "=1+1 \\'`touch ran` @name %s ../{x}^2 &#x"])
def test_a_hostile_name_stays_text(forestbench, tmp_path, name):
    folder = write_folder(tmp_path / "results", two_methods(dataset=name, other=name))
    done = forestbench("report", folder, cwd=tmp_path)
    assert name in done.stdout
    assert done.stderr == ""
    assert not list(tmp_path.rglob("ran"))

    guarded = "'" + name if name.startswith("=") else name
    assert read_csv(folder / "summary.csv")[0]["dataset"] == guarded
    assert read_csv(folder / "tables" / "overview.csv")[0]["Data set"] == guarded

    page = Page(folder / "report.html")
    assert name in page.texts
    assert not {"i", "script", "link"} & set(page.tags)
    image = next(link for link in page.links if not link.startswith("#"))
    svg = ET.fromstring(base64.b64decode(image.removeprefix("data:image/svg+xml;base64,")))
    assert [text.replace("\u2060", "") for text in svg.itertext()].count(name) == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is missing")
def test_the_latex_tables_compile(forestbench, tmp_path):
    facts = {"data.iris.file": "/données/" + "0123456789abcdef" * 4}
    write_folder(tmp_path, two_methods(dataset=HOSTILE, other="[\\relax] 5% ~$#^{|"), facts)
    forestbench("report", tmp_path, "--no-figures")
    inputs = "".join(f"\\input{{tables/{path.name}}}\n" for path in tmp_path.glob("tables/*.tex"))
    preamble = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    (tmp_path / "all.tex").write_text(preamble + inputs + "\\end{document}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:]
    assert b"0123456789abcdef" not in done.stdout, "a long word runs out of its column"


def claim(forestbench, folder, cells, facts, data, text):
    forestbench("report", write_folder(folder, cells, facts), "--no-figures")
    rows = read_csv(folder / "tables" / "claims.csv")
    (row,) = (r for r in rows if r["Data"].startswith(data) and r["Claim"].startswith(text))
    return row


@pytest.mark.parametrize(
    ("dataset", "speedup", "shares", "facts", "measured", "verdict"),
    [
        ("mushrooms", 1.9, SHARES, MUSHROOMS, "1.900", "holds"),
        ("mushrooms", 3, SHARES, MUSHROOMS, "3.000", "differs"),
        ("mushrooms", 1.9, (10, 90), MUSHROOMS, "1.900", "not comparable: 2 of its 9 points"),
        ("mushrooms", 1.9, SHARES, MUSHROOMS | {"data.mushrooms.rows": 500}, "1.900", "other size"),
    ],
)
def test_claims_get_verdicts(
    forestbench, tmp_path, dataset, speedup, shares, facts, measured, verdict
):
    cells = two_methods(dataset, speedup=speedup, shares=shares)
    row = claim(forestbench, tmp_path, cells, facts, "Mushrooms", "Speed-up of opf-mst")
    assert (row["Published"], row["Measured"]) == ("1.777", measured)
    assert verdict in row["Verdict"]


def test_only_the_claims_that_a_study_bears_on_are_shown(forestbench, tmp_path):
    forestbench(
        "report", write_folder(tmp_path, two_methods("mushrooms"), MUSHROOMS), "--no-figures"
    )
    rows = read_csv(tmp_path / "tables" / "claims.csv")
    assert [row["Claim"].split(" of ")[0] for row in rows] == ["Speed-up", "OPF accuracy"]
    assert "RSFK" not in (tmp_path / "tables" / "claims.md").read_text()

    forestbench("report", write_folder(tmp_path, two_methods("toadstools")), "--no-figures")
    assert [path.name for path in tmp_path.glob("tables/claims.*")] == ["claims.csv"]
    assert read_csv(tmp_path / "tables" / "claims.csv") == []
    assert "Published claims" not in Page(tmp_path / "report.html").texts


def test_a_claim_follows_the_algorithm_and_names_both_machines(forestbench, tmp_path):
    cells = two_methods("letter", "mine", 0.5, algorithm="opf-cuda", device="Test GPU")
    row = claim(forestbench, tmp_path, cells, LETTER, "Letter", "Speed-up of opf-cuda")
    assert (row["Verdict"], row["Measured on"]) == ("holds", "Test CPU, Test GPU")
    assert "GTX 570" in row["Published on"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "holds" in page[: page.index("</table>")]


def test_bad_folders_are_refused(forestbench, tmp_path):
    assert str(tmp_path) in forestbench("report", tmp_path, status=2).stderr
    write_folder(tmp_path, [cell("opf-mst", 10, 1, 1, status="fine")])
    assert "runs.csv:2" in forestbench("report", tmp_path, status=2).stderr
    write_folder(tmp_path, two_methods(), {"study": "splots"})
    assert "splits" in forestbench("report", tmp_path, status=2).stderr


@pytest.mark.parametrize("time", ["", 0, -1, "nan", 1e-300, 1e300])
def test_odd_times_break_nothing(forestbench, tmp_path, time):
    cells = [cell(method, 10, 1, time) for method in ("opf-traditional", "opf-mst")]
    cells += [cell("opf-mst", 10, 2, time)]
    done = forestbench("report", write_folder(tmp_path, cells))
    assert re.findall(r"\d ok", done.stdout) == ["1 ok", "2 ok"]
    assert "gnuplot" not in done.stderr or not shutil.which("gnuplot")
    assert "nan" not in (tmp_path / "summary.csv").read_text()


def test_a_figure_owns_up_to_a_sample_and_a_busy_machine(forestbench, tmp_path):
    cells = [cell("opf-mst", 50, 1, 1.0)]
    whole = {"data.iris.rows": 100, "data.iris.file": "iris.csv", "dataset.iris.figure": "4.3"}
    sample = whole | {"dataset.iris.rows": 100, "warning.busy": "the machine is busy"}
    for facts in (whole, sample):
        forestbench("report", write_folder(tmp_path, cells, facts), "--no-figures")
        script = (tmp_path / "plots" / "splits-iris.gp").read_text()
        caption = (tmp_path / "plots" / "splits-iris.caption.txt").read_text()
        assert "Figure 4.3. iris" in script
        assert "busy" not in script
        assert ("a sample of 100 rows" in caption) == (facts is sample)
        assert ("Warning: the machine is busy" in caption) == (facts is sample)


def test_a_method_that_ran_alone_gets_no_speedup_panel(forestbench, tmp_path):
    for cells, drawn in (([cell("opf-mst", 50, 1, 1.0)], False), (two_methods(), True)):
        forestbench("report", write_folder(tmp_path, cells), "--no-figures")
        script = (tmp_path / "plots" / "splits-iris.gp").read_text()
        assert "Training time" in script
        assert ("Training speed-up" in script) == drawn
