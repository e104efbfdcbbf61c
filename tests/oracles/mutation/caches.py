"""Replays a trace on the least helpful caches that AMDGPUUsage allows, and says whether a value would be lost.

A write gets as far as the instructions after it force it to, and no further. A cache serves old data until it is
invalidated. Unlike the race check, this is told which buffer holds the flags, and keeps exact sets of writes.
"""

import json
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from opencl import GCNSIM

WaveName = tuple[int, int]  # a workgroup, and a wave of it


@dataclass(frozen=True)
class Word:
    address: int
    value: int
    old: int | None  # None for a load


@dataclass(frozen=True)
class Step:
    line: int
    text: str
    words: tuple[Word, ...]
    is_flag: bool

    def has(self, bit: str) -> bool:
        return bit in self.text.split()


@dataclass(eq=False)
class Write:
    wave: WaveName
    step: Step
    later: list[Step]  # what its wave goes on to run
    message: frozenset["Write"] = frozenset()  # of a flag: the writes that are known to be in shared memory
    builds_on: frozenset["Write"] = frozenset()  # of an atomic: the writes whose values are part of its own


Writes = set[Write]


@dataclass
class Operation:
    """What a vector memory instruction brings about, once it is waited for."""

    reaches_l2: Writes = field(default_factory=set)
    reaches_memory: Writes = field(default_factory=set)


@dataclass
class Wave:
    steps: list[Step] = field(default_factory=list)
    done: int = 0
    in_flight: list[Operation] = field(default_factory=list)
    earlier: Writes = field(default_factory=set)  # of its compute unit, before its next instruction
    in_l2: Writes = field(default_factory=set)  # its workgroup's L2
    in_memory: Writes = field(default_factory=set)  # that all workgroups share
    past_l2: Writes = field(default_factory=set)  # no older value is left in its L2
    past_l1: Writes = field(default_factory=set)


def read_waves(trace: Path) -> dict[WaveName, Wave]:
    """Keeps only the accesses to the arguments `data` and `flags`."""
    printed = subprocess.run([GCNSIM, "trace", trace, "--jsonl"], capture_output=True, check=True).stdout
    waves: dict[WaveName, Wave] = defaultdict(Wave)
    buffers: dict[str, range] = {}
    for record in map(json.loads, printed.splitlines()):
        for buffer in record.get("buffers", []):
            buffers[buffer["label"]] = range(int(buffer["address"], 16), int(buffer["address"], 16) + buffer["size"])
        if record["type"] == "step":
            data, flags = buffers["buffer 'data'"], buffers["buffer 'flags'"]
            words = tuple(
                Word(int(a["address"], 16), int(a["value"], 16), int(a["old"], 16) if a["write"] else None)
                for a in record["accesses"]
                if int(a["address"], 16) in data or int(a["address"], 16) in flags
            )
            step = Step(record["line"], record["instruction"], words, any(w.address in flags for w in words))
            waves[record["workgroup"][0], record["wave"]].steps.append(step)
    return waves


