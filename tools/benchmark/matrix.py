#!/usr/bin/python3 -B
"""Time MFMA matrix products beside OpenBLAS's SGEMM, each on one thread, and check every answer.

It needs OpenBLAS, which Debian has in libopenblas0-serial. GCNSIM names another program than build/gcnsim.
"""

import argparse
import ctypes
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from launch import Array, Launch, compile_for, run_simulated

ROW_MAJOR, AS_IT_IS = 101, 111  # CBLAS's constants
# For each kind of kernel in gemm.cl: the side of a workgroup's part of C, and its work-items.
TILINGS = {"tiled": (128, 256), "plain": (32, 64)}
FP8_BIASES = {"gfx942": 8, "gfx950": 7}
# Relative to the largest result. gfx950 cuts fp8 products to 13 fraction bits.
TOLERANCES = {"f16": 1e-4, "f32": 1e-4, "fp8": 1e-3}


def to_fp8(values: Array, bias: int) -> tuple[Array, Array]:
    """The codes of the nearest fp8 numbers, and those numbers."""
    exponent, fraction = np.divmod(np.arange(127), 8)
    numbers = np.ldexp(fraction / 8 + (exponent > 0), np.maximum(exponent, 1) - bias)
    codes = np.searchsorted((numbers[:-1] + numbers[1:]) / 2, np.abs(values))
    is_negative = (values < 0) & (codes > 0)
    return (codes + 128 * is_negative).astype(np.uint8), np.copysign(numbers[codes], values)


def factors_by_format(values: Array, target: str) -> dict[str, tuple[Array, Array]]:
    """For each format that the target multiplies: the values as a kernel takes them, and as numbers."""
    halves, singles = values.astype(np.float16), values.astype(np.float32)
    formats: dict[str, tuple[Array, Array]] = {"f16": (halves, halves), "f32": (singles, singles)}
    if target in FP8_BIASES:
        formats["fp8"] = to_fp8(values, FP8_BIASES[target])
    return formats


def run_sgemm(blas: ctypes.CDLL, a: Array, b: Array) -> tuple[Array, float]:
    """The product and its time."""
    a, b = a.astype(np.float32), b.astype(np.float32)
    c, side = np.ones_like(a), len(a)
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    start = time.perf_counter()
    blas.cblas_sgemm(
        ROW_MAJOR, AS_IT_IS, AS_IT_IS, side, side, side, one, a.ctypes, side, b.ctypes, side, zero, c.ctypes, side
    )
    return c, time.perf_counter() - start


def measure(blas: ctypes.CDLL, launch: Launch, numbers: Array, code: Path, repeats: int) -> None:
    native = simulated = float("inf")
    for _ in range(repeats):
        want, seconds = run_sgemm(blas, numbers[0], numbers[1])
        got, report = run_simulated(launch, code, code.parent, "--kernel", launch.name, "--threads", "1", "--no-check")
        if not launch.agree(got, want):
            sys.exit(f"{launch.name}: gcnsim's answer differs from OpenBLAS's")
        native, simulated = min(native, seconds), min(simulated, report["seconds"])
    print(f"{launch.name:<12}{native:>11.4f}{simulated:>10.4f}{simulated / native:>8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="gfx942")
    parser.add_argument("--side", type=int, default=1024, help="of the matrices, a multiple of 128")
    parser.add_argument("--repeats", type=int, default=5, help="the best of this many runs counts")
    options = parser.parse_args()
    blas = ctypes.CDLL("libopenblas.so.0")
    blas.openblas_set_num_threads(1)
    side = options.side
    factors = np.random.default_rng(1).standard_normal((2, side, side))

    blas.openblas_get_corename.restype = ctypes.c_char_p
    print(f"OpenBLAS uses its code for {blas.openblas_get_corename().decode()}; OPENBLAS_CORETYPE chooses another.")
    print(f"{'kernel':<12}{'OpenBLAS s':>11}{'gcnsim s':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        code = compile_for(options.target, "gemm", Path(folder))
        for kind, (part, items) in TILINGS.items():
            for name, (data, numbers) in factors_by_format(factors, options.target).items():
                args = [*data, np.zeros((side, side), np.float32), np.uint32(side)]
                grid = (side // part * items, side // part)
                launch = Launch(f"{kind}_{name}", grid, (items, 1), args, 2, TOLERANCES[name])
                measure(blas, launch, numbers, code, options.repeats)


if __name__ == "__main__":
    main()
