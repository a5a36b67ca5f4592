"""Reads where an array's values are, through DLPack (https://dmlc.github.io/dlpack/latest/)."""

import ctypes as c
from typing import Any

CUDA, CUDA_MANAGED = 2, 13
FLOAT32 = (2, 32, 1)


class Tensor(c.Structure):
    """DLTensor, with which a DLManagedTensor starts."""

    _fields_ = [
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


open_capsule = c.PYFUNCTYPE(c.POINTER(Tensor), c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)


def gpu_of(array: Any) -> int | None:
    """The number of the CUDA device that holds the array, if one does."""
    if not hasattr(array, "__dlpack_device__"):
        return None
    kind, number = array.__dlpack_device__()
    return int(number) if kind in (CUDA, CUDA_MANAGED) else None


class Export:
    """An array's memory, which stays valid while this lives. Its writers finish before `stream`."""

    def __init__(self, array: Any, stream: int | None) -> None:
        self.capsule = array.__dlpack__(stream=stream)
        tensor = open_capsule(self.capsule, b"dltensor").contents
        self.address: int = (tensor.data or 0) + tensor.byte_offset
        self.is_float32 = (tensor.code, tensor.bits, tensor.lanes) == FLOAT32
        self.is_contiguous = True
        step = 1
        for axis in reversed(range(tensor.ndim if tensor.strides else 0)):
            self.is_contiguous &= tensor.shape[axis] <= 1 or tensor.strides[axis] == step
            step *= tensor.shape[axis]
