"""Clustering, and the single-linkage tree."""

import os
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.base import ClusterMixin

from ._arrays import Array, Rows, to_host
from ._base import Estimator, read_rows, request_for
from ._context import call
from ._handles import Model, reachable
from ._library import lib

if TYPE_CHECKING:
    from typing_extensions import Self


class Clusterer(ClusterMixin, Estimator):
    def _cluster(self, rows: Rows, copy: bool | str, **params: object) -> Model:
        if rows.count == 1:
            raise ValueError("n_samples=1, and clustering needs at least two")
        model, clusters = Model.cluster(self._request("opf", **params), rows, copy)
        self.labels_ = rows.place.from_host(clusters)
        self.n_clusters_ = len(model.labels)
        return model


class OPFClustering(Clusterer):
    """Unsupervised OPF (Rocha, Cappabianco and Falcao): one cluster for each peak of the density.

    Parameters
    ----------
    k_max : the most neighbours to try, if there are so many other rows; None takes 20. A larger one
        gives fewer clusters. The number that gave the best normalised cut becomes `k_`.
    height : from 0 to below 1. Peaks lower than this share of the range of densities are merged.
    method, metric, copy, n_jobs : as for `OPFClassifier`.
    """

    def __init__(
        self,
        k_max: int | None = None,
        *,
        height: float = 0.0,
        method: str = "auto",
        metric: str = "euclidean",
        copy: bool | str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.k_max = k_max
        self.height = height
        self.method = method
        self.metric = metric
        self.copy = copy
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "Self":
        """Finds `labels_`. y is ignored."""
        rows = self._start_fit(X)
        k_max = min(self.k_max, rows.count - 1) if isinstance(self.k_max, Integral) else self.k_max
        model = self._cluster(rows, self.copy, algorithm="opf", k_max=k_max, height=self.height)
        self.k_ = model.info().chosen_k
        self._finish_fit(model, rows.count)
        return self

    def _adopt(self, model: Model) -> None:
        self.labels_, self.n_clusters_ = model.row_classes(), len(model.labels)

    def predict(self, X: Any) -> Array:
        """The cluster that each new row would join."""
        model, queries = self._fitted(), self._queries(X)
        return queries.place.cast(model.answer("classes", queries), "int64")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `forestbench predict` and `load` read."""
        self._fitted().save(path)


class HDBSCAN(Clusterer):
    """Exact HDBSCAN (Campello, Moulavi and Sander). `labels_` is -1 for noise.

    Parameters
    ----------
    min_cluster_size : the fewest rows in a cluster.
    min_samples : the rows that make a place dense, itself included; None takes min_cluster_size.
    method, metric, n_jobs : as for `OPFClassifier`.
    """

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        *,
        method: str = "auto",
        metric: str = "euclidean",
        n_jobs: int | None = None,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.method = method
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "Self":
        """Finds `labels_`, and in `probabilities_` how firmly each row is in its cluster."""
        rows = self._start_fit(X)
        sizes = {"min_cluster_size": self.min_cluster_size, "min_samples": self.min_samples}
        model = self._cluster(rows, False, algorithm="hdbscan", **sizes)
        self.probabilities_ = rows.place.from_host(model.strengths())
        self.method_ = model.method
        return self


def linkage(
    X: Any, method: str = "auto", metric: str = "euclidean", *, n_jobs: int | None = None
) -> Array:
    """SciPy's `linkage(X, method="single")`, exactly and in linear memory.

    `method` is "auto" or an OPF method; "single" means "auto" too. A vector X holds the condensed
    distances that SciPy's `pdist` gives, and is unfolded into their square matrix.
    """
    if method in ("complete", "average", "weighted", "centroid", "median", "ward"):
        raise ValueError(f"only single linkage is offered, and not {method}")
    if np.ndim(X) == 1:
        X, metric = squareform(to_host(X)), "precomputed"
    given = read_rows(X)
    if given.count == 1:
        raise ValueError("a linkage needs at least two rows")
    request = request_for("opf", "auto" if method == "single" else method, metric, n_jobs)
    method = request.choose(given.count, given.features, given.place.gpu)
    rows = reachable(given, method)
    matrix = rows.place.empty((rows.count - 1, 4), "float64")
    arguments = method.encode(), request.text(), rows.matrix, None, rows.place.address(matrix)
    call(lib.fb_tree, *arguments, place=rows.place)
    return matrix if rows is given else given.place.from_host(matrix)
