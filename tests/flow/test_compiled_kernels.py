"""What clang emits is proved. The argument is the program list_proofs."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "tools" / "python"))

from toolchain import compile_source  # noqa: E402

LIST_PROOFS = sys.argv.pop(1)


def watching_checks(source, target, *flags):
    with tempfile.TemporaryDirectory() as folder:
        code = compile_source(source, Path(folder, "code.hsaco"), target, *flags)
        lines = subprocess.run([LIST_PROOFS, code], capture_output=True, text=True, check=True).stdout.splitlines()
    return {name: checks for name, *checks in map(str.split, lines)}


class CompiledKernels(unittest.TestCase):
    def assert_proved(self, source, target):
        with self.subTest(source=source.name, target=target):
            watching = watching_checks(source, target)
            self.assertTrue(watching)
            self.assertEqual(watching, {name: [] for name in watching})

    def test_benchmark_kernels(self):
        kernels = {"gfx803": ["spmv"], "gfx900": ["matmul"], "gfx942": ["reduce", "options"]}
        for target, names in kernels.items():
            for name in names:
                self.assert_proved(ROOT / "tools" / "benchmark" / "kernels" / f"{name}.cl", target)

    def test_matrix_instructions(self):
        self.assert_proved(ROOT / "tests" / "oracles" / "mutation" / "matrix.cl", "gfx942")

    def test_direct_calls_are_followed_and_pointers_are_not(self):
        expected = {"nested": [], "recursion": [], "exchange": [], "pointer": ["waitcnt", "hazard", "descriptor"]}
        for target, level in ("gfx900", "-O0"), ("gfx942", "-O2"):
            with self.subTest(target=target, level=level):
                self.assertEqual(watching_checks(HERE / "calls.cl", target, level), expected)

    def test_calls_through_a_global_offset_table_are_followed_if_that_is_read_only(self):
        flags = [HERE / "calls.cl", "gfx900", "-fvisibility=default"]
        self.assertEqual(watching_checks(*flags, "-c")["nested"], [])
        self.assertEqual(watching_checks(*flags)["nested"], ["waitcnt", "hazard", "descriptor"])


if __name__ == "__main__":
    unittest.main()
