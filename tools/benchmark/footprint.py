#!/usr/bin/python3 -B
"""Measure what gcnsim costs beyond the kernel's own work: its start-up time, its memory on a large grid, and the
memory that compiling hot code takes.

`tools/dev benchmark` installs what this needs. GCNSIM names another program than build/gcnsim.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from launch import MODES, compile_for, run_command
from long_kernel import HOT, long_kernel

MIB = 1 << 20


def wall_time(command: list[str]) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=silence), 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return seconds


def peak_memory(command: list[str]) -> int:
    """The peak resident size in bytes. GNU time starts the command: Python's own size would count for its child."""
    done = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"failed: {' '.join(command)}\n{done.stderr}")
    return int(done.stderr.split()[-1]) * 1024


def measure_start_up(saxpy: Path, repeats: int) -> None:
    commands = (["/bin/true"], run_command(saxpy, "--grid", "64"))
    # The two take turns, so that a change in the machine's load falls on both.
    rounds = [[wall_time(command) for command in commands] for _ in range(repeats)]
    nothing, small_run = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"64 lanes: {small_run * 1e3:.2f} ms, /bin/true: {nothing * 1e3:.2f} ms, ratio {small_run / nothing:.1f}")


def measure_memory(saxpy: Path, folder: Path) -> None:
    items = 1 << 26
    given = ["--arg", f"iota:f32:{items}", "--arg", f"zeros:f32:{items}", "--save", f"1={folder}/y.npy"]
    from_file = ["--arg", f"@{folder}/y.npy", "--arg", f"@{folder}/y.npy"]
    cases: dict[str, list[str]] = {"default arguments": [], "generated and saved": given, "read from files": from_file}
    for name, flags in cases.items():
        peak = peak_memory(run_command(saxpy, "--grid", str(items), "--no-check", *flags))
        buffers = 2 * 4 * items
        print(f"2^26 work-items, {name}: {buffers // MIB} MiB of buffers + {(peak - buffers) / MIB:.1f} MiB")


def measure_compiler(folder: Path) -> None:
    for instructions in (2_000, 20_000):
        command = run_command(long_kernel(instructions, folder), *HOT)
        for name, flags in MODES.items():
            never, hot = (peak_memory([*command, *flags, "--jit", when]) / MIB for when in ("never", "hot"))
            print(f"{instructions:,} hot instructions, {name}: {never:.1f} MiB + {hot - never:.1f} MiB for compiling")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=300, help="the median of this many starts counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        saxpy = compile_for("gfx900", "saxpy", Path(folder))
        measure_start_up(saxpy, options.repeats)
        measure_memory(saxpy, Path(folder))
        measure_compiler(Path(folder))


if __name__ == "__main__":
    main()
