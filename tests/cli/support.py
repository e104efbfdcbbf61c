"""What the command-line tests share. A script also runs alone: /usr/bin/python3 tests/cli/test_usage.py"""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from toolchain import GCNSIM, ROOT, TARGETS, compile_source

__all__ = ["DTYPES", "GCNSIM", "IS_SANITIZED", "ROOT", "TARGETS", "CliTest", "capped", "compile_source", "main"]

main = unittest.main

# gcnsim's types, and NumPy's names for them.
DTYPES = {f"{kind}{8 * size}": f"{kind}{size}" for kind in "uif" for size in (1, 2, 4, 8) if (kind, size) != ("f", 1)}

IS_SANITIZED = bool(os.environ.get("GCNSIM_SANITIZE"))


def capped(kind, size):
    """For `preexec_fn`: what `ulimit` does in a shell."""
    return lambda: resource.setrlimit(kind, (size, size))


class CliTest(unittest.TestCase):
    """The tests of a class share one temporary folder, which is the program's working directory."""

    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name)

    @classmethod
    def write(cls, name, content):
        path = cls.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @classmethod
    def compile(cls, name, text, *flags, target="gfx900", out=None, **options):
        """Writes `text` to `name`, whose ending gives the language, and returns the code object's path."""
        source = cls.write(name, text)
        return compile_source(source, cls.folder / (out or f"{source.stem}.{target}.hsaco"), target, *flags, **options)

    def gcnsim(self, *arguments, code=0, **options):
        """Runs the program and checks its exit code. Output that is not UTF-8 fails the test."""
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder, "timeout": 120}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        done = subprocess.run([GCNSIM, *arguments], encoding="utf-8", check=False, **(defaults | options))
        self.assertEqual(done.returncode, code, f"gcnsim {arguments}\n{done.stdout}\n{done.stderr}")
        return done

    def interrupt(self, *arguments, after, number=signal.SIGINT):
        """Sends a signal once the run has begun the trace named `after`. The program must end by that signal."""
        (self.folder / after).unlink(missing_ok=True)
        with subprocess.Popen(
            ["env", "--default-signal", GCNSIM, *arguments],  # a shell's background job ignores SIGINT
            cwd=self.folder,
            encoding="utf-8",
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as running:
            try:
                while running.poll() is None and not (self.folder / after).exists():
                    time.sleep(0.01)
                time.sleep(0.1)
                running.send_signal(number)
                output = running.communicate(timeout=60)
            finally:
                running.kill()
        self.assertEqual(running.returncode, -number, output)
        return subprocess.CompletedProcess(arguments, running.returncode, *output)

    def gcnsim_json(self, *arguments, code=0, **options):
        return json.loads(self.gcnsim(*arguments, "--json", code=code, **options).stdout)

    def assert_refused(self, arguments, *phrases, code=2, **options):
        """The program must fail with every phrase on standard error, and print nothing else."""
        done = self.gcnsim(*arguments, code=code, **options)
        self.assertEqual(done.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)
