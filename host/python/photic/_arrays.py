"""Callers' arrays, checked for their shape and described to C without a copy where possible."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import CData, Error, ffi, lib

Array: TypeAlias = NDArray[Any]

# The types that C reads as they are.
TYPES = {
    np.dtype(name): getattr(lib, f"PHOTIC_{name.upper()}")
    for name in ("float64", "float32", "uint8", "uint16", "uint32", "uint64", "int32", "int64")
}
POINTER = ffi.typeof("void *")
DTYPES = {code: dtype for dtype, code in TYPES.items()}


def numbers(value: object, name: str) -> Array:
    """An array in one of TYPES."""
    try:
        if type(value) is not np.ndarray and hasattr(value, "detach"):
            # NumPy refuses a tensor that has a gradient, or that is of bfloat16.
            tensor = value.detach()
            value = tensor.float() if "bfloat" in str(tensor.dtype) else tensor
        array = np.asarray(value)
        if array.dtype == object and hasattr(value, "__dlpack__") and not array.shape:
            array = np.from_dlpack(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as reason:
        raise Error(f"{name}: {reason}") from None
    if array.dtype in TYPES:
        return array
    if array.dtype.kind not in "fiub":
        raise Error(f"{name}: expected numbers, not {value!r:.60}")
    native = array.dtype.newbyteorder("=")
    whole = array.dtype.kind in "iu"
    return array.astype(native if native in TYPES else np.int64 if whole else np.float64)


def wrong_shape(name: str, expected: str, array: Array) -> Error:
    return Error(f"{name}: expected the shape {expected}, not {array.shape}")


def rows(value: ArrayLike, name: str, width: int) -> Array:
    """Any shape (..., width) as (N, width)."""
    array = numbers(value, name)
    if array.shape[-1:] != (width,) and array.shape != (0,):
        raise wrong_shape(name, f"(N, {width})", array)
    return array.reshape(-1, width)


def spread(array: Array, name: str, shape: tuple[int, ...]) -> Array:
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise wrong_shape(name, f"{shape}, or one value for all", array) from None


def colors(value: ArrayLike, count: int) -> Array:
    array = numbers(value, "colors")
    if array.dtype.kind != "f" and array.dtype not in (np.uint8, np.uint16):
        if array.size and array.max() > 1:
            raise Error("colors: expected floats from 0 to 1; give 0 to 255 as an array of uint8")
        array = array.astype(np.float32)
    if array.ndim and array.shape[-1] not in (3, 4):
        raise wrong_shape("colors", f"({count}, 3)", array)
    return spread(array[..., :3].reshape(-1, 3) if array.ndim else array, "colors", (count, 3))


def exactly(value: ArrayLike, name: str, shape: tuple[int, ...]) -> Array:
    """Packed doubles."""
    array = numbers(value, name)
    if array.shape != shape:
        raise wrong_shape(name, str(shape), array)
    return np.require(array, np.float64, ["C", "A"])


def number(value: ArrayLike, name: str) -> float:
    return value if type(value) is float else float(exactly(value, name, ()))


def pose(value: ArrayLike | None) -> CData:
    return (
        ffi.NULL if value is None else ffi.from_buffer("double[]", exactly(value, "pose", (4, 4)))
    )


def address(array: Array) -> CData:
    """The caller keeps the array alive."""
    is_packed = array.flags.c_contiguous  # the quicker way needs that
    return ffi.cast(POINTER, ffi.from_buffer(array) if is_packed else array.ctypes.data)


def describe(array: Array, description: CData) -> Array:
    """Fills in a photic_array for two axes. The caller keeps the result alive."""
    if array.strides[1] == 0 and array.shape[1] > 1:  # in C, a step of 0 stands for no gaps
        array = array.copy()
    description.repeats = len(array) == 1 or array.strides[0] == 0
    description.data = address(array)
    description.type = TYPES[array.dtype]
    description.stride, description.step = array.strides
    return array


def copy_of(description: CData, count: int, width: int) -> Array:
    """The reverse of `describe`, for the arrays that a scene lends."""
    dtype = DTYPES[description.type]
    step = description.step or dtype.itemsize
    stride = description.stride or width * step
    size = (count - 1) * stride + (width - 1) * step + dtype.itemsize if count else 0
    memory = ffi.buffer(description.data, size)
    return np.ndarray((count, width), dtype, memory, strides=(stride, step)).copy()


def read_only(array: Array) -> Array:
    """For a copy of what C holds, so that writing to it fails and is not lost."""
    array.flags.writeable = False
    return array


def image(value: object, name: str) -> Array:
    """Height x width x 1, 3 or 4."""
    array = numbers(value, name)
    shaped = array[..., None] if array.ndim == 2 else array
    if shaped.ndim != 3 or shaped.shape[2] not in (1, 3, 4) or not shaped.size:
        raise wrong_shape(name, "(H, W), (H, W, 3) or (H, W, 4)", array)
    if max(shaped.shape) >= 2**32:
        raise Error(f"{name}: the picture is too large")
    return shaped


def path_or(value: object, pixels: Callable[[object], Array]) -> str | Array:
    """An image as its file's whole path, which outlasts a change of folder, or else as pixels."""
    return os.path.abspath(value) if isinstance(value, str | os.PathLike) else pixels(value)


def summary(image: str | Array) -> str:
    return repr(image) if isinstance(image, str) else f"<{image.shape[1]}x{image.shape[0]} pixels>"


def radii(value: ArrayLike, count: int) -> Array:
    return spread(numbers(value, "radii").reshape(-1), "radii", (count,))[:, None]


def color(value: object, name: str) -> list[float]:
    return list(map(float, spread(numbers(value, name), name, (3,))))
