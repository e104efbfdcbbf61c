"""OpenCL C's numeric types, and what else the oracle scripts share."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

TOOLS = Path(__file__).resolve().parents[2] / "tools"
sys.path[:0] = [str(TOOLS / "python"), str(TOOLS / "benchmark")]

from launch import Array, Launch, run_command, run_simulated  # noqa: E402
from toolchain import CLANG, GCNSIM, TARGETS, compile_source  # noqa: E402

__all__ = ["CLANG", "GCNSIM", "TARGETS", "Array", "Launch", "compile_source", "run_command", "run_simulated"]

DTYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
          "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"}  # fmt: skip
ENABLE_HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def ieee_flags(flush: bool = False) -> list[str]:
    """Makes every operation round once. `flush` is about f32 denormals, whose default differs between targets."""
    mode = "preserve-sign" if flush else "ieee"
    return ["-cl-fp32-correctly-rounded-divide-sqrt", "-ffp-contract=off", "-Xclang", f"-fdenormal-fp-math-f32={mode}"]


@dataclass(frozen=True, order=True)
class Type:
    base: str
    width: int = 1

    def __str__(self) -> str:
        return self.base + (str(self.width) if self.width > 1 else "")

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(DTYPES[self.base])

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def is_signed(self) -> bool:
        return self.dtype.kind == "i"

    @property
    def bits(self) -> int:
        return 8 * self.dtype.itemsize

    @property
    def stored_width(self) -> int:
        return 4 if self.width == 3 else self.width

    @property
    def size(self) -> int:
        return self.dtype.itemsize * self.stored_width

    @property
    def scalar(self) -> "Type":
        return Type(self.base)

    @property
    def unsigned(self) -> "Type":
        return Type({8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}[self.bits], self.width)

    @property
    def limits(self) -> tuple[int, int]:
        return int(np.iinfo(self.dtype).min), int(np.iinfo(self.dtype).max)


SCALARS = [Type(base) for base in DTYPES]
INTEGERS = [kind for kind in SCALARS if not kind.is_float]
FLOATS = [kind for kind in SCALARS if kind.is_float]
