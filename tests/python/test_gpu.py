"""The GPU methods, and arrays of PyTorch and CuPy. With $FORESTBENCH_REQUIRE_GPU, nothing skips."""

import ctypes
import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import forestbench as fb
from forestbench._arrays import place_of, to_host
from forestbench._library import Matrix, check, lib
from forestbench._methods import gpu_works


@pytest.fixture
def gpu():
    if not gpu_works() and not os.environ.get("FORESTBENCH_REQUIRE_GPU"):
        pytest.skip("there is no GPU")


@pytest.fixture(params=["torch", "cupy"])
def upload(request, gpu):
    module = pytest.importorskip(request.param)
    return module.asarray if request.param == "cupy" else lambda X: module.tensor(X).cuda()


def fetched(result):
    assert place_of(result).gpu == 0
    return to_host(result)


def test_without_a_gpu_auto_takes_the_cpu_and_a_gpu_method_says_why_not(data):
    if gpu_works():
        pytest.skip("there is a GPU")
    assert fb.NearestNeighbors().fit(np.zeros((1_000_001, 1))).method_ == "knn-fast"
    with pytest.raises(fb.UnavailableError, match="CUDA|GPU"):
        fb.OPFClassifier("opf-cuda-fast").fit(data[0], data[1])


def test_auto_takes_the_gpu_for_large_work(gpu, data):
    assert fb.NearestNeighbors().fit(data[0]).method_ == "knn-fast"
    X = np.random.default_rng(1).random((20_000, 100))
    assert fb.NearestNeighbors().fit(X).method_ == "knn-cuda-fast"


@pytest.mark.parametrize(
    "params",
    [{}, {"metric": "cosine"}, {"metric": "manhattan"}, {"learner": "prune"}, {"learner": "knn"}],
    ids=str,
)
def test_a_classifier_of_gpu_rows_equals_that_of_the_cpu(upload, data, params, tmp_path):
    X, y, queries = data
    expected = fb.OPFClassifier("opf-fast", **params).fit(X, y + 5)
    model = fb.OPFClassifier(**params).fit(upload(X), upload(y + 5))
    assert model.method_ == "opf-cuda-fast"
    labels = expected.predict(queries)
    assert_array_equal(fetched(model.predict(upload(queries))), labels)
    assert_array_equal(fetched(expected.predict(upload(queries))), labels)
    assert_array_equal(model.predict(queries), labels)
    assert_array_equal(
        fetched(model.predict_proba(upload(queries))), expected.predict_proba(queries)
    )
    assert model.score(upload(queries), upload(labels)) == 1
    model.save(tmp_path / "model")
    assert_array_equal(fb.load(tmp_path / "model").predict(queries), labels)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(queries), labels)


@pytest.mark.parametrize("method", ["auto", "rsfk-cuda", "knn-fast"])
def test_neighbours_stay_on_the_gpu(upload, data, method):
    X, queries = data[0][:200], data[2]
    expected = fb.NearestNeighbors().fit(X)
    index = fb.NearestNeighbors(method=method).fit(upload(X))
    distances, rows = index.kneighbors(upload(queries.T.astype(float)).T)
    assert_array_equal(fetched(rows), expected.kneighbors(queries)[1])
    assert_allclose(fetched(distances), expected.kneighbors(queries)[0], rtol=1e-6)
    for searcher in (index, pickle.loads(pickle.dumps(index))):
        assert (searcher.kneighbors_graph() != expected.kneighbors_graph()).nnz == 0


def test_clusters_of_gpu_rows_equal_those_of_the_cpu(upload, data):
    X = data[0]
    for model in (fb.HDBSCAN(), fb.OPFClustering()):
        assert_array_equal(fetched(model.fit_predict(upload(X))), model.fit_predict(X))
    assert_array_equal(fetched(fb.linkage(upload(X))), fb.linkage(X))


def test_bad_gpu_rows_are_refused(upload, data):
    X, y, queries = data
    model = fb.KNNClassifier().fit(upload(X), np.array(["a", "b", "c"])[y])
    assert model.predict(upload(X[:1])).tolist() == ["abc"[y[0]]]
    queries[4, 1] = np.nan
    with pytest.raises(ValueError, match="query 5, feature 2 is NaN"):
        model.predict(upload(queries))
    with pytest.raises(ValueError, match="expecting 6 features"):
        model.predict(upload(X[:, :5]))
    with pytest.raises(ValueError, match="row 5, feature 2 is NaN"):
        model.fit(upload(queries), y[:100])


def test_rows_are_used_in_place_and_after_the_work_on_their_stream(gpu, data):
    torch = pytest.importorskip("torch")
    X, y, queries = (torch.tensor(part).cuda() for part in data)
    model = fb.OPFClassifier().fit(X, y)
    assert model._handle.info().rows.values == X.data_ptr()
    expected, late = model.predict(queries), torch.zeros_like(queries)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        late.copy_(queries)
        assert torch.equal(model.predict(late), expected)


def test_the_c_functions_take_gpu_labels(gpu, data):
    torch = pytest.importorskip("torch")
    X, y = torch.tensor(data[0]).cuda(), torch.tensor(data[1] * 3).int().cuda()
    rows, model, labels = Matrix(X.data_ptr(), *X.shape), ctypes.c_void_p(), torch.zeros_like(y)
    torch.cuda.synchronize()
    given, answers = ctypes.c_void_p(y.data_ptr()), ctypes.c_void_p(labels.data_ptr())
    check(lib.fb_train, b"opf-cuda-fast", None, rows, given, ctypes.byref(model))
    check(lib.fb_predict, model, rows, answers)
    lib.fb_model_free(model)
    assert torch.equal(labels, y)


def test_a_child_of_fork_is_told_that_the_gpu_is_out_of_reach(gpu, data, in_child):
    X, y, _ = data
    model = fb.OPFClassifier("opf-cuda-fast").fit(X, y)

    def work():
        with pytest.raises(RuntimeError, match="fork"):
            model.predict(X)
        with pytest.raises(RuntimeError, match="fork"):
            model.fit(X, y)
        assert fb.NearestNeighbors().fit(np.zeros((100_000, 1))).method_ == "knn-fast"

    in_child(work)
