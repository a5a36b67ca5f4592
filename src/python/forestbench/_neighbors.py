"""Nearest neighbours, exact or by RSFK."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ._arrays import Array, to_host
from ._base import Estimator, seed_of
from ._handles import Index
from ._methods import Request, family_of

if TYPE_CHECKING:
    from typing_extensions import Self


def check_k(k: Any, most: int, samples: int) -> int:
    if not isinstance(k, Integral) or int(k) < 1:
        raise ValueError(f"n_neighbors must be an integer from 1, not {k!r}")
    if int(k) > most:
        raise ValueError(f"{k} neighbours are needed, and n_samples={samples} offers only {most}")
    return int(k)


def check_mode(mode: str) -> None:
    if mode not in ("distance", "connectivity"):
        raise ValueError(f'mode must be "distance" or "connectivity", not {mode!r}')


def as_graph(distances: np.ndarray, rows: np.ndarray, columns: int, mode: str) -> csr_matrix:
    count, k = rows.shape
    values = distances.astype(float).ravel() if mode == "distance" else np.ones(rows.size)
    return csr_matrix((values, rows.ravel(), np.arange(0, rows.size + 1, k)), (count, columns))


class NeighborsEstimator(Estimator):
    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        method: str = "auto",
        metric: str = "euclidean",
        recall: float | None = None,
        trees: int | None = None,
        leaf_size: int | None = None,
        explore: int | None = None,
        random_state: Any = None,
        copy: bool | str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.method = method
        self.metric = metric
        self.recall = recall
        self.trees = trees
        self.leaf_size = leaf_size
        self.explore = explore
        self.random_state = random_state
        self.copy = copy
        self.n_jobs = n_jobs

    def _is_approximate(self) -> bool:
        return family_of(self.method) == "rsfk"

    def _search_request(self, **params: object) -> Request:
        for name in ("recall", "trees", "leaf_size", "explore"):
            params[name] = getattr(self, name)
        if self._is_approximate():
            params["seed"] = seed_of(self.random_state)
        return self._request("knn", **params)

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """Each query's distances and neighbours, nearest first. Distances are not squared.

        Without X, the queries are the fitted rows, and a row is not its own neighbour.
        """
        handle = self._fitted()
        queries = None if X is None else self._queries(X)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        k = check_k(k, self.n_samples_fit_ - (X is None), self.n_samples_fit_)
        distances, rows = handle.search(queries, k)
        if not return_distance:
            return rows
        # Either way a new array, since these lie between the row numbers.
        return distances**0.5 if handle.is_euclidean() else distances * 1, rows

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> csr_matrix:
        """The same as a sparse matrix, with a row for each query."""
        check_mode(mode)
        distances, rows = map(to_host, self.kneighbors(X, n_neighbors))
        return as_graph(distances, rows, self.n_samples_fit_, mode)


class IndexEstimator(NeighborsEstimator):
    def fit(self, X: Any, y: Any = None) -> "Self":
        """Builds the index of X. y is ignored."""
        rows = self._start_fit(X)
        k = check_k(self.n_neighbors, 2**31, rows.count)
        built_for = {"k": min(k, rows.count)} if self._is_approximate() else {}
        self._finish_fit(Index(self._search_request(**built_for), rows, self.copy), rows.count)
        return self


class NearestNeighbors(IndexEstimator):
    """Finds the nearest rows, as scikit-learn's class of this name does.

    Parameters
    ----------
    n_neighbors : the default for `kneighbors`.
    method : "auto" (exact), "knn-fast", "knn-cuda-fast", or the approximate "rsfk-cpu" and
        "rsfk-cuda".
    metric : such as "euclidean", "cosine" or "manhattan".
    recall, trees, leaf_size, explore, random_state : for RSFK only; None takes its default.
    copy : whether to keep a copy of X. Without one, X must not change while the estimator is in
        use. "auto" copies up to 8 MiB.
    n_jobs : threads; None uses every core.
    """


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, IndexEstimator):
    """Turns rows into a sparse graph of their nearest rows, for metric="precomputed".

    As in scikit-learn, a fitted row is its own first neighbour, and mode="distance" adds one
    neighbour to make up for that. The other parameters are those of `NearestNeighbors`.
    """

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int = 5,
        method: str = "auto",
        metric: str = "euclidean",
        recall: float | None = None,
        trees: int | None = None,
        leaf_size: int | None = None,
        explore: int | None = None,
        random_state: Any = None,
        copy: bool | str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            n_neighbors,
            method=method,
            metric=metric,
            recall=recall,
            trees=trees,
            leaf_size=leaf_size,
            explore=explore,
            random_state=random_state,
            copy=copy,
            n_jobs=n_jobs,
        )
        self.mode = mode

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_

    def _width(self) -> int:
        check_mode(self.mode)
        return self.n_neighbors + (self.mode == "distance")

    def transform(self, X: Any) -> csr_matrix:
        """The graph from each row of X to the fitted rows."""
        return self.kneighbors_graph(X, self._width(), self.mode)

    def fit_transform(self, X: Any, y: Any = None) -> csr_matrix:
        """The graph of X itself, which is found faster than by `fit` and `transform`."""
        count = self.fit(X).n_samples_fit_
        others = check_k(self._width(), count, count) - 1
        distances, rows = np.zeros((count, 1)), np.arange(count)[:, None]
        if others:
            found = [to_host(part) for part in self.kneighbors(n_neighbors=others)]
            distances, rows = np.hstack([distances, found[0]]), np.hstack([rows, found[1]])
        return as_graph(distances, rows, count, self.mode)
