"""Finds gcnsim and compiles code objects, for tests and development scripts.

It calls clang itself, so that what it builds does not depend on gcnsim's own handling of source.
"""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GCNSIM = os.environ.get("GCNSIM", str(ROOT / "build" / "gcnsim"))
CLANG = "clang-22"
# One processor of each generation whose launch or instruction set differs.
TARGETS = ("gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950")


def device_library_folder() -> Path:
    """Where Debian's rocm-device-libs are."""
    return next(Path("/usr/lib").glob("*/amdgcn/bitcode"))


def device_library_flags(target: str, abi: int = 500) -> list[str]:
    """Flags that link Debian's rocm-device-libs. Code-object versions below 5 need `abi` 400."""
    folder = device_library_folder()
    isa = target.removeprefix("gfx").split(":")[0]
    isa = {"942": "940", "950": "940"}.get(isa, isa)
    names = ["opencl", "ocml", "ockl", "oclc_correctly_rounded_sqrt_off", "oclc_daz_opt_off"]
    names += ["oclc_finite_only_off", "oclc_unsafe_math_off", "oclc_wavefrontsize64_on"]
    names += [f"oclc_isa_version_{isa}", f"oclc_abi_version_{abi}"]
    return [word for name in names for word in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", f"{folder}/{name}.bc")]


def compile_source(source: Path, out: Path, target: str, *flags: str, clang: str = CLANG, abi: int = 500) -> Path:
    """Compiles OpenCL C (.cl), LLVM IR (.ll) or assembly (.s) to `out`. The flag -c leaves it unlinked."""
    command = [clang, "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-w"]
    if source.suffix == ".cl":
        command += ["-x", "cl", "-cl-std=CL1.2", *device_library_flags(target, abi)]
    subprocess.run([*command, "-O2", *flags, str(source), "-o", str(out)], check=True)
    return out
