"""Runs a launch on an OpenCL runtime that compiles the kernel to host code: PoCL, or Intel's."""

import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from launch import Array, Launch, source_of

POCL = "Portable Computing Language"
INTEL = "Intel(R) OpenCL"


def run_native(launch: Launch, repeats: int = 1, platform_name: str = POCL) -> tuple[Array, float]:
    """The answer and the best kernel time; compile time is left out."""
    import pyopencl as cl  # late, so that the caller can limit the runtime's threads first

    warnings.simplefilter("ignore", cl.CompilerWarning)  # Intel's compiler always writes a log
    platform = next((each for each in cl.get_platforms() if each.name == platform_name), None)
    if not platform:
        sys.exit(f"OpenCL has no platform named {platform_name}")
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    kernel = cl.Kernel(cl.Program(context, source_of(launch.name).read_text()).build(cache_dir=False), launch.name)
    best = float("inf")
    for _ in range(repeats):
        args = [
            cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=arg) if isinstance(arg, np.ndarray) else arg
            for arg in launch.args
        ]
        event = kernel(queue, launch.grid, launch.block, *args)
        event.wait()
        best = min(best, (event.profile.end - event.profile.start) * 1e-9)
    answer = np.empty_like(launch.args[launch.result])
    cl.enqueue_copy(queue, answer, args[launch.result])
    return answer, best


def vendors_folder(environment: Path) -> Path:
    """Where a conda environment lists its OpenCL runtimes."""
    return environment / "etc" / "OpenCL" / "vendors"


def run_on_intel(launch: Launch, repeats: int, environment: Path) -> tuple[Array, float]:
    """The same on Intel's runtime. That needs the libraries of its conda environment, so this file runs as a child."""
    variables = {"OCL_ICD_VENDORS": str(vendors_folder(environment)), "LD_LIBRARY_PATH": str(environment / "lib")}
    request = pickle.dumps((launch, repeats, INTEL))
    reply = subprocess.check_output([sys.executable, "-B", __file__], input=request, env=os.environ | variables)
    answer, seconds = pickle.loads(reply)
    return answer, seconds


if __name__ == "__main__":
    pickle.dump(run_native(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
