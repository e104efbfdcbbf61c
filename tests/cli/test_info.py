"""gcnsim info. Offsets, sizes and layouts are worked out from the source and LLVM's AMDGPUUsage."""

import subprocess

from support import TARGETS, CliTest, main

OPENCL = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef float real;
typedef struct { int a; float b; } pair;
typedef short2 point;
__attribute__((reqd_work_group_size(8, 4, 2)))
kernel void mixed(global const real *x, global float4 *y, local long *l, pair p, real s, uchar3 c,
                  constant half *h, global unsigned long *u, point q, global void *v) {
    local int tile[100];
    tile[get_local_id(0)] = p.a;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)].x = x[0] * s + tile[c.x] + l[q.x];
}
kernel void pictures(read_only image2d_t picture, sampler_t sampler) {}
"""

HIP = """
#define __global__ __attribute__((global))
template <class T, unsigned N> struct HIP_vector_type { T v[N]; };
struct params { int a; double b; };
namespace blas {
template <class T> __global__ void axpy(const T *__restrict__ in, T *out, unsigned long long n, params p,
                                        const HIP_vector_type<short, 4> *v, const char **names, _Float16 h) {
    out[n] = in[n];
    asm volatile("" : : "v"(v), "v"(names));
}
template __global__ void axpy<double>(const double *, double *, unsigned long long, params,
                                      const HIP_vector_type<short, 4> *, const char **, _Float16);
}
__global__ void twin(int *) {}
__global__ void twin(float *) {}
extern "C" __global__ void plain(const signed char *a, bool b) {}
"""

ALL_USER_SGPRS = """
.text
.p2align 8
all:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel all
    .amdhsa_kernarg_size 24
    .amdhsa_group_segment_fixed_size 512
    .amdhsa_private_segment_fixed_size 48
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_user_sgpr_dispatch_ptr 1
    .amdhsa_user_sgpr_queue_ptr 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_user_sgpr_dispatch_id 1
    .amdhsa_user_sgpr_flat_scratch_init 1
    .amdhsa_user_sgpr_private_segment_size 1
    .amdhsa_system_sgpr_workgroup_id_z 1
    .amdhsa_system_vgpr_workitem_id 1
    .amdhsa_float_round_mode_32 3
    .amdhsa_next_free_vgpr 9
    .amdhsa_next_free_sgpr 20
