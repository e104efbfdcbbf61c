#!/usr/bin/python3
"""Compare sample, gather and load instructions with Mesa's software renderer, on random textures and samplers.

Without Mesa's EGL, the exit status is 77.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opencl import compile_source, run_command
from sampling.cases import LANES, Case
from sampling.kernels import kernel_name, module
from sampling.opengl import Llvmpipe

NO_MESA = 77


def simulate(case: Case, code: Path, folder: Path) -> NDArray[Any]:
    texels, inputs, results = (folder / name for name in ("texels.bin", "in.npy", "out.npy"))
    texels.write_bytes(b"".join(level.tobytes() for level in case.levels))
    np.save(inputs, case.inputs)
    command = run_command(code, "--kernel", kernel_name(case.kind, case.operation, case.component))
    for spec in (f"{case.image_spec()}:@{texels}", case.sampler_spec(), f"@{inputs}", f"zeros:f32:{4 * LANES}"):
        command += ["--arg", spec]
    command += ["--grid", str(LANES), "--save", f"3={results}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{case}: {done.stdout}{done.stderr}")
    got: NDArray[Any] = np.load(results).reshape(LANES, 4)
    return got


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--target", action="append", help="default: gfx600, gfx700, gfx803, gfx900 and gfx908")
    options = parser.parse_args()
    targets = options.target or ["gfx600", "gfx700", "gfx803", "gfx900", "gfx908"]
    try:
        llvmpipe = Llvmpipe()
    except OSError as error:
        print(f"Mesa's llvmpipe is not to be had: {error}", file=sys.stderr)
        return NO_MESA
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "sample.ll").write_text(module())
        codes = {target: compile_source(folder / "sample.ll", folder / target, target) for target in targets}
        for seed in range(options.first, options.first + options.count):
            case = Case(seed)
            want = llvmpipe.run(case)
            # llvmpipe decodes sRGB with a polynomial.
            tolerance = 2e-3 if case.format == "srgba8" else 3e-4
            for target, code in codes.items():
                got = simulate(case, code, folder)
                wrong = np.flatnonzero(~(np.abs(got - want) <= tolerance).all(axis=1))
                for lane in wrong[:1]:
                    failures += 1
                    print(f"FAIL seed {seed}, {target}, {len(wrong)} lanes: {case}")
                    print(f"  at {case.inputs[lane][:6]}: got {got[lane]}, want {want[lane]}", flush=True)
    print(f"{options.count * len(targets) - failures} of {options.count * len(targets)} runs agree")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
