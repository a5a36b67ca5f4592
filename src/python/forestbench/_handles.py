"""Owners of the library's models and indexes."""

import ctypes as c
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from ._arrays import HOST, Array, Rows
from ._context import call
from ._library import BORROW_ROWS, COPY_ROWS, Answers, ModelInfo, Training, check, lib
from ._methods import FAMILIES, Request, family_of, runs_on_gpu, word

SMALL_BYTES = 8 << 20
WATCHED_VALUES = 251


class Loan:
    """Keeps rows alive for the library, and notices if the caller rewrites them wholesale."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        values = rows.array.reshape(-1) if rows.place is HOST else np.empty(0)
        # One more than a multiple of the width, so that the sample crosses the columns.
        self.sample = values[:: rows.count // WATCHED_VALUES * rows.features + 1][:WATCHED_VALUES]
        self.seen = self.sample.tobytes()

    @staticmethod
    def unless_copied(rows: Rows, copy: bool | str) -> "Loan | None":
        if copy not in (True, False, "auto"):
            raise ValueError(f'copy must be True, False or "auto", not {copy!r}')
        if copy == "auto":
            copy = rows.place is HOST and rows.array.nbytes <= SMALL_BYTES
        return None if copy else Loan(rows)

    def check(self) -> None:
        if self.sample.tobytes() != self.seen:
            raise RuntimeError(
                "the array that was passed to fit has changed since, and the estimator reads it in "
                "place; fit again, with copy=True if the array must change"
            )


def reachable(rows: Rows, method: str) -> Rows:
    """The rows, or a copy if they are on a GPU and the method is not."""
    return rows if rows.place is HOST or runs_on_gpu(method) else rows.on_host()


def c_strings(names: Sequence[str]) -> c.Array[c.c_char_p]:
    """An array that ends in NULL."""
    for name in names:
        if "\0" in name:
            raise ValueError(f"the name {name!r} holds a null byte")
    return (c.c_char_p * (len(names) + 1))(*(name.encode() for name in names))


class Handle:
    """A model or an index, with what it needs to stay valid."""

    free: Any

    def __init__(self, request: Request) -> None:
        self.request = request
        self.pointer = c.c_void_p()
        self.method = ""
        self.gpu = 0
        self.loan: Loan | None = None

    def __del__(self) -> None:
        self.free(self.pointer)

    def take(self, rows: Rows, copy: bool | str) -> Rows:
        """Settles the method and the loan, and returns the rows where that method can read them."""
        self.method = self.request.choose(rows.count, rows.features, rows.place.gpu)
        rows = self.reachable(rows)
        self.gpu = rows.place.gpu or 0
        self.loan = Loan.unless_copied(rows, copy)
        return rows

    def is_euclidean(self) -> bool:
        return str(self.request.params.get("metric")).lower() == "euclidean"

    def keeping(self) -> int:
        return BORROW_ROWS if self.loan else COPY_ROWS

    def check_rows(self) -> None:
        if self.loan:
            self.loan.check()

    def reachable(self, rows: Rows) -> Rows:
        self.check_rows()
        return reachable(rows, self.method)

    def rows_of(self, index: object) -> Rows:
        if self.loan:
            return self.loan.rows
        matrix = lib.fb_knn_rows(index)
        values = c.cast(matrix.values, c.POINTER(c.c_float))
        return Rows(np.ctypeslib.as_array(values, (matrix.rows, matrix.features)))

    def find(self, index: object, queries: Rows | None, k: int) -> tuple[Array, Array]:
        """Each query's distances, as the library measures them, and its neighbours."""
        given = queries or self.rows_of(index)
        asked = self.reachable(given)
        place = asked.place
        found = place.empty((asked.count, k, 2), "int32")
        matrix = c.byref(asked.matrix) if queries else None
        call(lib.fb_knn_search, index, matrix, k, place.address(found), place=place, gpu=self.gpu)
        if asked is not given:
            place, found = given.place, given.place.from_host(found)
        return place.reinterpret(found, "float32")[..., 1], place.cast(found[..., 0], "int64")


class Index(Handle):
    free = lib.fb_knn_free

    def __init__(self, request: Request, rows: Rows, copy: bool | str) -> None:
        super().__init__(request)
        self.other: Index | None = None
        rows = self.take(rows, copy)
        arguments = self.method.encode(), request.text(), rows.matrix, self.keeping()
        call(lib.fb_knn_build, *arguments, c.byref(self.pointer), place=rows.place)

    def __reduce__(self) -> tuple[Any, ...]:
        self.check_rows()
        return Index, (self.request, self.rows_of(self.pointer), False)

    def search(self, queries: Rows | None, k: int) -> tuple[Array, Array]:
        """An approximate index serves the k that it was built for, so another k gets a second."""
        if self.request.params.get("k", k) == k:
            return self.find(self.pointer, queries, k)
        self.check_rows()
        other = self.other
        if other is None or other.request.params["k"] != k:
            request = replace(self.request, params={**self.request.params, "k": k})
            other = self.other = Index(request, self.rows_of(self.pointer), False)
        return other.search(queries, k)