.end_amdhsa_kernel
"""


def columns(kernel, *keys):
    return [tuple(argument[key] for key in keys) for argument in kernel["arguments"]]


class Info(CliTest):
    def kernel(self, path, name):
        (kernel,) = self.gcnsim_json("info", path, "--kernel", name)["kernels"]
        return kernel

    def hip(self, *flags):
        out = self.folder / "hip.hsaco"
        command = "clang-22 -x hip --offload-arch=gfx900 --offload-device-only -nogpuinc -nogpulib -O2"
        subprocess.run([*command.split(), *flags, self.write("k.hip", HIP), "-o", out], check=True)
        return out

    def test_opencl_arguments(self):
        expected = [
            ("x", "buffer", "f32", 1, 0, 8, True),
            ("y", "buffer", "f32", 4, 8, 8, False),
            ("l", "local", "i64", 1, 16, 4, False),
            ("p", "value", None, 1, 20, 8, False),
            ("s", "value", "f32", 1, 28, 4, False),
            ("c", "value", "u8", 3, 32, 4, False),
            ("h", "buffer", "f16", 1, 40, 8, True),
            ("u", "buffer", "u64", 1, 48, 8, False),
            ("q", "value", "i16", 2, 56, 4, False),
            ("v", "buffer", None, 1, 64, 8, False),
        ]
        for flags in (["-g"], ["-g", "-c"], ["-gdwarf-4", "-gz", "-c"], ["-g", "-O0", "-cl-kernel-arg-info"]):
            with self.subTest(flags):
                kernel = self.kernel(self.compile("k.cl", OPENCL, *flags), "mixed")
                found = columns(kernel, "name", "kind", "type", "components", "offset", "size", "read_only")
                self.assertEqual(found, expected)
                self.assertEqual(kernel["required_block"], [8, 4, 2])
                self.assertEqual(kernel["lds_size"], 400)
                self.assertTrue(kernel["uniform_blocks"])
                self.assertEqual(
                    kernel["hidden_arguments"][0], {"name": "hidden_block_count_x", "offset": 72, "size": 4}
                )

    def test_a_typedef_is_unknown_without_dwarf(self):
        path = self.compile("k.cl", OPENCL)
        found = columns(self.kernel(path, "mixed"), "name", "type_name", "type")
        self.assertEqual(found[:2], [(None, "real*", None), (None, "float4*", "f32")])
        self.assertEqual(columns(self.kernel(path, "pictures"), "kind"), [("image",), ("sampler",)])

    def test_hip_types_from_dwarf_and_from_the_signature(self):
        types = [("f64", 1, True), ("f64", 1, False), ("u64", 1, False), (None, 1, False)]
        types += [("i16", 4, True), ("u64", 1, False), ("f16", 1, False)]
        for flags, names in (([], [None] * 7), (["-g"], ["in", "out", "n", "p", "v", "names", "h"])):
            with self.subTest(flags):
                kernel = self.kernel(self.hip(*flags), "blas::axpy<double>")
                self.assertEqual(columns(kernel, "type", "components", "read_only"), types)
                self.assertEqual([argument["name"] for argument in kernel["arguments"]], names)
        found = columns(self.kernel(self.hip("-g"), "plain"), "name", "type_name", "type", "read_only")
        self.assertEqual(found, [("a", "const signed char*", "i8", True), ("b", "bool", "u8", False)])

    def test_choosing_a_kernel(self):
        path = self.hip()
        for name in ("axpy", "blas::axpy", "axpy<double>"):
            self.assertEqual(self.kernel(path, name)["name"], "blas::axpy<double>")
        self.assertEqual(columns(self.kernel(path, "_Z4twinPf"), "type"), [("f32",)])
        self.assert_refused(["info", path, "--kernel", "twin"], "_Z4twinPi", "_Z4twinPf")
        self.assert_refused(["info", path, "--kernel", "axp"], "'axp'", "blas::axpy<double>", "plain")

    def test_launch_layout(self):
        path = self.compile("all.s", ALL_USER_SGPRS, "-c")
        kernel = self.kernel(path, "all")
        registers = ["s[0:3]", "s[4:5]", "s[6:7]", "s[8:9]", "s[10:11]", "s[12:13]", "s14", "s15", "s16", "v0", "v1"]
        self.assertEqual([use["registers"] for use in kernel["layout"]], registers)
        facts = {"arguments": None, "kernarg_size": 24, "lds_size": 512, "scratch_size": 48, "user_sgprs": 15}
        facts |= {"vgprs": 12, "entry": "0x0", "warning": None}
        self.assertEqual({key: kernel[key] for key in facts}, facts)
        text = self.gcnsim("info", path).stdout
        self.assertRegex(text, r"s\[8:9\] +kernarg segment pointer\n")
        self.assertRegex(text, r"s16 +workgroup id z\n")
        self.assertRegex(text, r"f32 +rounds toward zero, denormals flushed\n")
        self.assertRegex(text, r"f16, f64 +rounds to nearest even, denormals kept\n")

    def test_a_low_user_sgpr_count_is_shown(self):
        content = bytearray(self.compile("all.s", ALL_USER_SGPRS, "-c").read_bytes())
        rsrc2 = content.index((512).to_bytes(4, "little") + (48).to_bytes(4, "little")) + 52
        content[rsrc2] = content[rsrc2] & 0xC1 | 7 << 1
        self.assertRegex(self.gcnsim("info", self.write("low.o", content)).stdout, r"warning: .*7.*15.*\[descriptor\]")

    def test_every_target_is_named(self):
        for target in (*TARGETS, "gfx90a:sramecc-:xnack+", "gfx9-generic"):
            path = self.compile("end.s", "s_endpgm\n", "-c", target=target)
            found = self.gcnsim_json("info", path)
            self.assertEqual((found["target"], found["target_id"]), (target.split(":")[0], target))
            self.assertEqual(found["kernels"], [])

    def test_names_cannot_drive_the_terminal(self):
        content = self.compile("all.s", ALL_USER_SGPRS, "-c").read_bytes().replace(b"all.kd", b"\x1b\xff\n.kd")
        path = self.write("names.o", content)
        self.assertIn("kernel \\x1b\\xff\\x0a\n", self.gcnsim("info", path).stdout)
        self.assertEqual(self.gcnsim_json("info", path)["kernels"][0]["name"], "\x1b\ufffd\n")


if __name__ == "__main__":
    main()
