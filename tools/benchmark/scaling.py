#!/usr/bin/python3 -B
"""Measure how gcnsim's time changes with two threads, with ten times the grid, and with ten times the code.

GCNSIM names another program than build/gcnsim.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from launch import Launch, compile_for, run_command, run_simulated
from suite import launches
from toolchain import compile_source

TARGET = "gfx900"
COMPUTE_BOUND = ("matmul", "mandelbrot", "nbody", "hash")
Timer = Callable[[], float]


def compare(title: str, above: Timer, below: Timer, repeats: int) -> None:
    """The two take turns, so that a change in the machine's load falls on both."""
    pairs = [(above(), below()) for _ in range(repeats)]
    first, second = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
    print(f"{title:<44}{first:>9.4f} s /{second:>8.4f} s = {first / second:5.2f}", flush=True)


def dispatch_time(launch: Launch, code: Path, threads: int) -> float:
    return float(run_simulated(launch, code, code.parent, "--no-check", "--threads", str(threads))[1]["seconds"])


def process_time(code: Path, *flags: str) -> float:
    """From start to exit, so that loading and translating count."""
    start = time.perf_counter()
    subprocess.run(run_command(code, "--no-check", "--threads", "1", *flags), check=True, capture_output=True)
    return time.perf_counter() - start


def long_kernel(blocks: int, folder: Path) -> Path:
    """Code that runs once through, in blocks of five instructions."""
    block = "v_add_u32 v1, {0}, v1\n v_xor_b32 v2, v1, v0\n s_cmp_eq_u32 s0, s0\n s_cbranch_scc1 L{0}\n s_nop 0\nL{0}:"
    source = folder / f"long{blocks}.s"
    source.write_text(
        ".text\n.globl long\n.p2align 8\n.type long,@function\nlong:\n"
        + "\n".join(block.format(number) for number in range(blocks))
        + "\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel long\n"
        + ".amdhsa_next_free_vgpr 3\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n"
    )
    return compile_source(source, source.with_suffix(".hsaco"), TARGET)


def measure(folder: Path, repeats: int) -> None:
    for launch in launches():
        if launch.name in COMPUTE_BOUND:
            timer = partial(dispatch_time, launch, compile_for(TARGET, launch.name, folder))
            compare(f"{launch.name}: one thread / two", partial(timer, 1), partial(timer, 2), repeats)

    saxpy = compile_for(TARGET, "saxpy", folder)
    large, small = (partial(process_time, saxpy, "--grid", str(items)) for items in (40_000_000, 4_000_000))
    compare("saxpy: 40 million work-items / 4 million", large, small, repeats)

    long, short = (partial(process_time, long_kernel(blocks, folder), "--grid", "64") for blocks in (200_000, 20_000))
    compare("a million instructions of code / 100,000", long, short, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="the best of this many runs counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), options.repeats)


if __name__ == "__main__":
    main()
