"""The classifiers."""

import os
import re
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import Array, Rows, to_host
from ._base import Estimator, seed_of
from ._handles import Model
from ._neighbors import NeighborsEstimator, check_k

if TYPE_CHECKING:
    from typing_extensions import Self

SEMI_SUPERVISED = ("semi", "semi-anchored")
NEEDS_EVALUATION = ("knn", "agglomerative", "learn", "prune")


def read_labels(y: Any, rows: Rows) -> np.ndarray:
    if y is None:
        raise ValueError("a classifier requires y to be passed, but the target y is None")
    labels = column_or_1d(to_host(y), warn=True)
    check_consistent_length(rows.array, labels)
    return labels


def class_name(label: object) -> str:
    """As a data file would spell it, so that the command's answers match such a file."""
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)


class Classifier(ClassifierMixin, Estimator):
    def _encode(self, labels: np.ndarray) -> np.ndarray:
        """Each row's class number."""
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self._class_order = np.arange(len(self.classes_))
        return classes

    def _names(self) -> tuple[list[str], list[str]]:
        """Those of the classes and of the features, for the model's file."""
        features = list(getattr(self, "feature_names_in_", ()))
        return [class_name(label) for label in self.classes_.tolist()], features

    def _adopt(self, model: Model) -> None:
        names = model.class_names()
        integers = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in names)
        labels = np.array(names).astype(np.int64 if integers else str)
        self.classes_, self._class_order = np.unique(labels, return_inverse=True)

    def predict(self, X: Any) -> Array:
        """One label for each row. Numeric labels for rows on a GPU stay there."""
        model, queries = self._fitted(), self._queries(X)
        classes = model.answer("classes", queries)
        labels = self.classes_[self._class_order]
        if labels.dtype.kind in "biuf":
            return queries.place.from_host(labels)[classes]
        return labels[to_host(classes)]

    def predict_proba(self, X: Any) -> Array:
        """A score for each of `classes_`. They sum to 1 and rank, but are not calibrated."""
        model, queries = self._fitted(), self._queries(X)
        scores = model.answer("scores", queries)
        return scores[:, queries.place.from_host(np.argsort(self._class_order))]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that are classified correctly."""
        return accuracy_score(
            to_host(y), to_host(self.predict(X)), sample_weight=to_host(sample_weight)
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `forestbench predict` and `load` read."""
        self._fitted().save(path)


class OPFClassifier(Classifier):
    """The Optimum-Path Forest classifier of Papa, Falcao and Suzuki, computed exactly.

    Parameters
    ----------
    method : "auto", "opf-fast", "opf-cuda-fast", or a reference such as "opf-mst".
    metric : such as "euclidean", "cosine", "manhattan" or "precomputed".
    learner : "supervised"; "semi" or "semi-anchored", for which the label -1 marks an unlabelled
        row; or "knn", "agglomerative", "learn" or "prune", which judge themselves on held-out rows.
    k_max : the most neighbours that "knn" tries.
    max_loss : the accuracy that "prune" may give up.
    validation_fraction : the share of each class to hold out, unless `fit` gets X_val.
    random_state : seeds that choice, and "learn".
    copy : whether to keep a copy of X. Without one, X must not change while the estimator is in
        use. "auto" copies up to 8 MiB.
    n_jobs : threads; None uses every core.
    """

    def __init__(
        self,
        method: str = "auto",
        metric: str = "euclidean",
        learner: str = "supervised",
        *,
        k_max: int | None = None,
        max_loss: float | None = None,
        validation_fraction: float = 0.25,
        random_state: Any = None,
        copy: bool | str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.metric = metric
        self.learner = learner
        self.k_max = k_max
        self.max_loss = max_loss
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.copy = copy
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> "Self":
        """Trains. X_val and y_val are the evaluation rows of the learners that need some."""
        rows = self._start_fit(X)
        labels = read_labels(y, rows)
        unlabelled = evaluation = None
        if self.learner in SEMI_SUPERVISED:
            unknown = (labels == -1) | (labels == "-1")
            if unknown.all():
                raise ValueError("every label is -1, so there is no labelled row")
            rows, unlabelled = rows.split(unknown)
            labels = labels[~unknown]
        classes = self._encode(labels)
        params: dict[str, object] = {"k_max": self.k_max, "max_loss": self.max_loss}
        if X_val is not None:
            evaluation = self._evaluation(X_val, y_val)
        elif self.learner in NEEDS_EVALUATION:
            params["evaluation_percent"] = self._evaluation_percent(rows)
        if self.learner == "learn" or "evaluation_percent" in params:
            params["seed"] = seed_of(self.random_state)
        request = self._request("opf", learner=self.learner, **params)
        model = Model.fit(request, rows, classes, *self._names(), self.copy, evaluation, unlabelled)
        if unlabelled:
            as_given = np.argsort(np.argsort(unknown, kind="stable"))
            self.transduction_ = self.classes_[model.row_classes()[as_given]]
        if self.learner == "knn":
            self.k_ = model.info().chosen_k
        self._finish_fit(model, model.count)
        if warning := model.info().warning:
            warnings.warn(warning.decode(), stacklevel=2)
        return self

    def _evaluation(self, X: Any, y: Any) -> tuple[Rows, np.ndarray]:
        rows = self._queries(X)
        labels = read_labels(y, rows)
        strangers = labels[~np.isin(labels, self.classes_)]
        if len(strangers):
            raise ValueError(f"y_val holds the class {strangers[0]}, which y lacks")
        return rows, np.searchsorted(self.classes_, labels)

    def _evaluation_percent(self, rows: Rows) -> str:
        share = self.validation_fraction
        if not (isinstance(share, float) and 0 < share < 1):
            raise ValueError(f"validation_fraction must be between 0 and 1, not {share!r}")
        if rows.count == 1:
            raise ValueError("n_samples=1 leaves no row to hold out; pass X_val")
        return f"{100 * share:.2f}"

    def predict_cost(self, X: Any) -> Array:
        """The cost of each row's optimum path: high for a row that is far from all the others."""
        model = self._fitted()
        costs = model.answer("costs", self._queries(X))
        return costs**0.5 if model.is_euclidean() else costs


class KNNClassifier(Classifier, NeighborsEstimator):
    """The vote of the nearest rows. A tie goes to the class with the nearest row.

    The parameters are those of `NearestNeighbors`.
    """

    def __init__(
        self,
        n_neighbors: int = 1,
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

    def fit(self, X: Any, y: Any) -> "Self":
        """Builds the index of X."""
        rows = self._start_fit(X)
        classes = self._encode(read_labels(y, rows))
        request = self._search_request(k=check_k(self.n_neighbors, rows.count, rows.count))
        self._finish_fit(Model.fit(request, rows, classes, *self._names(), self.copy), rows.count)
        return self
