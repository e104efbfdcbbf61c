"""The driver that Triton asks for its target, and through which it loads and launches kernels."""

import functools
import os
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import triton
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.runtime.cache import get_cache_manager

from .. import _core
from .._errors import InputError, KernelError
from .._module import Kernel, Module
from . import COMPILER_FAULTS, TARGETS, _arguments, _cuda, _faults, _timing

WAVE_SIZE = 64
# Scripts size their grids by this. It is small, so that a persistent kernel loops even on a test's small input.
COMPUTE_UNITS = 8
MAX_REGISTERS = 65536  # for a workgroup, as HIP reports it

# One for all kernels, since each simulator keeps host threads of its own.
_simulator = _core.create_simulator()


def _read_ir(metadata: Any) -> str | None:
    """Gluon's kernels have no Triton IR, and nor have those that were compiled from a later stage."""
    path = get_cache_manager(metadata.hash).get_file(f"{metadata.name[:150]}.ttir")
    return Path(path).read_text(encoding="utf-8", errors="replace") if path else None


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.signature = dict(source.signature)
        self.metadata = metadata
        self.kernel: Kernel | None = None
        code = _read_ir(metadata) or ""
        # Whether the compiler chose every instruction, and whether an address may come from data.
        self.is_all_compiled = bool(code) and "tt.elementwise_inline_asm" not in code
        self.makes_pointers = not self.is_all_compiled or "tt.int_to_ptr" in code or "!tt.ptr<!tt.ptr" in code

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: object,
        loaded: Kernel,
        packed_metadata: object,
        launch_metadata: object,
        enter_hook: Callable[[object], None] | None,
        exit_hook: Callable[[object], None] | None,
        *arguments: object,
    ) -> None:
        __tracebackhide__ = True
        if enter_hook:
            enter_hook(launch_metadata)
        if x and y and z:
            self.launch(loaded, (x, y, z), arguments)
        if exit_hook:
            exit_hook(launch_metadata)

    def launch(self, loaded: Kernel, groups: tuple[int, int, int], arguments: tuple[object, ...]) -> None:
        __tracebackhide__ = True
        if not self.kernel:
            options = {"suppress": COMPILER_FAULTS} if self.is_all_compiled else {}
            self.kernel = Module(loaded.module._code, options, _simulator).kernel(loaded.symbol)
        values, memory = self.prepare(arguments)
        try:
            report = self.kernel(
                *values,
                groups=groups,
                block=self.metadata.num_warps * WAVE_SIZE,
                lds=self.metadata.shared,
                cooperative=self.metadata.launch_cooperative_grid,
                memory=memory,
            )
        except KernelError as error:
            if self.is_all_compiled:
                _faults.explain_unknown(error)
            raise
        _timing.add_instructions(report.wave_instructions)
        _faults.report_known(report)

    def prepare(self, arguments: tuple[object, ...]) -> tuple[list[object], dict[str, object]]:
        """Gives the kernel's arguments, and the memory to map at its host addresses."""
        values: list[object] = []
        memory: dict[str, object] = {}
        follows_addresses = self.makes_pointers
        for (parameter, declared), argument in zip(self.signature.items(), arguments, strict=True):
            for name, kind, value in _arguments.flatten(str(parameter), declared, argument):
                if kind.startswith("*"):
                    address = _arguments.add_pointer(name, value, memory)
                    follows_addresses |= address != 0 and name not in memory
                    values.append(f"u64:{address}")
                else:
                    values.append(_arguments.pack_number(kind, value))
        if follows_addresses:
            _arguments.add_live_tensors(memory)
        # The compiler adds two pointers, to global scratch and to the profiler's. Only the profiler uses one.
        return [*values, None, None], memory


class Driver(DriverBase):  # type: ignore[misc]
    launcher_cls = Launcher

    def __init__(self) -> None:
        self.target = TARGETS[0]
        self.utils = self

    @classmethod
    def is_active(cls) -> bool:
        return True

    def map_python_to_cpp_type(self, kind: str) -> str:
        return str(ty_to_cpp(kind))

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self.target, WAVE_SIZE)

    def get_current_device(self) -> int:
        """Triton keeps compiled kernels and limits by device, so each target counts as one."""
        return TARGETS.index(self.target)

    def set_current_device(self, device: int) -> None:
        pass

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return _cuda.GPU

    def get_device_interface(self) -> Any:
        return torch.cuda

    def get_benchmarker(self) -> Callable[..., object]:
        return _timing.count_instructions

    def get_empty_cache_for_benchmark(self) -> None:
        pass

    def clear_cache(self, cache: object) -> None:
        pass

    def get_device_properties(self, device: object = None) -> dict[str, Any]:
        _, lds_size, waves_per_unit = _core.describe_target(self.target)
        return {
            "arch": self.target,
            "warpSize": WAVE_SIZE,
            "max_shared_mem": lds_size,
            "max_num_regs": MAX_REGISTERS,
            "max_threads_per_sm": waves_per_unit * WAVE_SIZE,
            "multiprocessor_count": COMPUTE_UNITS,
            # Performance models divide by these.
            "sm_clock_rate": 1,
            "mem_clock_rate": 1,
            "mem_bus_width": 1,
        }

    def torch_properties(self) -> types.SimpleNamespace:
        properties = self.get_device_properties()
        return types.SimpleNamespace(
            name=f"gcnsim {self.target}",
            gcnArchName=self.target,
            major=int(self.target[3]),
            minor=int(self.target[4]),
            warp_size=WAVE_SIZE,
            multi_processor_count=COMPUTE_UNITS,
            max_threads_per_multi_processor=properties["max_threads_per_sm"],
            regs_per_multiprocessor=MAX_REGISTERS,
            shared_memory_per_block=properties["max_shared_mem"],
            total_memory=os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        )

    def load_binary(self, name: str, binary: bytes, shared: int, device: int) -> tuple[Module, Kernel, int, int, int]:
        module = Module(_core.open_code(name, binary, {}), {}, _simulator)
        kernel = module.kernel(name)
        return module, kernel, kernel.vector_registers, kernel.scratch_size // 4, kernel.max_block_size


@functools.cache
def _install() -> Driver:
    if triton.knobs.runtime.interpret:
        raise InputError("TRITON_INTERPRET is set, so Triton would compile nothing for gcnsim to run")
    driver = Driver()
    _cuda.install(driver.torch_properties, _timing.clock)
    _timing.install()
    # Also the default, to which `reset_active` returns.
    triton.runtime.driver._default = driver
    return driver


def activate(target: str) -> None:
    driver = _install()
    driver.target = target
    triton.runtime.driver.set_active(driver)
