#!/usr/bin/python3 -B
"""Measure how gcnsim's time changes with two threads, with ten times the grid, and with ten times the code.

Each is measured without the checks and with them. GCNSIM names another program than build/gcnsim.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from launch import MODES, Launch, compile_for, run_command, run_simulated
from long_kernel import HOT, HOT_WAVES, ONCE, long_kernel
from suite import launches

TARGET = "gfx900"
COMPUTE_BOUND = ("matmul", "mandelbrot", "nbody", "hash")
Timer = Callable[[], float]


def compare(title: str, above: Timer, below: Timer, repeats: int) -> None:
    """The two take turns, so that a change in the machine's load falls on both."""
    pairs = [(above(), below()) for _ in range(repeats)]
    first, second = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
    print(f"  {title:<56}{first:>9.4f} s /{second:>8.4f} s = {first / second:5.2f}", flush=True)


def dispatch_time(launch: Launch, code: Path, *flags: str) -> float:
    return float(run_simulated(launch, code, code.parent, *flags)[1]["seconds"])


def process_time(code: Path, *flags: str) -> float:
    """From start to exit, so that loading, translating and compiling count."""
    start = time.perf_counter()
    subprocess.run(run_command(code, "--threads", "1", *flags), check=True, capture_output=True)
    return time.perf_counter() - start


def measure_threads(folder: Path, repeats: int, flags: list[str]) -> None:
    for launch in launches():
        if launch.name in COMPUTE_BOUND:
            timer = partial(dispatch_time, launch, compile_for(TARGET, launch.name, folder), *flags, "--threads")
            compare(f"{launch.name}: one thread / two", partial(timer, "1"), partial(timer, "2"), repeats)


def measure_grid(folder: Path, repeats: int, flags: list[str]) -> None:
    saxpy = compile_for(TARGET, "saxpy", folder)
    large, small = (partial(process_time, saxpy, *flags, "--grid", str(items)) for items in (40_000_000, 4_000_000))
    compare("saxpy: 40 million work-items / 4 million", large, small, repeats)


def measure_code(folder: Path, repeats: int, flags: list[str]) -> None:
    for runners, grid, size in (("one wave", ONCE, 100_000), (f"{HOT_WAVES:,} waves", HOT, 2_000)):
        long, short = (partial(process_time, long_kernel(count, folder), *flags, *grid) for count in (10 * size, size))
        compare(f"{runners}: {10 * size:,} instructions of code / {size:,}", long, short, repeats)


MEASURES = {"threads": measure_threads, "grid": measure_grid, "code": measure_code}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="the best of this many runs counts")
    parser.add_argument("--only", choices=MEASURES, help="take just this measure")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--simd=avx2")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for mode, flags in MODES.items():
            print(f"{mode}:")
            for name in [options.only] if options.only else MEASURES:
                MEASURES[name](Path(folder), options.repeats, flags + options.flag)


if __name__ == "__main__":
    main()
