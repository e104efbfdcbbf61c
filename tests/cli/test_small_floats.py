"""bf16, fp8 and bf8 as types of data."""

import math

import numpy as np
from support import CliTest, main
from view_support import ViewTest

COPY = "kernel void copy(global uchar *x, global uchar *y) { y[get_global_id(0)] = x[get_global_id(0)]; }"
TYPED = """
struct __hip_bfloat16 { short bits; };
struct __hip_fp8_e4m3_fnuz { char bits; };
__attribute__((global)) void typed(__hip_bfloat16 *a, __hip_fp8_e4m3_fnuz *b) {}
"""

# The bits of the fraction, the bias, and the code of the largest value.
FORMATS = {
    "bf16": (7, 127, 0x7F7F),
    "fp8_ocp": (3, 7, 0x7E),
    "bf8_ocp": (2, 15, 0x7B),
    "fp8_fnuz": (3, 8, 0x7F),
    "bf8_fnuz": (2, 16, 0x7F),
}


def positive_values(name):
    fraction_bits, bias, largest = FORMATS[name]
    fields = (divmod(code, 2**fraction_bits) for code in range(largest + 1))
    return np.array([math.ldexp(f / 2**fraction_bits + (e > 0), max(e, 1) - bias) for e, f in fields])


class Values(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = {t: cls.compile("copy.cl", COPY, "-cl-kernel-arg-info", target=t) for t in ("gfx942", "gfx950")}

    def convert(self, spec, out, target="gfx942"):
        self.gcnsim(self.code[target], "--grid=1", "--arg", spec, "--save", f"x={out}")
        return self.folder / out

    def write_npy(self, name, dtype, data):
        """As ml_dtypes saves an array."""
        header = f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({len(data) // int(dtype[2])},), }}"
        self.write(name, b"\x93NUMPY\1\0v\0" + header.ljust(117).encode() + b"\n" + data)

    def test_every_code_is_written_and_read_back(self):
        for name in FORMATS:
            codes = np.arange(2**16, dtype="u2") if name == "bf16" else np.arange(256, dtype="u1")
            self.write("in.bin", codes.tobytes())
            lines = self.convert(f"{name}:@in.bin", "o.txt").read_text().split()
            want = np.float32(positive_values(name))
            self.assertEqual(np.float32(lines[: len(want)]).tolist(), want.tolist())
            self.assertEqual(self.convert(f"{name}:@o.txt", "o.bin").read_bytes(), codes.tobytes())

    def test_ties_round_to_even(self):
        for name in FORMATS:
            values = positive_values(name)[-1000:]
            below = np.arange(FORMATS[name][2] + 1 - len(values), FORMATS[name][2])
            ties = (values[:-1] + values[1:]) / 2
            np.savetxt(self.folder / "in.txt", [np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf)])
            got = np.fromfile(self.convert(f"{name}:@in.txt", "o.bin"), "u2" if name == "bf16" else "u1")
            self.assertEqual(got.tolist(), [*below, *(below + below % 2), *(below + 1)], name)

    def test_the_target_decides(self):
        for target, fp8, bf8 in (("gfx942", b"\x40", b"\x40"), ("gfx950", b"\x38", b"\x3c")):
            self.assertEqual(self.convert("list:fp8:1", "o.bin", target).read_bytes(), fp8)
            self.assertEqual(self.convert("list:bf8:1", "o.bin", target).read_bytes(), bf8)
        self.assert_refused([self.code["gfx942"], "--arg=list:fp8:448"], "largest value is 240")
        self.assert_refused([self.code["gfx950"], "--arg=list:fp8:inf"], "does not fit fp8_ocp")

    def test_npy_files(self):
        self.write_npy("b.npy", "<V2", b"\xc0\x3f\x00\xc0")
        self.write_npy("e5m2.npy", "<f1", b"\x3e\xc0")
        self.write_npy("void.npy", "<V1", b"\x44\xc8")
        for spec in ("@b.npy", "@e5m2.npy", "fp8:@void.npy"):
            self.assertEqual(self.convert(spec, "o.txt").read_text(), "1.5\n-2.0\n")
        saved = np.load(self.convert("list:bf16:1.5,-2", "o.npy"))
        self.assertEqual((saved.dtype, saved.tobytes()), (np.dtype("V2"), b"\xc0\x3f\x00\xc0"))
        self.assert_refused([self.code["gfx942"], "--arg=f16:@b.npy"], "holds bf16, not f16")

    def test_declared_types(self):
        self.write("typed.hip", TYPED)
        self.write("in.csv", "1.5\n")
        run = ["typed.hip", "--target=gfx942", "--grid=1"]
        self.gcnsim(*run, "--arg=@in.csv", "--arg=@in.csv", "--save=0=a.bin", "--save=1=b.bin")
        self.assertEqual([(self.folder / name).read_bytes() for name in ("a.bin", "b.bin")], [b"\xc0\x3f", b"\x44"])
        self.assert_refused([*run, "--arg=list:f16:1"], "holds f16, but the kernel reads bf16")
        self.assert_refused([*run, "--arg=list:u16:1", "--arg=list:fp8_ocp:1"], "reads fp8_fnuz")

    def test_test_files_agree_with_the_instructions(self):
        case = """
target: [gfx942, gfx950]
asm: |
  v_cvt_f32_fp8 v1, v0
  v_cvt_pk_bf8_f32 v2, v1, v1
  v_and_b32 v3, 0xffff0000, v1
cases: [{given: {v0: fp8:1.5, v2: 0}, expect: {v1: 1.5, v2: bf8:%s, v3: {all: [bf16:0, bf16:1.5]}}}]
"""
        self.write("t.test.yaml", case % "1.5")
        self.assertIn("2 passed", self.gcnsim("test", "t.test.yaml").stdout)
        self.write("t.test.yaml", case % "1.75")
        printed = self.gcnsim("test", "t.test.yaml", code=1).stdout
        self.assertRegex(printed, r"bf8_ocp +0x3f +1\.75 +0x3e +1\.5 +\(1 ulp off\)")


class Traces(ViewTest):
    def record(self, name):
        # With debug information, y would be the kernel's pointer to uchar, and not the buffer.
        self.compile("copy.cl", COPY, "-cl-kernel-arg-info", target="gfx950", out="copy.o")
        values = (f"--arg=list:{name}:1.5,-2,0.25,3", f"--arg=zeros:{name}:4")
        grid = 8 if name == "bf16" else 4
        printed = self.gcnsim("copy.o", f"--grid={grid}", *values, "--trace=t.trace").stdout
        self.assertRegex(printed, r"1\.5 +-2 +0\.25 +3\n")

    def test_the_debugger_and_the_viewer_know_the_type(self):
        for name, dword in (("bf16", "(1.5, -2)"), ("fp8", "(1.5, -2, 0.25, 3)"), ("bf8", "(1.5, -2, 0.25, 3)")):
            self.record(name)
            commands = f"p y[1]\np/{name} y+0\nx/4{name} y\nwhy y[1]\n"
            shown = self.gcnsim("debug", "t.trace", "--step=end", input=commands).stdout
            self.assertRegex(shown, r"y\[1\] = 0x\w+ \(-2\)")
            self.assertIn(dword, shown)
            self.assertRegex(shown, r"y\[1\] = -2\s")
            self.assertRegex(shown, r"1\.5 +-2 +0\.25 +3\n")
            self.gcnsim("view", "t.trace", "--step=end", "--select=y[1]", "--screenshot=o.png", env=self.environment)
            self.assertIn("1.5 -2 0.25 3", "\n".join(self.last_frame().rows()))
            self.assert_tidy(self.last_frame())


if __name__ == "__main__":
    main()
