"""Folders that are not ours, and manifests that were cut short."""

import shutil

import pytest
from experiments import Experiment

ONE_CELL = {"rounds": 1, "train_percent": 50}


@pytest.fixture
def experiment(program, tmp_path):
    return Experiment(program, tmp_path)


@pytest.mark.parametrize(
    "name", ["summary.csv", "report.html", "runs.csv", "manifest.csv", "plots/a.svg"]
)
def test_a_users_own_files_are_never_overwritten(experiment, name):
    path = experiment.out / name
    path.parent.mkdir(parents=True)
    path.write_text("mine,all\n1,2\n")
    before = set(experiment.out.rglob("*"))
    assert name.partition("/")[0] in experiment.run(status=2, **ONE_CELL)
    assert set(experiment.out.rglob("*")) == before
    assert path.read_text() == "mine,all\n1,2\n"


def test_unrelated_files_and_our_own_leftovers_are_no_obstacle(experiment, forestbench, tmp_path):
    experiment.out.mkdir()
    (experiment.out / "job.log").write_text("kept")
    experiment.run(**ONE_CELL)
    (experiment.out / "runs.csv").unlink()
    experiment.run(**ONE_CELL)
    assert (experiment.out / "job.log").read_text() == "kept"
    (tmp_path / "summary.csv").write_text("mine")
    assert "summary.csv" in forestbench("merge", experiment.out, "--out", tmp_path, status=2).stderr


def assert_cuts_are_refused(forestbench, folder, lengths):
    manifest = folder / "manifest.csv"
    whole = manifest.read_bytes()
    for length in lengths:
        manifest.write_bytes(whole[:length])
        assert f"{manifest} is truncated" in forestbench("report", folder, status=2).stderr, length
    manifest.write_bytes(whole)


def line_ends(folder):
    text = (folder / "manifest.csv").read_bytes()
    return [i + 1 for i, byte in enumerate(text) if byte == ord("\n")]


def test_a_truncated_manifest_is_refused_by_name(experiment, forestbench, tmp_path):
    experiment.run(**ONE_CELL)
    experiment.run(rounds=2, train_percent=50)
    ends = line_ends(experiment.out)
    assert_cuts_are_refused(
        forestbench, experiment.out, [0, 500, *ends[:5], *ends[5:-2:9], ends[-2]]
    )

    manifest = experiment.out / "manifest.csv"
    manifest.write_bytes(manifest.read_bytes().rstrip())
    forestbench("report", experiment.out, "--no-figures")
    manifest.write_bytes(manifest.read_bytes()[: ends[-2]])
    assert "manifest.csv is truncated" in experiment.run(status=2)
    assert (
        "truncated"
        in forestbench("merge", experiment.out, "--out", tmp_path / "m", status=2).stderr
    )


def test_a_truncated_manifest_of_the_first_release_is_refused(forestbench, source, tmp_path):
    folder = shutil.copytree(source / "tests/released/0.1.0/results/splits", tmp_path / "old")
    lines = (folder / "manifest.csv").read_text().splitlines()
    last = max(
        i for i, line in enumerate(lines) if line.startswith("data.") and ".classes," in line
    )
    ends = line_ends(folder)
    assert_cuts_are_refused(forestbench, folder, [ends[-1] - 3, *ends[:last:5], ends[last - 1]])
