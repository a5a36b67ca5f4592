"""kNN and OPF on real MPI ranks: the same results, and clean failures."""

import os
import re
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest
from experiments import Experiment, descendants, process_fields, wait_until
from searches import write_search

USER_TICKS = 11  # in process_fields

SHARES = """
[experiment]
study = knn
methods = alone, knn-mpi, knn-fast, knn-cuda-fast
queries = 0, 2, 7
k = 3
rounds = 1

[dataset.ties]
generate = lattice
rows = 257
features = 3

[dataset.fewer-rows-than-ranks]
generate = uniform
rows = 4
features = 2

[method.alone]
method = knn-mpi
""" + "".join(
    f"[method.{method}]\nranks = 1, 2, 3, 5\nshard = no, yes\nforce_mpi = yes\n"
    for method in ("knn-mpi", "knn-fast", "knn-cuda-fast")
)

FORESTS = """
[experiment]
study = splits
methods = opf-mst, opf-fast, opf-cuda-fast
train_percent = 70
rounds = 1

[dataset.ties]
generate = lattice
rows = 1500
features = 5

[dataset.far-apart]
generate = blobs
rows = 3000
features = 24
classes = 9
separation = 30

[method.opf-fast]
ranks = 1, 2, 3, 5

[method.opf-cuda-fast]
ranks = 1, 2, 3, 5
"""

# The first cell takes many minutes, unless something ends it.
SLOW = """
[experiment]
study = knn
methods = knn-mpi
queries = 1
k = 1
rounds = 1

[dataset.slow]
generate = uniform
rows = 200000
features = 50
queries = 0

[dataset.quick]
generate = uniform
rows = 10
features = 2

[method.knn-mpi]
ranks = 3
"""

# Runs the command here, with a folder named after the host for Open MPI's session files.
STAND_IN_SSH = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
export TMPDIR="${0%/*}/$1"
mkdir "$TMPDIR"
shift
exec sh -c "$*"
"""


@pytest.fixture(autouse=True)
def mpi(info):
    if info["mpi"] != "yes":
        pytest.skip(info["mpi"])


@pytest.fixture
def data(tmp_path):
    return write_search(tmp_path)


@pytest.fixture
def experiment(program, tmp_path):
    return Experiment(program, tmp_path)


def checked_rows(experiment, config, methods):
    """The rows of the methods that can run here, all of which must have passed their checks."""
    experiment.config.write_text(config)
    experiment.run(warmup=0)
    rows = [row for row in experiment.rows() if row["algorithm"] in methods]
    assert {row["status"] for row in rows} == {"ok"}
    return rows


def test_neighbors_are_the_same_on_any_ranks(experiment, methods):
    rows = checked_rows(experiment, SHARES, methods)
    assert len(rows) >= 2 * 3 * 17
    assert len({(row["dataset"], row["queries"], row["digest"]) for row in rows}) == 2 * 3


def test_forests_are_the_same_on_any_ranks(experiment, methods):
    rows = checked_rows(experiment, FORESTS, methods)
    assert len(rows) >= 2 * 5
    assert len({(row["dataset"], row["digest"], row["accuracy"]) for row in rows}) == 2


@pytest.mark.parametrize("options", [["--method", "knn-mpi"], ["--method", "knn-fast", "--shard"]])
def test_the_command_starts_its_own_ranks(forestbench, data, options):
    command, expected = data
    assert forestbench(*command, *options, "--ranks", 4).stdout == expected


def test_a_sharded_base_need_not_fit_in_memory(forestbench, data):
    command, expected = data
    base = np.load(command[1])
    np.save(command[1], np.concatenate([base, base + 100, base + 200]))
    command += ["--method", "knn-mpi", "--ranks", 3, "--memory-limit", 1]
    assert "memory limit" in forestbench(*command, status=2).stderr
    assert forestbench(*command, "--shard").stdout == expected


def test_bad_input_is_refused_as_on_one_rank(forestbench, data):
    command = [*data[0][:-1], "3001", "--method", "knn-mpi"]
    alone = forestbench(*command, status=2)
    assert "k = 3001" in alone.stderr
    assert forestbench(*command, "--ranks", 2, status=2).stderr.endswith(alone.stderr)


def test_without_mpirun_the_reason_is_given(forestbench, data, tmp_path):
    command = [*data[0], "--method", "knn-mpi", "--ranks", 2]
    done = forestbench(*command, env={"PATH": tmp_path}, status=1)
    assert "mpirun is not on the PATH" in done.stderr


def test_a_hostfile_and_site_arguments_reach_mpirun(forestbench, data, tmp_path):
    """The other node is only a name: it is never looked up, and its ssh is a local script."""
    command, expected = data
    ssh = tmp_path / "ssh"
    ssh.write_text(STAND_IN_SSH)
    ssh.chmod(0o755)
    (tmp_path / "hosts").write_text("localhost slots=1\nelsewhere slots=2\n")
    site = f"--mca plm rsh --mca plm_rsh_agent {shlex.quote(str(ssh))} --mca btl tcp,self"
    site += (
        " --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca if_base_do_not_resolve 1"
    )
    options = ["--ranks", 3, "--hostfile", tmp_path / "hosts", "--mpirun-args", site]
    assert forestbench(*command, "--method", "knn-fast", *options).stdout == expected
    assert (tmp_path / "elsewhere").is_dir()


def busy_ranks(driver):
    """The process of each rank that is well into its search, by rank number."""
    ranks = {}
    for pid in descendants(driver.pid):
        fields = process_fields(pid)
        if fields and int(fields[USER_TICKS]) > 0.3 * os.sysconf("SC_CLK_TCK"):
            environment = Path(f"/proc/{pid}/environ").read_bytes()
            if rank := re.search(rb"OMPI_COMM_WORLD_RANK=(\d+)", environment):
                ranks[int(rank[1])] = pid
    return ranks


@pytest.fixture
def slow_run(experiment):
    """The driver of SLOW, once all of its ranks are at work."""
    experiment.config.write_text(SLOW)
    with experiment.start() as driver:
        try:
            wait_until(lambda: len(busy_ranks(driver)) == 3)
            yield driver
        finally:
            driver.kill()


@pytest.mark.parametrize("rank", [0, 2])
def test_a_rank_that_dies_fails_only_its_cell(slow_run, experiment, rank):
    started = descendants(slow_run.pid)
    os.kill(busy_ranks(slow_run)[rank], signal.SIGKILL)
    slow_run.communicate(timeout=60)
    assert slow_run.returncode == 1
    assert experiment.column("status") == ["failed", "ok"]
    assert "an MPI rank died of signal 9" in experiment.column("reason")[0]
    assert not any(map(process_fields, started))


def test_ranks_die_with_the_driver(slow_run):
    started = descendants(slow_run.pid)
    slow_run.kill()
    wait_until(lambda: not any(map(process_fields, started)), seconds=20)
