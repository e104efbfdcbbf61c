#!/usr/bin/python3
"""Compares the CPU time of launching one wave of saxpy from Python and from C, in turns."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

from toolchain import GCNSIM, ROOT, compile_source

BUILD = Path(GCNSIM).parent
sys.path.insert(0, str(BUILD / "python"))

import gcnsim  # noqa: E402
import numpy as np  # noqa: E402

LAUNCHES = 5000
ROUNDS = 5


def time_c(code: Path, checks: str) -> float:
    return float(subprocess.check_output([BUILD / "tools/benchmark/launch_cost", code, checks, str(LAUNCHES)]))


def time_python(code: Path, checks: str) -> float:
    saxpy = gcnsim.load(code, check=checks).kernel("saxpy")
    x, y = np.zeros(64, np.float32), np.zeros(64, np.float32)
    saxpy(x, y, 2.5, 64, grid=64)
    start = time.process_time()
    for _ in range(LAUNCHES):
        saxpy(x, y, 2.5, 64, grid=64)
    return (time.process_time() - start) / LAUNCHES


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        code = compile_source(ROOT / "kernels/saxpy.cl", Path(folder, "saxpy.hsaco"), "gfx942", "-cl-kernel-arg-info")
        for title, checks in (("all checks", "all"), ("no checks", "")):
            rounds = [(time_c(code, checks), time_python(code, checks)) for _ in range(ROUNDS)]
            c, python = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"{title:10}  C {c * 1e6:5.1f} us  Python {python * 1e6:5.1f} us  ratio {python / c:.2f}")


if __name__ == "__main__":
    main()
