"""A full disk or a failed allocation gives a message, and damages no existing file.

With SWEEP=1 in the environment it fails every allocation in turn, and not just a sample.
"""

import os
import re
import resource
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import GCNSIM, IS_SANITIZED, ROOT, CliTest, capped, compile_source, main

OLD = b"what was here before"
NO_MEMORY = rb"out of memory|Cannot allocate memory"
FAILING_ALLOCATION = Path(GCNSIM).parent / "tests" / "cli" / "libfailing_allocation.so"
STRIDE = int(os.environ.get("SWEEP", "97"))
DIFFERENCE = "wrong.5.gfx900.difference.png"
WRONG_PICTURE = """stage: pixel
file: triangle.o
attributes: {attr0: [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]}
cases:
  - {name: upside down, size: [96, 96], triangles: [[48, 90], [91, 6], [5, 6]], expect: {picture: triangle.png}}
"""
MANY_CASES = "file: add.o\ncases:\n" + "".join(
    f"  - {{name: '{number} {'x' * 3000}', given: {{v0: {number}}}, expect: {{v1: 2}}}}\n" for number in range(4)
)
RUN = "transpose.hsaco --grid 16,16 --threads 1"
# Each command, the file that it writes, and its exit code.
WRITERS = [
    (f"{RUN} --check --json --save 1=out", "out", 0),
    (f"{RUN} --trace out", "out", 0),
    (f"{RUN} --profile --callgrind out", "out", 0),
    (f"{RUN} --lcov out", "out", 0),
    ("asm squares.s -o out", "out", 0),
    ("draw textured.test.yaml -o out", "out", 0),
    ("test many.test.yaml --jobs 1 --junit out", "out", 1),
    ("test wrong.test.yaml --jobs 1", DIFFERENCE, 1),
]
READERS = [
    ("info transpose.hsaco --json", None, 0),
    ("disasm transpose.hsaco", None, 0),
    ("trace whole.trace --jsonl --lane 0 --wave 0", None, 0),
    ("test squares.test.yaml wave_sum.test.yaml --jobs 1 --json", None, 0),
    ("run triangle.o --stage pixel --no-check --json", None, 0),
]


def without_times(content):
    return re.sub(rb'("seconds": |time=")[-+.e\d]+', rb"\g<1>0", content)


class OutOfResources(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        shutil.copytree(ROOT / "kernels", cls.folder, dirs_exist_ok=True)
        compile_source(
            cls.folder / "transpose.cl", cls.folder / "transpose.hsaco", "gfx900", "-g", "-cl-kernel-arg-info"
        )
        cls.compile("add.s", "v_add_u32 v1, 1, v0", "-c", out="add.o")
        compile_source(cls.folder / "triangle.s", cls.folder / "triangle.o", "gfx900", "-c")
        compile_source(
            cls.folder / "textured.ll", cls.folder / "textured.o", "gfx900", "-c", "-target", "amdgcn-amd-amdpal"
        )
        # The compiler's own allocations are not the subject.
        text = (cls.folder / "textured.test.yaml").read_text().replace("textured.ll", "textured.o")
        cls.write("textured.test.yaml", re.sub(r"(?m)^target:.*$", "", text))
        cls.write("wrong.test.yaml", WRONG_PICTURE)
        cls.write("many.test.yaml", MANY_CASES)
        subprocess.run([GCNSIM, *RUN.split(), "--trace=whole.trace"], cwd=cls.folder, capture_output=True, check=True)

    def attempt(self, command, output, **options):
        """Runs it over an old file. Gives the exit code, standard output and error, and the file's content."""
        path = self.write(output or "out", OLD)
        done = subprocess.run(
            [GCNSIM, *command.split()], cwd=self.folder, capture_output=True, timeout=120, check=False, **options
        )
        self.assertEqual(list(self.folder.glob(".*")), [])
        return done.returncode, without_times(done.stdout), done.stderr, without_times(path.read_bytes())

    def assert_unharmed(self, whole, outcome):
        """The run is as good as a whole one, or it says that memory ran out. No file is half made."""
        code, printed, told, content = outcome
        if content.startswith(b"<?xml") and re.search(NO_MEMORY, content):
            ElementTree.fromstring(content)  # a whole report, of cases that could not run
        elif b"may have missed races" in told and content not in (whole[3], OLD):
            # A trace holds the run's findings, so with this warning a whole one has other bytes.
            summary = self.gcnsim("trace", "out", "--summary")
            self.assertEqual(summary.stderr, "")
            self.assertIn("may have missed races", summary.stdout)
        else:
            self.assertTrue(content in (whole[3], OLD), "the file is damaged")
        if outcome != whole:
            self.assertRegex(told + printed, NO_MEMORY)
            is_warned = b"may have missed races" in told + printed
            self.assertIn(code, (2, whole[0]) if whole[0] or is_warned or outcome[1::2] == whole[1::2] else (2,), told)

    def test_a_file_size_limit(self):
        for command, output, code in WRITERS:
            whole = self.attempt(command, output)
            self.assertEqual(whole[0], code, whole)
            for size in (0, len(whole[3]) - 1):
                with self.subTest(command, size=size):
                    status, printed, told, content = self.attempt(
                        command, output, preexec_fn=capped(resource.RLIMIT_FSIZE, size)
                    )
                    self.assertEqual((status, content), (code if output == DIFFERENCE else 2, OLD))
                    self.assertIn(b"File too large", told + printed)

    def test_a_full_device(self):
        for command, output, _ in WRITERS:
            if output == "out":
                done = self.gcnsim(*(command.removesuffix("out") + "/dev/full").split(), code=2)
                self.assertRegex(done.stderr, "/dev/full.*No space left on device")
        with open("/dev/full", "w") as full:
            for command, _, _ in READERS:
                self.assertIn("No space left on device", self.gcnsim(*command.split(), code=2, stdout=full).stderr)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs terabytes of address space")
    def test_a_memory_cap(self):
        least = next(size for size in range(1 << 20, 1 << 30, 1 << 20) if self.starts_within(size))
        for command, output, _ in WRITERS:
            whole = self.attempt(command, output)
            for size in range(least, least + (8 << 20), STRIDE * 16 << 10):
                with self.subTest(command, size=size):
                    self.assert_unharmed(
                        whole, self.attempt(command, output, preexec_fn=capped(resource.RLIMIT_AS, size))
                    )

    def starts_within(self, size):
        return self.attempt("--version", None, preexec_fn=capped(resource.RLIMIT_AS, size))[0] == 0

    @unittest.skipIf(IS_SANITIZED, "a sanitizer has its own allocator")
    def test_each_allocation_may_fail(self):
        mark = self.folder / "failed"
        environment = os.environ | {"LD_PRELOAD": str(FAILING_ALLOCATION), "FAILED_MARK": str(mark)}
        for command, output, code in WRITERS + READERS:
            whole = self.attempt(command, output)
            self.assertEqual(whole[0], code, whole)
            for sign in (1, -1):
                for number in range(1, 1 << 20, STRIDE):
                    mark.unlink(missing_ok=True)
                    outcome = self.attempt(command, output, env=environment | {"FAIL_ALLOCATION": str(sign * number)})
                    if not mark.exists():
                        break
                    with self.subTest(command, allocation=sign * number):
                        self.assert_unharmed(whole, outcome)
                self.assertGreater(number, 1)


if __name__ == "__main__":
    main()
