#!/usr/bin/python3 -B
"""Measure what a large HIP library costs: registering all of its kernels, and then launching one of them.

The library is generated: 10,000 kernels for seven targets, in a gigabyte. GCNSIM names another program than
build/gcnsim.
"""

import ctypes
import mmap
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

from toolchain import GCNSIM

KERNELS = 10_000
KERNEL_SIZE = 15 << 10
TARGETS = ("gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030")
PAGE = 4096


class Dim3(ctypes.Structure):
    _fields_ = (("x", ctypes.c_uint), ("y", ctypes.c_uint), ("z", ctypes.c_uint))


def kernel_name(number: int) -> str:
    return f"_ZN7library6detail6kernelILi{number}EfEEvPT0_"


def assemble(count: int, folder: Path) -> bytes:
    code, metadata = [], []
    for name in map(kernel_name, range(count)):
        code.append(f".text\n.p2align 8\n.globl {name}\n{name}:\ns_endpgm\n.fill {KERNEL_SIZE // 4}, 4, 0xbf800000")
        code.append(f".rodata\n.p2align 6\n.amdhsa_kernel {name}\n.amdhsa_next_free_sgpr 8\n.amdhsa_next_free_vgpr 4")
        code.append(".amdhsa_kernarg_size 8\n.end_amdhsa_kernel")
        metadata.append(
            f"  - {{.name: {name}, .symbol: {name}.kd, .args: [{{.value_kind: global_buffer, .offset: 0, .size: 8}}],"
            " .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .wavefront_size: 64,"
            " .private_segment_fixed_size: 0, .sgpr_count: 8, .vgpr_count: 4, .max_flat_workgroup_size: 64}"
        )
    lines = [*code, ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:", *metadata, ".end_amdgpu_metadata\n"]
    (folder / "module.s").write_text("\n".join(lines))
    assembler = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj"]
    subprocess.run([*assembler, "module.s", "-o", "module.o"], cwd=folder, check=True)
    return (folder / "module.o").read_bytes()


def write_library(path: Path, modules: int) -> None:
    """Every entry has the same code, since only that for gfx900 is meant to be read."""
    code = assemble(KERNELS // modules, path.parent)
    stride = -(-len(code) // PAGE) * PAGE
    table = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(TARGETS))
    for index, target in enumerate(TARGETS):
        name = f"hipv4-amdgcn-amd-amdhsa--{target}".encode()
        table += struct.pack("<QQQ", PAGE + index * stride, len(code), len(name)) + name
    with path.open("wb") as file:
        for _ in range(modules):
            file.writelines([table.ljust(PAGE, b"\0"), *[code.ljust(stride, b"\0")] * len(TARGETS)])


def peak_memory() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def use_library(path: Path, modules: int) -> None:
    """Makes the calls that a compiler's code would, under gcnsim exec."""
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    base, size = ctypes.addressof(ctypes.c_char.from_buffer(memory)), len(memory)
    names = [kernel_name(number).encode() for number in range(KERNELS // modules)]
    hip = ctypes.CDLL("libamdhip64.so.5")
    register_binary, register_function = hip["__hipRegisterFatBinary"], hip["__hipRegisterFunction"]
    register_binary.restype = ctypes.c_void_p
    memory_before, start = peak_memory(), time.process_time()
    for index in range(modules):
        module = ctypes.c_void_p(
            register_binary(struct.pack("<IIQQ", 0x48495046, 1, base + index * size // modules, 0))
        )
        for number, name in enumerate(names):
            register_function(module, ctypes.c_void_p(1 + index * len(names) + number), name, name)
    registered = time.process_time()
    arguments = ctypes.pointer(ctypes.pointer(ctypes.c_void_p()))
    if hip.hipLaunchKernel(ctypes.c_void_p(KERNELS), Dim3(1, 1, 1), Dim3(64, 1, 1), arguments, ctypes.c_size_t(), None):
        sys.exit("the launch failed")
    print(
        f"{KERNELS} kernels in {size >> 20} MiB, as {modules} fat binaries: registering {registered - start:.3f} s, "
        f"first launch {time.process_time() - registered:.3f} s, {peak_memory() - memory_before:.0f} MiB"
    )


def main() -> None:
    if len(sys.argv) == 3:
        use_library(Path(sys.argv[1]), int(sys.argv[2]))
        return
    with tempfile.TemporaryDirectory() as folder:
        for modules in (200, 1):
            path = Path(folder) / "library"
            write_library(path, modules)
            subprocess.run([GCNSIM, "exec", "--", sys.executable, "-B", __file__, str(path), str(modules)], check=True)


if __name__ == "__main__":
    main()
