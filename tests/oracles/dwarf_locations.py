"""Reads a variable's location with llvm-dwarfdump, as a second opinion on the debugger's own reader."""

import operator
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

Ask = Callable[[str], int]  # gives the bits of a register or of private memory, by the debugger's expression

BINARY: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add,
    "minus": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "mod": operator.mod,
    "shl": operator.lshift,
    "shr": operator.rshift,
}


class Unreadable(Exception):
    """The location is missing, or has an operation that this reader lacks."""


def operations_at(code: Path, name: str, pc: int) -> list[str]:
    dump = subprocess.run(["llvm-dwarfdump-22", str(code)], capture_output=True, text=True, check=True).stdout
    for entry in dump.split("\n\n"):
        if re.search(rf'DW_AT_(name|abstract_origin)\s.*"{name}"', entry):
            for start, end, text in re.findall(r"(?:\[(0x\w+), (0x\w+)\): |location\s+\()(DW_OP.*)", entry):
                if not start or int(start, 16) <= pc < int(end, 16):
                    plain = re.sub(r", DW_OP_lit\d, DW_OP_swap, DW_OP_xderef", "", text.removesuffix(")"))
                    return [word.removeprefix("DW_OP_") for word in plain.split(", ")]
    raise Unreadable


def calculate(operations: list[str], ask: Ask, lane: int) -> int:
    stack: list[int] = []
    for text in operations:
        word, _, operand = text.partition(" ")
        if register := re.fullmatch(r"([SVA])GPR(\d+)([+-]\d+)?", operand):
            name = f"${register[1].lower()}{register[2]}" + ("" if register[1] == "S" else f"[{lane}]")
            stack.append(ask(name) + int(register[3] or 0))
        elif word in ("constu", "consts") or word.startswith("lit"):
            stack.append(int(operand or word[3:], 0))
        elif word == "plus_uconst":
            stack.append(stack.pop() + int(operand, 0))
        elif word == "not":
            stack.append(~stack.pop())
        elif conversion := re.search(r'"DW_ATE_(un)?signed_(\d+)"', operand):
            width = int(conversion[2])
            value = stack.pop() % 2**width
            stack.append(value if conversion[1] else value - (value >> (width - 1) << width))
        elif word in BINARY:
            right = stack.pop()
            stack.append(BINARY[word](stack.pop(), right))
        elif word != "stack_value":
            raise Unreadable
        stack[-1] %= 2**64
    return stack[-1]


def read_location(code: Path, name: str, pc: int, offset: int, size: int, ask: Ask, lane: int) -> int:
    """The bits of `size` bytes at `offset` in the variable. It must be a constant or lie in registers."""
    operations, bits, position = [], 0, 0
    for text in [*operations_at(code, name, pc), "piece 0x8"]:
        if not text.startswith("piece"):
            operations.append(text)
            continue
        width = 8 * int(text.split()[1], 16)
        bits |= (calculate(operations, ask, lane) % 2**width if operations else 0) << position
        operations, position = [], position + width
    return (bits >> 8 * offset) % 256**size
