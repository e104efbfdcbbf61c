"""A bare wave: code that runs with no kernel descriptor, on registers that are arrays."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _core, _options
from ._errors import InputError
from ._load import compile
from ._module import Module
from ._options import Settings
from ._report import Report, conclude
from ._shader import Shader

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray


def _integers_to_bytes(values: "NDArray[Any]", width: int) -> bytes:
    numbers = [int(value) for value in values.flat]
    for number in numbers:
        if not -(1 << 8 * width - 1) <= number < 1 << 8 * width:
            raise ValueError(f"{number} does not fit in {8 * width} bits")
    return b"".join((number % (1 << 8 * width)).to_bytes(width, "little") for number in numbers)


def _to_bytes(values: "NDArray[Any]", width: int) -> bytes:
    """Gives each value `width` bytes. A float64, which is what Python's floats are, becomes an f32 in one dword."""
    import numpy as np

    if values.dtype.kind in "biu" or all(isinstance(value, int) for value in values.flat):
        return _integers_to_bytes(values, width)
    if values.dtype.kind in "OSUMm" or not values.dtype.isnative:
        raise ValueError(f"it takes numbers, not {values.dtype}")
    if values.dtype == np.float64 and width == 4:
        values = values.astype(np.float32)
    if values.itemsize != width and not values.itemsize < width == 4:
        raise ValueError(f"it takes values of {8 * width} bits, not {values.dtype}")
    content = values.tobytes()
    return b"".join(
        content[at : at + values.itemsize].ljust(width, b"\0") for at in range(0, len(content), values.itemsize)
    )


def _lanes_to_bytes(value: "ArrayLike", lanes: int, dwords: int) -> bytes:
    import numpy as np

    values = np.asarray(value)
    if isinstance(value, list | tuple) and all(isinstance(item, int) for item in value):
        values = np.array(value, object)  # NumPy would make floats of -1 and 2**63 together
    if lanes == 1:
        values = values[np.newaxis]
    elif values.ndim == 0:
        values = values.repeat(lanes)
    if values.ndim > 2 or len(values) > lanes or values.shape[1:] not in ((), (dwords,)):
        shapes = f"up to {lanes} values, or rows of {dwords}" if lanes > 1 else f"one value, or {dwords} dwords"
        raise ValueError(f"it takes {shapes}, not an array of shape {np.shape(value)}")
    return _to_bytes(values, 4 if values.ndim == 2 else 4 * dwords)


class Wave:
    """64 lanes that run assembly text, or a module's code, from its start or as a call of `function`.

    `wave["v0"]` reads and writes registers by their names in assembly. `mode` has the keys of a test file's `mode`.
    """

    def __init__(
        self,
        code: str | Module,
        *,
        function: str | None = None,
        mode: Mapping[str, object] | None = None,
        **options: Any,
    ) -> None:
        if isinstance(code, Shader):
            raise InputError("a bare wave cannot run GLSL or SPIR-V; gcnsim.shade runs one stage")
        self._module = code.copy(**options) if isinstance(code, Module) else compile(code, "asm", **options)
        self._simulator, self._settings = self._module._simulator, self._module._settings
        self._loans: list[object] = []
        self.target = self._module.target
        keywords: dict[str, object] = {"function": function, "mode": mode}
        _core.create_wave(self._simulator, self._settings.handle, self._module._code, keywords)

    def __getitem__(self, register: str) -> Any:
        """A read-only copy: uint32 for a register and uint64 for a pair, by lane for VGPRs. More make a last axis."""
        import numpy as np

        content, lanes = _core.access_register(self._simulator, register)
        values = np.frombuffer(content, np.uint64 if len(content) == 8 * lanes else np.uint32).reshape(lanes, -1)
        values = values[:, 0] if values.shape[1] == 1 else values
        return values if lanes > 1 else values[0]

    def __setitem__(self, register: str, value: "ArrayLike") -> None:
        """One number goes to all lanes, and an array to the first. An int is raw bits; write 1.0 for the float."""
        content, lanes = _core.access_register(self._simulator, register)
        try:
            content = _lanes_to_bytes(value, lanes, len(content) // lanes // 4)
        except ValueError as cause:
            raise InputError(f"{register}: {cause}") from None
        _core.access_register(self._simulator, register, content)

    def map(self, array: object, name: str = "memory") -> int:
        """Lets the wave use an array in place, and returns the address to put in its registers."""
        address, loan = _core.map_for_wave(self._simulator, array, name)
        self._loans.append(loan)
        return address

    def variable(self, name: str, dtype: "DTypeLike" = "uint8") -> "NDArray[Any]":
        """A global variable of the wave's own copy of the code."""
        return self._module.variable(name, dtype)

    def read_lds(self, count: int, dtype: "DTypeLike" = "uint32", offset: int = 0) -> "NDArray[Any]":
        import numpy as np

        return np.frombuffer(_core.read_lds(self._simulator, offset, count * np.dtype(dtype).itemsize), dtype)

    def write_lds(self, array: "NDArray[Any]", offset: int = 0) -> None:
        _core.write_lds(self._simulator, offset, array.tobytes())

    @property
    def pc(self) -> int:
        return _core.wave_state(self._simulator)[0]

    @property
    def is_finished(self) -> bool:
        return _core.wave_state(self._simulator)[1]

    def run(self, **options: Any) -> Report:
        """Runs to the end. The report has all that the wave has done so far.

        It takes the options `max_steps`, `profile` and those of a trace.
        """
        __tracebackhide__ = True
        _options.check_names(options, ("max_steps", "profile", "trace", "trace_group", "trace_from", "trace_limit"))
        settings = Settings(self._module._options, options) if options else self._settings
        outcome = _core.run_wave(self._simulator, settings.handle, self._module._code, False)
        return conclude(Report, outcome, settings.trace)

    def step(self) -> Report:
        """Runs one instruction, which is neither traced nor profiled."""
        __tracebackhide__ = True
        return conclude(Report, _core.run_wave(self._simulator, self._settings.handle, self._module._code, True), None)
