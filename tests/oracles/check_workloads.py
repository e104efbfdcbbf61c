#!/usr/bin/python3
"""Run the benchmark's eight kernels with the checks on. They are correct, so any finding is a false alarm."""

import argparse
import sys
import tempfile
from pathlib import Path

from findings import FindingTally
from opencl import run_simulated

# isort: split
from launch import compile_for
from suite import launches


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", action="append", help="may be repeated; the default is gfx803, gfx900 and gfx942")
    parser.add_argument("--scale", type=int, default=1, help="divides the work")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--threads=1")
    options = parser.parse_args()
    tallies = {target: FindingTally() for target in options.target or ("gfx803", "gfx900", "gfx942")}
    with tempfile.TemporaryDirectory() as scratch:
        for launch in launches(options.scale):
            for target, tally in tallies.items():
                code = compile_for(target, launch.name, Path(scratch))
                _, report = run_simulated(launch, code, Path(scratch), *options.flag)
                tally.add(f"{launch.name} {target}", report)
    for target, tally in tallies.items():
        print(f"{target}: {tally}")
    return not any(tally.kinds for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(not main())
