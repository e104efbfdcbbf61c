"""gcnsim asm, and running assembly with no LLVM."""

import os
import subprocess

from support import ROOT, CliTest, main

SQUARES = (ROOT / "kernels/squares.s").read_text()
NO_LLVM = {"env": os.environ | {"PATH": "/nonexistent"}}
WITH_MACRO = SQUARES.replace("    s_endpgm", ".macro stop\ns_endpgm\n.endm\nstop")


class AsmTest(CliTest):
    def assert_squares(self, name, **options):
        self.assertIn("3969", self.gcnsim(name, "--grid", "64", **options).stdout)

    def test_a_kernel_runs_without_llvm(self):
        variants = {
            "plain.s": SQUARES,
            "WINDOWS.S": "\ufeff" + SQUARES.replace("\n", "\r\n").replace("    s_", "\tS_").replace("v0", "V0"),
            'naïve "name".s': SQUARES.replace(".vgpr_count: 2", ".vgpr_count: 2 ; a comment"),
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.assert_squares(self.write(name, text), **NO_LLVM)

    def test_the_object_runs_as_it_is_and_linked(self):
        self.gcnsim("asm", self.write("k.s", SQUARES), "-o", "k.o", **NO_LLVM)
        self.assert_squares("k.o")
        subprocess.run(
            ["ld.lld-22", "-shared", "--fatal-warnings", "k.o", "-o", "k.hsaco"], cwd=self.folder, check=True
        )
        self.assert_squares("k.hsaco")

    def test_a_finding_names_the_line(self):
        text = SQUARES.replace("    s_endpgm", "    s_trap 2")
        line = text.splitlines().index("    s_trap 2") + 1
        self.write("trap.s", text)
        self.assertIn(f"trap.s:{line}: error", self.gcnsim("trap.s", "--grid", "64", code=1, **NO_LLVM).stderr)

    def test_macros_go_to_clang(self):
        self.assert_squares(self.write("macro.s", WITH_MACRO))
        self.gcnsim("asm", "macro.s", "-o", "macro.o")
        self.assertEqual((self.folder / "macro.o").read_bytes()[16], 1)  # relocatable
        self.assert_squares("macro.o")
        self.assert_refused(["macro.s", "--grid", "64"], "line 23", ".macro needs clang", **NO_LLVM)

    def test_the_preprocessor_is_clangs(self):
        self.assert_squares(self.write("cpp.S", "#define STOP s_endpgm\n" + SQUARES.replace("s_endpgm", "STOP")))
        self.assert_refused(["cpp.S", "--grid", "64"], "#define needs clang", **NO_LLVM)

    def test_what_clang_writes_with_debug_information_runs(self):
        command = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-g", "-S", "g.cl"]
        self.write("g.cl", "constant int t[] = {3969, 1}; kernel void k(global int *y) { *y = t[*y]; }")
        subprocess.run(command, cwd=self.folder, check=True)
        self.assert_squares("g.s")

    def test_errors_have_a_caret_and_are_safe(self):
        self.write("bad.s", "\t/* é漢\x1b */ v_mov_b32\tv0, v1 v2\nv_mvo_b32 v0, 0\n")
        lines = self.gcnsim("asm", "bad.s", "-o", "bad.o", code=2).stderr.splitlines()
        self.assertTrue(lines[0].startswith("bad.s:1:32: error: too many operands"), lines[0])
        self.assertEqual(lines[1:3], ["\t/* é漢\\x1b */ v_mov_b32\tv0, v1 v2", "\t" + " " * 23 + "\t       ^"])
        self.assertIn("bad.s:2:1: error: unknown instruction 'v_mvo_b32'; did you mean 'v_mov_b32'?", lines)

    def test_a_failure_leaves_files_alone(self):
        self.write("wrong.s", "s_endpgm s0")
        kept = self.write("kept.o", "old")
        before = sorted(self.folder.iterdir())
        self.gcnsim("asm", "wrong.s", "-o", "kept.o", code=2)
        self.gcnsim("asm", "wrong.s", "-o", "new.o", code=2)
        self.assertEqual((kept.read_text(), sorted(self.folder.iterdir())), ("old", before))
        self.assert_refused(["asm", self.write("same.s", SQUARES), "-o", "same.s"], "would replace")

    def test_usage(self):
        self.assert_refused(["asm", "k.s"], "needs -o")
        self.assert_refused(["asm", "--bytes"], "needs --target")
        self.assert_refused(["asm", "--bytes", "--target", "gfx1030"], "gfx1030", code=3)
        self.write("rdna.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"\n')
        self.assert_refused(["asm", "rdna.s", "-o", "rdna.o"], "gfx1030", code=3, **NO_LLVM)

    def test_the_filter_answers_each_line_once(self):
        lines = [
            "\ufeffv_readfirstlane_b32 s1, v2\r",
            "",
            "nonsense\x1b",
            "x" * 100_000,
            "\0",
            "v_ceil_f64 v[0:1], 1.1",
        ]
        done = self.gcnsim("asm", "--target", "gfx803", "--bytes", input="\n".join(lines))
        answers = done.stdout.splitlines()
        self.assertEqual(answers[0], "0x02,0x05,0x02,0x7e")
        self.assertEqual([answer[:7] for answer in answers[1:5]], ["error: "] * 4)
        self.assertEqual(answers[5:], ["0xff,0x30,0x00,0x7e,0x99,0x99,0xf1,0x3f"])
        self.assertIn("<stdin>:6:20: warning", done.stderr)


if __name__ == "__main__":
    main()
