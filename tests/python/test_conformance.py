"""The estimators keep scikit-learn's rules, and work inside its tools."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.manifold import TSNE
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import forestbench as fb

ESTIMATORS = [
    fb.OPFClassifier(),
    fb.OPFClassifier(learner="knn"),
    fb.OPFClassifier(learner="prune"),
    fb.OPFClassifier(metric="manhattan"),
    fb.KNNClassifier(),
    fb.KNNClassifier(3, method="rsfk-cpu"),
    fb.NearestNeighbors(),
    fb.KNeighborsTransformer(),
    fb.KNeighborsTransformer(method="rsfk-cpu"),
    fb.OPFClustering(),
    fb.OPFClustering(k_max=30),
    fb.HDBSCAN(),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    pytest.importorskip("pandas")
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_a_grid_search_in_two_jobs_equals_one_in_one(data, backend):
    joblib = pytest.importorskip("joblib")
    X, y, queries = data
    pipeline = make_pipeline(StandardScaler(), fb.OPFClassifier())
    grid = {"opfclassifier__metric": ["euclidean", "cosine", "manhattan"]}
    alone = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    with joblib.parallel_config(backend):
        together = clone(alone).set_params(n_jobs=2).fit(X, y)
    assert_array_equal(*(search.cv_results_["mean_test_score"] for search in (alone, together)))
    assert_array_equal(
        pickle.loads(pickle.dumps(together)).predict(queries), alone.predict(queries)
    )


def test_cross_validation_splits_a_precomputed_matrix_both_ways(data):
    X, y, _ = data
    X = X.round()
    matrix = np.abs(X[:, None] - X).sum(axis=2)
    given = cross_val_score(fb.OPFClassifier(metric="precomputed"), matrix, y)
    assert_array_equal(given, cross_val_score(fb.OPFClassifier(metric="manhattan"), X, y))


@pytest.mark.filterwarnings("error::sklearn.exceptions.EfficiencyWarning")
@pytest.mark.parametrize("method", ["auto", "rsfk-cpu"])
def test_the_graph_feeds_tsne(data, method):
    X = data[0][:120]
    graph = fb.KNeighborsTransformer(n_neighbors=16, method=method)
    tsne = TSNE(metric="precomputed", init="random", perplexity=5, max_iter=400, random_state=1)
    points = make_pipeline(graph, tsne).fit_transform(X)
    nearest = fb.NearestNeighbors().fit(X).kneighbors(n_neighbors=1)[1]
    near_in_the_picture = fb.NearestNeighbors().fit(points).kneighbors(n_neighbors=10)[1]
    assert (near_in_the_picture == nearest).any(axis=1).mean() > 0.8
