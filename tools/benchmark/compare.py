#!/usr/bin/python3 -B
"""Time gcnsim, with and without its checks, beside two runtimes that compile the same OpenCL C to host code.

The runtimes are PoCL and Intel's, and each kernel's ratios are to the faster of them. gcnsim's time includes
translation and compilation, and theirs does not. All run on the same processors, and every answer is checked.
`tools/dev benchmark` installs what this needs, and runs it. GCNSIM names another program than build/gcnsim.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from launch import MODES, Array, Launch, compile_for, run_simulated
from native import run_native, run_on_intel, vendors_folder
from suite import add_launch_options, chosen_launches
from toolchain import ROOT

TIMES = ("PoCL", "Intel", "unchecked", "checked")
RATIOS = ("unchecked/native", "checked/native", "checked/unchecked")


def time_natively(launch: Launch, options: argparse.Namespace) -> tuple[Array, float, float]:
    """The answer, PoCL's time and Intel's."""
    want, pocl = run_native(launch, options.repeats)
    got, intel = run_on_intel(launch, options.repeats, options.intel)
    if not launch.agree(got, want):
        sys.exit(f"{launch.name}: Intel's answer differs from PoCL's")
    return want, pocl, intel


def simulated_time(launch: Launch, want: Array, code: Path, *flags: str) -> float:
    got, report = run_simulated(launch, code, code.parent, *flags)
    if not launch.agree(got, want):
        sys.exit(f"{launch.name}: gcnsim's answer differs from PoCL's")
    if report["findings"]:
        sys.exit(f"{launch.name}: {report['findings'][0]['message']}")
    return float(report["seconds"])


def print_row(title: str, times: list[str], ratios: list[str]) -> None:
    left = f"{title:<10}" + "".join(f"{cell:>13}" for cell in times)
    print(left.ljust(10 + 13 * len(TIMES)) + "".join(f"{cell:>19}" for cell in ratios), flush=True)


def measure(launch: Launch, options: argparse.Namespace, folder: Path) -> list[float]:
    """Prints one row, and returns its RATIOS."""
    want, pocl, intel = time_natively(launch, options)
    code = compile_for(options.target, launch.name, folder)
    flags = ["--threads", str(options.threads), *options.flag]
    # The two modes take turns, so that a change in the machine's load falls on both.
    rounds = [
        [simulated_time(launch, want, code, *flags, *mode) for mode in MODES.values()] for _ in range(options.repeats)
    ]
    unchecked, checked = (min(column) for column in zip(*rounds, strict=True))
    native = min(pocl, intel)
    ratios = [unchecked / native, checked / native, checked / unchecked]
    times = [f"{seconds * 1e3:.2f}" for seconds in (pocl, intel, unchecked, checked)]
    print_row(launch.name, times, [f"{ratio:.2f}" for ratio in ratios])
    return ratios


def print_summary(names: list[str], rows: list[list[float]]) -> None:
    columns = list(zip(*rows, strict=True))
    print_row("geometric mean", [], [f"{statistics.geometric_mean(column):.2f}" for column in columns])
    worst = [max(zip(column, names, strict=True)) for column in columns]
    print_row("worst", [], [f"{name} {ratio:.2f}" for ratio, name in worst])


def limit_processors(parser: argparse.ArgumentParser, count: int) -> None:
    """Child processes inherit the affinity. Intel's runtime sizes its pool by it, and PoCL has to be told."""
    processors = sorted(os.sched_getaffinity(0))
    if not 1 <= count <= len(processors):
        parser.error(f"--threads must be from 1 to {len(processors)}, the number of processors that this may use")
    os.sched_setaffinity(0, processors[:count])
    os.environ["POCL_MAX_PTHREAD_COUNT"] = str(count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_launch_options(parser)
    parser.add_argument(
        "--intel",
        type=Path,
        default=os.environ.get("GCNSIM_INTEL_OPENCL", ROOT / "build-intel-opencl"),
        metavar="FOLDER",
        help="a conda environment with intel-opencl-rt (default: $GCNSIM_INTEL_OPENCL, or build-intel-opencl)",
    )
    options = parser.parse_args()
    if not vendors_folder(options.intel).is_dir():
        parser.error(f"{options.intel} does not hold Intel's OpenCL runtime; `tools/dev benchmark` installs it")
    limit_processors(parser, options.threads)

    chosen = chosen_launches(parser, options)
    print_row("kernel", [f"{name} ms" for name in TIMES], list(RATIOS))
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(launch, options, Path(folder)) for launch in chosen]
    print_summary([launch.name for launch in chosen], rows)


if __name__ == "__main__":
    main()
