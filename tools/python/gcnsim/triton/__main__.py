"""Runs a Triton script as it is, with its kernels on the simulator."""

import argparse
import os
import runpy
import sys
import traceback

from .. import Error, KernelError, UnsupportedError, _report, configure
from . import COMPILER_FAULTS, DEFAULT_TARGET, TARGETS, activate


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m gcnsim.triton", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--target", choices=TARGETS, default=DEFAULT_TARGET, help="the GPU to compile for (default %(default)s)")
    add("--check", metavar="LIST", help="run only the listed checks; all,-hazard leaves one out")
    add("--no-check", dest="check", action="store_const", const=False, help="turn the checks off")
    add("--strict", action="store_true", help="fail on warnings too")
    add("--suppress", metavar="FILE", action="append", help="accept the findings that this YAML file describes")
    add(
        "--accept-compiler-faults",
        dest="suppress",
        action="append_const",
        const=COMPILER_FAULTS,
        help="accept the known faults of Triton's compiler",
    )
    add("--approximate", metavar="SIDE", help="approximate opcodes give the nearest value, or the low or high one")
    add("--schedule", metavar="ORDER", help="of waves: in-order, interleaved or random[:SEED]")
    add("--threads", metavar="N", help="host threads (default: one per core)")
    add("--max-steps", metavar="N", help="instructions that a wave may run; 0 lifts the limit")
    add("--trace", metavar="FILE", help="record each launch here, in place of the one before")
    add("--trace-group", metavar="X[,Y[,Z]]", help="record only this program of the grid")
    add("--benchmarks", action="store_true", help="run perf_report's benchmarks, on counts of instructions")
    add("script", help="the Python file to run")
    add("arguments", nargs=argparse.REMAINDER, help="for the script")
    return parser.parse_args()


def print_failure(error: Error) -> None:
    """Shows the script's own frames, without those of Triton and gcnsim."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__package__") or frame.f_globals.get("__name__")).partition(".")[0]
        not in ("gcnsim", "triton", "runpy")
    ]
    print("Traceback (most recent call last):", file=sys.stderr)
    print(*traceback.StackSummary.extract(iter(frames)).format(), sep="", end="", file=sys.stderr)
    print(f"gcnsim.{type(error).__name__}: {error}", file=sys.stderr)


def main() -> int:
    options = vars(parse_arguments())
    script, arguments, target, benchmarks = map(options.pop, ("script", "arguments", "target", "benchmarks"))
    try:
        os.stat(script)
        configure(**options)
        activate(target)
    except (Error, OSError) as error:
        print(f"gcnsim: error: {error}", file=sys.stderr)
        return 2
    except ImportError as error:
        print(f"gcnsim: error: this needs Triton and PyTorch: {error}", file=sys.stderr)
        return 2
    from . import _timing

    _timing.runs_benchmarks = benchmarks
    _report.advise_tracing = lambda group: f"add --trace run.trace --trace-group {group} before the script's name"
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    try:
        runpy.run_path(script, run_name="__main__")
    except (KernelError, UnsupportedError) as error:
        print_failure(error)
        return 1 if isinstance(error, KernelError) else 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
