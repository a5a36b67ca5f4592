"""Signals, threads and forks."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import forestbench as fb


@pytest.mark.parametrize(
    "estimator",
    [
        fb.OPFClassifier("opf-mst"),
        fb.OPFClassifier("opf-fast"),
        fb.KNNClassifier(method="rsfk-cpu", trees=200),
    ],
    ids=repr,
)
def test_ctrl_c_stops_a_fit_that_would_take_minutes(data, estimator, in_child):
    """The thread that sends it can run only if the fit has released the GIL."""
    X = np.random.default_rng(1).random((1_000_000, 32), np.float32)
    y = np.arange(len(X)) % 2

    def work():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        call = fb._handles.call

        def interrupted_call(*arguments, **options):
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            fb._handles.call = call
            call(*arguments, **options)

        fb._handles.call = interrupted_call
        with pytest.raises(KeyboardInterrupt) as stopped:
            estimator.set_params(n_jobs=2).fit(X, y)
        assert "watch_signals" in [entry.name for entry in stopped.traceback]
        assert estimator.fit(data[0], data[1]).n_features_in_ == 6

    in_child(work)


def test_threads_share_an_estimator(data):
    X, y, queries = data
    model = fb.OPFClassifier().fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        labels = list(pool.map(lambda row: model.predict(row[None])[0], queries))
    assert_array_equal(labels, model.predict(queries))


def test_a_child_of_fork_predicts_and_fits(in_child):
    X = np.random.default_rng(1).random((4000, 20), np.float32)
    y = np.arange(len(X)) % 3
    model = fb.OPFClassifier("opf-fast", n_jobs=2).fit(X, y)

    def work():
        assert model.score(X, y) == model.fit(X, y).score(X, y) == 1

    in_child(work)
