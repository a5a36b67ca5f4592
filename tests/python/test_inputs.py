"""Arrays of every kind, what is copied, and what is refused."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_matrix
from sklearn.exceptions import NotFittedError

import forestbench as fb
from forestbench._dlpack import Export


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), np.float32, offset=1).reshape(X.shape)


FORMS = {
    "float64": lambda X: X.astype(float),
    "float16": lambda X: X.astype(np.float16),
    "uint8": lambda X: X.astype(np.uint8),
    "object": lambda X: X.astype(object),
    "big-endian": lambda X: X.astype(">f4"),
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "backwards": lambda X: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "frame": lambda X: pytest.importorskip("pandas").DataFrame(X).convert_dtypes(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_answer(data, form):
    X, y, queries = np.abs(data[0]).round(), data[1], np.abs(data[2]).round()
    expected = fb.OPFClassifier().fit(X, y).predict(queries)
    assert_array_equal(fb.OPFClassifier().fit(form(X), y).predict(form(queries)), expected)


@pytest.mark.parametrize(
    "names",
    [["b", "é", ""], ["10", "9", "09"], [2**40, -5, 0], [3.0, 1.0, 2.0], [True, False, True]],
)
def test_labels_come_back_as_they_were_given(data, names):
    X, y, _ = data
    labels = np.array(names)[y]
    predicted = pickle.loads(pickle.dumps(fb.KNNClassifier().fit(X, labels))).predict(X)
    assert predicted.dtype == labels.dtype
    assert_array_equal(predicted, labels)


def test_a_frame_keeps_its_names_and_its_categories(data):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(data[0], columns=list("uvwxyz"))
    labels = pd.Series(np.array(["b", "c", "a"])[data[1]], dtype="category")
    model = fb.OPFClassifier().fit(frame, labels)
    assert model.predict(frame).tolist() == labels.tolist()
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("vuwxyz")])


@pytest.mark.parametrize("kind", [fb.OPFClassifier, fb.KNNClassifier, fb.NearestNeighbors])
def test_contiguous_float32_is_not_copied(kind):
    X = np.random.default_rng(1).random((600, 4000), np.float32)
    tracemalloc.start()
    model = kind().fit(X, np.arange(600) % 2)
    (model.kneighbors if kind is fb.NearestNeighbors else model.predict)(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 20

    X -= 0.5
    with pytest.raises(RuntimeError, match="has changed since"):
        (model.kneighbors if kind is fb.NearestNeighbors else model.predict)(X)
    with pytest.raises(RuntimeError, match="has changed since"):
        pickle.dumps(model)


@pytest.mark.parametrize(("copy", "features"), [("auto", 6), (True, 8000)])
def test_a_copy_outlives_changes_to_the_rows(copy, features):
    X = np.random.default_rng(1).random((300, features), np.float32)
    y, queries = np.arange(300) % 7, X[:20].copy()
    model, index = fb.OPFClassifier(copy=copy).fit(X, y), fb.NearestNeighbors(copy=copy).fit(X)
    X[:] = np.nan
    assert_array_equal(model.predict(queries), y[:20])
    assert_array_equal(index.kneighbors(queries, 1)[1].ravel(), np.arange(20))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (fb.OPFClassifier("opf-fsat"), "did you mean 'opf-fast'"),
        (fb.OPFClassifier("knn-fast"), "is no OPF method"),
        (fb.KNNClassifier(method="opf-fast"), "is no kNN or RSFK method"),
        (fb.OPFClassifier(metric="cosin"), "cosine"),
        (fb.OPFClassifier(metric="cosine threads=9"), "one word"),
        (fb.OPFClassifier(metric="chi-square"), "negative"),
        (fb.OPFClassifier(metric="precomputed"), "square"),
        (fb.OPFClassifier(k_max=3), "k_max"),
        (fb.OPFClassifier(learner="knn", validation_fraction=2), "between 0 and 1"),
        (fb.OPFClassifier(n_jobs=0), "n_jobs"),
        (fb.OPFClassifier(copy="yes"), "copy must be"),
        (fb.KNNClassifier(301), "n_samples=300"),
        (fb.KNNClassifier(1.5), "integer"),
        (fb.NearestNeighbors(trees=3), "takes no parameter 'trees'"),
        (fb.NearestNeighbors(method="rsfk-cpu", metric="manhattan"), "manhattan"),
        (fb.OPFClustering(0), "k_max"),
        (fb.NearestNeighbors(metric=None), "metric must be one of"),
        (fb.NearestNeighbors(n_jobs="2"), "n_jobs"),
        (fb.HDBSCAN(1), "min_cluster_size"),
    ],
    ids=lambda value: None if isinstance(value, str) else type(value).__name__,
)
def test_bad_parameters_are_refused_with_the_cause(data, estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(data[0], data[1])


def test_bad_rows_are_refused_with_the_cause(data):
    X, y, queries = data
    model = fb.OPFClassifier().fit(X, y)
    queries[4, 1] = np.nan
    with pytest.raises(ValueError, match="query 5, feature 2 is NaN"):
        model.predict(queries)
    with pytest.raises(ValueError, match="too large for float32"):
        model.predict(np.full((1, 6), 1e300))
    with pytest.raises(ValueError, match="expecting 6 features"):
        model.predict(X[:, :5])
    with pytest.raises(TypeError, match="[Ss]parse"):
        model.predict(csr_matrix(X))
    with pytest.raises(ValueError, match="overflow"):
        model.fit(X * 1e20, y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(ValueError, match="only single linkage"):
        fb.linkage(X, "ward")


def test_dlpack_is_read_as_numpy_writes_it():
    X = np.zeros((4, 6), np.float32)
    for array in (X, X[1:], X.T, X[:, :1], X[:1], X.astype(float), X.astype(np.int32)):
        export = Export(array, None)
        assert export.address == array.ctypes.data
        assert export.is_contiguous == array.flags.c_contiguous
        assert export.is_float32 == (array.dtype == np.float32)
