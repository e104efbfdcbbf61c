"""gcnsim asm, and running assembly with no LLVM."""

import json
import os
import re
import struct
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

    def test_macros_need_no_clang(self):
        self.assert_squares(self.write("macro.s", WITH_MACRO), **NO_LLVM)

    def test_the_rest_goes_to_clang_with_its_symbols(self):
        self.write("rest.s", SQUARES.replace("v0, 2, v0", "v0, SHIFT, v0") + ".text\n.uleb128 1\n")
        self.gcnsim("asm", "rest.s", "-DSHIFT=2", "-o", "rest.o")
        self.assertEqual((self.folder / "rest.o").read_bytes()[16], 1)  # relocatable
        self.assert_squares("rest.o")
        self.assert_refused(["rest.s", "-DSHIFT=2", "--grid", "64"], ".uleb128 needs clang", **NO_LLVM)

    def test_version_2_runs(self):
        """The kernel stores 3 * i."""
        source = ROOT / "tests/assembler/sources/version2.s"
        self.write("rest.s", source.read_text() + ".uleb128 1\n")
        for name, options in ((source, NO_LLVM), ("rest.s", {})):
            with self.subTest(name):
                self.gcnsim(
                    name, "--kernel", "triple", "--grid", "64", "--arg", "zeros:u32:64", "--save", "0=y.bin", **options
                )
                self.assertEqual((self.folder / "y.bin").read_bytes(), struct.pack("<64I", *range(0, 192, 3)))

    def test_an_old_global_offset_gets_one_warning(self):
        self.write(
            "pair.s",
            SQUARES.replace("global_store_dword v0, v1, s[4:5]", "global_store_dword v[0:1], v1, s[4:5]\n" * 2),
        )
        done = self.gcnsim("pair.s", "--grid", "64")
        self.assertIn("3969", done.stdout)
        self.assertEqual(done.stderr.count("only v0 is read"), 1)

    def test_defined_symbols(self):
        self.write("gain.s", ".ifndef GAIN\nGAIN = 7\n.endif\nv_mov_b32 v2, GAIN\n")
        for flags, value in {"": 7, "-DGAIN": 1, "-D GAIN=-5": -5, "-DGAIN=2 -DGAIN=0x10": 16}.items():
            with self.subTest(flags):
                self.assertRegex(self.gcnsim("disasm", "gain.s", *flags.split(), **NO_LLVM).stdout, rf"v2, {value}\b")
        self.assert_refused(["disasm", "gain.s", "-DGAIN=1.5"], "must be a 64-bit integer")
        self.write("fixed.s", "GAIN = 7\nv_mov_b32 v2, GAIN\n")
        self.assertIn("replaces the value that was given", self.gcnsim("disasm", "fixed.s", "-DGAIN=5").stderr)
        self.write("d.test.yaml", "cases: [{asm: 'v_mov_b32 v2, GAIN', flags: -DGAIN=5, expect: {v2: 5}}]")
        self.gcnsim("test", "d.test.yaml", **NO_LLVM)

    def test_includes(self):
        (self.folder / "lib").mkdir()
        self.write("lib/outer.inc", '\ufeff.include "inner.inc"\r\n')
        self.write("lib/inner.inc", ".macro stop code\ns_trap \\code\n.endm")
        text = '.include "outer.inc"\n' + SQUARES.replace("    s_endpgm", "stop CODE")
        line = text.splitlines().index("stop CODE") + 1
        self.write("user.s", text)
        self.assert_refused(["user.s"], "user.s:1:10", "cannot find 'outer.inc'; name its folder with -I")
        self.assertIn(f"user.s:{line}: error", self.gcnsim("user.s", "-Ilib", "-DCODE=2", code=1, **NO_LLVM).stderr)
        self.write("wrong.s", '.include "lib/outer.inc"\nstop v0\n')
        self.assert_refused(["wrong.s"], "lib/inner.inc:2:8: error", "wrong.s:2:1: note: in the macro 'stop'")

    def test_listings_give_the_bytes_in_their_comments(self):
        for name, target in (("rga.s", "gfx803"), ("radv.s", "gfx900")):
            text = (ROOT / "tests/assembler/sources" / name).read_text()
            rows = re.findall(r"(?:[;:\]])((?: [0-9a-fA-F]{8})+)$", text, re.MULTILINE)
            code = b"".join(struct.pack("<I", int(word, 16)) for row in rows for word in row.split())
            for variant in (text, "\ufeff" + text.replace("\n", "\r\n")):
                with self.subTest(name):
                    done = self.gcnsim("asm", self.write(name, variant), "-o", "listing.o", **NO_LLVM)
                    self.assertEqual(done.stderr, "")
                    self.assertIn(code, (self.folder / "listing.o").read_bytes())
                    self.assertIn(target, self.gcnsim("info", "listing.o").stdout)

    def test_a_listing_reads_its_constant_data(self):
        case = {"stage": "pixel", "file": str(ROOT / "tests/assembler/sources/radv.s"), "expect": {"mrt0": [0.75] * 4}}
        self.gcnsim("test", self.write("radv.test.yaml", json.dumps({"cases": [case]})), **NO_LLVM)

    def test_a_guess_is_admitted_by_both_assemblers(self):
        for rest in ("", ".pushsection .rodata\n.popsection\n"):
            self.write("guess.s", rest + "v_dot2_f32_f16 v0, v1, v2, v3\n")
            self.assert_refused(["disasm", "guess.s"], "gfx900 was a guess", "assembles for gfx906, gfx908, gfx90a")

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
