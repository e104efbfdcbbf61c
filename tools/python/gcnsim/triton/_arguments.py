"""Turns the arguments of a Triton launch into the kernel's own, as the launcher of Triton's AMD back end does."""

import ctypes
import gc
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from .._errors import ArgumentError

_FLOAT_FORMATS = {"fp16": "e", "fp32": "f", "f32": "f", "fp64": "d"}
_NUMPY_TYPES = (
    "float16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
)
_DTYPES = {getattr(torch, name): name for name in _NUMPY_TYPES}


def flatten(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
    """Gives the name, type and value of each pointer and number in an argument."""
    if isinstance(kind, tuple):
        for index, (part, item) in enumerate(zip(kind, value, strict=True)):
            yield from flatten(f"{name}[{index}]", part, item)
    elif kind.startswith("tensordesc"):
        yield name, "*", value.base
        yield from ((name, "i64", size) for size in (*value.shape, *value.strides))
        yield name, "i1", value.padding == "nan"
        yield from ((name, "i32", size) for size in value.shape)
        yield from ((name, "i64", stride) for stride in value.strides)
    elif kind != "constexpr":
        yield name, kind, value


def pack_number(kind: str, value: Any) -> bytes:
    """Converts as a cast in C does. Triton truncates to bf16."""
    if kind == "bf16":
        return pack_number("fp32", value)[2:]
    if kind in _FLOAT_FORMATS:
        with np.errstate(over="ignore"):
            return bytes(np.array(value, _FLOAT_FORMATS[kind]).tobytes())
    size = max(int(kind[1:]) // 8, 1)
    return struct.pack("<Q", int(value) % 2**64)[:size]


def _storage_as_array(tensor: Any) -> Any:
    """A kernel may follow a view's strides anywhere in its storage. `Tensor.numpy` would forbid resizing that."""
    storage = tensor.untyped_storage()
    memory: Any = (ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())
    memory.owner = storage
    is_typed = tensor.dtype in _DTYPES and not (storage.nbytes() | storage.data_ptr()) % tensor.element_size()
    return np.frombuffer(memory, _DTYPES[tensor.dtype] if is_typed else "uint8")


def _has_memory(tensor: Any) -> bool:
    try:
        return bool(tensor.is_cpu and tensor.layout == torch.strided and tensor.untyped_storage().data_ptr())
    except (RuntimeError, NotImplementedError):  # A subclass may have no storage of its own.
        return False


def add_pointer(name: str, value: Any, memory: dict[str, object]) -> int:
    """Returns the address, and adds the memory behind it if that is known."""
    if value is None or isinstance(value, int):
        return value or 0
    if not hasattr(value, "data_ptr"):
        raise ArgumentError(f"{name}: a pointer must be a tensor, an address or None, not a {type(value).__name__}")
    address = int(value.data_ptr())
    tensor = value if isinstance(value, torch.Tensor) else getattr(value, "base", None)  # of triton.reinterpret
    if isinstance(tensor, torch.Tensor) and _has_memory(tensor):
        memory[name] = _storage_as_array(tensor)
    return address


def add_live_tensors(memory: dict[str, object]) -> None:
    """For a kernel that may follow addresses to tensors which are not its arguments."""
    for tensor in gc.get_objects():
        if issubclass(type(tensor), torch.Tensor) and _has_memory(tensor):
            address = tensor.untyped_storage().data_ptr()
            dtype = str(tensor.dtype).removeprefix("torch.")
            memory.setdefault(f"{dtype} tensor at {address:#x}", _storage_as_array(tensor))
