"""`gcnsim debug`, and the commands that findings and failed tests print."""

import os
import pty
import re
import select
import struct
import subprocess
from pathlib import Path

from support import GCNSIM, ROOT, CliTest, main

SQUARES = (ROOT / "kernels" / "squares.s").read_text()

# Each work-item leaves its number in LDS, takes that of its twin in the other wave, and counts it up to 3 more.
SWAP = """.text
.globl swap
.p2align 8
.type swap, @function
swap:
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    ds_write_b32 v1, v0
    s_barrier
    v_xor_b32 v2, 256, v1
    ds_read_b32 v3, v2
    s_waitcnt lgkmcnt(0)
count:
    v_add_u32 v3, 1, v3
    s_add_u32 s3, s3, 1
    s_cmp_lt_u32 s3, ROUNDS
    s_cbranch_scc1 count
    v_cvt_f32_u32 v4, v3
    global_store_dword v1, v4, s[4:5]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel swap
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size 512
    .amdhsa_next_free_sgpr 6
    .amdhsa_next_free_vgpr 5
.end_amdhsa_kernel
"""

TYPED = """
file: swap.s
memory: {{y: "zeros:{}:{}"}}
cases: [{{grid: 128, block: 128, args: [y], expect: ok}}]
"""

FAILING = """
target: [gfx803, gfx900]
asm: |
  v_xor_b32 v2, v0, v1
  s_nop 0
cases:
  - {name: fine, given: {v0: 1, v1: 3}, expect: {v2: 2}}
  - {name: "it's $(wrong) *", given: {v0: [4, 4, 5], v1: 3}, expect: {v2: [7, 7, 7]}}
"""


