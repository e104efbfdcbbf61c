"""Compiles the programs in programs/, and keeps them in ~/.cache/gcnsim-hip, since HIP compiles slowly."""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from toolchain import CLANG, GCNSIM, ROOT, device_library_flags

__all__ = ["GCNSIM", "ROOT", "SOURCES", "build", "line_of"]

SOURCES = Path(__file__).resolve().parent / "programs"
CACHE = Path.home() / ".cache" / "gcnsim-hip"


def clang_command(target):
    """A new clang against Debian's HIP 5.2. The macros stand in for what those headers expect of an older one."""
    opencl = [Path(word) for word in device_library_flags(target) if word.endswith(".bc")]
    names = [path.name.replace("opencl", "hip").replace("sqrt_off", "sqrt_on") for path in opencl]
    return [
        *(CLANG, "--driver-mode=g++", "-xhip", "--rocm-path=/usr", f"--rocm-device-lib-path={opencl[0].parent}"),
        *(f"--hip-device-lib={name}" for name in names),
        *("-mcode-object-version=5", "-lamdhip64", "-D__AMDGCN_WAVEFRONT_SIZE=64"),
        "-D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph",
        "-D__llvm_amdgcn_rcp_2f16(x)=(_Float16_2{1,1}/(_Float16_2)(x))",
    ]


def build(name, compiler, targets, *flags):
    """`compiler` is "hipcc", or "clang" for one target. Beside the program is its fat binary, as PROGRAM.fatbin."""
    command = ["hipcc"] if compiler == "hipcc" else clang_command(*targets)
    command += ["-std=c++17", "-O2", "-gline-tables-only", "-w", "-pthread", f"{name}.hip", *flags]
    command += [f"--offload-arch={target}" for target in targets]
    inputs = repr(command) + (SOURCES / f"{name}.hip").read_text() + (SOURCES / "expect.h").read_text()
    program = CACHE / f"{name}-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"
    if not program.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            new = Path(folder) / name
            subprocess.run([*command, "-o", new], cwd=SOURCES, check=True)
            subprocess.run(["objcopy", "-Obinary", "-j.hip_fatbin", new, f"{program}.fatbin"], check=True)
            new.rename(program)
    return program


def line_of(name, text):
    """Such as "runtime.hip:21", for the line that has the text."""
    lines = (SOURCES / f"{name}.hip").read_text().splitlines()
    return f"{name}.hip:{next(number for number, line in enumerate(lines, 1) if text in line)}"
