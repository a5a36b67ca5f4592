"""What version 0.1.0 wrote (tests/released) still opens, whole, and means what it meant."""

import shutil
from pathlib import Path

import pytest
from experiments import read_csv

RELEASED = Path(__file__).resolve().parents[1] / "released" / "0.1.0"
STUDIES = ["splits", "scaling", "knn", "recall", "ranking", "haar"]
IDENTITY = ["cell_id", "params", "status", "digest", "trial_key", "work_key"]


def identities(folder, refitted=None):
    """`refitted` names a set with imputed values, which 0.1.0 took from the test rows too."""
    return sorted(
        [row[name] for name in IDENTITY if (name, row["dataset"]) != ("digest", refitted)]
        for row in read_csv(folder / "runs.csv")
    )


def assert_kept(old, new):
    """Every field of the old table is in the new one, which may have more columns."""
    for before, now in zip(read_csv(old), read_csv(new), strict=True):
        for name, value in before.items():
            assert value == now[name] or float(value) == pytest.approx(float(now[name])), name


@pytest.fixture
def stored(tmp_path):
    """Copies a result folder, since commands write into it."""
    return lambda name: shutil.copytree(RELEASED / "results" / name, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("opf-zscore", None),
        ("opf-zscore", "opf-mst"),
        ("opf-traditional", None),
        ("opf-plain", None),
        ("opf-plain", "opf-fast"),
        ("knn-minmax", None),
        ("knn-minmax", "knn-mpi"),
        ("knn-plain", None),
        ("rsfk-zscore", None),
    ],
)
def test_a_model_predicts_as_it_did(forestbench, name, method):
    queries = RELEASED / ("plain-queries.csv" if name.endswith("plain") else "queries.csv")
    options = ["--cost", "--margin"] if name.startswith("opf") else []
    options += ["--method", method] if method else []
    done = forestbench("predict", RELEASED / f"models/{name}.model", queries, *options)
    assert done.stdout == (RELEASED / f"models/{name}.expected").read_text()


def test_weights_order_as_they_did(forestbench):
    done = forestbench("rank", RELEASED / "letor.txt", "--weights", RELEASED / "weights.ini")
    assert done.stdout == (RELEASED / "weights.expected").read_text()


@pytest.mark.parametrize("study", STUDIES)
def test_results_give_their_summary(forestbench, stored, study):
    folder = stored(study)
    (folder / "summary.csv").unlink()
    forestbench("report", folder, "--no-figures")
    assert_kept(RELEASED / "results" / study / "summary.csv", folder / "summary.csv")


@pytest.mark.parametrize("study", STUDIES)
def test_results_compare_with_a_run_of_today(forestbench, tmp_path, study):
    old, new, both = RELEASED / "results" / study, tmp_path / "new", tmp_path / "both"
    forestbench("run", RELEASED / f"configs/{study}.ini", "--out", new, "--no-figures")
    refitted = "trees" if study == "splits" else None
    assert identities(new, refitted) == identities(old, refitted)
    forestbench("compare", old, new, "--out", both, "--no-figures")
    assert read_csv(both / "comparison.csv")
    unmatched = both / "tables/unmatched.md"
    assert unmatched.exists() == bool(refitted)
    for line in unmatched.read_text().splitlines()[4:] if refitted else []:
        assert line.startswith("| trees |")
        assert line.endswith("the exact result changed |")


def test_shards_merge(forestbench, tmp_path):
    parts = [RELEASED / f"results/splits-{part}" for part in (1, 2)]
    forestbench("merge", *parts, "--out", tmp_path, "--no-figures")
    assert identities(tmp_path) == identities(RELEASED / "results/splits")
    merged = {row["cell_id"]: row for row in read_csv(tmp_path / "runs.csv")}
    for row in read_csv(parts[0] / "runs.csv") + read_csv(parts[1] / "runs.csv"):
        assert row.items() <= merged[row["cell_id"]].items()


@pytest.mark.parametrize("study", STUDIES)
def test_results_resume(forestbench, stored, study):
    folder = stored(study)
    run = ["run", RELEASED / f"configs/{study}.ini", "--out", folder, "--no-figures"]
    runs, manifest = folder / "runs.csv", folder / "manifest.csv"
    header, _, *others = runs.read_text().splitlines(keepends=True)
    runs.write_text("".join([header, *others]))
    kept = read_csv(runs)
    assert "holds results of another" in forestbench(*run, status=2).stderr
    assert read_csv(runs) == kept

    # Times of another build or machine never join a folder, so it must forget where it was made.
    lines = manifest.read_text().splitlines(keepends=True)
    manifest.write_text("".join(x for x in lines if not x.startswith(("machine.", "build.id"))))
    forestbench(*run)
    assert identities(folder) == identities(RELEASED / "results" / study)
    now = {row["cell_id"]: row for row in read_csv(runs)}
    for before in kept:
        assert before.items() <= now[before["cell_id"]].items()
