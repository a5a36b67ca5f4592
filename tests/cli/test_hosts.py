"""Ranks on two hosts, made from network namespaces, that talk over TCP."""

import shlex
import subprocess
from pathlib import Path

import pytest
from searches import write_search

CANNOT_MAKE_HOSTS = 77


@pytest.mark.parametrize("shard", ["no", "yes"])
def test_ranks_on_another_host_get_their_data_over_tcp(program, info, tmp_path, shard):
    if info["mpi"] != "yes":
        pytest.skip(info["mpi"])
    command, expected = write_search(tmp_path)
    (tmp_path / "hosts").write_text("10.77.0.1 slots=1\n10.77.0.2 slots=1\n")
    site = f"--mca plm_rsh_agent {shlex.quote(str(tmp_path / 'ssh'))} --mca btl tcp,self"
    options = ["--method", "knn-fast", "--ranks", "2", f"--shard={shard}"]
    options += ["--hostfile", tmp_path / "hosts", "--mpirun-args", site]
    script = Path(__file__).with_name("hosts.sh")
    done = subprocess.run(
        [script, tmp_path, program, *command, *options], capture_output=True, text=True
    )
    if done.returncode == CANNOT_MAKE_HOSTS:
        pytest.skip(f"making network namespaces needs root and iproute2: {done.stderr}")
    assert (done.returncode, done.stdout) == (0, expected), done.stderr
    share_of_base = int((tmp_path / "received").read_text()) / command[1].stat().st_size
    assert 0.5 < share_of_base < 0.9 if shard == "yes" else share_of_base > 1
