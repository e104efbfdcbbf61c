"""What the tests of source-level debugging share: recordings of the programs in sources/."""

import re
import subprocess
from pathlib import Path

from support import GCNSIM

SOURCES = Path(__file__).with_name("sources")
OPENCL = ("variables.cl", "--grid", "64", "--arg", "zeros:i32:64", "--arg", "3")
HIP = ("variables.hip", "--grid", "64", "--arg", "zeros:f32:65")


def line_of(mark, source="variables.cl"):
    """The number of the line that ends in the comment `mark`."""
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def with_lines(text, source):
    """Replaces each {mark} with its line's number."""
    return re.sub(r"\{([a-z]+)\}", lambda match: str(line_of(match[1], source)), text)


def record(folder, name, launch, *flags):
    """The source is deleted afterwards, since a trace must be enough."""
    source = folder / launch[0]
    source.write_bytes((SOURCES / launch[0]).read_bytes())
    command = [GCNSIM, *launch, *flags, "--no-check", "--trace", name]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    source.unlink()
    return name
