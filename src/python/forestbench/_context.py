"""Lends each call a context that no other is using, and lets Ctrl-C stop it."""

import ctypes as c
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ._arrays import HOST, Place
from ._library import Error, lib

# The callback ignores the arguments of fb_progress_callback.
Progress = c.CFUNCTYPE(c.c_bool)


def watch_signals(caught: list[BaseException]) -> Iterator[bool]:
    """Python runs its signal handlers when it resumes this, and so inside the `try`.

    A function would meet their exceptions before its first statement, and ctypes would drop them.
    """
    try:
        while True:
            yield True
    except GeneratorExit:
        return
    except BaseException as exception:
        caught.append(exception)
    while True:
        yield False


class Context:
    free = lib.fb_context_free

    def __init__(self) -> None:
        self.pointer = lib.fb_context_new()
        if not self.pointer:
            raise MemoryError
        self.error = Error()
        self.caught: list[BaseException] = []
        watcher = watch_signals(self.caught)
        next(watcher)
        self.progress = Progress(watcher.__next__)

    def __del__(self) -> None:
        self.free(self.pointer)


# By GPU. A context keeps its threads and its GPU memory for the next call.
idle: dict[int, list[Context]] = defaultdict(list)


def call(function: Any, *arguments: Any, place: Place = HOST, gpu: int | None = None) -> None:
    """Calls a function that ends in a context and an error, on the stream of `place`."""
    gpu = (place.gpu or 0) if gpu is None else gpu
    if place.gpu not in (None, gpu):
        raise ValueError(f"X is on GPU {place.gpu}, but the estimator was fitted on GPU {gpu}")
    try:
        context = idle[gpu].pop()
    except IndexError:
        context = Context()
    handles_signals = threading.current_thread() is threading.main_thread()
    lib.fb_context_set_progress(
        context.pointer, context.progress if handles_signals else None, None
    )
    lib.fb_context_set_gpu(context.pointer, gpu, place.stream())
    failed = function(*arguments, context.pointer, c.byref(context.error))
    if context.caught:
        raise context.caught.pop()
    exception = context.error.exception() if failed else None
    idle[gpu].append(context)
    if exception:
        raise exception
