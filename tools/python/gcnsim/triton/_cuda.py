"""Makes PyTorch's "cuda" device stand for host memory, so that scripts for a GPU run on a CPU build.

Every tensor really is a CPU tensor, and PyTorch's own code sees that. All other code is told that it is on the GPU.
A TorchFunctionMode would need no patches, but it is off in other threads and during a backward pass.
"""

import contextlib
import functools
import sys
import types
import weakref
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device

GPU = torch.device("cuda", 0)
CPU = torch.device("cpu")

# The storages that were asked for on the GPU. Moving a tensor there copies it, unless it has one of these.
_on_gpu: "weakref.WeakSet[Any]" = weakref.WeakSet()


def _caller_is_torch() -> bool:
    """Whether PyTorch itself called the function that asks."""
    return str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] == "torch"


def _kind(device: object) -> str | None:
    """Such as "cuda", for anything that names a device. A bare index means a GPU."""
    if isinstance(device, str | torch.device):
        return str(torch.device(device).type)
    return "cuda" if type(device) is int else None


def _note_on_gpu(tensor: Any) -> Any:
    if isinstance(tensor, torch.Tensor) and tensor.layout == torch.strided:
        _on_gpu.add(tensor.untyped_storage())
    return tensor


def _is_on_gpu(tensor: object) -> bool:
    return isinstance(tensor, torch.Tensor) and tensor.layout == torch.strided and tensor.untyped_storage() in _on_gpu


def _wrap_factory(factory: Callable[..., Any], may_share: bool) -> Callable[..., Any]:
    @functools.wraps(factory)
    def make(*args: Any, **keywords: Any) -> Any:
        keywords.pop("pin_memory", None)
        if _kind(keywords.get("device")) != "cuda":
            return factory(*args, **keywords)
        made = factory(*args, **{**keywords, "device": CPU})
        return _note_on_gpu(made.clone() if may_share and not _is_on_gpu(made) else made)

    return make


def _patch_factories() -> None:
    torch.utils._device._device_constructors()  # It remembers its result, which must hold the originals.
    for owner in (torch, torch.Tensor):
        for name in dir(owner):
            function = vars(torch).get(name) if owner is torch else getattr(owner, name)
            is_native = isinstance(function, types.BuiltinFunctionType | types.MethodDescriptorType)
            takes_device = is_native and ("device=" in (function.__doc__ or "") or name == "scalar_tensor")
            if takes_device and (owner is torch or name.startswith("new_")):
                setattr(owner, name, _wrap_factory(function, may_share=name in ("as_tensor", "asarray")))

    enter_device = torch.utils._device.DeviceContext.__init__
    torch.utils._device.DeviceContext.__init__ = lambda self, device: enter_device(
        self, CPU if _kind(device) == "cuda" else device
    )

    class AnyGenerator(type(torch.Generator)):  # type: ignore[misc]
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, torch._C.Generator)

        def __call__(cls, device: object = None) -> Any:
            return torch._C.Generator()

    torch.Generator = AnyGenerator("Generator", (), {})


def _patch_moves() -> None:
    """A move between host and GPU gives a copy. Without it a kernel would also change the test's reference."""
    real_to = torch.Tensor.to

    def move(tensor: Any, args: tuple[Any, ...], keywords: dict[str, Any], by_torch: bool) -> Any:
        kind = _kind(args[0] if args else keywords.get("device"))
        if kind not in ("cuda", "cpu"):
            return real_to(tensor, *args, **keywords)
        keywords.pop("device", None)
        moved = real_to(tensor, CPU, *args[1:], **keywords)
        if moved is tensor and (not _is_on_gpu(tensor) if kind == "cuda" else not by_torch):
            moved = tensor.clone()
        return _note_on_gpu(moved) if kind == "cuda" else moved

    def to(self: Any, *args: Any, **keywords: Any) -> Any:
        return move(self, args, keywords, _caller_is_torch())

    def cuda(self: Any, device: object = None, non_blocking: bool = False, **keywords: Any) -> Any:
        return move(self, (GPU,), keywords, False)

    def cpu(self: Any, **keywords: Any) -> Any:
        return move(self, (CPU,), keywords, _caller_is_torch())

    torch.Tensor.to, torch.Tensor.cuda, torch.Tensor.cpu = to, cuda, cpu
    torch.Tensor.pin_memory = lambda self, device=None: self


def _patch_attribute(name: str, value: object) -> None:
    real = getattr(torch.Tensor, name)

    def get(tensor: Any) -> Any:
        return real.__get__(tensor) if _caller_is_torch() or not tensor.is_cpu else value

    setattr(torch.Tensor, name, property(get))


class _Stream(contextlib.nullcontext[None]):
    """Launches have ended when they return, so there is nothing to wait for."""

    cuda_stream = 0
    device = GPU

    def __init__(self, *args: object, **keywords: object) -> None:
        super().__init__()

    def synchronize(self, *args: object) -> None:
        pass

    wait_stream = wait_event = synchronize

    def query(self) -> bool:
        return True


def _event_class(clock: Callable[[], float]) -> type:
    class Event(_Stream):
        def record(self, stream: object = None) -> None:
            self.count = clock()

        def wait(self, stream: object = None) -> None:
            pass

        def elapsed_time(self, end: "Event") -> float:
            return end.count - self.count or float("nan")

    return Event


def _patch_function(name: str, replacement: Callable[..., Any]) -> None:
    real = getattr(torch.cuda, name)

    @functools.wraps(real)
    def call(*args: Any, **keywords: Any) -> Any:
        return (real if _caller_is_torch() else replacement)(*args, **keywords)

    setattr(torch.cuda, name, call)


def install(properties: Callable[[], types.SimpleNamespace], clock: Callable[[], float]) -> None:
    """Patches PyTorch for the rest of the process. `clock` is what events measure."""
    _patch_factories()
    _patch_moves()
    _patch_attribute("device", GPU)
    _patch_attribute("is_cuda", True)
    functions: dict[str, Callable[..., Any]] = {
        "is_available": lambda: True,
        "is_bf16_supported": lambda including_emulation=True: True,
        "device_count": lambda: 1,
        "current_device": lambda: 0,
        "init": lambda: None,
        "set_device": lambda device: None,
        "synchronize": lambda device=None: None,
        "get_device_properties": lambda device=None: properties(),
        "get_device_name": lambda device=None: properties().name,
        "get_device_capability": lambda device=None: (properties().major, properties().minor),
        "current_stream": _Stream,
        "default_stream": _Stream,
        "stream": _Stream,
    }
    for name, replacement in functions.items():
        _patch_function(name, replacement)
    torch.cuda.device = torch.cuda.Stream = _Stream
    torch.cuda.Event = _event_class(clock)
    # Libraries tell AMD's GPUs from NVIDIA's by this.
    torch.version.hip = torch.version.hip or "6.4.0"
