"""Tests of the installed package. To test the source with a build folder's library instead, set
PYTHONPATH=src/python and FORESTBENCH_LIBRARY=build/src/api/libforestbench.so."""

import multiprocessing
import os
import subprocess
import warnings

import numpy as np
import pytest
from sklearn.datasets import make_blobs


@pytest.fixture
def data():
    """Training rows, their labels, and queries, from three classes that overlap."""
    X, y = make_blobs(400, n_features=6, centers=3, cluster_std=4, random_state=1)
    X = X.astype(np.float32)
    return X[:300], y[:300], X[300:]


@pytest.fixture
def command(tmp_path):
    """Runs the forestbench program in tmp_path, and returns what it printed."""
    if "FORESTBENCH" not in os.environ:
        pytest.skip("$FORESTBENCH does not name the program")
    program = os.path.abspath(os.environ["FORESTBENCH"])

    def run(*arguments):
        done = subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


@pytest.fixture
def in_child():
    """Runs a function in a child of fork, and fails if it raises or hangs."""

    def run(work):
        child = multiprocessing.get_context("fork").Process(target=work)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
            child.start()
        child.join(60)
        status = child.exitcode
        child.kill()
        assert status == 0, "the child hangs" if status is None else "the child failed"

    return run
