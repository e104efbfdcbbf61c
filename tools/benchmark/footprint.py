#!/usr/bin/python3 -B
"""Measure what gcnsim costs beyond the kernel's own work: its start-up time, and its memory on a large grid.

GCNSIM names another program than build/gcnsim.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from launch import compile_for, run_command

MIB = 1 << 20


def run_quietly(command: list[str]) -> tuple[float, int]:
    """The wall time in seconds and the peak resident memory in bytes."""
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=silence), 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return seconds, usage.ru_maxrss * 1024


def measure_start_up(saxpy: Path, repeats: int) -> None:
    commands = (["/bin/true"], run_command(saxpy, "--grid", "64"))
    # The two take turns, so that a change in the machine's load falls on both.
    rounds = [[run_quietly(command)[0] for command in commands] for _ in range(repeats)]
    nothing, small_run = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"64 lanes: {small_run * 1e3:.2f} ms, /bin/true: {nothing * 1e3:.2f} ms, ratio {small_run / nothing:.1f}")


def measure_memory(saxpy: Path, folder: Path) -> None:
    items = 1 << 26
    given = ["--arg", f"iota:f32:{items}", "--arg", f"zeros:f32:{items}", "--save", f"1={folder}/y.npy"]
    from_file = ["--arg", f"@{folder}/y.npy", "--arg", f"@{folder}/y.npy"]
    cases: dict[str, list[str]] = {"default arguments": [], "generated and saved": given, "read from files": from_file}
    for name, flags in cases.items():
        peak = run_quietly(run_command(saxpy, "--grid", str(items), "--no-check", *flags))[1]
        buffers = 2 * 4 * items
        print(f"2^26 work-items, {name}: {buffers // MIB} MiB of buffers + {(peak - buffers) / MIB:.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=300, help="the median of this many starts counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        saxpy = compile_for("gfx900", "saxpy", Path(folder))
        measure_start_up(saxpy, options.repeats)
        measure_memory(saxpy, Path(folder))


if __name__ == "__main__":
    main()
