"""Ctrl-C and SIGTERM. Each run records a trace, whose appearance shows that the waves have started."""

import json
import os
import signal
import subprocess
import unittest
import xml.etree.ElementTree as ET

from support import GCNSIM, CliTest, main

# The first wave of each workgroup counts for ever on lines 6 and 7, and the others wait for it on line 8.
KERNEL = """.text
.p2align 8
stuck: v_readfirstlane_b32 s0, v0
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc0 meet
again: s_add_u32 s0, s0, 1
    s_branch again
meet: s_barrier
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel stuck
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
"""
LOOP = "again: s_branch again\n"
SUITE = """target: gfx900
cases:
  - {name: first, asm: s_nop 0, expect: ok}
  - {name: endless, asm: "again: s_branch again", expect: limit}
  - {name: last, asm: s_nop 0, expect: ok}
"""
ENDLESS = ["--max-steps=0", "--trace=cut.trace", "--trace-limit=1M"]


class Interruption(CliTest):
    def stop(self, *arguments, **options):
        return self.interrupt(*arguments, *ENDLESS, after="cut.trace", **options)

    def test_a_kernel_says_where_its_waves_were(self):
        self.write("stuck.s", KERNEL)
        for number in (signal.SIGINT, signal.SIGTERM):
            told = self.stop("stuck.s", "--groups=1", "--block=256", number=number).stderr
            self.assertRegex(told, r"stuck.s:[67]: warning: a wave was running here \[interrupt\]")
            self.assertRegex(told, r"stuck.s:8: .* waiting here .*\n.* s_barrier\n.* wave 1, .*step 4; 3 waves in all")
            self.assertIn("the run was interrupted after the first 0 of 1 workgroups", told)
            self.assertIn("interrupted", self.gcnsim("trace", "cut.trace", "--summary").stdout)
            self.assertIn("s_branch", self.gcnsim("trace", "cut.trace", "--wave=0", "--lane=0").stdout)

    def test_json_and_saved_files(self):
        self.write("stuck.s", KERNEL)
        kept = self.write("kept.bin", "as it was")
        done = self.stop("stuck.s", "--groups=1000", "--block=64", "--arg=zeros:u32:1", "--save=0=kept.bin", "--json")
        self.assertEqual(json.loads(done.stdout)["status"], "interrupted")
        self.assertEqual(kept.read_text(), "as it was")

    def test_a_suite_stops_and_the_case_does_not_pass(self):
        self.write("loop.test.yaml", SUITE)
        done = self.stop("test", "loop.test.yaml")
        self.assertIn("the wave was interrupted here", done.stdout)
        self.assertIn("1 passed, 1 failed; interrupted, so 1 more did not run", done.stdout)

    @unittest.skipIf(os.environ.get("GCNSIM_SANITIZE") == "thread", "TSan holds a signal back until waitid returns")
    def test_a_suite_that_is_compiling_leaves_its_reports(self):
        self.write("clang", "#!/bin/sh\ntouch compiling\nexec sleep 100\n").chmod(0o755)
        self.write("slow.cl", "kernel void k() {}")
        self.write("slow.test.yaml", SUITE.replace('asm: "again: s_branch again"', "file: slow.cl"))
        options = ["--clang=./clang", "--jobs=1", "--junit=out.xml"]
        done = self.interrupt("test", "slow.test.yaml", *options, after="compiling", number=signal.SIGTERM)
        self.assertIn("1 passed, 1 failed; interrupted, so 1 more did not run", done.stdout)
        tests = ET.parse(self.folder / "out.xml").findall(".//testcase")
        self.assertEqual([[body.tag for body in test] for test in tests], [[], ["failure"], ["error"]])
        self.assertEqual([tests[1][0].get("type"), tests[2].get("name")], ["interrupted", "last [gfx900]"])

    def test_a_drawing_stops(self):
        self.write("loop.s", LOOP)
        done = self.stop("draw", "loop.s", "-o", "out.png")
        self.assertIn("loop.s:1: warning: a wave was running here", done.stderr)
        self.assertFalse((self.folder / "out.png").exists())

    def test_outside_a_run_the_program_ends_at_once(self):
        command = [GCNSIM, "asm", "--target=gfx900", "--bytes"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as waiting:
            waiting.terminate()
            self.assertEqual(waiting.wait(timeout=60), -signal.SIGTERM)


if __name__ == "__main__":
    main()
