"""Arrays on the host or on a GPU, as the library reads and writes them."""

import sys
from typing import Any

import numpy as np

from ._dlpack import Export, gpu_of
from ._library import Matrix

# A NumPy array, or one of PyTorch or CuPy on a GPU.
Array = Any

DEFAULT_STREAM = 1  # to CUDA and to DLPack alike


class Place:
    """Where a call's rows are, and so where its results go. This one is the host."""

    gpu: int | None = None

    def stream(self) -> int | None:
        return None

    def as_float32(self, array: Array) -> Array:
        return np.require(array, np.float32, "CAE")

    def locate(self, array: Array) -> tuple[int, object]:
        """The address of contiguous float32 values, and what keeps them there."""
        return array.ctypes.data, array

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def address(self, result: Array) -> int:
        return result.ctypes.data

    def cast(self, result: Array, dtype: str) -> Array:
        return result.astype(dtype)

    def reinterpret(self, result: Array, dtype: str) -> Array:
        return result.view(dtype)

    def from_host(self, array: np.ndarray) -> Array:
        return array

    def to_host(self, array: Array) -> Array:
        return array


class Gpu(Place):
    """For any library that speaks DLPack. Results go to the host."""

    def __init__(self, gpu: int) -> None:
        self.gpu = gpu

    def stream(self) -> int:
        return DEFAULT_STREAM

    def as_float32(self, array: Array) -> Array:
        return array

    def locate(self, array: Array) -> tuple[int, object]:
        export = Export(array, self.stream())
        if not (export.is_float32 and export.is_contiguous):
            raise TypeError(f"a {type(array).__name__} on the GPU must be float32, in row order")
        return export.address, export

    def to_host(self, array: Array) -> Array:
        return array if isinstance(array, np.ndarray) else np.from_dlpack(array, device="cpu")


class Torch(Gpu):
    def __init__(self, gpu: int) -> None:
        super().__init__(gpu)
        self.torch = sys.modules["torch"]

    def stream(self) -> int:
        return self.torch.cuda.current_stream(self.gpu).cuda_stream or DEFAULT_STREAM

    def as_float32(self, array: Array) -> Array:
        return array.detach().to(self.torch.float32).contiguous()

    def locate(self, array: Array) -> tuple[int, object]:
        with self.torch.cuda.device(self.gpu):
            return super().locate(array)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=f"cuda:{self.gpu}")

    def address(self, result: Array) -> int:
        return result.data_ptr()

    def cast(self, result: Array, dtype: str) -> Array:
        return result.to(getattr(self.torch, dtype))

    def reinterpret(self, result: Array, dtype: str) -> Array:
        return result.view(getattr(self.torch, dtype))

    def from_host(self, array: np.ndarray) -> Array:
        return self.torch.tensor(array, device=f"cuda:{self.gpu}")

    def to_host(self, array: Array) -> Array:
        return array.detach().cpu().numpy()


class CuPy(Gpu):
    """As everywhere in CuPy, the array's device must be the current one."""

    def __init__(self, gpu: int) -> None:
        super().__init__(gpu)
        self.cupy = sys.modules["cupy"]

    def stream(self) -> int:
        return self.cupy.cuda.get_current_stream(self.gpu).ptr or DEFAULT_STREAM

    def as_float32(self, array: Array) -> Array:
        return self.cupy.ascontiguousarray(array, "float32")

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.cupy.empty(shape, dtype)

    def address(self, result: Array) -> int:
        return result.data.ptr

    def from_host(self, array: np.ndarray) -> Array:
        return self.cupy.asarray(array)

    def to_host(self, array: Array) -> Array:
        return array.get()


HOST = Place()
LIBRARIES = [("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy)]


def place_of(array: Any) -> Place:
    gpu = None if isinstance(array, np.ndarray) else gpu_of(array)
    if gpu is None:
        return HOST
    for module, array_type, place in LIBRARIES:
        if isinstance(array, getattr(sys.modules.get(module), array_type, ())):
            return place(gpu)
    return Gpu(gpu)


def to_host(array: Any) -> Any:
    return place_of(array).to_host(array)


class Rows:
    """A matrix for the library. A contiguous float32 array is used as it is."""

    def __init__(self, array: Array, place: Place = HOST) -> None:
        self.array, self.place = place.as_float32(array), place
        self.count, self.features = self.array.shape
        address, self.keeper = place.locate(self.array)
        self.matrix = Matrix(address, self.count, self.features)

    def on_host(self) -> "Rows":
        return self if self.place is HOST else Rows(self.place.to_host(self.array))

    def split(self, marked: np.ndarray) -> tuple["Rows", "Rows"]:
        """The rows that are not marked, and those that are."""
        array = self.on_host().array
        return Rows(array[~marked]), Rows(array[marked])

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.on_host().array,)
