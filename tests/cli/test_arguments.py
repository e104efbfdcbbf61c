"""SPECs, default arguments, launch sizes, and the printing of results."""

import re
import struct
import subprocess

import numpy as np
from support import DTYPES, CliTest, main

KERNELS = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { int a; float b; long c; int rest[8]; } record;
kernel void keep(global uchar *data) {}
kernel void touch(global volatile uchar *data) { data[get_global_id(0)] = data[get_global_id(0)]; }
kernel void saxpy(global const float *x, global float *y, float a, uint n) {
    uint i = get_global_id(0);
    if (i < n) y[i] = fma(a, x[i], y[i]);
}
kernel void scalars(global long *out, char a, ushort b, int c, ulong d, half e, float f, double g) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = as_ushort(e); out[5] = as_uint(f); out[6] = as_long(g);
}
kernel void by_value(global long *out, record r, int4 v, global int *maybe) {
    out[0] = r.a; out[1] = r.c; out[2] = v.w; out[3] = maybe == 0;
}
kernel void row_sums(global const int *matrix, global int *out, int n) {
    int sum = 0;
    for (int k = 0; k < n; k++) sum += matrix[get_global_id(0) * n + k];
    out[get_global_id(0)] = sum;
}
kernel void vectors(global const float4 *in, global float4 *out) { out[get_global_id(0)] = in[get_global_id(0)].wzyx; }
kernel void records(global const record *in, global record *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void reverse(global int *out, local int *a, local float4 *b) {
    int i = get_local_id(0), other = get_local_size(0) - 1 - i;
    a[i] = i; b[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = a[other] + b[other].w;
}
kernel void sizes(global uint *out) {
    for (int d = 0; d < 3; d++) {
        out[d] = get_global_size(d); out[3 + d] = get_local_size(d); out[6 + d] = get_global_offset(d);
    }
    out[9] = get_work_dim();
}
"""

# Stores the kernarg segment's third and fourth dwords through its first pointer.
NO_METADATA = """
.globl bare
.p2align 8
.type bare, @function
bare:
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_mov_b32 v0, 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s6
    v_mov_b32 v3, s7
    global_store_dwordx2 v0, v[2:3], s[4:5]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel bare
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_next_free_sgpr 8
    .amdhsa_next_free_vgpr 4
.end_amdhsa_kernel
"""


def shown_values(text):
    return [word for row in re.findall(r"^  \[ *\d+\](.*)", text, re.M) for word in row.split()]


def as_options(specs):
    return [f"--arg={spec}" for spec in specs]


class KernelTest(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("kernels.cl", KERNELS, "-cl-kernel-arg-info")

    def run_kernel(self, kernel, *specs, grid="1", flags=()):
        return self.gcnsim(self.code, "--kernel", kernel, "--grid", grid, *as_options(specs), *flags)

    def result(self, kernel, *specs, save="0", grid="1", flags=()):
        self.run_kernel(kernel, *specs, grid=grid, flags=[f"--save={save}=out.npy", *flags])
        return np.load(self.folder / "out.npy")

    def assert_same(self, got, want):
        self.assertEqual(got.dtype, want.dtype)
        np.testing.assert_array_equal(got, want)


class Specs(KernelTest):
    def test_generated_buffers(self):
        for name, dtype in DTYPES.items():
            with self.subTest(name):
                self.assert_same(self.result("keep", f"zeros:{name}:1K"), np.zeros(1024, dtype))
                self.assert_same(self.result("keep", f"iota:{name}:5000"), np.arange(5000).astype(dtype))
                self.assert_same(self.result("keep", f"fill:{name}:3:7"), np.full(3, 7, dtype))
                self.assert_same(self.result("keep", f"list:{name}:3,010, 2"), np.array([3, 10, 2], dtype))

    def test_random_buffers_repeat_and_are_spread(self):
        for name in ("f16", "f32", "f64"):
            values = self.result("keep", f"random:{name}:64K")
            self.assertTrue(0 <= values.min() < 0.01 and 0.99 < values.max() < 1)
            self.assertAlmostEqual(values.astype(float).mean(), 0.5, delta=0.01)
            self.assert_same(self.result("keep", f"random:{name}:64K"), values)
        self.assertEqual(len(set(self.result("keep", "random:u8:64K"))), 256)
        x, y = (self.result("saxpy", "random:f32:8", "random:f32:8", "0", "0", save=name) for name in "xy")
        self.assertFalse(np.any(x == y))

    def test_halves_round_as_numpy_does(self):
        halves = np.arange(0, 0x7BFF, 37, dtype=np.uint16)
        ties = (halves.view(np.float16).astype(float) + (halves + 1).view(np.float16).astype(float)) / 2
        numbers = np.concatenate([ties, -np.nextafter(ties, 0), np.nextafter(ties, 1e9), [65519, np.inf, np.nan]])
        got = self.result("keep", "list:f16:" + ",".join(map(str, numbers)))
        self.assertEqual(got.tobytes(), numbers.astype(np.float16).tobytes())

    def test_scalars_typed_and_bare(self):
        specs = ["i8:-128", "u16:0xffff", "i32:0xfffffffe", "u64:9007199254740993", "f16:1", "f32:-2.5", "f64:1e-3"]
        want = [-128, 65535, -2, 2**53 + 1, 0x3C00, 0xC0200000, *struct.unpack("<q", struct.pack("<d", 1e-3))]
        self.assertEqual(list(self.result("scalars", "zeros:i64:7", *specs)), want)
        self.assertEqual(list(self.result("scalars", "zeros:i64:7", *(s.split(":")[1] for s in specs))), want)

    def test_bytes_and_null(self):
        record, vector = struct.pack("<ifq32x", -3, 1, 2**40).hex(), struct.pack("<4i", 1, 2, 3, 4).hex()
        got = self.result("by_value", "zeros:i64:4", f"bytes:{record}", f"bytes:{vector.upper()}", "null")
        self.assertEqual(list(got), [-3, 2**40, 4, 1])

    def test_names_and_positions_mix(self):
        got = self.result("saxpy", "a=2", "iota:f32:4", "3=3", "fill:f32:4:1", save="y", grid="4")
        self.assertEqual(list(got), [1, 3, 5, 1])

    def test_wrong_arguments_are_named(self):
        for kernel, specs, *phrases in [
            ("saxpy", ["7"], "argument 0 (float* x)", "zeros:f32:64"),
            ("saxpy", ["a=f64:1"], "argument 2 (float a)", "8 bytes", "f32:1"),
            ("saxpy", ["a=zeros:f32:4"], "argument 2", "4-byte value"),
            ("saxpy", ["a=null"], "argument 2"),
            ("saxpy", ["a=1e39"], "does not fit f32"),
            ("saxpy", ["a=1,5"], "not a number"),
            ("saxpy", ["a=0x3f800000"], "u32"),
            ("saxpy", ["n=-1"], "0 to 4294967295"),
            ("saxpy", ["n=2.5"], "not an integer"),
            ("saxpy", ["n=u32:99999999999999999999"], "does not fit"),
            ("saxpy", ["n=u32:"], "not an integer"),
            ("saxpy", ["n=int:1"], "write i32"),
            ("saxpy", ["n=bytes:123"], "pairs of hex digits"),
            ("saxpy", ["n=1", "n=2"], "given twice"),
            ("saxpy", ["m=1"], "no argument 'm'", "x, y, a, n"),
            ("saxpy", ["null", "null", "1", "1", "1"], "too many", "4 arguments"),
            ("saxpy", ["local:64"], "takes a buffer"),
            ("saxpy", ["zeroes:f32:4"], "'zeros'"),
            ("saxpy", ["zeros:64"], "zeros:TYPE:COUNT"),
            ("saxpy", ["iota:f32:4:1"], "iota:TYPE:COUNT"),
            ("saxpy", ["fill:f32:4"], "fill:TYPE:COUNT:VALUE"),
            ("saxpy", ["list:u8:1,256"], "0 to 255"),
            ("saxpy", ["list:u8:1,,2"], "not an integer"),
            ("saxpy", ["zeros:f64:0x2000000000000000"], "too large"),
            ("saxpy", ["zeros:u8:0xffffffffffffffff"], "argument 0"),
            ("saxpy", ["x.npy"], "@x.npy"),
            ("saxpy", ["@missing.npy"], "No such file"),
            ("scalars", ["a=128"], "-128 to 127"),
            ("scalars", ["e=65520"], "does not fit f16"),
            ("by_value", ["v=1"], "16-byte value", "32 hex digits"),
            ("reverse", ["a=zeros:i32:64"], "local:1024"),
        ]:
            with self.subTest(specs):
                self.assert_refused([self.code, "--kernel", kernel, *as_options(specs)], *phrases)

    def test_a_reinterpreted_argument_gets_a_warning(self):
        done = self.run_kernel("saxpy", "fill:u32:4:0x3f800000", "zeros:u8:16", "u32:2", "i32:1")
        warned = re.findall(r"warning: argument (\d).*given (\w+)", done.stderr)
        self.assertEqual(warned, [("0", "u32"), ("1", "u8"), ("2", "u32")])

    def test_an_array_of_another_type_is_refused(self):
        np.save(self.folder / "doubles.npy", np.ones(4))
        np.save(self.folder / "longs.npy", np.arange(4))
        for kernel, spec, phrase in [
            ("saxpy", "@doubles.npy", "holds f64, but the kernel reads f32"),
            ("saxpy", "list:i32:1,2,3", "holds i32, but the kernel reads f32"),
            ("vectors", "iota:f16:64", "holds f16, but the kernel reads f32"),
            ("row_sums", "@longs.npy", "holds i64, but the kernel reads i32"),
            ("row_sums", "random:f32:64", "holds f32, but the kernel reads i32"),
        ]:
            self.assert_refused([self.code, "--kernel", kernel, "--arg", spec], phrase)
        for kernel, spec in [("row_sums", "iota:u32:64"), ("touch", "@doubles.npy"), ("records", "iota:f64:64")]:
            self.assertNotIn("warning", self.run_kernel(kernel, spec, grid="1").stderr)

    def test_choice_of_kernel(self):
        self.assert_refused([self.code], "--kernel")
        self.assert_refused([self.code, "--kernel", "absent"], "absent")


class Defaults(KernelTest):
    def test_a_chosen_block_is_stated(self):
        for options, is_stated in (
            ("--groups=4", 1),
            ("--grid=64,64", 1),
            ("--grid=64", 0),
            ("--groups=4 --block=8", 0),
        ):
            done = self.gcnsim(self.code, "--kernel=sizes", *options.split(), "--save=0=sizes.npy")
            used = ",".join(str(size) for size in np.load(self.folder / "sizes.npy")[3 : 4 + options.count(",")])
            self.assertEqual(re.findall("assuming --block (.*)", done.stderr), [used] * is_stated)

    def test_they_are_stated_and_used(self):
        done = self.run_kernel("saxpy", grid="64")
        self.assertRegex(done.stderr, r"x = iota:f32:\d+\n.*y = zeros:f32:\d+\n.*a = f32:1\n.*n = u32:64\n")
        self.assertTrue(done.stdout.startswith("y[0..63] (f32):\n"))
        self.assertEqual(shown_values(done.stdout), [str(i) for i in range(64)])
        self.assertEqual(self.run_kernel("saxpy", "iota:f32:1", "zeros:f32:1", "1", "1").stderr, "")

    def test_room_for_a_matrix(self):
        for n in (64, 1000):
            got = self.result("row_sums", save="out", grid=str(n))
            np.testing.assert_array_equal(got[:n], np.arange(n * n).reshape(n, n).sum(axis=1))

    def test_room_for_vectors_structs_and_offsets(self):
        n = 1 << 15
        want = np.arange(4 * n).reshape(n, 4)[:, ::-1].ravel()
        np.testing.assert_array_equal(self.result("vectors", save="out", grid=str(n))[: 4 * n], want)
        np.testing.assert_array_equal(self.result("records", save="out", grid=str(n))[: 12 * n], np.arange(12 * n))
        self.assertIn("out[4000000..4000003]", self.run_kernel("vectors", flags=["--offset=1000000"]).stdout)

    def test_local_pointers(self):
        got = self.result("reverse", grid="256", flags=["--block=256"])
        np.testing.assert_array_equal(got[:256], 2 * np.arange(256)[::-1])

    def test_values(self):
        self.assertEqual(list(self.result("scalars", grid="300")[:6]), [127, 300, 300, 300, 0x3C00, 0x3F800000])
        self.assertEqual(list(self.result("by_value", grid="5")[:4]), [0, 0, 5, 0])

    def test_without_types_several_buffers_count_in_dwords(self):
        text = """extern "C" __attribute__((global)) void add(int *in, int *out) { out[0] = in[3] + in[4]; }
                  extern "C" __attribute__((global)) void bump(int *count) { count[5]++; }"""
        command = ["clang-22", "--offload-arch=gfx900", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2"]
        subprocess.run([*command, self.write("plain.hip", text), "-o", self.folder / "plain.co"], check=True)
        self.assertIn("0x00000007", self.gcnsim("plain.co", "--kernel=add", "--grid=1").stdout)
        self.assertIn("0x00000001", self.gcnsim("plain.co", "--kernel=bump", "--grid=1").stdout)

    def test_without_metadata(self):
        code = self.compile("bare.s", NO_METADATA)
        self.assertEqual(re.findall(r"assuming (arg\d) = iota:u32", self.gcnsim(code).stderr), ["arg0", "arg1"])
        self.assertIn("(dwords, in hex and as f32)", self.gcnsim(code).stdout)
        done = self.gcnsim(code, *as_options(["zeros:u16:4", "u8:7", "u16:8", "u32:9"]))
        self.assertEqual(shown_values(done.stdout), ["7", "8", "9", "0"])
        self.assert_refused([code, "--arg=7"], "no metadata", "u32:7")
        self.assert_refused([code, "--arg=n=u32:7"], "no metadata")


class Sizes(KernelTest):
    def test_sizes_reach_the_kernel(self):
        for flags, want in [
            ("--grid 8,6,4 --block 4,3,2 --offset 1,2,3", [8, 6, 4, 4, 3, 2, 1, 2, 3, 3]),
            ("--groups 3,2 --block 16", [48, 2, 1, 16, 1, 1, 0, 0, 0, 2]),
            ("--grid 1K --block 32,1,1", [1024, 1, 1, 32, 1, 1, 0, 0, 0, 1]),
            ("--block 4,4", [4, 4, 1, 4, 4, 1, 0, 0, 0, 2]),
            ("--simd baseline --threads 1", [64, 1, 1, 64, 1, 1, 0, 0, 0, 1]),
        ]:
            with self.subTest(flags):
                done = self.gcnsim(self.code, "--kernel=sizes", *flags.split())
                self.assertEqual(shown_values(done.stdout), [str(number) for number in want])

    def test_a_grid_must_suit_a_uniform_block(self):
        self.assert_refused([self.code, "--kernel=sizes", "--grid=100", "--block=64"], "multiple")


class Printing(KernelTest):
    def test_printed_values_read_back(self):
        rng = np.random.default_rng(5)
        for name, dtype in DTYPES.items():
            with self.subTest(name):
                values = np.frombuffer(rng.bytes(128 * np.dtype(dtype).itemsize), dtype)
                np.save(self.folder / "in.npy", values)
                shown = shown_values(self.run_kernel("touch", "@in.npy", grid=str(values.nbytes)).stdout)
                parse = float if name[0] == "f" else int
                np.testing.assert_array_equal(np.array([parse(word) for word in shown], dtype), values)

    def test_floats_are_short(self):
        numbers = ["0.1", "100", "-0", "1e+20", "1.5e-07", "inf", "-inf", "nan", "16777216"]
        done = self.run_kernel("touch", "list:f32:" + ",".join(numbers), grid="36")
        self.assertEqual(shown_values(done.stdout), numbers)

    def test_only_the_written_part(self):
        done = self.run_kernel("touch", "iota:u32:64", grid="6", flags=["--offset=41"])
        self.assertEqual(done.stdout, "data[10..11] (u32):\n  [10]  10  11\n")
        self.assertIn("wrote to no buffer", self.run_kernel("keep").stderr)

    def test_long_results_are_shortened(self):
        text = self.run_kernel("saxpy", grid="100000").stdout
        shown = shown_values(text)
        self.assertLess(len(text.splitlines()), 20)
        self.assertEqual((shown[0], shown[-1]), ("0", "99999"))
        self.assertIn(f"{100000 - len(shown)} more", text)

    def test_unknown_types_show_hex_and_float(self):
        self.write("record.bin", struct.pack("<if40x", 0, 2.5))
        self.assertIn("0x40200000 (2.5)", self.run_kernel("records", "@record.bin").stdout)


if __name__ == "__main__":
    main()