class Debug(CliTest):
    def setUp(self):
        self.write("swap.s", SWAP.replace("ROUNDS", "3"))

    def debug(self, commands, *words, code=0):
        words = words or ("swap.s", "--grid=128", "--block=128", "--arg=zeros:f32:128", "--no-check")
        return self.gcnsim("debug", *words, input=commands.replace(";", "\n"), code=code)

    def values(self, commands, *words):
        return re.findall(r"(?m)^(?:\d+: )?[\w\[\]:]+ = (.*)$", self.debug(commands, *words).stdout)

    def test_steps_in_both_directions(self):
        found = self.values("step 6; p/u v3[5]; s 2; p/u v3[5]; reverse-step; p/u v3[5]; rs 99; print/x $v1[5]")
        self.assertEqual(found, ["69", "70", "69", "0x00000000"])

    def test_breakpoints_by_label_line_and_address(self):
        for location in ("count", "14", "swap.s:14", "swap+0x2c", "*0x2c"):
            found = self.values(f"break {location}; c; p/u s3; c 2; p/u s3; rc; p/u s3; c 2; p/u v0[0]; d; c; p/u s3")
            self.assertEqual(found, ["0", "2", "1", "64", "3"], location)
        self.assertIn("Breakpoint 1\n", self.debug("b swap; goto end; run").stdout)
        self.assertEqual(self.values("b count; disable 1; c; p/u s3; enable; rc; p/u s3"), ["3", "2"])

    def test_watchpoints(self):
        shown = self.debug("watch v3[37]; c; c; delete 1; watch lds[0x104]; reverse-continue").stdout
        self.assertRegex(
            shown, r"(?s)\(0 -> 101\).*\(101 -> 102\).*\(0 -> 65\), by lane 1\n[^\n]*wave 1, lane 1, step 3"
        )

    def test_formats(self):
        found = self.values("goto end; lane 1; p v4[1]; p/f v4[1]; p/d v3[1]; p/t s3; p/u s[4:5]; p exec; p vcc[3]")
        self.assertEqual(found[:4], ["0x42880000 (68)", "68", "68", f"0b{3:032b}"])
        self.assertEqual(found[5:], ["0xffffffffffffffff (lanes: 0-63)", "0x00000000 (0)"])
        shown = self.debug("goto end; p/u v3; x/5f s[4:5]+8; x/2dh lds[0x104]; x/2xb lds[508]; x s[4:5]+512").stdout
        self.assertRegex(shown, r"\[56\] +123 +124 +125 +126 +127 +128 +129 +130\n")
        self.assertRegex(shown, r" 69 +70 +71 +72\n.* 73\n.* 65 +0\n.* 0x7f +0x00\n.* \?\n")

    def test_buffers_are_indexed_in_their_own_type(self):
        stored = struct.pack("<128f", *((item ^ 64) + 3 for item in range(128)))
        for name, code in (("f64", "d"), ("i64", "q"), ("f16", "e"), ("i8", "b"), ("u16", "H")):
            size = struct.calcsize(code)
            self.write("y.test.yaml", TYPED.format(name, 512 // size))
            shown = self.debug("wave 1; goto end; p y[7]; x y[7]", "y.test.yaml").stdout
            bits, value = re.search(r"y\[7\] = 0x(\w+) \((.*)\)\ny\[7\] ", shown).groups()
            self.assertEqual(bytes.fromhex(bits)[::-1], stored[7 * size : 8 * size], name)
            self.assertAlmostEqual(float(value) / struct.unpack_from(code, stored, 7 * size)[0], 1, 3, name)

    def test_a_mask_in_binary_is_one_number(self):
        self.write("mask.test.yaml", "asm: s_nop 0\ncases: [{given: {vcc: 0x500000001}, expect: ok}]")
        self.assertEqual(self.values("p/t vcc", "mask.test.yaml"), [f"0b{0x500000001:064b}"])

    def test_why_crosses_lds_to_another_wave(self):
        shown = self.debug("goto end; why v4[37]").stdout
        self.assertRegex(shown, r"#1 +v4\[37\] = 104 +<- v_cvt_f32_u32")
        self.assertRegex(shown, r"lds\[0x194\] = 101 +<- ds_write_b32 v1, v0 \(swap.s:8\), .*wave 1, step 3\n")
        self.assertRegex(shown, r"v0\[37\] = 101 +from the launch")
        shown = self.debug("goto end; why v4[37] 1; why #2; goto #6").stdout
        self.assertRegex(shown, r"wave 1, lane 37, step 3\n")
        self.assertIn("written later; 'until write lds[0x194]'", self.debug("why lds[0x194]").stdout)

    def test_why_shows_no_integer_as_a_float(self):
        code = "v_add_u32 v1, s0, v0\\n v_cvt_u32_f32 v2, s0"
        self.write("sum.test.yaml", f'asm: "{code}"\ncases: [{{given: {{s0: 0x40200000, v0: 1}}, expect: ok}}]')
        shown = self.debug("goto end; why v1; why v2", "sum.test.yaml").stdout
        self.assertEqual(re.findall(r"#\d +\S+ = (\S+)", shown), ["0x40200001", "0x40200000", "1", "2", "2.5"])

    def test_why_names_every_coordinate_of_a_texel(self):
        for size, coordinates in (("4", ["v0"]), ("4,4", ["v0", "v1"]), ("4,4,4", ["v0", "v1", "v2"])):
            case = f"{{stage: compute, block: [2, 2, 2], given: {{s0: 'image:r32f:{size}'}}, expect: ok}}"
            self.write("load.test.yaml", f"asm: 'image_load v4, v[0:3], s[0:7] dmask:1'\ncases: [{case}]")
            shown = self.debug("goto end; why v4[7]", "load.test.yaml").stdout
            self.assertEqual(re.findall(r"(v[0-3])\[7\] = 1\b", shown), coordinates)

    def test_why_shows_the_lanes_bit_of_a_mask(self):
        code = "v_cmp_gt_u32 vcc, 40, v0\n v_cndmask_b32 v4, 7, v0, vcc"
        self.write("swap.s", SWAP.replace("ROUNDS", "3").replace("v_cvt_f32_u32 v4, v3", code))
        shown = self.debug("goto end; why v4[37]; why v4[41]").stdout
        masks = re.findall(r"condition: (.*?) +<- v_cmp_gt_u32", shown)
        self.assertEqual(masks, ["vcc[37] = 1", "vcc[41] = 0"])

    def test_the_other_commands(self):
        commands = "display/u v3[0]; until barrier; next; until count; undisplay 1; wave 1; until write v4; history 2"
        shown = self.debug(commands + "; list count; disassemble; info waves; i b; i r; i bu; i la; where").stdout
        self.assertEqual(re.findall(r"(?m)^1: v3\[0\] = (\d+)", shown), ["0", "0", "0", "64"])
        for phrase in ("* workgroup (0,0,0), wave 1: steps 1 to 22", "| v4[0]=0x40400000", "512 bytes  LDS"):
            self.assertIn(phrase, shown)
        self.assertRegex(shown, r"count:\n.*swap.s:14.*\n.*v_add_u32_e32 v3, 1, v3 +6x\n")

    def test_the_listing_has_the_cost_of_accesses(self):
        # Lanes that are 8 bytes apart meet in pairs in each half of the wave, and cover 512 bytes.
        self.write("swap.s", SWAP.replace("ROUNDS", "3").replace("v1, 2, v0", "v1, 3, v0"))
        shown = self.debug("disassemble", "swap.s", "--grid=64").stdout
        self.assertRegex(shown, r"ds_write_b32 v1, v0 +1x, 2 bank conflicts\n")
        self.assertRegex(shown, r"global_store_dword v1, v4, s\[4:5\] +1x, 8 cache lines\n")

    def test_help_explains_every_command_and_the_manual_has_them_all(self):
        names = re.findall(r"(?m)^([a-z-]+)[ \[].*  ", self.debug("help").stdout.split("=> ")[1])
        self.assertGreater(len(names), 30)
        self.debug(";".join(f"help {name}" for name in names))
        manual = (ROOT / "docs" / "debugging.md").read_text()
        self.assertEqual([name for name in names if not re.search(rf"`{name}[ `\[]", manual)], [])

    def test_scripts_and_the_exit_status(self):
        self.write("script", b"\xef\xbb\xbf# as Windows saves it\r\n\tSTEP 6\r\n\r\np/u V3[5]")
        words = ("swap.s", "--grid=128", "--block=128", "-x", "script", "-ex", "p/u v3[6]")
        self.assertEqual(self.values("p/u v3[7]; quit; p v0", *words), ["69", "70", "71"])
        self.assertEqual(self.values("p/u v3[7]", *words, "--batch"), ["69", "70"])
        mistakes = {
            "stpe": "did you mean 'step'",
            "reverse": "could be reverse-step",
            "step -1": "-1",
            "print": "usage: print",
            "p v3[64]": "no lane 64",
            "p/q v0": "'q' is no format",
            "x/99999999999999999999x lds[0]": "x shows 1 to",
            "break nowhere": "nowhere",
            "break 14 if s3 = 1": "write ==",
            "delete 7": "no breakpoint or watchpoint 7",
            "wave 2": "no wave 2",
            "workgroup 1": "the last is (0,0,0)",
            "goto 24": "ran 22",
            "goto #1": "there is none",
            "finding": "no finding 1",
            "info \x1b[2J": "\\x1b[2J",
        }
        done = self.debug(";".join(mistakes) + ";echo still here", code=2)
        errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
        self.assertEqual(len(errors), len(mistakes))
        for phrase, error in zip(mistakes.values(), errors, strict=True):
            self.assertIn(phrase, error)
        self.assertIn("still here", done.stdout)

    def test_nothing_to_debug(self):
        self.assert_refused(["debug", "missing.s"], "missing.s")
        self.assert_refused(["debug", "swap.s", "--gird=3"], "did you mean '--grid'")
        self.assert_refused(["debug", "swap.s", "--wave=9"], "no wave 9")
        self.assert_refused(["debug", "swap.s", "--target=gfx1030"], "gfx1030", code=3)
        self.assert_refused(["debug", self.write("cut.trace", b"\x89GCN")], "truncated")
        self.gcnsim("debug", "swap.s", "--trace=kept")
        self.assert_refused(["debug", "kept", "--grid=3"], "is a trace")
        self.assert_refused(["kept", "--target=gfx900"], "this is a trace")
        self.assertIn("no commands", self.gcnsim("debug", "kept", "-x", "/dev/zero", code=2).stderr)

    def test_a_launch_too_large_to_record_is_debugged_anywhere(self):
        words = (self.write("squares.s", SQUARES), "--groups=5000", "--arg=zeros:u32:319990", "--trace-limit=16K")
        found = self.values("goto 4; p/u v1[1]; workgroup 900; goto 4; p/u v1[1]; continue; p/u s2", *words)
        self.assertEqual(found, ["1", str((900 * 64 + 1) ** 2), "4999"])

    def test_a_wave_too_long_to_record_is_debugged_at_any_step(self):
        self.write("swap.s", SWAP.replace("ROUNDS", "40000"))
        words = ("swap.s", "--trace-limit=16K", f"--step={8 + 4 * 39000}")
        self.assertEqual(self.values("p/u s3; goto 48; p/u s3", *words), ["39000", "10"])

    def paste(self, output, tool, *words):
        """Runs the first command that the output offers, in a shell."""
        command = re.search(r"(?m)^  (\S*gcnsim) view (.*)$", output)
        environment = os.environ | {"PATH": f"{Path(GCNSIM).parent}:{os.environ['PATH']}"}
        line = f'{command[1]} {tool} {command[2]} "$@"'
        options = {"cwd": self.folder, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(["bash", "-c", line, "bash", *words], input="", check=True, **options).stdout

    def assert_opens_at(self, output, position):
        self.assertIn(position + "\n", self.paste(output, "debug"))
        if Path(GCNSIM).with_name("gcnsim-view").exists():
            self.paste(output, "view", "--screenshot=shot.png", "--window=640x480")
            (self.folder / "shot.png").unlink()

    def test_a_fault_offers_its_step(self):
        source = self.write("it's $HOME\t*.s", SQUARES)
        words = (source.name, "--groups=3", "--arg=out=zeros:u32:170", "--save=0=saved", "--json")
        for more in ((), ("--trace=-a trace",)):
            self.assert_opens_at(self.gcnsim(*words, *more, code=1).stderr, "(2,0,0), wave 0, lane 42, step 6")

    def test_a_check_offers_its_step(self):
        done = self.gcnsim(self.write("w.s", SQUARES.replace("s_waitcnt lgkmcnt(0)", "")), "--check=waitcnt", code=1)
        self.assertIn("[waitcnt]", self.paste(done.stderr, "debug", "-ex", "info findings"))
        self.assertIn("=> squares+0x1c  global_store_dword", self.paste(done.stderr, "debug"))

    def test_a_failed_test_offers_the_step_that_wrote_the_value(self):
        done = self.gcnsim("test", self.write("a b.test.yaml", FAILING), code=1)
        self.assert_opens_at(done.stdout, "wave 0, lane 2, step 1")
        self.assertIn("v0[2] = 5\n", self.paste(done.stdout, "debug", "-ex", "p/u v0[2]"))

    def test_a_draw(self):
        words = ("draw", ROOT / "kernels" / "triangle.test.yaml", "--case=a colour triangle")
        shown = self.debug("continue; why v3[3]", *words)
        self.assertRegex(shown.stdout, r"attr0\.y\.p0 = 0 +from the launch: at vertex 0")
        self.assertIn("The wave has ended", shown.stdout)

    def test_the_prompt_edits_completes_and_repeats(self):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        options = {"stdin": slave, "stdout": slave, "stderr": slave, "cwd": self.folder}
        # libedit never frees the name of a function that is added to it.
        environment = {"TERM": "vt100", "LSAN_OPTIONS": f"suppressions={self.write('leaks', 'leak:wcsdup')}"}
        process = subprocess.Popen([GCNSIM, "debug", "swap.s"], env=os.environ | environment, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(slave)

        def answer_to(keys, wanted):
            os.write(master, keys)
            shown = b""
            while not re.search(wanted + rb".*\(gcnsim\) ", shown, re.S):
                self.assertTrue(select.select([master], [], [], 60)[0], shown)
                shown += os.read(master, 4096)

        answer_to(b"", b"step 1")
        answer_to(b"stex\x7fp 2\n", b"step 3")
        answer_to(b"\n", b"step 5")
        answer_to(b"reverse-s\t3\n", b"step 2")
        answer_to(b"\x10\x10\n", b"step 4")
        os.write(master, b"quit\n")
        self.assertEqual(process.wait(60), 0)


if __name__ == "__main__":
    main()
