"""What all the estimators share: reading X, and asking the library for a method."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import validate_data

from ._arrays import HOST, Rows, place_of
from ._methods import NONNEGATIVE_METRICS, Request, metric_name, thread_count

# The library finds NaN and infinity in a pass that it makes anyway, and names the row.
CONVERSION = {"dtype": np.float32, "order": "C", "ensure_all_finite": False}


def read_rows(X: Any, estimator: BaseEstimator | None = None, reset: bool = True) -> Rows:
    """Converts X if it must. An estimator learns or checks the number and names of the features."""
    place = place_of(X)
    if place is not HOST:
        if len(X.shape) != 2 or 0 in X.shape or "complex" in str(X.dtype):
            raise ValueError(f"X must be a real matrix, not {X.dtype} of shape {tuple(X.shape)}")
        if estimator is not None:
            validate_data(estimator, X, reset=reset, skip_check_array=True)
        return Rows(X, place)
    try:
        with np.errstate(over="raise"):
            if estimator is None:
                return Rows(check_array(X, input_name="X", **CONVERSION))
            return Rows(validate_data(estimator, X, reset=reset, **CONVERSION))
    except FloatingPointError:
        raise ValueError("X holds a value too large for float32; scale the data down") from None


def seed_of(random_state: Any) -> int | None:
    """None leaves the library's seed, so that results repeat."""
    if random_state is None or isinstance(random_state, Integral):
        return None if random_state is None else int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def request_for(
    family: str, method: str, metric: str, n_jobs: int | None, **params: object
) -> Request:
    shared = {"metric": metric_name(metric), "threads": thread_count(n_jobs)}
    return Request(family, method, shared | params)


class Estimator(BaseEstimator):
    method: str
    metric: str
    n_jobs: int | None

    def _request(self, family: str, **params: object) -> Request:
        return request_for(family, self.method, self.metric, self.n_jobs, **params)

    def _start_fit(self, X: Any) -> Rows:
        """Forgets the last fit, so that one that fails leaves no mixture of the two."""
        for name in [name for name in vars(self) if name.endswith("_") or name == "_handle"]:
            delattr(self, name)
        return read_rows(X, self)

    def _finish_fit(self, handle: Any, count: int) -> None:
        self._handle = handle
        self.method_: str = handle.method
        self.n_samples_fit_ = count

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_handle" in state:
            self.method_ = self._handle.method  # "auto" has chosen again, for this machine

    def _fitted(self) -> Any:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._handle

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "method_")

    def _queries(self, X: Any) -> Rows:
        # scikit-learn's checks cost more than the search for one row, and these need none.
        ready = type(X) is np.ndarray and X.dtype == np.float32 and X.ndim == 2 and len(X) > 0
        named = hasattr(self, "feature_names_in_")
        if ready and X.shape[1] == self.n_features_in_ and not named:
            return Rows(X)
        # Whoever loads a file did not choose between a frame and an array, so both are welcome.
        if hasattr(self, "_loaded_") and named != hasattr(X, "columns"):
            return read_rows(X)
        return read_rows(X, self, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = metric_name(self.metric) in NONNEGATIVE_METRICS
        return tags
