"""Turns an estimator's parameters into the library's method and parameter text."""

import re
from dataclasses import dataclass
from numbers import Integral

from joblib import cpu_count

from ._context import call
from ._library import lib

# Rows x rows x features above which the GPU wins, once CUDA has started and before.
WORK_FOR_STARTED_GPU, WORK_FOR_COLD_GPU = 2e9, 1e12

# By the first word of a method's name.
FAMILIES = {"opf": "opf", "knn": "knn", "rsfk": "knn"}

# Other names that scikit-learn and SciPy have for our metrics.
METRIC_ALIASES = {
    "l2": "euclidean",
    "minkowski": "euclidean",  # scikit-learn's default, whose p is 2
    "l1": "manhattan",
    "cityblock": "manhattan",
    "braycurtis": "bray-curtis",
}
NONNEGATIVE_METRICS = (
    "chi-square",
    "squared-chord",
    "squared-chi-square",
    "bray-curtis",
    "precomputed",
)

started_gpus: set[int] = set()


def metric_name(metric: str) -> str:
    return METRIC_ALIASES.get(str(metric), str(metric))


def family_of(method: str) -> str:
    return str(method).lower().split("-")[0]


def runs_on_gpu(method: str) -> bool:
    return "cuda" in method.lower()


def gpu_works(gpu: int = 0) -> bool:
    try:
        call(lib.fb_start, b"knn-cuda-fast", gpu=gpu)
    except RuntimeError:
        return False
    started_gpus.add(gpu)
    return True


def gpu_pays(rows: int, features: int) -> bool:
    least = WORK_FOR_STARTED_GPU if 0 in started_gpus else WORK_FOR_COLD_GPU
    return rows * rows * features >= least and gpu_works()


def thread_count(n_jobs: int | None) -> int:
    """As in joblib, -2 is all cores but one. The library takes 0 for all."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}")
    return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)


def word(name: str, value: object) -> str:
    if not re.fullmatch(r"[^\s,\0]+", str(value)):
        raise ValueError(f"{name} must be one word or number, not {value!r}")
    return str(value)


@dataclass(frozen=True)
class Request:
    """A method, which may be "auto", and its parameters. None leaves the library's default."""

    family: str  # "opf" or "knn"
    method: str
    params: dict[str, object]

    def text(self) -> bytes:
        pairs = (f"{key}={word(key, v)}" for key, v in self.params.items() if v is not None)
        return " ".join(pairs).encode()

    def check_family(self) -> None:
        if FAMILIES.get(family_of(self.method), self.family) != self.family:
            kind = "OPF" if self.family == "opf" else "kNN or RSFK"
            raise ValueError(f"{self.method} is no {kind} method")

    def choose(self, rows: int, features: int, gpu: int | None = None) -> str:
        if self.method != "auto":
            self.check_family()
            return word("method", self.method)
        on_gpu = gpu_pays(rows, features) if gpu is None else gpu_works(gpu)
        return f"{self.family}-cuda-fast" if on_gpu else f"{self.family}-fast"
