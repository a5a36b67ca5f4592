"""forestbench.h, declared for ctypes, which releases the GIL around every call."""

import ctypes as c
import os
from importlib.resources import files
from typing import Any

# The variable lets the tests use a build folder's library.
lib = c.CDLL(os.environ.get("FORESTBENCH_LIBRARY") or str(files(__package__) / "libforestbench.so"))

COPY_ROWS, BORROW_ROWS = 0, 1


class UnavailableError(RuntimeError):
    """This build or this machine lacks what the method needs, such as a GPU."""


# By fb_status.
EXCEPTIONS: dict[int, type[BaseException]] = {
    1: ValueError,
    2: UnavailableError,
    3: MemoryError,
    4: OSError,
    6: KeyboardInterrupt,
}


class Error(c.Structure):
    _fields_ = [("status", c.c_int), ("message", c.c_char * 1024)]

    def exception(self) -> BaseException:
        return EXCEPTIONS.get(self.status, RuntimeError)(self.message.decode(errors="replace"))


class Matrix(c.Structure):
    _fields_ = [("values", c.c_void_p), ("rows", c.c_size_t), ("features", c.c_size_t)]


class Training(c.Structure):
    _fields_ = [
        ("rows", Matrix),
        ("labels", c.c_void_p),
        ("keeping", c.c_int),
        ("class_names", c.POINTER(c.c_char_p)),
        ("feature_names", c.POINTER(c.c_char_p)),
        ("evaluation", Matrix),
        ("evaluation_labels", c.c_void_p),
        ("unlabelled", Matrix),
    ]


class Answers(c.Structure):
    _fields_ = [(name, c.c_void_p) for name in ("labels", "classes", "scores", "costs", "margins")]


class ModelInfo(c.Structure):
    _fields_ = [
        ("method", c.c_char_p),
        ("params", c.c_char * 512),
        ("rows", Matrix),
        ("classes", c.c_size_t),
        ("labels", c.POINTER(c.c_int32)),
        ("row_classes", c.POINTER(c.c_int32)),
        ("strengths", c.POINTER(c.c_float)),
        ("chosen_k", c.c_size_t),
        ("warning", c.c_char_p),
    ]


def declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(lib, name)
    function.restype, function.argtypes = result, arguments


text, pointer, size, status = c.c_char_p, c.c_void_p, c.c_size_t, c.c_int
CONTEXT_AND_ERROR = (pointer, pointer)

declare("fb_version", text)
declare("fb_context_new", pointer)
declare("fb_context_set_progress", None, pointer, pointer, pointer)
declare("fb_context_set_gpu", None, pointer, size, pointer)
declare("fb_context_free", None, pointer)
declare("fb_start", status, text, *CONTEXT_AND_ERROR)
declare("fb_fit", status, text, text, pointer, pointer, *CONTEXT_AND_ERROR)
declare("fb_classify", status, pointer, Matrix, pointer, *CONTEXT_AND_ERROR)
declare("fb_knn_build", status, text, text, Matrix, c.c_int, pointer, *CONTEXT_AND_ERROR)
declare("fb_knn_search", status, pointer, pointer, size, pointer, *CONTEXT_AND_ERROR)
declare("fb_knn_rows", Matrix, pointer)
declare("fb_knn_free", None, pointer)
declare("fb_cluster", status, text, text, Matrix, c.c_int, pointer, pointer, *CONTEXT_AND_ERROR)
declare("fb_tree", status, text, text, Matrix, pointer, pointer, *CONTEXT_AND_ERROR)
declare("fb_model_save", status, pointer, text, pointer)
declare("fb_model_to_bytes", status, pointer, pointer, pointer, pointer)
declare("fb_model_from_bytes", status, pointer, size, text, text, pointer, *CONTEXT_AND_ERROR)
declare("fb_model_describe", ModelInfo, pointer)
declare("fb_model_index", pointer, pointer)
declare("fb_model_feature_name", text, pointer, size)
declare("fb_model_label_name", text, pointer, c.c_int32)
declare("fb_model_free", None, pointer)


def check(function: Any, *arguments: Any) -> None:
    """Calls a function that takes no context, and raises its error."""
    error = Error()
    if function(*arguments, c.byref(error)):
        raise error.exception()
