"""Compiles the files that the loader's suites read. Usage: make_fixtures.py FOLDER"""

import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "sources"
DEVICE = "-target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -w -O2"
HIP = "-x hip -nogpuinc -nogpulib -O2 --offload-arch=gfx900"
FIXTURES = {
    "relocations.o": ("relocations.s", f"clang-22 {DEVICE} -c"),
    "formats.o": ("formats.s", f"clang-22 {DEVICE} -c"),
    "linked.hsaco": ("kernels.cl", f"clang-22 {DEVICE} -g"),
    "debug.o": ("kernels.cl", f"clang-22 {DEVICE} -g -c"),
    "compressed_debug.o": ("kernels.cl", f"clang-22 {DEVICE} -gdwarf-4 -gz=zlib -c"),
    "version2.o": ("kernels.cl", f"clang-14 {DEVICE} -mcode-object-version=2 -c"),
    "hip.hsaco": ("kernels.hip", f"clang-22 {HIP} -g --offload-device-only --no-gpu-bundle-output"),
    "plain.hipfb": ("kernels.hip", f"clang-22 {HIP} --offload-device-only"),
    "compressed.hipfb": ("kernels.hip", f"clang-22 {HIP} --offload-device-only --offload-compress"),
    "host.o": ("kernels.hip", f"clang-22 {HIP} --offload-arch=gfx1030 -c"),
}


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, (source, command) in FIXTURES.items():
        # The sources are named from their own folder, so that the files do not depend on where the project is.
        arguments = [*command.split(), "-fdebug-compilation-dir=/src", source, "-o", str(folder.resolve() / name)]
        subprocess.run(arguments, cwd=SOURCES, check=True)


if __name__ == "__main__":
    main()
