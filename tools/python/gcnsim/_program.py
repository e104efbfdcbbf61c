"""The gcnsim program in the package, which has the viewer, the reader of traces and the runner of test files."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import _core
from ._errors import InputError

PROGRAM = str(Path(__file__).parent / "bin" / "gcnsim")
_core.set_program(os.fsencode(PROGRAM))


def file_word(path: str | os.PathLike[str]) -> str:
    """A path as a word that cannot be taken for an option or a command."""
    text = os.fspath(path)
    return text if "." in text and not text.startswith("-") else os.path.join(".", text)


def shell_command(*words: str) -> str:
    """For a user to paste into a shell."""
    return shlex.join([sys.executable, "-m", "gcnsim", *words])


def run(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [PROGRAM, *words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def run_for_json(*words: str) -> dict[str, Any]:
    done = run(*words, "--json")
    if not done.stdout:
        raise InputError(done.stderr.strip() or f"gcnsim ended with status {done.returncode}")
    result: dict[str, Any] = json.loads(done.stdout)
    return result
