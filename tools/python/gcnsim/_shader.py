"""Draws, shaders that run alone, and modules in GLSL or SPIR-V.

The keywords of a run are the keys of a test file's case.
"""

import copy
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _core, _options
from ._errors import InputError
from ._image import Image
from ._module import Kernel, Module
from ._options import INPUT_OPTIONS, RUN_OPTIONS, Settings
from ._report import Report, conclude

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


class Picture(Report):
    """The report of a draw. NumPy and Pillow take it as its `pixels`."""

    pixels: "NDArray[Any]"  # uint8, as rows from the top, columns, and red, green, blue and alpha

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return dict(self.pixels.__array_interface__, data=self.pixels.data)

    def __getitem__(self, index: Any) -> Any:
        return self.pixels[index]


class ShaderReport(Report):
    """The report of a shader that ran alone."""

    # For each target, such as "mrt0" or "pos0": four float32 for each lane, masked where it exported nothing.
    # The outputs of GLSL and SPIR-V are here by their names too.
    exports: "Mapping[str, NDArray[Any]]"


class Shader(Module):
    """GLSL or SPIR-V. The driver compiles it for each run, since its code depends on the arguments."""

    def __init__(self, file: str | os.PathLike[str], options: Mapping[str, Any]) -> None:
        self._file, self._options = os.path.abspath(file), options
        self._shaders, self.target = _core.open_shader(self._file, _options.for_input(options))
        Settings(options)  # A mistake in them should show here.

    @classmethod
    def from_content(cls, content: bytes, ending: str, options: Mapping[str, Any]) -> "Shader":
        """glslang needs a file, which lasts as long as the shader and its copies."""
        folder = tempfile.mkdtemp(prefix="gcnsim-")
        try:
            with open(os.path.join(folder, f"source.{ending}"), "wb") as file:
                file.write(content)
            shader = cls(file.name, options)
        except BaseException:
            shutil.rmtree(folder)
            raise
        weakref.finalize(shader, shutil.rmtree, folder, ignore_errors=True)
        return shader

    def __repr__(self) -> str:
        return f"<Module for {self.target}: {self._file}>"

    @property
    def kernel_names(self) -> list[str]:
        return ["main"]

    def kernel(self, name: str | None = None) -> Kernel:
        return _ComputeShader(self, name)

    def variable(self, name: str, dtype: "DTypeLike" = "uint8") -> "NDArray[Any]":
        raise InputError("a shader keeps no variables between runs; its buffers are arguments")

    def copy(self, **options: Any) -> "Shader":
        _options.check_names(options, RUN_OPTIONS)
        other = copy.copy(self)
        other._options = _options.merge(self._options, options)
        vars(other)["_original"] = self
        return other


class _ComputeShader(Kernel):
    def __init__(self, shader: Shader, name: str | None) -> None:
        self.module, self._entry = shader, name
        self.name = self.symbol = name or "main"

    def __repr__(self) -> str:
        return f"<Kernel {self.name} of {self.module!r}>"

    def __call__(self, /, *arguments: object, **named: Any) -> Report:
        __tracebackhide__ = True
        own = RUN_OPTIONS | {"grid", "groups", "block", "memory", "robust"}
        keywords = {name: named.pop(name) for name in own.intersection(named)}
        if keywords.get("grid") is None and keywords.get("groups") is None:
            raise InputError("the launch needs a size: give grid, in work-items, or groups")
        given = {str(index): argument for index, argument in enumerate(arguments)} | named
        return shade(self.module, function=self._entry, args=given, **keywords)


Source = str | os.PathLike[str] | Module


def _is_array(value: object) -> bool:
    if isinstance(value, bytes | bytearray | memoryview):
        return True
    is_number = getattr(value, "ndim", None) == 0 and getattr(getattr(value, "dtype", None), "kind", "") != "V"
    return not is_number and (hasattr(value, "__dlpack__") or hasattr(value, "__array_interface__"))


def _convert(value: Any, name: str, arrays: dict[str, Any] | None) -> Any:
    """An image becomes its SPEC. Within `args`, an array goes to `arrays`, and is replaced by its name there."""
    if isinstance(value, Image):
        return value._spec()
    if isinstance(value, Mapping):
        return {key: _convert(item, str(key), arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_convert(item, name, arrays) if isinstance(item, Image | Mapping) else item for item in value]
    if arrays is None or not _is_array(value):
        return value
    name = f"arg{name}" if name.isdigit() else re.sub(r"\W", "_", name)
    while name in arrays:
        name += "_"
    arrays[name] = value
    return name


def _convert_stage(keywords: Mapping[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    stage = {key: _convert(value, key, None) for key, value in keywords.items() if key not in ("args", "vertex_shader")}
    given = keywords.get("args")
    if isinstance(given, list | tuple):
        given = {str(index): value for index, value in enumerate(given)}
    if given:
        # As a list of pairs, names that differ only in letter case stay apart.
        stage["args"] = [{name: _convert(value, name, arrays)} for name, value in given.items() if value is not None]
    vertex = keywords.get("vertex_shader")
    if vertex is not None:
        stage["vertex_shader"] = _convert_stage(vertex if isinstance(vertex, Mapping) else {"file": vertex}, arrays)
    if isinstance(stage.get("file"), Module):
        if not isinstance(stage["file"], Shader):
            raise InputError("give a shader in machine code by the name of its file")
        stage["file"] = stage["file"]._file
    return stage


def _run(source: Source, keywords: dict[str, Any], draws: bool) -> tuple["_core.Outcome", Any, str | None]:
    options = {name: keywords.pop(name) for name in (INPUT_OPTIONS | RUN_OPTIONS).intersection(keywords)}
    memory = dict(keywords.pop("memory", None) or {})
    arrays = dict.fromkeys(memory)  # so that no argument takes one of these names
    stage = _convert_stage(keywords | {"file": source}, arrays)
    if isinstance(source, Shader):
        _options.check_names(options, RUN_OPTIONS)
        shaders, settings = source._shaders, Settings(source._options, options)
    else:
        shaders, settings = _core.open_shader(None, _options.for_input(options))[0], Settings(options)
    arrays = {name: array for name, array in arrays.items() if name not in memory}
    outcome, output = _core.run_shader(settings.handle, stage, shaders, memory, arrays, draws)
    return outcome, output, settings.trace


def draw(file: Source, **keywords: Any) -> Picture:
    """Shades a rectangle or triangles with a pixel shader, as `gcnsim draw` does."""
    __tracebackhide__ = True
    import numpy as np

    outcome, output, trace = _run(file, keywords, True)
    picture = conclude(Picture, outcome, trace)
    height, width, pixels = output
    picture.pixels = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)
    return picture


def shade(file: Source, **keywords: Any) -> ShaderReport:
    """Runs one "pixel", "vertex" or "compute" `stage`, as `gcnsim run --stage` does."""
    __tracebackhide__ = True
    import numpy as np

    outcome, output, trace = _run(file, keywords, False)
    report = conclude(ShaderReport, outcome, trace)
    masked: Any = np.ma.masked_array
    targets, outputs = output
    exports = {
        target: masked(
            np.frombuffer(values, np.float32).reshape(-1, 4),
            np.frombuffer(channels, np.uint8)[:, np.newaxis] & (1 << np.arange(4)) == 0,
        )
        for target, values, channels in targets
    }
    report.exports = exports | {
        name: exports[target][:, first : first + count].view(dtype)
        for name, target, first, count, dtype in outputs
        if target in exports
    }
    return report