class Model(Handle):
    free = lib.fb_model_free

    def info(self) -> ModelInfo:
        return lib.fb_model_describe(self.pointer)

    def described(self) -> "Model":
        info = self.info()
        self.method = info.method.decode()
        self.count, self.features = info.rows.rows, info.rows.features
        self.labels = info.labels[: info.classes]
        if self.loan and self.loan.rows.matrix.values != info.rows.values:
            self.loan = None  # the learner made rows of its own
        return self

    @staticmethod
    def fit(
        request: Request,
        rows: Rows,
        classes: np.ndarray,
        class_names: Sequence[str],
        feature_names: Sequence[str],
        copy: bool | str,
        evaluation: tuple[Rows, np.ndarray] | None = None,
        unlabelled: Rows | None = None,
    ) -> "Model":
        model = Model(request)
        rows = model.take(rows, copy)
        classes = np.require(classes, np.int32, "C")
        data = Training(rows.matrix, classes.ctypes.data, model.keeping(), c_strings(class_names))
        if len(feature_names):
            data.feature_names = c_strings(feature_names)
        if evaluation:
            held_out, truth = evaluation[0].on_host(), np.require(evaluation[1], np.int32, "C")
            data.evaluation, data.evaluation_labels = held_out.matrix, truth.ctypes.data
        if unlabelled:
            unlabelled = unlabelled.on_host()
            data.unlabelled = unlabelled.matrix
        arguments = model.method.encode(), request.text(), c.byref(data), c.byref(model.pointer)
        call(lib.fb_fit, *arguments, place=rows.place)
        return model.described()

    @staticmethod
    def cluster(request: Request, rows: Rows, copy: bool | str) -> tuple["Model", np.ndarray]:
        model = Model(request)
        rows = model.take(rows, copy)
        clusters = np.empty(rows.count, np.int32)
        arguments = model.method.encode(), request.text(), rows.matrix, model.keeping()
        results = clusters.ctypes.data, c.byref(model.pointer)
        call(lib.fb_cluster, *arguments, *results, place=rows.place)
        return model.described(), clusters.astype(np.int64)

    @staticmethod
    def restore(contents: bytes, request: Request, method: str | None) -> "Model":
        """With no method, it predicts by the one that trained it."""
        model = Model(request)
        threads = f"threads={request.params['threads']}".encode()
        arguments = contents, len(contents), method and method.encode(), threads
        call(lib.fb_model_from_bytes, *arguments, c.byref(model.pointer))
        return model.described()

    @staticmethod
    def read(contents: bytes, method: str, threads: int) -> "Model":
        """The model in a file, whose request is made from what the file says."""
        params: dict[str, object] = {"metric": "euclidean", "threads": threads}
        named = None if method == "auto" else word("method", method)
        model = Model.restore(contents, Request("", method, params), named)
        params |= dict(pair.split("=") for pair in model.info().params.decode().split())
        family = family_of(model.method)
        model.request = Request(
            FAMILIES[family], model.method if family == "rsfk" else method, params
        )
        best = model.request.choose(model.count, model.features)
        return (
            model if named or best == model.method else Model.restore(contents, model.request, best)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        self.check_rows()
        length = c.c_size_t()
        check(lib.fb_model_to_bytes, self.pointer, None, c.byref(length))
        contents = c.create_string_buffer(length.value)
        check(lib.fb_model_to_bytes, self.pointer, contents, c.byref(length))
        return unpickle_model, (contents.raw, self.request, self.count, self.features)

    def save(self, path: str | os.PathLike[str]) -> None:
        self.check_rows()
        if b"\0" in os.fsencode(path):
            raise ValueError("the path holds a null byte")
        check(lib.fb_model_save, self.pointer, os.fsencode(path))

    def class_names(self) -> list[str]:
        names = (lib.fb_model_label_name(self.pointer, label) for label in self.labels)
        return [name.decode(errors="replace") for name in names]

    def feature_names(self) -> list[str]:
        """Empty unless every feature has a name."""
        names = (lib.fb_model_feature_name(self.pointer, f) for f in range(self.features))
        known = [name.decode(errors="replace") for name in takewhile(bool, names)]
        return known if len(known) == self.features else []

    def row_classes(self) -> np.ndarray:
        return np.ctypeslib.as_array(self.info().row_classes, (self.count,)).astype(np.int64)

    def strengths(self) -> np.ndarray:
        return np.ctypeslib.as_array(self.info().strengths, (self.count,)).astype(np.float64)

    def answer(self, field: str, queries: Rows) -> Array:
        """One field of fb_answers, where the queries are."""
        asked = self.reachable(queries)
        shape = (asked.count, len(self.labels)) if field == "scores" else (asked.count,)
        result = asked.place.empty(shape, "int32" if field == "classes" else "float32")
        answers = Answers(**{field: asked.place.address(result)})
        arguments = self.pointer, asked.matrix, c.byref(answers)
        call(lib.fb_classify, *arguments, place=asked.place, gpu=self.gpu)
        return result if asked is queries else queries.place.from_host(result)

    def search(self, queries: Rows | None, k: int) -> tuple[Array, Array]:
        return self.find(lib.fb_model_index(self.pointer), queries, k)


def unpickle_model(contents: bytes, request: Request, rows: int, features: int) -> Model:
    return Model.restore(contents, request, request.choose(rows, features))
