"""Runs Triton's kernels as machine code on the simulator, with CPU PyTorch.

python -m gcnsim.triton --target gfx942 script.py
"""

from pathlib import Path

from .._errors import InputError

TARGETS = ("gfx90a", "gfx942", "gfx950")
DEFAULT_TARGET = "gfx942"

# Accepts the known faults of Triton's compiler, which a kernel's author cannot mend. Give it as `suppress`.
COMPILER_FAULTS = Path(__file__).with_name("compiler-faults.yaml")


def activate(target: str = DEFAULT_TARGET) -> None:
    """Makes gcnsim Triton's driver, and "cuda" PyTorch's name for host memory, for the rest of the process.

    Call it before you import code that asks about the device. A later call changes the target.
    """
    if target not in TARGETS:
        raise InputError(f"Triton runs on {', '.join(TARGETS)}, not on {target}")
    from . import _driver

    _driver.activate(target)
