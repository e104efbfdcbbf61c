"""gcnsim disasm. Listings are compared with llvm-objdump's."""

import re
import subprocess

from support import GCNSIM, CliTest, main

LOOPS = """\
#include <library.h>
#include "own.h"
kernel void first(global int *x, int n) {
    for (int i = 0; i < n; i++)
        x[i] = from_library(x[i]);
}
kernel void second(global int *x) {
    *x = own(*x);
}
"""

BRANCHES = """
.globl elsewhere
start:
    s_cbranch_scc0 .Lskip
    s_mov_b32 s0, 0x12345678
.Lskip:
    s_cbranch_scc1 -3
    s_cbranch_vccz -3
    s_branch elsewhere
    .long 0xffffffff
    .long 0xbe8000ff
named:
    s_branch named
    .byte 7
.section .text.other, "ax"
.p2align 8
elsewhere:
    s_endpgm
"""

READFIRSTLANE = "v_readfirstlane_b32 s1, v2"


def instructions(listing):
    """{address: (text, encoding)}"""
    rows = re.findall(r"^\s+(\S.*?)\s*// ([0-9A-Fa-f]+):((?: [0-9A-F]{8})*)", listing, re.MULTILINE)
    return {int(address, 16): (text, encoding) for text, address, encoding in rows}


class Listing(CliTest):
    def loops(self, *flags):
        for folder in ("system", "project"):
            (self.folder / folder).mkdir(exist_ok=True)
        self.write("system/library.h", "static int from_library(int x) {\n    return x ^ 0x5555;\n}\n")
        self.write("project/own.h", "static int own(int x) {\r\n\treturn x | 0x7777;\r\n}\r\n")
        flags = ("-I", str(self.folder / "system"), f"-fdebug-compilation-dir={self.folder}/project", *flags)
        return self.compile("project/loops.cl", LOOPS, *flags)

    def test_agrees_with_llvm_objdump(self):
        for flags in ([], ["-c"]):
            path = self.loops(*flags)
            ours = instructions(self.gcnsim("disasm", path).stdout)
            theirs = instructions(subprocess.check_output(["llvm-objdump-22", "-d", path], text=True))
            for address, (text, encoding) in theirs.items():
                expected = text
                if "branch" in text:
                    offset = (int(text.split()[-1]) ^ 0x8000) - 0x8000
                    expected = f"{text.split()[0]} .L_{address + 4 + 4 * offset:x}"
                if address in ours or text != "s_nop 0":
                    self.assertEqual(ours.pop(address), (expected, encoding))
            self.assertEqual(ours, {})
            self.assertGreater(len(theirs), 20)

    def source_of(self, listing, phrase):
        return re.findall(r"^// (.*)$", listing[: listing.index(phrase)], re.MULTILINE)[-1]

    def test_source_lines_lead_to_the_users_code(self):
        for flags in (["-g"], ["-g", "-c"], ["-gdwarf-4", "-c", "-ffunction-sections"], ["-gline-tables-only"]):
            with self.subTest(flags):
                listing = self.gcnsim("disasm", self.loops(*flags)).stdout
                self.assertRegex(self.source_of(listing, "0x5555"), r"loops\.cl:5  x\[i\] = from_library\(x\[i\]\);$")
                self.assertRegex(self.source_of(listing, "0x7777,"), r"own\.h:2  return x \| 0x7777;$")

    def test_one_kernel(self):
        listing = self.gcnsim("disasm", self.loops(), "--kernel", "second").stdout
        self.assertIn("\nsecond:\n", listing)
        self.assertNotIn("0x5555", listing)
        self.assertIn("s_endpgm", listing.splitlines()[-1])

    def test_labels_and_data_without_a_descriptor(self):
        listing = self.gcnsim("disasm", self.compile("branches.s", BRANCHES, "-c")).stdout
        lines = [line.split("//")[0].strip() for line in listing.splitlines()]
        expected = [
            "start:",
            "s_cbranch_scc0 .L_c",
            ".L_4:",
            "s_mov_b32 s0, 0x12345678",
            ".L_c:",
            "s_cbranch_scc1 .L_4",
        ]
        expected += ["s_cbranch_vccz 65533"]  # it leads into the literal, where no label can stand
        expected += ["s_branch elsewhere", ".long 0xffffffff", ".long 0xbe8000ff", "named:", "s_branch named"]
        self.assertEqual([line for line in lines if line], [*expected, ".byte 0x07", "elsewhere:", "s_endpgm"])

    def test_a_unit_without_code_lists_nothing(self):
        for count, listed in ((256, 0), (3, 3)):
            path = self.compile("nops.s", f".fill {count}, 4, 0xbf800000\n", "-c")
            self.assertEqual(len(instructions(self.gcnsim("disasm", path).stdout)), listed)

    def test_a_version_2_header_is_not_decoded(self):
        command = "clang-14 -target amdgcn-amd-amdhsa -mcpu=gfx803 -nogpulib -O2 -mcode-object-version=2 -c"
        subprocess.run(
            [*command.split(), self.write("k.cl", "kernel void k() {}"), "-o", self.folder / "k.o"], check=True
        )
        found = instructions(self.gcnsim("disasm", "k.o", "--kernel", "k").stdout)
        self.assertEqual(found, {0: (".skip 256", ""), 256: ("s_endpgm", " BF810000")})


class Filter(CliTest):
    def answers(self, text):
        return self.gcnsim("disasm", "--target", "gfx803", "--bytes", input=text).stdout.splitlines()

    def test_spellings_of_one_instruction(self):
        lines = [
            "\ufeff0x02,0x05,0x02,0x7e",
            " [0x02, 0x05, 0x02, 0x7E]\r",
            "0X2\t0x5 0x2 0x7e # comment",
            "2,5,2,126,",
        ]
        lines += ["0x02,0x05,0x02,0x7e" + ",0xff" * 100_000, "0x02,0x05,0x02,0x7e"]
        self.assertEqual(self.answers("\n".join(lines)), [READFIRSTLANE] * len(lines))

    def test_each_bad_line_gets_one_error(self):
        lines = [
            "",
            "0x02,0x05",
            "0xff,0xff,0xff,0xff",
            "0x102,0x05,0x02,0x7e",
            "02 05 02 10",
            "0x,5,2,126",
            "-2,5,2,126",
        ]
        lines += ["0xff,0x00,0x80,0xbe", "2\0,5,2,126", "x" * 100_000]
        answers = self.answers("\n".join(lines) + "\n0x02,0x05,0x02,0x7e\n")
        self.assertEqual([answer[:7] for answer in answers[:-1]], ["error: "] * len(lines))
        self.assertEqual(answers[-1], READFIRSTLANE)
        self.assertEqual(self.answers(""), [])

    def test_answers_before_the_input_ends(self):
        command = ["timeout", "60", GCNSIM, "disasm", "--target", "gfx900:xnack-", "--bytes"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
            process.stdin.write("0x02,0x05,0x02,0x7e\n")
            self.assertEqual(process.stdout.readline(), READFIRSTLANE + "\n")

    def test_usage(self):
        self.assert_refused(["disasm", "--bytes"], "--target")
        self.assert_refused(["disasm"], "needs a file")
        self.assert_refused(["disasm", "--bytes", "--target", "gfx999"], "gfx999")
        self.assert_refused(["disasm", "--bytes", "--target", "gfx1030"], "gfx1030", code=3)


if __name__ == "__main__":
    main()
