"""A recorded run as data. The keys are those of `gcnsim trace --json` and `--jsonl`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

from . import _program
from ._errors import InputError


class Trace(os.PathLike[str]):
    """A trace file, from the option `trace` or from the command line."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"Trace({self.path!r})"

    def summary(self) -> dict[str, Any]:
        """The launches with their buffers and findings, and how many waves and steps there are."""
        result = _program.run_for_json("trace", self.path)
        if result["status"] != "ok":
            raise InputError(result["message"])
        return result

    def steps(
        self,
        *,
        launch: int | None = None,
        workgroup: int | Sequence[int] | str | None = None,
        wave: int | None = None,
        lane: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Each step in the order in which it ran, with the registers that it wrote and its accesses."""
        if isinstance(workgroup, tuple | list):
            workgroup = ",".join(map(str, workgroup))
        filters = {"launch": launch, "workgroup": workgroup, "wave": wave, "lane": lane}
        command = [_program.PROGRAM, "trace", self.path, "--jsonl"]
        command += [f"--{name}={value}" for name, value in filters.items() if value is not None]
        with tempfile.TemporaryFile("w+", errors="replace") as messages:
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages) as reader:
                records = map(json.loads, reader.stdout or ())
                yield from (record for record in records if record["type"] == "step")
            if reader.returncode:
                messages.seek(0)
                raise InputError(messages.read().strip())
