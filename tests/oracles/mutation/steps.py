"""The instructions that a launch executed, read from a trace. Registers come from their text alone."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opencl import GCNSIM

Registers = frozenset[str]
Byte = tuple[str, int]  # a space and an address


@dataclass(frozen=True)
class Instruction:
    text: str
    name: str
    operands: tuple[Registers, ...]

    def matches(self, pattern: str) -> bool:
        return re.match(pattern, self.text) is not None

    def named(self, start: int = 0, end: int | None = None) -> Registers:
        return frozenset().union(*self.operands[start:end])


@dataclass(frozen=True)
class Step:
    line: int  # of the assembly file
    instruction: Instruction
    lanes: int
    read: frozenset[Byte]
    written: frozenset[Byte]


Wave = list[Step]


def registers_in(operand: str) -> Registers:
    if found := re.search(r"\b([sva])(?:(\d+)\b|\[(\d+):(\d+)\])", operand):
        file, single, first, last = found.groups()
        return frozenset(f"{file}{number}" for number in range(int(single or first), int(single or last) + 1))
    return frozenset(re.findall(r"\b(vcc|exec|m0)(?:_lo|_hi)?\b", operand))


@cache
def parse(text: str) -> Instruction:
    name, _, rest = text.partition(" ")
    return Instruction(text, name, tuple(map(registers_in, rest.split(", "))))


def read_waves(trace: Path) -> list[Wave]:
    printed = subprocess.run([GCNSIM, "trace", trace, "--jsonl"], capture_output=True, check=True).stdout
    waves: dict[int, Wave] = {}
    for record in map(json.loads, printed.splitlines()):
        if record["type"] != "step":
            continue
        touched: dict[bool, set[Byte]] = {False: set(), True: set()}
        for access in record["accesses"]:
            start = int(access["address"], 16)
            touched[access["write"]].update((access["space"], start + i) for i in range(access["size"]))
        read, written = frozenset(touched[False]), frozenset(touched[True])
        step = Step(record["line"], parse(record["instruction"]), int(record["exec"], 16), read, written)
        waves.setdefault(record["wave"], []).append(step)
    return list(waves.values())
