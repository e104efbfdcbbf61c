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


def measure(blas: ctypes.CDLL, launch: Launch, code: Path, repeats: int) -> None:
    native = simulated = float("inf")
    for _ in range(repeats):
        want, seconds = run_sgemm(blas, np.asarray(launch.args[0]), np.asarray(launch.args[1]))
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

    print(f"{'kernel':<12}{'OpenBLAS s':>11}{'gcnsim s':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        code = compile_for(options.target, "gemm", Path(folder))
        for kind, (part, items) in TILINGS.items():
            for name, element in (("f16", np.float16), ("f32", np.float32)):
                args = [*factors.astype(element), np.zeros((side, side), np.float32), np.uint32(side)]
                grid = (side // part * items, side // part)
                measure(blas, Launch(f"{kind}_{name}", grid, (items, 1), args, 2, 1e-4), code, options.repeats)


if __name__ == "__main__":
    main()
