"""The shipped batch script under a real Slurm, on two nodes made from network namespaces."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from experiments import read_csv

CANNOT_MAKE_HOSTS = 77


def test_a_sweep_of_ranks_does_not_wait_for_its_own_idle_groups(program, info, source, tmp_path):
    path = f"{program.parent}:{os.environ['PATH']}:/usr/sbin"
    if info["mpi"] != "yes" or not all(shutil.which(x, path=path) for x in ("slurmd", "slurmctld")):
        pytest.skip("needs MPI, slurmd and slurmctld")
    settings = ["experiment.datasets=mnist-shape", "dataset.mnist-shape.rows=200"]
    settings += ["experiment.rounds=1", "experiment.queries=8", "experiment.k=3"]
    settings += ["method.knn-mpi.ranks=2, 4"]
    job = ["--nodes=2", "--ntasks-per-node=2", source / "scripts/knn-mpi.sbatch"]
    job += [source / "configs/knn-mpi.ini", tmp_path / "out", "--no-figures"]
    job += [f"--set={setting}" for setting in settings]
    here = Path(__file__).parent
    done = subprocess.run(
        [here / "hosts.sh", tmp_path, here / "slurm.sh", tmp_path, *job],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    if done.returncode == CANNOT_MAKE_HOSTS:
        pytest.skip(f"making namespaces needs root and iproute2: {done.stderr}")
    logs = "\n".join(log.read_text()[-1500:] for log in tmp_path.glob("*.log"))
    assert done.returncode == 0, done.stderr + logs
    rows = read_csv(tmp_path / "out/runs.csv")
    assert [row["status"] for row in rows] == ["ok"] * 3, logs
    assert len({row["digest"] for row in rows}) == 1
    assert (tmp_path / "node2.log").read_text().count("launch task StepId") == 2
