#!/usr/bin/python3
"""Runs HIP programs that compare the device's answers with host code, with the checks and without.

They cover the runtime, rocPRIM on a million elements and Debian's prebuilt librocrand and librocsparse.
Needs: apt-get install hipcc libamdhip64-dev librocprim-dev librocrand-dev librocsparse-dev
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "hip"))

from hip_programs import GCNSIM, build, line_of

OLD_TARGETS = ("gfx803", "gfx900", "gfx90a")
BUILDS = (
    ("runtime", "hipcc", OLD_TARGETS),
    ("runtime", "clang", ("gfx942",)),
    ("rocprim", "hipcc", OLD_TARGETS),
    ("rocprim", "clang", ("gfx942",)),
    ("rocrand", "hipcc", OLD_TARGETS, "-lrocrand"),
    ("rocsparse", "hipcc", OLD_TARGETS, "-lrocsparse"),
)


def run(title, arguments, code, text):
    start = time.monotonic()
    done = subprocess.run([GCNSIM, "exec", *arguments], capture_output=True, text=True, check=False)
    passed = done.returncode == code and text in done.stdout + done.stderr
    warnings = sum(": warning: " in line and line.endswith("]") for line in done.stderr.splitlines())
    note = f"  {warnings} warnings from checks" if warnings else ""
    print(f"{'ok  ' if passed else 'FAIL'}  {title:<34}{time.monotonic() - start:6.1f} s{note}", flush=True)
    if not passed:
        print(f"exit status {done.returncode}\n{done.stdout}{done.stderr}")
    return passed


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    results = []
    overrun = line_of("runtime", "// the overrun") + ": error: "
    for name, compiler, targets, *flags in BUILDS:
        program = build(name, compiler, targets, *flags)
        for target in targets:
            title, command = f"{name} {compiler} {target}", ["--target", target, "--", program]
            results.append(run(title, command, 0, "passed\n"))
            results.append(run(f"{title} --no-check", ["--no-check", *command], 0, "passed\n"))
            if name == "runtime":
                results.append(run(f"{title} overrun", [*command, "overrun"], 1, overrun))
    print(f"{sum(results)} of {len(results)} passed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
