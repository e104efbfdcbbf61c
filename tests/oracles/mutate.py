#!/usr/bin/python3
"""Take one executed s_waitcnt, s_nop or s_barrier at a time out of compiled kernels, and run all checks.

A mutant is the compiler's assembly without one line. Either a check catches it, or the trace of the whole code shows
that this launch does not need the line. It is a failure if neither is so, or if an error is found although both are.
With --shorten, each s_nop instead loses one wait state, which tests the hazard tables against LLVM's.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mutation.necessity import VECTOR_MEMORY, needed_barriers, needed_waits, spare_wait_states, wait_states
from mutation.steps import Instruction, Wave, parse, read_waves
from opencl import Launch, compile_source, run_command

# isort: split
from launch import launch_flags, source_of
from suite import launches

KINDS = ("s_waitcnt", "s_nop", "s_barrier")
REMOVAL_TARGETS = ["gfx803", "gfx900", "gfx942"]
SHORTENING_TARGETS = ["gfx600", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950"]
SOURCES = Path(__file__).with_name("mutation")


def compiled_launches(target: str, sources: list[str], folder: Path) -> Iterator[tuple[Path, Launch]]:
    """Each launch is one workgroup."""
    for name in sources:
        code = folder / f"{name}.{target}.s"
        if name == "workloads":
            for launch in launches(1024):
                launch.grid = launch.block
                yield compile_source(source_of(launch.name), code, target, "-S"), launch
        elif name == "kernels" or target >= "gfx908":
            language = "-cl-std=CL1.2" if target < "gfx700" else "-cl-std=CL2.0"
            compile_source(
                SOURCES / f"{name}.cl", code, target, "-S", language, "-cl-fp32-correctly-rounded-divide-sqrt"
            )
            size = (64 if name == "matrix" else 256,)
            data = np.random.default_rng(1).integers(0, 2**32, 8192, dtype=np.uint32)
            for kernel in re.findall(r"\.amdhsa_kernel (\w+)", code.read_text()):
                yield code, Launch(kernel, size, size, [data, np.zeros_like(data)], 1)


def assembled(source: Path, target: str, *flags: str) -> Path:
    code = source.with_suffix(".o")
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj", *flags]
    subprocess.run([*command, str(source), "-o", str(code)], check=True)
    return code


def findings_of(code: Path, *flags: str) -> list[dict[str, Any]]:
    done = subprocess.run(run_command(code, "--json", *flags), capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    findings: list[dict[str, Any]] = json.loads(done.stdout)["findings"]
    return findings


def purpose_of_nop(before: Instruction, after: Instruction) -> str:
    """Why LLVM has an s_nop that the manual does not ask for."""
    if any(before.matches(kind) and after.matches(kind) for kind in (VECTOR_MEMORY, r"s_(buffer_)?load")):
        return "ends a clause, for a page fault that does not come"
    if after.matches(r"v_(addc|subb)"):
        return "delays a carry-in, for which the manual gives 0"
    if after.matches(r"\w+_dpp"):
        return "follows a write of a register that DPP does not move"
    if before.matches(r"v_pk_|v_fma_mix"):
        return "follows packed math that moves no result"
    return "separates no pair that the manual lists"


@dataclass
class Evidence:
    """What the trace of the whole code says."""

    waves: list[Wave]
    target: str

    def __post_init__(self) -> None:
        limits = {"vector": 63 if self.target >= "gfx900" else 15, "lds": 15}
        needed, self.busy = needed_waits(self.waves, limits)
        self.needed = needed | needed_barriers(self.waves)
        self.spare = spare_wait_states(self.waves, self.target)
        self.places = {step.line: (wave, index) for wave in self.waves for index, step in enumerate(wave)}

    def instruction_at(self, line: int, offset: int = 0) -> Instruction:
        wave, index = self.places[line]
        return wave[index + offset].instruction

    def why_harmless(self, line: int, lost_wait_states: int) -> str | None:
        if line in self.needed or self.spare.get(line, lost_wait_states) < lost_wait_states:
            return None
        name = self.instruction_at(line).name
        if name == "s_nop":
            return purpose_of_nop(self.instruction_at(line, -1), self.instruction_at(line, 1))
        if name == "s_barrier":
            return "no two waves conflict across it"
        return "another wait comes before any use" if line in self.busy else "nothing is in flight"


class Campaign:
    def __init__(self, folder: Path, shorten: bool, every: int, verbose: bool, flags: list[str]):
        self.folder, self.shorten, self.every, self.verbose, self.flags = folder, shorten, every, verbose, flags
        self.outcomes: Counter[tuple[str, str, str]] = Counter()  # by kind, outcome and target
        self.candidates = 0

    def replacement(self, instruction: Instruction) -> tuple[str, int]:
        """The mutant's line, and the wait states that it loses."""
        states = wait_states(instruction)
        return (f"s_nop {states - 2}", 1) if self.shorten and states > 1 else ("", states)

    def try_mutant(self, lines: list[str], line: int, evidence: Evidence, flags: list[str]) -> str:
        instruction = evidence.instruction_at(line)
        if parse(lines[line - 1].strip()).name != instruction.name:
            raise RuntimeError(f"line {line} is not {instruction.text}")
        text, lost = self.replacement(instruction)
        mutant = self.folder / "mutant.s"
        mutant.write_text("\n".join([*lines[: line - 1], text, *lines[line:]]))
        findings = findings_of(assembled(mutant, evidence.target), *flags)
        reason = evidence.why_harmless(line, lost)
        for severity in ("error", "warning"):
            if checks := {finding["check"] for finding in findings if finding["severity"] == severity}:
                check = next((name for name in ("race", "waitcnt", "hazard") if name in checks), None)
                if not check or (reason and severity == "error"):
                    return f"FAILED: {severity} of {min(checks)}, though {reason or 'it is not the one for this'}"
                return f"caught: {check} {severity}"
        return f"harmless: {reason}" if reason else "FAILED: missed"

    def mutate(self, code: Path, launch: Launch, target: str) -> None:
        flags = ["--kernel", launch.name, *launch_flags(launch, self.folder), *self.flags]
        trace = self.folder / "whole.trace"
        if findings := findings_of(assembled(code, target, "-g"), *flags, "--trace", str(trace)):
            raise RuntimeError(f"{launch.name} on {target}, as compiled: {findings[0]}")
        evidence = Evidence(read_waves(trace), target)
        lines = code.read_text().split("\n")
        for line in sorted(evidence.places):
            kind = evidence.instruction_at(line).name
            if kind not in (("s_nop",) if self.shorten else KINDS):
                continue
            self.candidates += 1
            if self.candidates % self.every:
                continue
            outcome = self.try_mutant(lines, line, evidence, flags)
            self.outcomes[kind, outcome, target] += 1
            if self.verbose or outcome.startswith("FAILED"):
                around = " | ".join(evidence.instruction_at(line, offset).text for offset in (-1, 0, 1))
                print(f"{target} {launch.name} line {line}: {outcome}: {around}", flush=True)

    def print_table(self, targets: list[str]) -> None:
        print("| Instruction | Outcome |", " | ".join(targets), "|")
        for kind, outcome in sorted({key[:2] for key in self.outcomes}):
            counts = (str(self.outcomes[kind, outcome, target]) for target in targets)
            print(f"| `{kind}` | {outcome} |", " | ".join(counts), "|")
        totals = Counter(outcome.split(":")[0] for _, outcome, _ in self.outcomes.elements())
        print(
            f"{totals.total()} mutants:", ", ".join(f"{count} {outcome}" for outcome, count in sorted(totals.items()))
        )


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shorten", action="store_true", help="shorten no-ops, on seven targets and MFMA code too")
    parser.add_argument("--target", action="append", choices=SHORTENING_TARGETS, help="may be repeated")
    parser.add_argument("--source", action="append", choices=["kernels", "workloads", "matrix"], help="may be repeated")
    parser.add_argument("--kernel", default="", help="only kernels whose names match this regular expression")
    parser.add_argument("--every", type=int, default=1, help="try only every Nth mutant")
    parser.add_argument("--verbose", action="store_true", help="print each mutant with its outcome")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--jit=always")
    options = parser.parse_args()
    targets = options.target or (SHORTENING_TARGETS if options.shorten else REMOVAL_TARGETS)
    if not options.shorten and "gfx600" in targets:
        parser.error("gfx600 needs --shorten: the arguments do not cover its expcnt")
    sources = options.source or ["kernels", "matrix" if options.shorten else "workloads"]
    with tempfile.TemporaryDirectory() as folder:
        campaign = Campaign(Path(folder), options.shorten, options.every, options.verbose, options.flag)
        for target in targets:
            for code, launch in compiled_launches(target, sources, campaign.folder):
                if re.search(options.kernel, launch.name):
                    campaign.mutate(code, launch, target)
    campaign.print_table(targets)
    return bool(campaign.outcomes) and not any(outcome.startswith("FAILED") for _, outcome, _ in campaign.outcomes)


if __name__ == "__main__":
    sys.exit(not main())
