#!/usr/bin/python3 -B
"""Time gcnsim beside PoCL, which compiles the same OpenCL C to host code, and check every answer.

The last line is the geometric mean of gcnsim's dispatch time over PoCL's kernel time.
`tools/dev test` installs what this needs. GCNSIM names another program than build/gcnsim.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from launch import Launch, compile_for, run_native, run_simulated
from suite import add_launch_options, chosen_launches


def measure(launch: Launch, options: argparse.Namespace, folder: Path) -> float:
    """Prints one row, and returns its ratio."""
    want, native = run_native(launch, options.repeats)
    code = compile_for(options.target, launch.name, folder)
    reports = []
    for _ in range(options.repeats):
        got, report = run_simulated(launch, code, folder, "--threads", options.threads, *options.flag)
        if not launch.agree(got, want):
            sys.exit(f"{launch.name}: gcnsim's answer differs from PoCL's")
        reports.append(report)
    simulated: float = min(report["seconds"] for report in reports)
    rate = reports[0]["wave_instructions"] / simulated / 1e6
    print(f"{launch.name:<12}{native:>9.4f}{simulated:>10.4f}{simulated / native:>8.2f}{rate:>16.1f}", flush=True)
    return simulated / native


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_launch_options(parser)
    options = parser.parse_args()
    os.environ["POCL_MAX_PTHREAD_COUNT"] = options.threads

    chosen = chosen_launches(parser, options)
    print(f"{'kernel':<12}{'PoCL s':>9}{'gcnsim s':>10}{'ratio':>8}{'M wave-instr/s':>16}")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [measure(launch, options, Path(folder)) for launch in chosen]
    print(f"gcnsim time / PoCL time, geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
