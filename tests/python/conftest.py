import subprocess
import sys
import textwrap
from pathlib import Path

import gcnsim
import pytest

pytest_plugins = ["pytester"]


@pytest.fixture(scope="session")
def kernels():
    """The folder of the bundled examples."""
    return Path(__file__).resolve().parents[2] / "kernels"


@pytest.fixture(scope="session")
def saxpy(kernels):
    return gcnsim.load(kernels / "saxpy.cl", target="gfx942").kernel("saxpy")


@pytest.fixture(scope="session")
def compiled():
    return gcnsim.load(Path(__file__).with_name("kernels.cl"), target="gfx90a")


@pytest.fixture
def module(compiled):
    return compiled.copy()


@pytest.fixture
def python(tmp_path):
    """Runs a script in an interpreter of its own."""

    def run(script, *options):
        (tmp_path / "script.py").write_text(textwrap.dedent(script))
        command = [sys.executable, "-B", *options, "script.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=800, check=False)

    return run