class Replay:
    def __init__(self, waves: dict[WaveName, Wave], has_several_l2: bool, is_split: bool):
        self.waves, self.has_several_l2, self.is_split = waves, has_several_l2, is_split
        self.writes: dict[tuple[int, int], Write] = {}  # by address and value
        self.losses: list[str] = []

    def invalidates(self, step: Step) -> bool:
        return step.text.startswith("buffer_wbinvl1") or (step.text.startswith("buffer_inv ") and step.has("sc1"))

    def is_coherent(self, step: Step) -> bool:
        if "_atomic_" in step.text:
            return True
        return step.has("sc1") if self.has_several_l2 else "_store_" in step.text or step.has("glc")

    def sources(self, step: Step) -> list[Write | None]:
        """The writes that it reads; None for one that has yet to be replayed. Memory starts as zeros."""
        read = [(w.address, w.value if w.old is None else w.old) for w in step.words if "_store_" not in step.text]
        return [self.writes.get(word) for word in read if word[1]]

    def read_flag(self, name: WaveName, step: Step, source: Write) -> None:
        wave = self.waves[name]
        if source.wave[0] == name[0]:
            return
        rest_of_pass = wave.steps[wave.done : wave.done + 8]
        end = next((i for i, later in enumerate(rest_of_pass) if later.text.startswith("s_cbranch")), None)
        if not self.is_coherent(step) and not any(map(self.invalidates, rest_of_pass[:end])):
            self.losses.append("a poll may never see the flag")
        is_written_back = any(later.text.startswith("buffer_wbl2") and later.has("sc1") for later in source.later)
        if not self.is_coherent(source.step) and not is_written_back:
            self.losses.append("the flag may stay in L2")

    def read_data(self, name: WaveName, step: Step, source: Write) -> None:
        wave = self.waves[name]
        misses_l1 = self.is_coherent(step) or step.has("sc0") or step.has("nt")
        if source.wave[0] != name[0]:
            seen = wave.in_memory if self.is_coherent(step) else wave.past_l2 if misses_l1 else wave.past_l1
        elif self.is_split and source.wave != name:
            seen = wave.in_l2 if misses_l1 else wave.past_l1
        else:
            return
        if source not in seen:
            self.losses.append("a load may get an old value")

    def access(self, name: WaveName, step: Step) -> Operation:
        wave, operation = self.waves[name], Operation()
        sources = {part for source in self.sources(step) if source for part in (source, *source.builds_on)}
        for source in sources:
            if step.is_flag:
                self.read_flag(name, step, source)
                returns = "_load_" in step.text or step.has("glc") or step.has("sc0")
                operation.reaches_memory |= source.message if returns else set()
            elif "_load_" in step.text:
                self.read_data(name, step, source)
        if "_load_" not in step.text:
            message = frozenset(wave.in_memory).union(*(source.message for source in sources))
            write = Write(
                name, step, wave.steps[wave.done :], message if step.is_flag else frozenset(), frozenset(sources)
            )
            self.writes.update({(word.address, word.value): write for word in step.words})
            wave.earlier.add(write)
            operation.reaches_l2.add(write)
            operation.reaches_memory |= {write} if self.is_coherent(step) else set()
        return operation

    def run(self, name: WaveName, step: Step) -> None:
        wave = self.waves[name]
        if count := re.search(r"vmcnt\((\d+)\)", step.text):
            while len(wave.in_flight) > int(count[1]):
                operation = wave.in_flight.pop(0)
                wave.in_l2 |= operation.reaches_l2
                wave.in_memory |= operation.reaches_memory
        elif step.text.startswith("buffer_wbl2") and step.has("sc1"):
            wave.in_flight.append(Operation(reaches_memory=wave.earlier | wave.in_l2))
        elif step.text.startswith(("buffer_", "global_", "flat_")):
            wave.in_flight.append(self.access(name, step) if step.words else Operation())
        if self.invalidates(step):
            wave.past_l2 |= wave.in_memory
        if self.invalidates(step) or (step.text.startswith("buffer_inv ") and step.has("sc0")):
            wave.past_l1 |= wave.past_l2 | wave.in_l2

    def pass_barrier(self, members: list[Wave]) -> None:
        """Waves on one compute unit share its L1. With one L2, they also share its queue of writes."""
        shared = ["in_l2", "in_memory", "past_l2"] + ([] if self.is_split else ["earlier", "past_l1"])
        for part in shared:
            union = set().union(*(getattr(wave, part) for wave in members))
            for wave in members:
                setattr(wave, part, set(union))
        for wave in members:
            if not self.is_split and not self.has_several_l2:
                wave.in_flight.append(Operation(set(wave.earlier), set(wave.earlier)))
            wave.done += 1

    def advance(self, name: WaveName) -> None:
        wave = self.waves[name]
        while wave.done < len(wave.steps):
            step = wave.steps[wave.done]
            if step.text == "s_barrier" or None in self.sources(step):
                return
            wave.done += 1
            self.run(name, step)

    def first_loss(self) -> str | None:
        while alive := [name for name, wave in self.waves.items() if wave.done < len(wave.steps)]:
            before = sum(wave.done for wave in self.waves.values())
            for name in alive:
                self.advance(name)
            for group in {name[0] for name in alive}:
                members = [w for name, w in self.waves.items() if name[0] == group and w.done < len(w.steps)]
                if all(wave.steps[wave.done].text == "s_barrier" for wave in members):
                    self.pass_barrier(members)
            if before == sum(wave.done for wave in self.waves.values()):
                raise RuntimeError("the trace has a value that nobody wrote")
        return self.losses[0] if self.losses else None
