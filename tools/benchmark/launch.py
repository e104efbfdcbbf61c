"""One kernel launch, and running it through the gcnsim command line."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

from toolchain import GCNSIM, compile_source

Array = NDArray[Any]
MODES: dict[str, list[str]] = {"unchecked": ["--no-check"], "checked": []}


@dataclass
class Launch:
    name: str  # of the kernel, and of its file in kernels/
    grid: tuple[int, ...]  # work-items, not workgroups
    block: tuple[int, ...]
    args: list[Array | np.generic]  # arrays are buffers, scalars go by value
    result: int  # index of the argument that holds the answer
    tolerance: float = 0.0  # relative to the largest value; 0 demands equal bits

    def agree(self, got: Array, want: Array) -> bool:
        if not self.tolerance:
            return got.tobytes() == want.tobytes()
        return bool(np.abs(got.ravel() - want.ravel()).max() <= self.tolerance * np.abs(want).max())


def source_of(name: str) -> Path:
    return Path(__file__).with_name("kernels") / f"{name}.cl"


def compile_for(target: str, name: str, folder: Path) -> Path:
    return compile_source(source_of(name), folder / f"{name}.{target}.hsaco", target)


def run_command(code: Path, *flags: str) -> list[str]:
    return [GCNSIM, "run", str(code), *flags]


def launch_flags(launch: Launch, folder: Path) -> list[str]:
    """The sizes and arguments as options, with buffers saved in the folder."""
    flags = ["--grid", ",".join(map(str, launch.grid)), "--block", ",".join(map(str, launch.block))]
    for index, arg in enumerate(launch.args):
        if isinstance(arg, np.ndarray):
            np.save(folder / f"arg{index}.npy", arg)
            flags += ["--arg", f"@{folder}/arg{index}.npy"]
        else:
            flags += ["--arg", f"{arg.dtype.kind}{8 * arg.dtype.itemsize}:{arg.item()!r}"]
    return flags


def run_simulated(launch: Launch, code: Path, folder: Path, *flags: str) -> tuple[Array, dict[str, Any]]:
    """The answer and the --json report. The errors of checks, which let the kernel end, are left to the caller."""
    out = folder / "answer.npy"
    out.unlink(missing_ok=True)
    command = run_command(code, "--json", "--save", f"{launch.result}={out}", *flags, *launch_flags(launch, folder))
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    report = json.loads(done.stdout or "{}")
    if done.returncode and report.get("status") != "findings":
        raise RuntimeError(f"{launch.name}: exit {done.returncode}: {done.stderr.strip()}")
    return np.load(out), report
