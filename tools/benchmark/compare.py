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
from suite import further_launches, launches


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
    parser.add_argument("names", nargs="*", help="kernels to run (default: all)")
    parser.add_argument("--further", action="store_true", help="run six kernels of other kinds instead")
    parser.add_argument("--target", default="gfx900")
    parser.add_argument("--threads", default="1", help="host threads, for both sides")
    parser.add_argument("--scale", type=int, default=1, help="divide the work by this power of two, up to 1024")
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--simd=avx2")
    options = parser.parse_args()
    os.environ["POCL_MAX_PTHREAD_COUNT"] = options.threads

    suite = {launch.name: launch for launch in (further_launches if options.further else launches)(options.scale)}
    if unknown := set(options.names) - set(suite):
        parser.error(f"no kernel is named {', '.join(sorted(unknown))}; there are {', '.join(suite)}")
    print(f"{'kernel':<12}{'PoCL s':>9}{'gcnsim s':>10}{'ratio':>8}{'M wave-instr/s':>16}")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [measure(suite[name], options, Path(folder)) for name in options.names or suite]
    print(f"gcnsim time / PoCL time, geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
