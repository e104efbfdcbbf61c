#!/usr/bin/python3 -B
"""Time gcnsim beside PoCL, which compiles the same OpenCL C to host code, and check every answer.

The last line is the geometric mean of gcnsim's dispatch time over PoCL's kernel time, with the checks and without.
`tools/dev test` installs what this needs. GCNSIM names another program than build/gcnsim.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from launch import Array, Launch, compile_for, run_native, run_simulated
from suite import add_launch_options, chosen_launches


def simulated_time(launch: Launch, want: Array, code: Path, repeats: int, *flags: str) -> float:
    best = float("inf")
    for _ in range(repeats):
        got, report = run_simulated(launch, code, code.parent, *flags)
        if not launch.agree(got, want):
            sys.exit(f"{launch.name}: gcnsim's answer differs from PoCL's")
        best = min(best, report["seconds"])
    return best


def measure(launch: Launch, options: argparse.Namespace, folder: Path) -> tuple[float, float]:
    """Prints one row, and returns its ratios: that of a default run, and that with --no-check."""
    want, native = run_native(launch, options.repeats)
    code = compile_for(options.target, launch.name, folder)
    flags = ["--threads", options.threads, *options.flag]
    default = simulated_time(launch, want, code, options.repeats, *flags) / native
    unchecked = simulated_time(launch, want, code, options.repeats, *flags, "--no-check") / native
    print(f"{launch.name:<12}{native:>9.4f}{default:>10.2f}{unchecked:>12.2f}", flush=True)
    return default, unchecked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_launch_options(parser)
    options = parser.parse_args()
    os.environ["POCL_MAX_PTHREAD_COUNT"] = options.threads

    chosen = chosen_launches(parser, options)
    print(f"{'kernel':<12}{'PoCL s':>9}{'default':>10}{'--no-check':>12}")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [measure(launch, options, Path(folder)) for launch in chosen]
    default, unchecked = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"gcnsim time / PoCL time, geometric mean: {default:.2f} by default, {unchecked:.2f} with --no-check")


if __name__ == "__main__":
    main()
