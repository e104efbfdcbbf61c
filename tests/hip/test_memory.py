"""The checks of a HIP program's memory: never-written bytes, neighbours, fine-grained memory and constructors."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from hip_programs import ROOT, build, line_of
from support import CliTest, main

MALLOC = r"allocated at take_blocks\+0x\w+ \(.*\)"
HEAP_BLOCK = "a block from the kernel's malloc"

# Each mistake gives exactly one finding.
MISTAKES = {
    "index": r"error: the address depends on byte 240 of device allocation #3, which was never initialised.*\[uninit\]",
    "accumulator": r"error: the value stored .* is calculated from byte 2 of device allocation #1, .*\[uninit\]",
    "beta": r"error: the value stored .* is calculated from byte 0 of device allocation #1, .*\[uninit\]",
    "tail": rf"warning: hipMemcpy at {line_of('memory', '// the copy')}: the host gets bytes 252-255 of .*\[uninit\]",
    "rows": r"warning: hipMemcpy2D at .*: the host gets bytes 100-119 of device allocation #1",
    "variable": r"error: store ends 4 bytes past variable 'first' \(256 bytes\), in variable 'second' \[bounds\]",
    "before": r"error: load starts 4 bytes before variable 'second' \(256 bytes\), in variable 'first'",
    "constant": r"error: load ends 4 bytes past variable 'weights' \(20 bytes\)",
    "one index": r"warning: store ends 8 bytes past variable 'second' \(256 bytes\), in variable 'third'; that is",
    "symbol address": r"error: store ends 4 bytes past variable 'first'",
    "past block": rf"error: store ends 4 bytes past {HEAP_BLOCK} \(64 bytes\), {MALLOC} \[bounds\]",
    "past large block": rf"error: load ends 4 bytes past {HEAP_BLOCK} \(4096 bytes\)",
    "unwritten block": rf"error: the value stored .* is calculated from a part of {HEAP_BLOCK}, which was never",
    "freed block": rf"error: load uses byte 4 of {HEAP_BLOCK} \(40 bytes\), which has been freed, {MALLOC}, freed at",
    "double free": r"error: the kernel frees a block of 40 bytes for the second time, first at free_blocks",
    "pool": r"error: store ends 4 bytes past the block at byte 0 of device allocation #1 \(128 bytes\)",
    "pool's end": r"error: store ends 4 bytes past the block at byte 128 of device allocation #1 \(128 bytes\)",
    "pool's freed block": r"error: store uses byte 0 of the block at byte 128 .*, which has been freed",
    "pool's new block": r"error: the value stored .* is calculated from byte 0 of device allocation #1",
    "pinned": r"error: gfx90a drops this float atomic, because byte 0 of pinned allocation #1 is fine-grained",
    "managed": r"error: gfx90a drops this float atomic, because byte 4096 of managed allocation #1 .*\[atomic\]",
    "cached": r"error: no acquire: load at byte . of device allocation #1 .*\[race\]",
}


class Memory(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = build("memory", "clang", ("gfx90a",), f"-I{ROOT}/sim/include", "-munsafe-fp-atomics")

    def told(self, *arguments, options=(), code=0):
        done = self.gcnsim("exec", *options, "--", self.program, *arguments, code=code)
        return re.sub("gcnsim: note: last bits may differ .*\n", "", done.stderr)

    def test_each_mistake_is_named_and_its_twin_is_quiet(self):
        for name, pattern in MISTAKES.items():
            with self.subTest(name):
                told = self.told(name, options=["--threads=1"], code=int(pattern.startswith("error")))
                self.assertRegex(told, pattern)
                self.assertEqual(len(re.findall(r"(?m)^\S.*(warning|error):", told)), 1, told)
                self.assertEqual(self.told(name, "mended"), "")
                self.assertEqual(self.told(name, options=["--no-check"]), "")

    def test_an_overrun_is_an_error_in_any_order_of_workgroups(self):
        orders = [["--threads=1", f"--schedule=random:{seed}"] for seed in range(1, 9)]
        told = "".join(self.told("variable", options=order, code=1) for order in orders)
        self.assertIn("does overrun variable 'first'", told)

    def test_a_wait_for_the_host_is_no_hang(self):
        self.assertEqual(self.told("host's flag", options=["--max-steps=0"]), "")

    def test_padding_and_folded_constants_are_quiet(self):
        self.assertEqual(self.told("padding"), "")
        self.assertEqual(self.told("folded"), "")

    def test_new_memory_holds_poison(self):
        self.assertEqual(self.gcnsim("exec", "--no-check", "--", self.program, "poison").stdout, "fffbffad fffbffad\n")

    def test_a_finding_leads_to_the_use_and_the_allocation(self):
        told = self.told("index", code=1)
        self.assertIn(line_of("memory", "// the gather") + ": error", told)
        self.assertIn("lanes 60-63", told)
        self.assertIn("#3 was made by hipMalloc at " + line_of("memory", "// the allocation"), told)

    def test_either_check_alone_follows_the_heap(self):
        self.assertIn("[uninit]", self.told("unwritten block", options=["--check=uninit"], code=1))
        self.assertEqual(self.told("past block", options=["--check=uninit"]), "")
        self.assertIn("[bounds]", self.told("past block", options=["--check=bounds"], code=1))
        self.assertEqual(self.told("unwritten block", options=["--check=bounds"]), "")

    def test_a_copy_to_the_host_is_a_warning_like_any_other(self):
        self.assertIn("1 warning", self.told("tail"))
        self.told("tail", options=["--strict"], code=1)
        self.told("tail", options=["--write-suppressions", "known.yaml"])
        told = self.told("tail", options=["--strict", "--suppress", "known.yaml"])
        self.assertEqual(told, "gcnsim: 1 finding suppressed\n")

    def test_a_saved_launch_keeps_what_was_never_written(self):
        self.told("accumulator", options=["--save-test", "bad.test.yaml"], code=1)
        self.assertIn("never initialised", self.gcnsim("test", "bad.test.yaml", code=1).stdout)
        self.told("padding", options=["--save-test", "good.test.yaml", "--save-launch", "2"])
        self.gcnsim("test", "--strict", "good.test.yaml")

    def test_constructors_run_once_before_a_variable_is_used(self):
        program = build("constructed", "clang", ("gfx90a",), "-fgpu-allow-device-init")
        # clang 22 gives the kernel that calls the constructors too few VGPRs for a printf.
        done = self.gcnsim("exec", "--check=all,-descriptor", "--", program)
        self.assertEqual(done.stdout, "constructed\n43\n43\n")


if __name__ == "__main__":
    main()
