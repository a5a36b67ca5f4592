"""scripts/gate, in a small repository whose scripts/run starts the program under test."""

import os
import shutil
import subprocess

import pytest
from result_folders import read_csv

CONFIG = """
[experiment]
methods = opf-mst
train_percent = 50
[dataset.blobs]
generate = blobs
rows = 40
"""

# Takes the place of a build, and sets every training time to what the commit states.
RUN = """#!/bin/sh -e
root=$(dirname "$0")/..
"$FORESTBENCH" run "$@"
for out; do :; done
awk -F, -v OFS=, -v seconds="$(cat "$root/seconds")" '
    NR == 1 { for (i = 1; i <= NF; i++) place[$i] = i }
    NR > 1 { $place["train_s"] = seconds; $place["predict_s"] = 1 }
    { print }' "$out/runs.csv" >"$out/new"
mv "$out/new" "$out/runs.csv"
"""


@pytest.fixture
def gate(source, program, tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is missing")
    for folder in ("scripts", "configs"):
        (tmp_path / folder).mkdir()
    for name in ("scripts/gate", "scripts/setup.sh"):
        shutil.copy(source / name, tmp_path / name)
    files = {"scripts/run": RUN, "configs/smoke.ini": CONFIG, "configs/gate.ini": CONFIG}
    for name, text in (files | {"seconds": "1"}).items():
        (tmp_path / name).write_text(text)
    (tmp_path / "scripts/run").chmod(0o755)
    git = ["git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in ("init -q", "add .", "commit -q --no-gpg-sign -m Base"):
        subprocess.run([*git, *words.split()], check=True)
    variables = {"FORESTBENCH": str(program), "FORESTBENCH_BUILD": str(program.parent)}

    def call(*arguments, status):
        command = [tmp_path / "scripts/gate", *arguments]
        done = subprocess.run(
            command,
            cwd="/",
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    return call


def test_a_slower_tree_fails_unless_the_margin_allows_it(gate, tmp_path):
    (tmp_path / "seconds").write_text("1.3")
    done = gate("HEAD", "--no-figures", status=1)
    assert "opf-mst on blobs is slower: train_s is up 30.0%" in done.stderr
    assert len(read_csv(tmp_path / "results/local/gate/base/runs.csv")) == 40
    assert (tmp_path / "results/local/gate/comparison/tables/gate_accuracy.md").exists()

    config = tmp_path / "configs/gate.ini"
    done = gate("HEAD", config, "--fail-slower=50", "--fail-inconclusive", "--no-figures", status=0)
    assert "The gate passes" in done.stdout


def test_bad_usage_is_refused(gate):
    assert "Usage" in gate(status=2).stderr
    assert "'origin/main' is no commit" in gate("origin/main", status=2).stderr
