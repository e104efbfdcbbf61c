"""Draws, and shaders that run alone. Their keywords are the keys of a test file's case."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _core, _options
from ._image import Image
from ._options import INPUT_OPTIONS, RUN_OPTIONS, Settings
from ._report import Report, conclude

if TYPE_CHECKING:
    from numpy.typing import NDArray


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
    exports: "Mapping[str, NDArray[Any]]"


def _with_specs(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_specs(item) for key, item in value.items()}
    return value._spec() if isinstance(value, Image) else value


def _run(
    file: str | os.PathLike[str], keywords: dict[str, Any], draws: bool
) -> tuple["_core.Outcome", Any, str | None]:
    options = {name: keywords.pop(name) for name in (INPUT_OPTIONS | RUN_OPTIONS).intersection(keywords)}
    arrays = dict(keywords.pop("memory", None) or {})
    if isinstance(keywords.get("vertex_shader"), str | os.PathLike):
        keywords["vertex_shader"] = {"file": keywords["vertex_shader"]}
    settings = Settings(options)
    keywords = _with_specs(keywords) | {"file": file}
    outcome, output = _core.run_shader(settings.handle, keywords, _options.for_input(options), arrays, draws)
    return outcome, output, settings.trace


def draw(file: str | os.PathLike[str], **keywords: Any) -> Picture:
    """Shades a rectangle or triangles with a pixel shader, as `gcnsim draw` does."""
    __tracebackhide__ = True
    import numpy as np

    outcome, output, trace = _run(file, keywords, True)
    picture = conclude(Picture, outcome, trace)
    height, width, pixels = output
    picture.pixels = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)
    return picture


def shade(file: str | os.PathLike[str], **keywords: Any) -> ShaderReport:
    """Runs one "pixel", "vertex" or "compute" `stage`, as `gcnsim run --stage` does."""
    __tracebackhide__ = True
    import numpy as np

    outcome, output, trace = _run(file, keywords, False)
    report = conclude(ShaderReport, outcome, trace)
    masked: Any = np.ma.masked_array
    report.exports = {
        target: masked(
            np.frombuffer(values, np.float32).reshape(-1, 4),
            np.frombuffer(channels, np.uint8)[:, np.newaxis] & (1 << np.arange(4)) == 0,
        )
        for target, values, channels in output
    }
    return report
