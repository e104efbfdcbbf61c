"""`gcnsim diff`."""

import shlex
import struct

from support import ROOT, CliTest, main

OLD_KERNEL = ROOT / "tests" / "trace" / "version1.trace"
OLD_DRAW = ROOT / "tests" / "trace" / "version1_draw.trace"
DISCARD = (ROOT / "kernels" / "discard.s").read_text()
DISC = ("--size=16,16", "--attribute=attr0.x=-1.0,1.0,-1.0", "--attribute=attr0.y=-1.0,-1.0,1.0")

# A signed shift rounds down, and a division towards zero.
HALVE = """kernel void halve(global const int *in, global int *out) {
    int i = get_global_id(0);
#ifdef SHIFT
    out[i] = in[i] >> 1;
#else
    out[i] = in[i] / 2;
#endif
}
"""

# Each work-item runs BODY with its number in v0 and its dword's offset in v1, and stores v2.
KERNEL = """.globl k
.p2align 8
.type k, @function
k:
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshl_add_u32 v0, s2, 6, v0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    BODY
    global_store_dword v1, v2, s[4:5]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_sgpr 8
    .amdhsa_next_free_vgpr 4
.end_amdhsa_kernel
"""


def bits(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


class Diff(CliTest):
    def record(self, name, body, *options, data="zeros:u32:256", code=0):
        source = self.write(f"{name}.s", KERNEL.replace("BODY", body))
        self.gcnsim(source.name, "--grid=256", "--block=64", f"--arg={data}", f"--trace={name}", *options, code=code)

    def draw(self, name, shader=DISCARD, *options, radius=0.81):
        source = self.write(f"{name}.s", shader)
        self.gcnsim("draw", source.name, "-o", "out.png", *DISC, f"--given=s0={radius}", f"--trace={name}", *options)

    def diff(self, *words, code=1):
        return self.gcnsim("diff", *words, code=code).stdout

    def test_it_names_the_element_and_explains_each_side(self):
        self.write("halve.cl", HALVE)
        for name, flag in (("a", "-O0"), ("b", "-O2"), ("c", "-DSHIFT")):
            self.gcnsim("halve.cl", flag, "--grid=4", "--arg=list:i32:4,2,-3,-5", "--arg=zeros:i32:4", "--trace", name)
        self.assertEqual(self.diff("a", "b", code=0), "out: 4 elements agree\nThe results agree.\n")
        self.gcnsim("halve.cl", "--grid=4", "--arg=list:i32:4,3,-3,-5", "--arg=zeros:i32:4", "--trace=d")
        self.assertIn("the runs read different values in 1 element of in, first in[1]", self.diff("b", "d", code=0))
        shown = self.diff("b", "c")
        self.assertIn("out: 2 of 4 elements differ\n\nFirst difference: out[2] is -1 in b, and -2 in c\n", shown)
        self.assertRegex(shown, r"(?s)halve\.cl:6: out\[i\] = in\[i\] / 2;.*in\[2\] = -3.*halve\.cl:4: .*in\[2\] = -3")
        self.assertNotIn("First step", shown)

        report = self.gcnsim_json("diff", "b", "c", code=1)
        self.assertEqual((report["verdict"], report["first_step"]), ("differ", None))
        first = report["first_difference"]
        self.assertEqual((first["name"], first["element"], first["place"]), ("out", 2, "out[2]"))
        for side, value, line in zip(first["sides"], ("-1", "-2"), (6, 4), strict=True):
            self.assertEqual((side["value"], side["line"], side["lane"]), (value, line, 2))
            self.assertIn(("in[2]", "-3"), [(row["place"], row["value"]) for row in side["why"]])
            self.assertIn(side["command"], shown)
            there = self.gcnsim("debug", *shlex.split(side["command"])[2:], "--batch").stdout
            self.assertRegex(there, rf"(?s)lane 2, .*halve\.cl:{line}: .*global_store_dword")

    def test_the_same_code_gives_the_first_step_that_differs(self):
        body = "global_load_dword v2, v1, s[4:5]\n s_waitcnt vmcnt(0)\n v_and_b32 v2, 15, v2"
        for name, odd in (("a", 1), ("b", 2), ("c", 17)):
            self.record(name, body, data="list:u32:" + ",".join(str(odd * (i == 70)) for i in range(256)))
        shown = self.diff("a", "b")
        self.assertIn("First difference: arg0[70] is 1 in a, and 2 in b", shown)
        self.assertIn(
            "First step that differs: v2[6] is 1 in a, and 2 in b\n\na: workgroup (1,0,0), wave 0, lane 6, step 5",
            shown,
        )
        self.assertIn(
            "steps first differ in workgroup (1,0,0), wave 0, step 5: global_load", self.diff("a", "c", code=0)
        )
        self.assertNotIn("step", self.diff("a", "a", code=0))

    def test_only_what_is_left_at_the_end_counts(self):
        self.record("a", "v_mov_b32 v2, 7")
        self.record("b", "global_store_dword v1, v0, s[4:5]\n v_mov_b32 v2, 7")
        self.diff("a", "b", code=0)

    def test_an_element_that_one_run_leaves_alone(self):
        self.record("a", "v_mov_b32 v2, v0")
        self.record("b", "v_mov_b32 v2, v0\n v_cmpx_ne_u32 vcc, 9, v0")
        self.assertIn("arg0[9] is 9 in a, and 0 (not written) in b", self.diff("a", "b"))
        self.record("b", "v_mov_b32 v2, v0\n v_cmpx_ne_u32 vcc, 0, v0")
        self.diff("b", "a", code=0)

    def test_tolerances(self):
        for name, value in (("a", bits(1.0)), ("b", bits(1.0) + 3), ("nan", 0x7FC00000), ("other", 0xFFC00000)):
            self.record(name, f"v_mov_b32 v2, {value}", data="zeros:f32:256")
        for options, code in (([], 1), (["--ulp=2"], 1), (["--abs=3e-7"], 1), (["--abs=4e-7"], 0), (["--rel=4e-7"], 0)):
            self.diff("a", "b", *options, code=code)
        self.assertIn("256 differ within the tolerance, by at most 3.58e-07", self.diff("a", "b", "--ulp=3", code=0))
        self.diff("a", "nan", "--abs=1e30")
        self.diff("nan", "other", code=0)
        self.assertIn("the tolerance had no effect", self.diff("a", "b", "--ulp=3", "--type=arg0=u32"))

    def test_a_buffer_of_no_type(self):
        self.write("raw.bin", bytes(1024))
        self.record("a", "v_mov_b32 v2, 1.0", data="@raw.bin")
        self.record("b", f"v_mov_b32 v2, {bits(1.0) + 1}", data="@raw.bin")
        self.assertIn("--type gives a buffer's type", self.diff("a", "b", "--ulp=1"))
        self.diff("a", "b", "--ulp=1", "--type=f32", code=0)

    def test_an_image_goes_by_texel(self):
        self.write(
            "fill.cl",
            "kernel void k(write_only image2d_t out) { write_imagef(out, (int2)(3, 2), (float4)(RED, 0, 0, 1)); }",
        )
        for name, red in (("a", "0.5f"), ("b", "0.75f")):
            self.gcnsim("fill.cl", f"-DRED={red}", "--grid=1", "--arg=image:rgba32f:4,4:zeros", "--trace", name)
        self.assertIn("out[3,2] is 0.5 in a, and 0.75 in b", self.diff("a", "b"))
        self.diff("a", "b", "--abs=0.25", code=0)

    def test_global_variables_are_compared_by_name(self):
        source = "FIRST\nkernel void k(int n) { small = n; large[2] = n * FACTOR; }"
        for name, first, factor in (
            ("a", "global int small, large[4];", 2),
            ("b", "global int large[4] = {1}, small;", 2),
            ("c", "global int small, large[4];", 3),
        ):
            self.write("g.cl", source.replace("FIRST", first))
            self.gcnsim("g.cl", "-cl-std=CL2.0", f"-DFACTOR={factor}", "--grid=1", "--arg=5", "--trace", name)
        self.diff("a", "b", code=0)
        self.assertIn("large[2] is 10 in b, and 15 in c", self.diff("b", "c"))

    def test_a_fault_on_one_side(self):
        self.record("a", "v_mov_b32 v2, v0")
        self.record("b", "v_mov_b32 v2, v0", data="zeros:u32:192", code=1)
        shown = self.diff("a", "b")
        self.assertRegex(shown, r"the runs end differently\n  a: ok\n  b: fault: error: .*\n  \S+ view b --workgroup 3")
        self.diff("b", "b", code=0)

    def test_what_a_trace_lacks_is_never_said_to_agree(self):
        count = "v_mov_b32 v2, v0\n s_mov_b32 s6, 0\nagain: v_mul_lo_u32 v3, v3, v3\n v_add3_u32 v3, v3, v0, s6\n"
        count = "v_mov_b32 v3, v0\n" + count + "s_add_u32 s6, s6, 1\n s_cmp_lt_u32 s6, 4000\n s_cbranch_scc1 again"
        self.record("short", count, "--trace-limit=16K")
        self.record("a", "v_mov_b32 v2, v0")
        self.record("one", "v_mov_b32 v2, v0", "--trace-group=2")
        self.record("wrong", "v_mov_b32 v2, 0", "--trace-group=2")
        self.record("late", "v_mov_b32 v2, v0", "--trace-from=3")
        for other, reason in (
            ("short", "reached its size limit"),
            ("one", "3 of the 4 workgroups"),
            ("late", "4 of the 4"),
        ):
            self.assertRegex(self.diff("a", other), rf"(?s)not compared: .*{reason}.*the comparison is incomplete")
        self.assertEqual(self.gcnsim_json("diff", "one", "a", code=1)["verdict"], "incomplete")
        self.assertIn("only 1 of the 4 workgroups", self.diff("one", "one", code=0))
        self.assertIn("64 of 64 elements differ", self.diff("a", "wrong"))

    def test_launches_and_the_registers_of_bare_waves(self):
        suite = "target: gfx900\ngiven: {v0: 1}\ncases:\n  - {name: one, expect: ok, asm: 'v_add_u32 v1, 2, v0'}\n"
        for name, last in (("a", "v_lshlrev_b32 v1, 2, v0"), ("b", "v_add_u32 v1, 2, v0")):
            self.write("w.test.yaml", suite + f"  - {{name: two, expect: ok, asm: '{last}'}}\n")
            self.gcnsim("test", "w.test.yaml", "--trace", name)
        self.gcnsim("test", "w.test.yaml", "--trace=second", "--trace-launch=2")
        self.assertIn("First difference: launch 2: v1[0] is 4 in a, and 3 in b", self.diff("a", "b"))
        self.assertIn("is 4 in a, and 3 in second", self.diff("a", "second"))
        self.assertIn("1 launch that only b has", self.diff("b", "second"))
        self.diff("a", "b", "--launch=1", code=0)
        self.diff("a", "b", "--launch=1,2", code=0)

    def test_exports_are_compared_by_pixel(self):
        self.draw("a")
        self.draw("blue", DISCARD.replace("v_mov_b32 v6, 1.0", "v_mov_b32 v6, 0.5"))
        # The first pixel within a radius of 0.9 is at x = -0.3125, y = -0.8125.
        self.assertIn("mrt0.z of pixel 5,1 is 1 in a, and 0.5 in blue", self.diff("a", "blue"))
        self.diff("a", "blue", "--abs=0.5", code=0)
        self.draw("small", radius=0.75)
        self.assertRegex(
            self.diff("a", "small"), r"(?s)pixel 5,1 is 0\.7578125 in a, and discarded in small.*exec\[\d+\] = 0"
        )

    def test_other_quads_can_draw_the_same_picture(self):
        flat = "v_mov_b32 v0, 1.0\n exp mrt0 v0, v0, v0, v0 done vm\n s_endpgm"
        self.write("flat.s", flat)
        for name, *shape in (
            ("a",),
            ("b", "--triangle=0,0 16,0 0,16", "--triangle=16,0 16,16 0,16"),
            ("c", "--rectangle=0,0,16,15"),
        ):
            self.gcnsim("draw", "flat.s", "-o", "out.png", "--size=16,16", *shape, "--trace", name)
        self.assertIn("mrt0: 1024 channels agree", self.diff("a", "b", code=0))
        self.assertIn("mrt0.x of pixel 0,15 is 1 in b, and not covered in c", self.diff("b", "c"))

    def test_format_1(self):
        self.assertIn("sums: 1 dword agrees", self.diff(OLD_KERNEL, OLD_KERNEL, code=0))
        self.draw("a")
        self.draw("blue", DISCARD.replace("v_mov_b32 v6, 1.0", "v_mov_b32 v6, 0.5"))
        self.assertIn("does not say which pixel or vertex a lane has", self.diff(OLD_DRAW, "a", code=0))
        self.assertRegex(self.diff(OLD_DRAW, "blue"), r"mrt0\.z of pixel 5,1 is 1 in .*, and 0\.5 in blue")

    def test_bad_input(self):
        self.record("a", "v_mov_b32 v2, v0")
        for words, cause in (
            (["a"], "takes two traces"),
            (["a", "a", "a"], "takes two traces"),
            (["a", "missing"], "missing: No such file"),
            (["a.s", "a"], "not a gcnsim trace"),
            (["a", "a", "--abs=-1"], "0 or more"),
            (["a", "a", "--rel=nan"], "finite"),
            (["a", "a", "--type=real"], "--type real"),
            (["a", "a", "--type=y=f32"], "no buffer of that name"),
            (["a", "a", "--launch=2"], "a does not have launch 2"),
        ):
            self.assert_refused(["diff", *words], cause)


if __name__ == "__main__":
    main()
