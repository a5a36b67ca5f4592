"""Exact Optimum-Path Forest classifiers, nearest neighbours and clustering, for scikit-learn."""

from ._classifiers import KNNClassifier, OPFClassifier
from ._clustering import HDBSCAN, OPFClustering, linkage
from ._library import UnavailableError, lib
from ._loading import load
from ._neighbors import KNeighborsTransformer, NearestNeighbors

__version__: str = lib.fb_version().decode()

__all__ = [
    "HDBSCAN",
    "KNNClassifier",
    "KNeighborsTransformer",
    "NearestNeighbors",
    "OPFClassifier",
    "OPFClustering",
    "UnavailableError",
    "linkage",
    "load",
]
