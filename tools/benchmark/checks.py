#!/usr/bin/python3 -B
"""Time checked runs beside unchecked ones. The kernels are correct, so a finding or another answer is a failure.

The last line is the geometric mean of the checked dispatch time over that with --no-check.
GCNSIM names another program than build/gcnsim.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from launch import Launch, compile_for, run_simulated
from suite import add_launch_options, chosen_launches


def measure(launch: Launch, options: argparse.Namespace, folder: Path) -> float:
    """Prints one row, and returns its ratio. The two kinds of run take turns."""
    code = compile_for(options.target, launch.name, folder)
    flags = ["--threads", str(options.threads), *options.flag]
    plain = checked = float("inf")
    for _ in range(options.repeats):
        want, report = run_simulated(launch, code, folder, *flags, "--no-check")
        plain = min(plain, report["seconds"])
        got, report = run_simulated(launch, code, folder, *flags, f"--check={options.checks}")
        checked = min(checked, report["seconds"])
        if report["findings"]:
            sys.exit(f"{launch.name}: {report['findings'][0]['message']}")
        if got.tobytes() != want.tobytes():
            sys.exit(f"{launch.name}: the checks changed the answer")
    print(f"{launch.name:<12}{plain:>9.4f}{checked:>11.4f}{checked / plain:>8.2f}", flush=True)
    return checked / plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_launch_options(parser)
    parser.add_argument("--checks", default="all", help="which to turn on, as in race,uninit")
    options = parser.parse_args()
    chosen = chosen_launches(parser, options)
    print(f"{'kernel':<12}{'no-check':>9}{'checked s':>11}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [measure(launch, options, Path(folder)) for launch in chosen]
    print(f"checked time / unchecked time, geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
