#!/usr/bin/python3
"""Compare the variables that the debugger shows at the end of a random program, at -O2 and at -O0.

Each value that -O2 shows must equal that of -O0. So must the last known value of a variable that is assigned once.
A difference is the compiler's if llvm-dwarfdump's reading of the location, on the recorded registers, gives what the
debugger showed. Any other difference fails.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from dwarf_locations import Unreadable, read_location
from opencl import GCNSIM, compile_source, ieee_flags, run_simulated
from programs import detours, host
from programs.generator import PRELUDE, Program, generate

LANES = (0, 7, 36)
TARGETS = ("gfx900", "gfx942", "gfx803")
SHOWN = re.compile(r"(\w+) = (.*?)(?: \(was (.*) at step (\d+)\)| \(as launched\))?( \(hidden.*)?$")


@dataclass
class Shown:
    parts: list[str]  # the scalars, in order
    step: str  # "end", or where the value was last known


def debug(trace: Path, lane: int, *commands: str) -> list[str]:
    words = [GCNSIM, "debug", str(trace), "--lane", str(lane), "--step", "end", "--batch", "-ex", "echo ---"]
    words += [word for command in commands for word in ("-ex", command)]
    output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    return output.split("---\n", 1)[1].splitlines()


def scalars_of(text: str) -> list[str]:
    """Those before any gap, since repeats and a cut-off end would shift the rest."""
    text = re.sub(r" <&[^>]*>", "", re.split(r" <repeats|\.\.\.", text)[0])
    return [re.sub(r"-?nan.*", "nan", part.strip("{} ")) for part in text.split(",")]


def variables_at_end(trace: Path, lane: int) -> dict[str, Shown]:
    matches = filter(None, map(SHOWN.match, debug(trace, lane, "info args", "info locals")))
    return {m[1]: Shown(scalars_of(m[3] or m[2]), m[4] or "end") for m in matches if not m[5]}


class Sweep:
    def __init__(self, folder: Path):
        self.folder = folder
        self.tally: Counter[str] = Counter()

    def record(self, program: Program, target: str, level: int) -> tuple[Path, Path, bytes] | None:
        """The code, the trace of its first workgroup, and its output. None if clang fails."""
        source = self.folder / f"{program.launch.name}.{target}.O{level}.cl"
        code, trace = source.with_suffix(".hsaco"), self.folder / f"O{level}.trace"
        flags = [f"-O{level}", "-g", "-fno-crash-diagnostics", *host.LANGUAGE_FLAGS, *ieee_flags()]
        flags += detours.flags(target, level)
        text = f"// {' '.join(flags)}\n{PRELUDE}{program.source}"
        if not (code.exists() and source.read_text() == text):
            source.write_text(text)
            try:
                compile_source(source, code, target, *flags, abi=400 if detours.VERSION_4 in flags else 500)
            except subprocess.CalledProcessError:
                return None
        options = ["--kernel", program.launch.name, "--no-check", "--trace", str(trace), "--trace-group", "0,0,0"]
        options += ["--stack", "16K"] if program.recurses else []
        return code, trace, run_simulated(program.launch, code, self.folder, *options)[0].tobytes()

    def is_compilers_fault(self, code: Path, trace: Path, lane: int, name: str, shown: Shown, index: int) -> bool:
        def ask(expression: str) -> int:
            line = debug(trace, lane, f"goto {shown.step}", f"print/x {expression}")[-1]
            return int(re.search(r" = (0x\w+)", line)[1], 16) if " = 0x" in line else -1  # type: ignore[index]

        part = f"{name}[{index}]" if len(shown.parts) > 1 else name
        size = ask(f"sizeof({part})")
        try:
            return ask(part) == read_location(code, name, ask("$pc + 0"), index * size, size, ask, lane)
        except Unreadable:
            return False

    def compare(self, program: Program, target: str) -> None:
        plain, optimised = (self.record(program, target, level) for level in (0, 2))
        if not plain or not optimised or plain[2] != optimised[2]:
            self.tally["programs that clang does not compile alike"] += 1
            return
        self.tally["programs"] += 1
        body = program.source[program.source.index("kernel void") :]
        for lane in LANES:
            expected = variables_at_end(plain[1], lane)
            for name, shown in variables_at_end(optimised[1], lane).items():
                is_reassigned = len(re.findall(rf"\b{name}(\[[^;]*\])? = |&{name}\b", body)) != 1
                is_address = re.search(rf"\*(restrict )?{name}\b", body) and "local" in body  # LDS is laid out anew
                if name not in expected or is_address or (shown.step != "end" and is_reassigned):
                    continue
                pairs = enumerate(zip(shown.parts, expected[name].parts, strict=False))
                known = [(index, got, want) for index, (got, want) in pairs if "<" not in got + want]
                wrong = [item for item in known if item[1] != item[2]]
                outcome = "agree" if known else "not available"
                if wrong:
                    index, got, want = wrong[0]
                    is_theirs = self.is_compilers_fault(optimised[0], optimised[1], lane, name, shown, index)
                    outcome = "differ as the debug information says" if is_theirs else "DIFFER"
                    where = f"{program.launch.name} {target} lane {lane} step {shown.step}"
                    print(f"{where}: {name} part {index} is {got}, not {want}; {outcome}", flush=True)
                kind = "values" if shown.step == "end" else "last known values"
                self.tally[f"{kind} {outcome}"] += 1


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first program's number")
    parser.add_argument("--count", type=int, default=66, help="programs, which take turns on three targets")
    parser.add_argument("--keep", type=Path, help="a folder for sources and code objects, which later runs reuse")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sweep = Sweep(options.keep or Path(scratch))
        sweep.folder.mkdir(parents=True, exist_ok=True)
        for number in range(options.first, options.first + options.count):
            sweep.compare(generate(number), TARGETS[number % len(TARGETS)])
    for outcome, count in sorted(sweep.tally.items()):
        print(count, outcome)
    return sweep.tally["values agree"] > 0 and not any("DIFFER" in outcome for outcome in sweep.tally)


if __name__ == "__main__":
    sys.exit(not main())
