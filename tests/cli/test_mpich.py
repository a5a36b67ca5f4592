"""Ranks under MPICH, and under a launcher that does not belong to their MPI library."""

import shutil

import pytest
from experiments import Experiment
from searches import write_search

HYDRA = "mpirun.mpich"


@pytest.fixture
def on_mpich(program, tmp_path):
    """A copy of the program whose ranks are linked to MPICH."""
    ranks = program.parent / "tests/mpi/forestbench-mpich"
    if not ranks.exists() or not shutil.which(HYDRA):
        pytest.skip("MPICH is not installed beside the default MPI")
    (tmp_path / "forestbench-mpi").symlink_to(ranks)
    experiment = Experiment(shutil.copy(program, tmp_path), tmp_path)
    experiment.add("[method.knn-mpi]\nranks = 3\n[method.alone]\nmethod = knn-mpi\n")
    return experiment


def run(experiment, status):
    experiment.run(methods="alone, knn-mpi", train_percent=50, rounds=1, status=status)
    return experiment.rows(method="knn-mpi")[0]


def test_mpich_gives_the_same_results(on_mpich, forestbench, tmp_path):
    on_mpich.env["FORESTBENCH_MPIRUN"] = HYDRA
    assert run(on_mpich, 0)["digest"] == on_mpich.column("digest", method="alone")[0]

    command, expected = write_search(tmp_path)
    (tmp_path / "hosts").write_text("localhost:2\n")
    command += ["--method", "knn-fast", "--ranks", 2, "--hostfile", tmp_path / "hosts"]
    done = forestbench(*command, executable=on_mpich.program, env=on_mpich.env)
    assert done.stdout == expected


def test_separate_one_rank_jobs_are_no_result(on_mpich):
    on_mpich.env["FORESTBENCH_MPIRUN"] = shutil.which("mpirun.openmpi") or pytest.skip(
        "no Open MPI"
    )
    row = run(on_mpich, 1)
    assert row["status"] == "failed"
    assert "mpirun must belong to the MPI library" in row["reason"]


def test_a_launcher_that_starts_too_few_ranks_is_caught(forestbench, info, tmp_path):
    if info["mpi"] != "yes":
        pytest.skip(info["mpi"])
    launcher = tmp_path / "launcher"
    launcher.write_text(
        '#!/bin/sh\nuntil [ "${1:--n}" = -n ]; do shift; done\nshift 2\nexec "$@"\n'
    )
    launcher.chmod(0o755)
    command = [*write_search(tmp_path)[0], "--method", "knn-mpi", "--ranks", 2]
    done = forestbench(*command, env={"FORESTBENCH_MPIRUN": launcher}, status=1)
    assert done.stdout == "" and "not have the number of ranks" in done.stderr
