#!/usr/bin/python3 -B
"""Record traces of over 10 million steps, and compare opening them and jumping in them with recording them.

Times are the processor's. The traces take up to 2 GB in the temporary folder, one at a time.
GCNSIM names another program than build/gcnsim.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from launch import compile_for, run_command
from toolchain import GCNSIM

MB = 1e6

# Scalar work is the quickest to record, which makes it the hardest case.
SCALAR_LOOP = """
kernel void spin(global uint *out, uint rounds) {
    uint x = 1;
    for (uint i = 0; i < rounds; i++)
        x = x * x + i;
    *out = x;
}
"""


@dataclass
class Cost:
    seconds: float
    memory: int
    output: str


def measure(command: list[str]) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def report(title: str, command: list[str], trace: Path) -> None:
    recording = measure([*command, "--trace", str(trace)])
    summary = json.loads(measure([GCNSIM, "trace", str(trace), "--json"]).output)
    reading = measure([str(Path(GCNSIM).parent / "tools" / "benchmark" / "trace_jumps"), str(trace)])
    debugging = measure([GCNSIM, "debug", str(trace), "--step", "end", "--batch"])
    times = [*map(float, reading.output.split()), debugging.seconds]
    shares = " | ".join(f"{seconds / recording.seconds:.2%}" for seconds in times)
    print(
        f"| {title} | {summary['waves']:,} | {summary['steps'] / 1e6:.1f} M | {trace.stat().st_size / MB:.0f} MB "
        f"| {recording.seconds:.1f} s | {shares} | {max(reading.memory, debugging.memory) / MB:.0f} MB |",
        flush=True,
    )
    trace.unlink()


def main() -> None:
    print("| Kernel | Waves | Steps | File | Recording | Open | Median jump | Worst jump | `debug` | Memory |")
    print("|---|---|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trace = folder / "run.trace"
        spin = folder / "spin.cl"
        spin.write_text(SCALAR_LOOP)
        saxpy, reduce, nbody = (compile_for("gfx900", kernel, folder) for kernel in ("saxpy", "reduce", "nbody"))
        report("saxpy", run_command(saxpy, "--no-check", "--grid", "28M", "--block", "256"), trace)
        report("reduce", run_command(reduce, "--no-check", "--grid", "8M", "--block", "256"), trace)
        report("nbody", run_command(nbody, "--no-check", "--grid", "6K", "--block", "256"), trace)
        report("a scalar loop", run_command(spin, "--no-check", "--grid", "64", "--arg", "rounds=2000000"), trace)


if __name__ == "__main__":
    main()
