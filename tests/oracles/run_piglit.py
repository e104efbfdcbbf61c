#!/usr/bin/python3
"""Run piglit's OpenCL program tests on gcnsim. Any failure that is not on the list of known ones is an error.

The tests come from Debian's piglit package. They and their code objects are kept in ~/.cache/gcnsim-piglit, and the
first run for a target compiles for about five minutes. Without the tests, the exit status is 77.
It skips tests with over 256 work-items to a group, tests with images on a target that has none,
and files that clang cannot compile for the target.
"""

import argparse
import json
import math
import shlex
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from findings import FindingTally, errors_in
from opencl import compile_source, run_command
from piglit.cases import MAX_GROUP, Case, read_cases
from piglit.known_failures import KNOWN_FAILURES

CACHE = Path.home() / ".cache" / "gcnsim-piglit"
NO_TESTS = 77


def download() -> None:
    """Unpacks the tests from the package, whose many dependencies they do not need. It keeps all or nothing."""
    if (CACHE / "usr").exists():
        return
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        subprocess.run(["apt-get", "-q", "download", "piglit"], check=True, cwd=folder)
        unpack = ["dpkg-deb", "--fsys-tarfile", str(next(Path(folder).glob("piglit*.deb")))]
        with (
            subprocess.Popen(unpack, stdout=subprocess.PIPE) as dpkg,
            tarfile.open(fileobj=dpkg.stdout, mode="r|") as tar,
        ):
            for member in tar:
                if member.isfile() and (
                    "/tests/cl/program/execute/" in member.name or "/generated_tests/cl/" in member.name
                ):
                    tar.extract(member, folder)
        Path(folder, "usr").rename(CACHE / "usr")


class Runner:
    def __init__(self, target: str, flags: list[str], folder: Path):
        self.target, self.flags, self.folder = target, flags, folder
        self.uncompilable: set[Path] = set()
        self.findings = FindingTally()

    def code_for(self, case: Case) -> Path | None:
        code = CACHE / self.target / f"{case.path.name}.hsaco"
        if not code.exists() and code not in self.uncompilable:
            code.parent.mkdir(exist_ok=True)
            source = self.folder / "test.cl"  # piglit's sources have other endings too
            source.write_text(f'#include "{case.path.parent / case.text("program_source_file", case.path.name)}"\n')
            version = "-cl-std=CL2.0" if case.text("clc_version_min") == "20" else "-cl-std=CL1.2"
            flags = [version, "-Wno-error=incompatible-pointer-types", "-fno-crash-diagnostics"]
            try:
                compile_source(source, code, self.target, *flags, *shlex.split(case.text("build_options")))
            except subprocess.CalledProcessError:
                print(f"SKIP {case.path.name}: clang cannot compile it for {self.target}", flush=True)
                self.uncompilable.add(code)
        return code if code.exists() else None

    def problems(self, case: Case, code: Path, block: list[int], padding: int = 0) -> list[str]:
        command = run_command(code, "--kernel", case.text("kernel_name"), "--json", *self.flags)
        for flag, sizes in (
            ("--grid", case.grid),
            ("--block", block),
            ("--offset", case.sizes("global_offset", "0 0 0")),
        ):
            command += [flag, ",".join(map(str, sizes))]
        for argument in case.inputs():
            file = self.folder / f"{argument.index}.bin"
            if argument.is_local:
                command += ["--arg", f"local:{argument.data.nbytes}"]
            elif argument.is_buffer:
                file.write_bytes(argument.data.tobytes() + bytes(padding))
                spec = f"{argument.spec}:@{file}" if argument.spec else f"@{file}"
                command += ["--arg", spec, "--save", f"{argument.index}={file}"]
            else:
                command += ["--arg", argument.spec or f"bytes:{argument.data.tobytes().hex()}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        report = json.loads(done.stdout or '{"status": "crash"}')
        if report["status"] in ("error", "crash"):
            return [f"exit {done.returncode}: {' '.join(done.stderr.split())}"]
        if "--no-check" not in self.flags and block == case.block and not padding:
            self.findings.add(case.title, report)
        if done.returncode:
            return [f"exit {done.returncode}: {error}" for error in errors_in(report)]
        outputs = [output for output in case.outputs() if not output.is_local]
        return [text for out in outputs for text in out.mismatches((self.folder / f"{out.index}.bin").read_bytes())]

    def outcome(self, case: Case) -> str:
        lacks_images = "need_image_support" in case.keys and self.target.startswith(("gfx94", "gfx95"))
        if lacks_images or math.prod(case.block) > MAX_GROUP or not (code := self.code_for(case)):
            return "skipped"
        problems = self.problems(case, code, case.block)
        if not problems:
            return "passed"
        known = next((known for known in KNOWN_FAILURES if known.explains(case.title, problems)), None)
        if known:
            block = [1] * len(case.block) if known.one_item_per_group else case.block
            has_remedy = known.padding or known.one_item_per_group
            if not has_remedy or not (problems := self.problems(case, code, block, known.padding)):
                return f"known ({known.cause})"
        print(f"FAIL {case.title}: {'; '.join(problems[:4])}", flush=True)
        return "failed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only files whose name contains this")
    parser.add_argument("--download", action="store_true", help="only get the tests with apt-get, if they are missing")
    parser.add_argument("--target", default="gfx900")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--threads=1")
    parser.add_argument("--no-check", action="store_true", help="turn off the checks, whose errors count as failures")
    options = parser.parse_args()
    np.seterr(all="ignore")
    if options.download:
        download()
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        files = sorted(file for file in (CACHE / "usr").rglob("*") if file.suffix in (".cl", ".program_test"))
        if not files:
            print(f"piglit's tests are not in {CACHE}; --download fetches them", file=sys.stderr)
            return NO_TESTS
        runner = Runner(options.target, options.flag + ["--no-check"] * options.no_check, Path(scratch))
        chosen = [file for file in files if options.pattern in file.name][:: options.every]
        tally = Counter(runner.outcome(case) for file in chosen for case in read_cases(file))
    for outcome, count in sorted(tally.items()):
        print(f"{count:5} {outcome}")
    if not options.no_check:
        print(runner.findings)
    return int(bool(tally["failed"] or not tally["passed"]))


if __name__ == "__main__":
    sys.exit(main())
