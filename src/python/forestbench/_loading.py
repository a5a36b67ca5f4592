"""Model files as estimators."""

import os
from pathlib import Path

import numpy as np

from ._classifiers import KNNClassifier, OPFClassifier
from ._clustering import OPFClustering
from ._handles import Model
from ._methods import thread_count

# The library's parameters that an estimator has too: their names here, and how to read them.
SHARED_PARAMS = {
    "metric": ("metric", str),
    "learner": ("learner", str),
    "k": ("n_neighbors", int),
    "k_max": ("k_max", int),
    "max_loss": ("max_loss", float),
    "height": ("height", float),
    "recall": ("recall", float),
    "trees": ("trees", int),
    "leaf_size": ("leaf_size", int),
    "explore": ("explore", int),
    "seed": ("random_state", int),
}


def load(
    path: str | os.PathLike[str], method: str = "auto", *, n_jobs: int | None = None
) -> OPFClassifier | KNNClassifier | OPFClustering:
    """Reads a model of `save`, `forestbench train`, `forestbench cluster` or LibOPF's opf_train.

    With "auto", an exact model runs wherever it is fastest, and one of RSFK as it was trained.
    """
    try:
        model = Model.read(Path(path).read_bytes(), method, thread_count(n_jobs))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    saved = model.request.params
    kind = (
        OPFClustering if "algorithm" in saved else KNNClassifier if "k" in saved else OPFClassifier
    )
    estimator = kind(method=model.request.method, n_jobs=n_jobs)
    for key, (name, read) in SHARED_PARAMS.items():
        if key in saved and hasattr(estimator, name):
            setattr(estimator, name, read(saved[key]))
    estimator._adopt(model)
    estimator._loaded_ = True
    estimator.n_features_in_ = model.features
    if names := model.feature_names():
        estimator.feature_names_in_ = np.array(names, object)
    if chosen := model.info().chosen_k:
        estimator.k_ = chosen
    estimator._finish_fit(model, model.count)
    return estimator
