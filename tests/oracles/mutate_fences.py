#!/usr/bin/python3
"""Take one vmcnt wait, cache operation or cache bit at a time out of kernels that pass messages between workgroups.

Each mutant runs with all checks. Its trace is also replayed on a model of the caches that shares no code with them.
It is a failure if the model loses a value and no check gives an error, or if `race` finds something and the model
loses nothing.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mutate import SOURCES, assembled, findings_of
from mutation.caches import Replay, read_waves
from opencl import compile_source

TARGETS = ["gfx900", "gfx90a", "gfx942", "gfx90a-tgsplit", "gfx942-tgsplit"]
OTHER_TARGETS = ["gfx700", "gfx803", "gfx906", "gfx908", "gfx950", "gfx950-tgsplit"]
LAUNCH = ["--groups=3", "--block=128", *["--arg=zeros:i32:384"] * 3]


def mutations(line: str) -> Iterator[tuple[str, str]]:
    """Each is what is removed, and the line without it."""
    name, *words = line.split(";")[0].split()
    if name == "s_waitcnt" and "vmcnt" in line:
        others = [word for word in words if not word.startswith("vmcnt")]
        yield "`vmcnt` wait", " ".join([name, *others]) if others else ""
    if re.match(r"buffer_(wb|inv)", name):
        yield "Cache operation", ""
    # On an atomic, glc and sc0 ask for the old value.
    bits = ("sc1",) if "_atomic_" in name else ("glc", "slc", "sc0", "sc1", "nt")
    for bit in set(bits) & set(words):
        yield "Cache bit", " ".join([name, *(word for word in words if word != bit)])


def judge(source: Path, variant: str, kernel: str, flags: list[str]) -> tuple[str, set[int]]:
    """Returns the outcome, and the lines that ran."""
    target, _, split = variant.partition("-")
    trace = source.with_suffix(".trace")
    findings = findings_of(assembled(source, target, "-g"), "--kernel", kernel, *LAUNCH, *flags, "--trace", str(trace))
    waves = read_waves(trace)
    loss = Replay(waves, has_several_l2=target in ("gfx942", "gfx950"), is_split=bool(split)).first_loss()
    lines = {step.line for wave in waves.values() for step in wave.steps}
    races = sorted(finding["rule"] for finding in findings if finding["check"] == "race")
    errors = {finding["check"] for finding in findings if finding["severity"] == "error"}
    if "waitcnt" in errors:
        return "Caught: `waitcnt`, since a register is used early", lines
    if loss and "race" in errors:
        return "Caught: `race`", lines
    if loss or races:
        return f"FAILED: {loss or 'nothing is lost'}, and the check finds {races or 'nothing'}", lines
    return "Harmless", lines


def try_mutants(variant: str, folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    target, _, split = variant.partition("-")
    flags = ["-S", "-cl-std=CL2.0", "-cl-kernel-arg-info", *["-mtgsplit"] * bool(split)]
    whole = compile_source(SOURCES / "messages.cl", folder / "whole.s", target, *flags)
    # LLVM 22 leaves out the wait for a write-back if nothing else is in flight, which the check reports.
    whole.write_text(
        re.sub(r"(\tbuffer_wbl2.*\n)(?!\ts_waitcnt vmcnt)", r"\1\ts_waitcnt vmcnt(0)\n", whole.read_text())
    )
    lines = whole.read_text().split("\n")
    for kernel in filter(re.compile(options.kernel).search, re.findall(r"\.amdhsa_kernel (\w+)", whole.read_text())):
        outcome, executed = judge(whole, variant, kernel, options.flag)
        if outcome != "Harmless":
            raise RuntimeError(f"{kernel} on {variant}, as compiled: {outcome}")
        for number in sorted(executed):
            for kind, text in sorted(mutations(lines[number - 1])):
                mutant = folder / "mutant.s"
                mutant.write_text("\n".join([*lines[: number - 1], text, *lines[number:]]))
                outcome = judge(mutant, variant, kernel, options.flag)[0]
                if options.verbose or outcome.startswith("FAILED"):
                    print(f"{variant} {kernel}:{number}: {lines[number - 1].strip()} -> {text}: {outcome}", flush=True)
                yield kind, outcome


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", action="append", choices=TARGETS + OTHER_TARGETS, help="may be repeated")
    parser.add_argument("--kernel", default="", help="only kernels whose names match this regular expression")
    parser.add_argument("--verbose", action="store_true", help="print each mutant with its outcome")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--jit=always")
    options = parser.parse_args()
    targets = options.target or TARGETS
    with tempfile.TemporaryDirectory() as folder:
        counts = Counter((*row, target) for target in targets for row in try_mutants(target, Path(folder), options))
    print("| Removed | Outcome |", " | ".join(targets), "|")
    for kind, outcome in sorted({key[:2] for key in counts}):
        print(f"| {kind} | {outcome} |", " | ".join(str(counts[kind, outcome, target]) for target in targets), "|")
    totals = Counter(outcome.split(":")[0].lower() for _, outcome, _ in counts.elements())
    print(f"{totals.total()} mutants:", ", ".join(f"{count} {outcome}" for outcome, count in sorted(totals.items())))
    return bool(totals["caught"]) and not totals["failed"]


if __name__ == "__main__":
    sys.exit(not main())
