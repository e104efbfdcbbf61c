#!/usr/bin/python3
"""Run random OpenCL programs on gcnsim and on the host, and compare every byte that they write.

A program depends only on its number. Its optimisation level goes round with the number and the target.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from findings import FindingTally, errors_in
from opencl import GCNSIM, TARGETS, Array, compile_source, ieee_flags, run_simulated
from programs import detours, host
from programs.generator import PRELUDE, Program, generate

Case = tuple[Program, Array]  # with the host's output
LEVELS = 4
BATCH = 60  # programs per host compilation; a quarter of them share a compilation for a target


def level_for(number: int, target: str) -> int:
    if (number, target) in detours.RIGHT_ONLY_UNOPTIMISED:
        return 0
    return (number + (TARGETS.index(target) if target in TARGETS else 0)) % LEVELS


def opcodes_in(code: Path) -> set[str]:
    listing = subprocess.run([GCNSIM, "disasm", code], capture_output=True, text=True, check=True).stdout
    return set(
        re.findall(r"^\s+((?:[sv]|ds|buffer|flat|global|scratch)_\w+?)(?:_e32|_e64|_sdwa|_dpp)?\s", listing, re.M)
    )


class Sweep:
    def __init__(self, folder: Path, flags: list[str], checks: bool):
        self.folder, self.flags, self.checks = folder, [*flags, *([] if checks else ["--no-check"])], checks
        self.findings: dict[str, FindingTally] = defaultdict(FindingTally)
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self.opcodes: dict[str, set[str]] = defaultdict(set)

    def problem_with(self, program: Program, want: Array, code: Path, target: str) -> str:
        # clang takes OpenCL functions never to recurse, so it asks for no dynamic stack.
        flags = ["--kernel", program.launch.name, *(["--stack", "16K"] if program.recurses else []), *self.flags]
        try:
            got, report = run_simulated(program.launch, code, self.folder, *flags)
        except RuntimeError as error:
            return str(error)
        wrong = np.flatnonzero(got != want)
        if self.checks:
            self.findings[target].add(f"{program.launch.name} {code.name}", report)
        if not wrong.size and self.checks:
            return "; ".join(errors_in(report))
        if not wrong.size:
            return "; ".join(finding["message"] for finding in report["findings"])
        got_text, want_text = (side[wrong[0] :][:8].tobytes().hex(" ") for side in (got, want))
        return f"{wrong.size} bytes differ, first at {program.place_of(wrong[0])}: got {got_text}, want {want_text}"

    def compiled(self, cases: list[Case], target: str, level: int) -> Path | None:
        source = self.folder / f"{cases[0][0].launch.name}+{len(cases) - 1}.{target}.O{level}.cl"
        code, crashed = source.with_suffix(".hsaco"), source.with_suffix(".crashed")
        flags = [f"-O{level}", "-fno-crash-diagnostics", *host.LANGUAGE_FLAGS, *ieee_flags()]
        flags += detours.flags(target, level)
        abi = 400 if detours.VERSION_4 in flags else 500
        text = f"// {' '.join(flags)}\n" + PRELUDE + "".join(program.source for program, _ in cases)
        if not (source.exists() and source.read_text() == text and (code.exists() or crashed.exists())):
            code.unlink(missing_ok=True)
            crashed.unlink(missing_ok=True)
            source.write_text(text)
            try:
                compile_source(source, code, target, *flags, abi=abi)
            except subprocess.CalledProcessError:
                crashed.touch()
        return None if crashed.exists() else code

    def check(self, cases: list[Case], target: str, level: int, levels_left: int = LEVELS - 1) -> None:
        """A program that crashes clang is singled out, and tried at the next level."""
        if code := self.compiled(cases, target, level):
            self.opcodes[target] |= opcodes_in(code)
            for program, want in cases:
                problem = self.problem_with(program, want, code, target)
                self.outcomes[target]["differ" if problem else "agree"] += 1
                if problem:
                    print(f"{program.launch.name} {target} -O{level}: {problem}", flush=True)
        elif len(cases) > 1:
            self.check(cases[: len(cases) // 2], target, level)
            self.check(cases[len(cases) // 2 :], target, level)
        else:
            print(f"{cases[0][0].launch.name} {target} -O{level}: clang failed", flush=True)
            if levels_left:
                self.check(cases, target, (level + 1) % LEVELS, levels_left - 1)
            else:
                self.outcomes[target]["not compiled"] += 1

    def run(self, numbers: Sequence[int], targets: list[str]) -> None:
        programs = {number: generate(number) for number in numbers}
        executable = host.build(list(programs.values()), self.folder)
        cases = {number: (program, host.run(executable, program.launch)) for number, program in programs.items()}
        for target in targets:
            for level in range(LEVELS):
                if chosen := [case for number, case in cases.items() if level_for(number, target) == level]:
                    self.check(chosen, target, level)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first program's number")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--target", action="append", help="may be repeated; the default is nine targets")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--threads=1")
    parser.add_argument("--keep", type=Path, help="a folder for sources and code objects, which later runs reuse")
    parser.add_argument("--no-check", action="store_true", help="turn off the checks, whose errors count as failures")
    parser.add_argument("--opcodes", action="store_true", help="list the opcodes that the programs contain")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sweep = Sweep(options.keep or Path(scratch), options.flag, not options.no_check)
        sweep.folder.mkdir(parents=True, exist_ok=True)
        numbers = range(options.first, options.first + options.count)
        for start in range(0, len(numbers), BATCH):
            sweep.run(numbers[start : start + BATCH], options.target or list(TARGETS))
    for target, tally in sweep.outcomes.items():
        counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(tally.items()))
        print(f"{target}: {counts}; {len(sweep.opcodes[target])} opcodes")
        if not options.no_check:
            print(f"{target}: {sweep.findings[target]}")
    everywhere = sorted(set().union(*sweep.opcodes.values()))
    print(f"{len(everywhere)} opcodes in all", *(everywhere if options.opcodes else []))
    return bool(sweep.outcomes) and all(list(tally) == ["agree"] for tally in sweep.outcomes.values())


if __name__ == "__main__":
    sys.exit(not main())
