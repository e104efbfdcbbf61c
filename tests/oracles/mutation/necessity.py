"""Which lines one launch of correct code cannot do without.

This looks only at the trace of the code as compiled, and shares nothing with the checks. It errs towards "needed".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from mutation.steps import Byte, Instruction, Registers, Step, Wave

VECTOR_MEMORY = r"(buffer|flat|global|scratch)_"
LONGEST_HAZARD = 20


@dataclass
class Traffic:
    """What a wave does to memory between two barriers."""

    read: set[Byte] = field(default_factory=set)
    written: set[Byte] = field(default_factory=set)
    updated: set[Byte] = field(default_factory=set)  # by atomics, which get along with each other

    def add(self, step: Step) -> "Traffic":
        is_atomic = step.instruction.matches(r"\w+_atomic_|ds_(?!read|write)")
        self.read |= step.read
        (self.updated if is_atomic else self.written).update(step.written)
        return self

    def disturbs(self, other: "Traffic") -> bool:
        return bool(self.written & (other.read | other.written | other.updated) or self.updated & other.read)

    def conflicts_with(self, other: "Traffic") -> bool:
        return self.disturbs(other) or other.disturbs(self)


def phases_of(wave: Wave) -> list[Traffic]:
    phases = [Traffic()]
    for step in wave:
        if step.instruction.name == "s_barrier":
            phases.append(Traffic())
        phases[-1].add(step)
    return phases


def others(phases: list[list[Traffic]], wave: int, phase: int) -> Iterator[Traffic]:
    return (theirs[phase] for index, theirs in enumerate(phases) if index != wave and phase < len(theirs))


def needed_barriers(waves: list[Wave]) -> set[int]:
    """A barrier is needed if, without it, two waves would use one byte in one phase and either would write it."""
    phases = [phases_of(wave) for wave in waves]
    needed = set()
    for index, wave in enumerate(waves):
        lines = [step.line for step in wave if step.instruction.name == "s_barrier"]
        for first, line in enumerate(lines):
            last = first
            while last < len(lines) and lines[last] == line and line not in needed:
                last += 1
                if any(phases[index][first].conflicts_with(other) for other in others(phases, index, last)):
                    needed.add(line)
    return needed


@dataclass
class Operation:
    step: Step
    queue: str
    results: Registers
    later: int = 0  # operations of its queue
    waits: set[int] = field(default_factory=set)  # the lines that would each finish it alone

    def is_finished_by(self, wait: Instruction) -> bool:
        count = re.search(r"vmcnt\((\d+)" if self.queue == "vector" else r"lgkmcnt\((\d+)", wait.text)
        return bool(count and int(count[1]) <= (self.later if self.queue in ("vector", "lds") else 0))

    def is_used_by(self, step: Step) -> bool:
        instruction = step.instruction
        if not self.results & instruction.named():
            return False
        if queues_of(step) == [self.queue] and self.queue in ("vector", "lds") and results_of(instruction):
            return bool(self.results & instruction.named(1))  # a later load of the queue lands later
        crosses_lanes = instruction.matches(r"v_\w*lane|v_\w*mfma")
        return self.queue == "scalar" or crosses_lanes or bool(self.step.lanes & step.lanes)


def queues_of(step: Step) -> list[str]:
    if step.instruction.name.startswith("flat_"):
        in_lds = {space == "lds" for space, _ in step.read | step.written}
        return ["flat" if is_lds else "vector" for is_lds in in_lds or {False}]
    patterns = {"vector": VECTOR_MEMORY, "lds": "ds_", "scalar": r"s_(buffer_)?load"}
    return [queue for queue, pattern in patterns.items() if step.instruction.matches(pattern)]


def results_of(instruction: Instruction) -> Registers:
    returns = instruction.matches(r"\w+_load|ds_(read|\w+_rtn|\w*permute|swizzle)|\w+_atomic.* (glc|sc0)")
    return instruction.operands[0] if returns else frozenset()


def needed_waits(waves: list[Wave], counter_limits: dict[str, int]) -> tuple[set[int], set[int]]:
    """The waits that are the only one between an operation and its use, and all that are the first after one.

    A use is the next instruction to name a loaded register, or a barrier after which another wave's LDS access
    conflicts. Vector memory needs no wait at a barrier, since a workgroup's goes through one cache in order.
    """
    phases = [phases_of(wave) for wave in waves]
    needed: set[int] = set()
    busy: set[int] = set()
    for index, wave in enumerate(waves):
        phase = 0
        flying: list[Operation] = []
        for step in wave:
            phase += step.instruction.name == "s_barrier"
            for operation in flying:
                if step.instruction.name == "s_waitcnt" and operation.is_finished_by(step.instruction):
                    busy.update(() if operation.waits else {step.line})
                    operation.waits.add(step.line)
                elif step.instruction.name == "s_barrier" and operation.queue in ("lds", "flat"):
                    traffic = Traffic().add(operation.step)
                    if any(traffic.conflicts_with(other) for other in others(phases, index, phase)):
                        needed |= operation.waits
                elif operation.is_used_by(step):
                    needed |= operation.waits
            for queue in queues_of(step):
                for operation in flying:
                    operation.later += operation.queue == queue
                flying.append(Operation(step, queue, results_of(step.instruction)))
            flying = [op for op in flying if len(op.waits) < 2 and op.later < counter_limits.get(op.queue, len(wave))]
    return needed, busy


def has_carry_out(instruction: Instruction) -> bool:
    return instruction.matches(r"v_((add|sub)\w*_[iu]32|div_scale|mad_[iu]64)\w* \S+ (vcc|s\[\S+\]),.*,")


def valu_results(instruction: Instruction) -> Registers:
    return instruction.named(0, 1 + has_carry_out(instruction)) | ({"exec"} if instruction.matches("v_cmpx") else set())


def matrix_distance(first: Instruction, second: Instruction, target: str) -> int:
    """At least what the manuals ask, whatever the shape."""
    matrix = r"v_s?mfma|v_accvgpr" if target == "gfx908" else r"v_s?mfma"
    if first.matches(r"v_s?mfma"):
        return LONGEST_HAZARD * bool(first.named(0, 1) & second.named() or first.named(3, 4) & second.named(0, 1))
    return 3 * bool(
        first.matches("v_") and (first.matches(matrix) or second.matches(matrix)) and first.named(0, 1) & second.named()
    )


@cache
def distance_needed(first: Instruction, second: Instruction, target: str) -> int:
    """The manuals' table of required wait states, as far as compiled kernels reach it."""
    is_cdna3 = target >= "gfx942"
    if first.matches(VECTOR_MEMORY + r"store_dwordx[34]") and second.matches("v_") and target >= "gfx700":
        data = first.operands[not first.matches("buffer")]
        return (1 + is_cdna3) * bool(data & valu_results(second))
    if first.matches(r"s_\w+ m0,") and second.matches(r"s_movrel|s_sendmsg|.* (gds|lds)\b|ds_\w+addtid"):
        return 1
    if first.matches("s_setreg") and second.matches("s_[gs]etreg"):
        return 2
    results = valu_results(first) if first.matches("v_") else frozenset()
    vector = frozenset(register for register in results if re.match(r"[va]\d", register))
    scalar = results - vector
    is_valu = second.matches("v_")
    # A carry-in or v_cndmask's mask is the last operand, and is no constant.
    has_mask = second.matches(r"v_(addc|subb|cndmask)")
    sources = second.named(1 + has_carry_out(second), -1 if has_mask else None)
    inputs = sources | (second.named(0, 1) if second.matches(r"v_(f?mac|dot\dc)|.*PRESERVE") else set())
    transcendental = r"v_(exp|log|rcp|rsq|sqrt|sin|cos)_"
    leaves_transcendental = first.matches(transcendental) and not second.matches(transcendental)
    moves_result = first.matches(r".*dst_sel:(BYTE|WORD)|v_(?!pk_).* op_sel:\[[01,]*1\]")
    accumulates = first.name == second.name and not vector & second.named(1, 3)
    rows = [
        (5, second.matches(VECTOR_MEMORY) and target >= "gfx800" and scalar & second.named()),
        (4, second.matches(r"s_(buffer_)?load") and target < "gfx700" and scalar & second.named(1)),
        (4, second.matches(r"v_(read|write)lane") and scalar & second.named(2)),
        (4, second.matches("v_div_fmas") and "vcc" in scalar),
        (5, second.matches(r"\w+_dpp|v_\w*lane|v_s?mfma") and "exec" in scalar),
        (2, second.matches(r"\w+_dpp") and vector & second.operands[1 + has_carry_out(second)]),
        (2, is_cdna3 and is_valu and scalar & sources),
        (1, is_cdna3 and second.matches(r"v_read\w*lane") and vector & sources),
        (1, is_cdna3 and is_valu and leaves_transcendental and vector & inputs),
        (1, is_cdna3 and is_valu and moves_result and vector & inputs),
        (3, target >= "gfx90a" and first.matches("v_dot") and not accumulates and vector & second.named()),
        (matrix_distance(first, second, target), True),
    ]  # fmt: skip
    return max(states for states, applies in rows if applies)


def wait_states(instruction: Instruction) -> int:
    return int(instruction.text.split()[1]) + 1 if instruction.name == "s_nop" else 1


def spare_wait_states(waves: list[Wave], target: str) -> dict[int, int]:
    """For each line that lies between two instructions that need a distance: the least by which they exceed it."""
    spare: dict[int, int] = {}
    for wave in waves:
        for index, first in enumerate(wave):
            distance = 0
            between: list[int] = []
            for second in wave[index + 1 : index + 2 + LONGEST_HAZARD]:
                if needed := distance_needed(first.instruction, second.instruction, target):
                    for line in between:
                        spare[line] = min(spare.get(line, distance), distance - needed)
                distance += wait_states(second.instruction)
                between.append(second.line)
    return spare
