"""The answers, against scikit-learn, SciPy and cases that are worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn import cluster, neighbors
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

import forestbench as fb

METRICS = ["euclidean", "cosine", "manhattan", "chebyshev", "canberra", "braycurtis", "minkowski"]


def test_opf_on_a_line():
    model = fb.OPFClassifier().fit([[0], [2], [3], [8], [10]], list("baaab"))
    queries = [[-3], [3.5], [9.5]]
    assert model.predict(queries).tolist() == ["b", "a", "b"]
    assert model.predict_cost(queries).tolist() == [3, 1, 0.5]
    assert model.method_ == "opf-fast"


@pytest.mark.parametrize("learner", ["supervised", "knn", "agglomerative", "learn", "prune"])
def test_a_learner_agrees_with_its_reference_and_its_scores(data, learner):
    X, y, queries = data
    fast = fb.OPFClassifier(learner=learner, random_state=3).fit(X, y)
    plain = fb.OPFClassifier("opf-mst", learner=learner, random_state=3).fit(X, y)
    assert_array_equal(fast.predict(queries), plain.predict(queries))
    assert_array_equal(fast.predict_proba(queries).argmax(axis=1), fast.predict(queries))
    assert fast.score(X, y) > 0.85


def test_evaluation_rows_may_be_given(data):
    X, y, _ = data
    names = np.array(["c", "a", "b"])[y]
    model = fb.OPFClassifier(learner="agglomerative").fit(X[:30], names[:30], X[30:], names[30:])
    assert 30 < model.n_samples_fit_ < 150 and model.score(X, names) == 1
    with pytest.raises(ValueError, match="class z, which y lacks"):
        model.fit(X, names, X[:1], ["z"])
    with pytest.raises(ValueError, match="takes no evaluation rows"):
        fb.OPFClassifier().fit(X, y, X, y)


def test_minus_one_marks_an_unlabelled_row():
    X, y = make_moons(300, noise=0.05, random_state=1)
    few = np.where(np.arange(300) % 30 == 7, y, -1)
    model = fb.OPFClassifier(learner="semi-anchored").fit(X, few)
    assert model.classes_.tolist() == [0, 1]
    assert_array_equal(model.transduction_, y)
    assert_array_equal(model.fit(X, y).transduction_, y)
    with pytest.raises(ValueError, match="no labelled row"):
        model.fit(X, np.full(300, -1))


def test_semi_warns_when_it_relabels():
    moons, y = make_moons(400, noise=0.2, random_state=0)
    with pytest.warns(UserWarning, match="semi-anchored keeps"):
        fb.OPFClassifier(learner="semi").fit(moons, np.where(np.arange(400) % 8, -1, y))


@pytest.mark.parametrize("metric", METRICS)
def test_neighbours_are_those_of_scikit_learn(data, metric):
    X, queries = np.abs(data[0]), np.abs(data[2])
    ours = fb.NearestNeighbors(4, metric=metric).fit(X)
    theirs = neighbors.NearestNeighbors(n_neighbors=4, metric=metric).fit(X.astype(float))
    for arguments in [(queries,), (queries, 9), ()]:
        found, expected = ours.kneighbors(*arguments), theirs.kneighbors(*arguments)
        assert_array_equal(found[1], expected[1])
        assert_allclose(found[0], expected[0], rtol=1e-4)
    assert (ours.kneighbors_graph() != theirs.kneighbors_graph()).nnz == 0


def test_votes_are_those_of_scikit_learn(data):
    X, y, queries = data
    ours, theirs = fb.KNNClassifier(7).fit(X, y), neighbors.KNeighborsClassifier(7).fit(X, y)
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-6)
    assert_array_equal(ours.kneighbors(queries, 3)[1], theirs.kneighbors(queries, 3)[1])
    assert_array_equal(ours.kneighbors()[1], theirs.kneighbors()[1])
    assert fb.KNNClassifier(2).fit([[0], [1]], ["z", "a"]).predict([[0.1]]) == ["z"]


@pytest.mark.parametrize("method", ["auto", "rsfk-cpu"])
@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_graphs_are_those_of_scikit_learn(data, method, mode):
    X, queries = data[0][:200], data[2]
    ours = fb.KNeighborsTransformer(mode=mode, method=method)
    theirs = neighbors.KNeighborsTransformer(mode=mode)
    pairs = [[model.fit_transform(X), model.transform(queries)] for model in (ours, theirs)]
    for found, expected in zip(*pairs, strict=True):
        assert_array_equal(found.indices, expected.indices)
        assert_allclose(found.data, expected.data, rtol=1e-5)


def test_rsfk_follows_its_parameters():
    X = np.random.default_rng(1).normal(size=(2000, 30))
    exact = fb.NearestNeighbors().fit(X).kneighbors_graph()

    def graph(**params):
        search = fb.NearestNeighbors(method="rsfk-cpu", leaf_size=32, explore=0, **params)
        return search.fit(X).kneighbors_graph()

    assert (graph(trees=2, random_state=1) != graph(trees=2, random_state=1)).nnz == 0
    assert (graph(trees=2, random_state=1) != graph(trees=2, random_state=2)).nnz > 0
    assert graph(trees=2).multiply(exact).sum() < graph(trees=40).multiply(exact).sum() / 2


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
def test_the_linkage_is_that_of_scipy(data, metric):
    expected = hierarchy.linkage(data[0], "single", metric)
    assert_allclose(fb.linkage(data[0], "single", metric), expected, rtol=1e-4)
    assert_allclose(fb.linkage(pdist(data[0], metric)), expected, rtol=1e-6)


def test_hdbscan_is_that_of_scikit_learn():
    X, _ = make_blobs(300, centers=[[0, 0], [9, 9], [0, 9]], random_state=2)
    X = np.vstack([X, [[50, 50], [-40, 3]]])
    ours, theirs = fb.HDBSCAN(15, 5).fit(X), cluster.HDBSCAN(15, 5, copy=True).fit(X)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert ours.n_clusters_ == 3 and ours.labels_[-2:].tolist() == [-1, -1]
    assert_allclose(ours.probabilities_, theirs.probabilities_, atol=1e-4)


def test_opf_clustering_finds_blobs_and_assigns_new_rows():
    X, y = make_blobs(400, centers=[[0, 0], [12, 12], [0, 12]], random_state=2)
    model = fb.OPFClustering(k_max=40, height=0.3).fit(X[:300])
    assert 1 <= model.k_ <= 40
    assert adjusted_rand_score([*model.labels_, *model.predict(X[300:])], y) > 0.95
