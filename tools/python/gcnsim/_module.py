"""Loading code, and launching its kernels."""

import ctypes
import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core, _options
from ._options import RUN_OPTIONS, Settings
from ._report import Report, conclude

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

Size = int | Sequence[int]


@dataclasses.dataclass(frozen=True)
class Parameter:
    """One of a kernel's parameters. The metadata need not have its name or its type."""

    name: str | None
    kind: str  # "value", "buffer", "local", "image", "sampler" or "other"
    type_name: str | None  # as the source spells it
    dtype: str | None  # of the value, or of what it points to
    size: int


class Module:
    """A loaded code object. Its global variables keep their values from launch to launch."""

    def __init__(
        self, code: "_core.Code", options: Mapping[str, Any], simulator: "_core.Simulator | None" = None
    ) -> None:
        self._code, self._options = code, options
        self._simulator = simulator or _core.create_simulator()
        self._settings = Settings(options)
        description = _core.describe_code(code)
        self.target: str = description["target"]
        self._kernels: list[dict[str, Any]] = description["kernels"]

    def __repr__(self) -> str:
        return f"<Module for {self.target}: {', '.join(self.kernel_names) or 'no kernels'}>"

    @property
    def kernel_names(self) -> list[str]:
        return [kernel["name"] for kernel in self._kernels]

    def kernel(self, name: str | None = None) -> "Kernel":
        """Finds a kernel by its plain or mangled name. Without a name, the module must have only one."""
        return Kernel(self, _core.find_kernel(self._code, name))

    def variable(self, name: str, dtype: "DTypeLike" = "uint8") -> "NDArray[Any]":
        """A global variable, as an array through which you can read and change it."""
        import numpy as np

        address, size = _core.find_variable(self._simulator, self._code, name)
        memory: Any = (ctypes.c_char * size).from_address(address)
        memory.owner = self
        return np.frombuffer(memory, dtype)

    def copy(self, **options: Any) -> "Module":
        """The same code with fresh variables, and perhaps other options. Nothing is compiled again."""
        _options.check_names(options, RUN_OPTIONS)
        return Module(self._code, _options.merge(self._options, options))


class Kernel:
    """Call it to launch it."""

    def __init__(self, module: Module, index: int) -> None:
        self.module, self._index = module, index
        description = module._kernels[index]
        self.name: str = description["name"]
        self.symbol: str = description["symbol"]
        self.parameters = tuple(Parameter(**parameter) for parameter in description["parameters"])
        self.lds_size: int = description["lds_size"]
        self.scratch_size: int = description["scratch_size"]
        self.vector_registers: int = description["vector_registers"]
        self.max_block_size: int = description["max_block_size"]

    def __repr__(self) -> str:
        parameters = (" ".join(filter(None, (each.type_name, each.name))) or each.kind for each in self.parameters)
        return f"<Kernel {self.name}({', '.join(parameters)})>"

    def __call__(
        self,
        /,
        *arguments: object,
        grid: Size | None = None,
        groups: Size | None = None,
        block: Size | None = None,
        offset: Size | None = None,
        lds: int | None = None,
        cooperative: bool = False,
        memory: Mapping[str, object] | None = None,
        **named: Any,
    ) -> Report:
        """Runs the kernel to its end. Arrays are changed in place, and an error raises KernelError.

        `grid` counts work-items and `groups` workgroups. `memory` has arrays that the kernel reaches through their
        host addresses. Other keywords are options for this launch, or else arguments by name.
        """
        __tracebackhide__ = True
        module = self.module
        settings = module._settings
        if named and not RUN_OPTIONS.isdisjoint(named):
            settings = Settings(module._options, {name: named.pop(name) for name in RUN_OPTIONS.intersection(named)})
        elif settings.defaults is not _options.defaults:
            settings = module._settings = Settings(module._options)
        outcome = _core.launch_kernel(
            module._simulator,
            settings.handle,
            module._code,
            self._index,
            arguments,
            named,
            grid,
            groups,
            block,
            offset,
            lds,
            cooperative,
            memory,
        )
        return conclude(Report, outcome, settings.trace)


def local(size: int) -> str:
    """The argument for a local pointer that gets this many bytes of LDS."""
    return f"local:{size}"
