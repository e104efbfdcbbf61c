"""Runs AMD GPU code on the CPU, with checks for the bugs that hardware hides.

saxpy = gcnsim.load("saxpy.cl", target="gfx942").kernel("saxpy")
report = saxpy(x, y, 2.5, 64, grid=64)
"""

from ._core import TARGETS
from ._core import VERSION as __version__
from ._errors import ArgumentError, Error, InputError, KernelError, KernelWarning, UnsupportedError
from ._image import Image
from ._load import compile, load
from ._module import Kernel, Module, Parameter, local
from ._options import configure, configured
from ._report import Finding, Report, on_report
from ._shader import Picture, ShaderReport, draw, shade
from ._trace import Trace
from ._undefined import undefined
from ._wave import Wave

__all__ = [
    "TARGETS",
    "ArgumentError",
    "Error",
    "Finding",
    "Image",
    "InputError",
    "Kernel",
    "KernelError",
    "KernelWarning",
    "Module",
    "Parameter",
    "Picture",
    "Report",
    "ShaderReport",
    "Trace",
    "UnsupportedError",
    "Wave",
    "__version__",
    "compile",
    "configure",
    "configured",
    "draw",
    "load",
    "local",
    "on_report",
    "shade",
    "undefined",
]
