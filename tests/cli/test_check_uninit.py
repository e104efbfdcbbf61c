"""The uninit check: kernels with the bug, and their mended twins."""

import re

from checked import TARGETS, CheckTest, assembly
from support import main

ALL = 2**64 - 1
OUT = "s_load_dwordx2 s[4:5], s[0:1], 0; s_waitcnt lgkmcnt(0); v_mov_b32 v2, s4; v_mov_b32 v3, s5;"
STORE = "flat_store_dword v[2:3], v1"
LDS = "s_mov_b32 m0, -1; v_lshlrev_b32 v4, 2, v0;"

KERNELS = """
kernel void NAME(half_filled)(global int *out) {
    local int table[128];
    int me = get_local_id(0);
    if (MENDED || me < 100) table[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = table[127 - me];
}
kernel void NAME(lds_index)(global int *out, global const int *in) {
    local uchar order[128];
    int me = get_local_id(0);
    if (MENDED || me != 77) order[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = in[order[me ^ 1]];
}
kernel void NAME(counter)(global int *out) {
    local int count;
    if (MENDED && get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[atomic_inc(&count)] = 1;
}
kernel void NAME(private_branch)(global int *out, global const int *in) {
    volatile int seen[40];
    int me = get_local_id(0);
    for (int i = 0; i < 39 + MENDED; i++) seen[i] = in[i];
    if (seen[me % 40] > 3) out[me] = 1;
}
// Only the flag says whether the value is there.
kernel void NAME(guarded)(global int *out, global const int *in) {
    local int values[128];
    int me = get_local_id(0), has = in[me] % 3;
    if (has) values[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    int value = ((volatile local int *)values)[me];
    if ((has != 0) & (value > 5)) out[has ? value : me] = has ? value : 0;
}
"""


IMAGE_KERNELS = """
kernel void NAME(coordinate)(read_only image2d_t in, write_only image2d_t out) {
    volatile local int2 at;
    at.x = get_local_id(0) / 64;
    if (MENDED) at.y = 1;
    write_imagef(out, (int2)(get_local_id(0), 0), read_imagef(in, at));
}
kernel void NAME(texel)(read_only image2d_t in, write_only image2d_t out) {
    volatile local float colour[4];
    for (int i = 0; i < 3 + MENDED; i++) colour[i] = i;
    write_imagef(out, (int2)(get_local_id(0), 0), (float4)(colour[0], colour[1], colour[2], colour[3]));
}
"""


HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"

PADDING = (
    HALF
    + """
#define VECTOR(type, result) kernel void type##3##_(global type##3 *out, global const type *in) { \\
    local type##3 shared[64]; \\
    int me = get_local_id(0); \\
    type##3 own; \\
    own.x = shared[me].x = in[me], own.y = shared[me].y = in[me + 1], own.z = shared[me].z = in[2 * me]; \\
    barrier(CLK_LOCAL_MEM_FENCE); \\
    type##3 a = shared[me ^ 1], b = own; \\
    out[me] = a, out[me + 64] = result, out[me + 128] = a * b + a, out[me + 192] = b * b; \\
}
VECTOR(float, -a)
VECTOR(double, fmax(a, b))
VECTOR(half, -a)
VECTOR(short, ~a ^ (b << (short)3))
VECTOR(uchar, ~a ^ b)
#pragma OPENCL EXTENSION __cl_clang_bitfields : enable
typedef struct { char tag; int value; uint low : 3, high : 7; short last; double wide; } holes;
kernel void structure3_(global holes *out, global const int *in) {
    local holes shared[64];
    int me = get_local_id(0);
    holes own;
    own.tag = own.value = in[me], own.low = me, own.high = in[me + 1], own.last = me, own.wide = me;
    shared[me].tag = shared[me].value = shared[me].low = shared[me].high = shared[me].last = shared[me].wide = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    holes other = shared[me ^ 1];
    other.tag += 3, other.low ^= own.high, other.high++, other.last *= 5;
    out[me] = own, out[me + 64] = other, out[me + 128] = in[me] % 2 ? own : other;
}
"""
)

CALCULATIONS = [("int", "x * 2"), ("uint", "x / 4"), ("float", "x + 1"), ("half2", "x * x"), ("float2", "x * x"),
                ("uchar", "x + 1"), ("long", "x ^ me"), ("short", "x > 3")]  # fmt: skip


class Uninit(CheckTest):
    check = "uninit"

    def test_compiled(self):
        cases = {
            "half_filled": ("warning", "stored to global memory depends on LDS byte 508, .*ds_read_b32"),
            "lds_index": ("error", "address depends on LDS byte 77"),
            "counter": ("error", "depends on LDS byte 0"),
            "private_branch": ("error", "branch.* depends on scratch byte \\d+"),
            "guarded": None,
        }
        flags = ["--grid", "128", "--block", "128"]
        self.assert_caught_and_mended(KERNELS, cases, *flags)
        self.assert_caught_and_mended(KERNELS, cases, *flags, targets=["gfx900"], compiler_flags=["-O0"])

    def test_images(self):
        cases = {"coordinate": ("error", "address depends on LDS byte 4"), "texel": ("warning", "LDS byte 12")}
        self.assert_caught_and_mended(IMAGE_KERNELS, cases, "--grid", "64", targets=["gfx803", "gfx900"])

    def test_an_export(self):
        test = """
stage: pixel
target: gfx900
file: shader.ll
cases:
  - name: red comes from the stack
    expect: {finding: {check: uninit, severity: warning, message: exported value depends on scratch byte}}
"""
        shader = """
define amdgpu_ps void @main(i32 inreg %primitive_mask) {
  %slot = alloca float, addrspace(5)
  %red = load volatile float, ptr addrspace(5) %slot
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %red, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
"""
        self.write("shader.ll", shader)
        self.gcnsim("test", "--check", self.write("export.test.yaml", test))

    def test_uses(self):
        cases = [
            ("v_mov_b32 v9, 0", f"{OUT} v_add_f32 v1, 1.0, v9; {STORE}", "error", "is calculated from v9",
             "'v_add_f32_e32 v1, 1.0, v9'"),
            ("v_mov_b32 v9, 0", f"{LDS} ds_write_b32 v9, v0", "error", "address depends on v9, which was never"),
            ("s_mov_b32 s9, 0", "s_cmp_eq_u32 s9, 1; s_cbranch_scc1 end; end:", "error", "branch depends on s9"),
            ("s_cmp_eq_u32 0, 0", "s_cbranch_scc1 end; end:", "error", "depends on scc"),
            ("s_mov_b64 vcc, 0", "s_cbranch_vccz end; end:", "error", "depends on vcc_lo"),
            ("s_mov_b32 s9, 0", "s_load_dword s4, s[0:1], s9", "error", "address depends on s9"),
            ("s_mov_b32 m0, 0", "s_movrels_b32 s4, s0", "error", "index depends on m0"),
            ("s_mov_b32 s9, 0", "s_set_gpr_idx_on s9, gpr_idx(SRC0); s_set_gpr_idx_off",
             "error", "index depends on s9"),
            ("s_mov_b32 s9, 0", "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, 12; s_add_u32 s4, s4, s9; s_setpc_b64 s[4:5]",
             "error", "target depends on s9"),
            ("v_mov_b32 v9, 0", "v_cmpx_eq_u32 vcc, 0, v9; v_mov_b32 v1, 0; v_mov_b32 v2, 0", "error", "EXEC", "v9"),
            ("v_mov_b32 v9, 0", "v_cmp_eq_u32 vcc, 1, v9; s_and_saveexec_b64 s[4:5], vcc; s_cbranch_execz end; end:",
             "error", "EXEC", "v9"),
        ]  # fmt: skip
        for target in TARGETS:
            for mend, body, *expected in cases:
                with self.subTest(target=target, body=body):
                    self.assert_one(self.run_assembly(body, target=target, lds=256), *expected)
                    self.assertEqual(self.run_assembly(f"{mend}; {body}", target=target, lds=256), [])

    def test_a_wave_starts_with_what_the_descriptor_enables(self):
        for source, is_enabled in [("s1", True), ("s2", True), ("s3", False), ("v0", True), ("v1", False)]:
            found = self.run_assembly(f"{OUT} v_mov_b32 v1, {source}; {STORE}")
            self.assertEqual(len(found), 0 if is_enabled else 1, source)

    def test_m0_is_part_of_an_lds_address_before_gfx9(self):
        body = "v_mov_b32 v1, 0; ds_write_b32 v1, v0"
        found = [finding for finding in self.run_assembly(body, target="gfx803", lds=4) if finding["check"] == "uninit"]
        self.assert_one(found, "error", "m0")
        self.assertEqual(self.run_assembly(body, lds=4), [])

    def test_a_fault_comes_with_its_cause(self):
        source = self.write("wild.s", assembly("gfx900", "global_load_dword v1, v[8:9], off"))
        report = self.gcnsim_json(source, "--grid", "64", "--check", code=1)
        self.assertEqual([finding["check"] for finding in report["findings"]], ["uninit", "bounds"])

    def test_lanes(self):
        half = "s_mov_b32 exec_hi, 0; v_mov_b32 v1, 7; s_mov_b32 exec_hi, -1;"
        cases = {
            half: ALL << 32 & ALL,
            half + "s_mov_b32 exec_hi, 0;": 0,
            half + "v_readlane_b32 s8, v1, 31; v_mov_b32 v1, s8;": 0,
            half + "v_readlane_b32 s8, v1, 32; v_mov_b32 v1, s8;": ALL,
            half + "v_readfirstlane_b32 s8, v1; v_mov_b32 v1, s8;": 0,
            "v_mov_b32 v1, 0; v_writelane_b32 v1, s9, 5;": 1 << 5,
            # An SGPR spill of a mask that is only partly defined.
            "s_and_b32 s8, s9, 6; v_writelane_b32 v9, s8, 3; v_readlane_b32 vcc_lo, v9, 3; s_mov_b32 vcc_hi, 0;"
            "v_cndmask_b32_e64 v1, 0, 1, vcc;": 6,
            # A compiler's merge of a loop's mask.
            "s_mov_b64 exec, 15; s_andn2_b64 s[8:9], s[8:9], exec; v_cmp_eq_u32 vcc, 1, v0;"
            "s_or_b64 s[8:9], s[8:9], vcc; s_and_saveexec_b64 s[10:11], s[8:9]; v_mov_b32 v1, 0;": 0,
            "s_or_b64 vcc, s[8:9], 1; s_cbranch_vccz end; end: v_mov_b32 v1, 0;": 0,
            "v_mov_b32 v8, 0; s_set_gpr_idx_on 1, gpr_idx(SRC0); v_mov_b32 v1, v7; s_set_gpr_idx_off;": 0,
            "v_mov_b32 v8, 0; s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v1, v7; s_set_gpr_idx_off;": ALL,
            "s_mov_b32 m0, 2; s_movrels_b32 s8, s0; v_mov_b32 v1, s8;": 0,
            "s_mov_b32 m0, 3; s_movrels_b32 s8, s0; v_mov_b32 v1, s8;": ALL,
            "s_setvskip 1, 0; v_mov_b32 v1, 0; s_setvskip 0, 0;": ALL,
        }
        for body, lanes in cases.items():
            with self.subTest(body=body):
                found = self.run_assembly(OUT + body + STORE)
                self.assertEqual([int(finding["lanes"], 16) for finding in found], [lanes] if lanes else [])

    def test_bytes_of_memory(self):
        cases = [
            ("ds_write_b16 v4, v0; ds_read_u16 v1, v4;", None),
            ("ds_write_b16 v4, v0; ds_read_b32 v1, v4;", "LDS byte 2,"),
            ("ds_write_b32 v4, v9; ds_read_b32 v1, v4;", "v9"),
            ("ds_write_b32 v4, v0; ds_write_b8 v4, v9 offset:1; ds_read_u8 v1, v4;", None),
            ("v_mov_b32 v5, 0; ds_and_b32 v4, v5; ds_read_b32 v1, v4;", None),
            ("ds_wrxchg_rtn_b32 v5, v4, v0; ds_read_b32 v1, v4;", None),
            ("ds_wrxchg_rtn_b32 v1, v4, v0;", "LDS byte 0,"),
            ("ds_write2_b32 v4, v9, v0 offset1:64; ds_read_b32 v1, v4 offset:256;", None),
            ("global_load_ushort v1, v[2:3], off;", None),
            ("global_load_short_d16 v1, v[2:3], off;", "v1"),
            ("global_load_short_d16 v1, v[2:3], off; global_load_short_d16_hi v1, v[2:3], off;", None),
            ("s_mov_b32 m0, 0; global_load_dword v[2:3], off lds; ds_read_b32 v1, v4;", None),
        ]
        for body, origin in cases:
            with self.subTest(body=body):
                found = self.run_assembly(OUT + LDS + body + STORE, lds=512)
                if origin:
                    self.assert_one(found, "warning", origin)
                else:
                    self.assertEqual(found, [])

    def rules(self, body, **options):
        return [(found["rule"], found["severity"]) for found in self.run_assembly(OUT + LDS + body, lds=512, **options)]

    def test_a_copy_is_a_warning_and_a_result_an_error(self):
        copies = """v_mov_b32 v1, v9 | v_lshlrev_b32 v1, 16, v9 | v_and_b32 v1, 0xfffffff8, v9 | v_bfe_u32 v1, v9, 8, 8
            v_lshl_or_b32 v1, v9, 8, v0 | s_mov_b32 s8, 0x05040100; v_perm_b32 v1, v9, v0, s8
            v_pack_b32_f16 v1, v0, v9
            v_mov_b32_dpp v1, v9 row_mirror | v_readlane_b32 s8, v9, 3; s_lshr_b32 s8, s8, 8; v_mov_b32 v1, s8
            ds_write_b32 v4, v9; ds_wrxchg_rtn_b32 v1, v4, v0 | v_alignbit_b32 v1, v9, v0, 16
            v_mul_f32 v8, v9, v9; s_mov_b64 vcc, -1; v_cndmask_b32 v1, v8, v9, vcc
            v_mul_f32 v8, v9, v9; v_bfi_b32 v1, 0, v8, v9"""
        results = """v_add_u32 v1, 0, v9 | v_lshlrev_b32 v1, 1, v9 | v_xor_b32 v1, v0, v9 | v_not_b32 v1, v9
            v_bfe_u32 v1, v9, 3, 8 | v_lshlrev_b32 v1, v9, v0 | v_max_u32 v1, v0, v9 | v_cvt_f32_u32 v1, v9
            v_cmp_eq_u32 vcc, 0, v9; v_cndmask_b32 v1, 0, v0, vcc | s_mul_i32 s8, s9, 3; v_mov_b32 v1, s8
            v_mul_f32 v8, v9, v9; ds_write_b32 v4, v8; ds_read_b32 v1, v4; v_mov_b32_dpp v1, v1 row_mirror
            v_mul_f32 v8, v9, v9; v_and_b32 v7, 0xff, v9; v_lshl_or_b32 v1, v8, 8, v7
            v_mul_f32 v8, v9, v9; v_writelane_b32 v9, 0, 0; v_readlane_b32 s8, v8, 0; v_mov_b32 v1, s8
            ds_write_b32 v4, v0; ds_add_u32 v4, v9; ds_read_b32 v1, v4 | ds_or_b32 v4, v0; ds_read_b32 v1, v4
            ds_bpermute_b32 v1, v9, v0 | v_mfma_f32_4x4x1_16b_f32 v[12:15], v9, v0, 0; v_mov_b32 v1, v12
            v_mov_b32 v8, 0; v_pk_add_f32 v[10:11], v[8:9], v[8:9]; v_mov_b32 v1, v11"""
        for text, expected in ((copies, ("stored-copy", "warning")), (results, ("stored-result", "error"))):
            for body in text.replace("\n", "|").split("|"):
                for store in (STORE, "v_mov_b32 v0, v1; flat_atomic_swap v[2:3], v0"):
                    with self.subTest(body=body, store=store):
                        self.assertEqual(self.rules(f"{body}; {store}", target="gfx942"), [expected])

    def test_an_atomic_calculates(self):
        self.assertEqual(self.rules("flat_atomic_add v[2:3], v9"), [("stored-result", "error")])
        self.assertEqual(
            self.rules("v_mov_b32 v8, 0; flat_atomic_cmpswap v[2:3], v[8:9]"), [("stored-copy", "warning")]
        )

    def test_compiled_padding_is_no_error(self):
        for target, level in [(target, "-O2") for target in ("gfx600", *TARGETS)] + [(t, "-O0") for t in TARGETS]:
            code = self.compile("padding.cl", PADDING, level, target=target)
            for kernel in re.findall(r"^(?:VECTOR\(|kernel void )(\w+)", PADDING, re.MULTILINE):
                with self.subTest(target=target, level=level, kernel=kernel):
                    found = self.findings(
                        code, "--kernel", f"{kernel.removesuffix('3_')}3_", "--grid", "64", "--block", "64", check="all"
                    )
                    self.assertLessEqual({finding["rule"] for finding in found}, {"stored-copy"}, found)

    def test_compiled_calculations_are_errors(self):
        code = "".join(
            f"kernel void NAME(k{i})(global {kind} *out) {{ local {kind} t[64]; int me = get_local_id(0);"
            f"if (MENDED || me % 8 > 1) t[me] = me; barrier(CLK_LOCAL_MEM_FENCE);"
            f"{kind} x = t[me ^ 1]; out[me] = {result}; }}\n"
            for i, (kind, result) in enumerate(CALCULATIONS)
        )
        cases = {f"k{i}": ("error", "is calculated from LDS byte") for i in range(len(CALCULATIONS))}
        self.assert_caught_and_mended(HALF + code, cases, "--grid", "64", "--block", "64")

    def test_the_uses_of_one_read_are_one_finding(self):
        body = f"ds_read_b32 v1, v4; v_add_u32 v1, 1, v1; {STORE}; {STORE} offset:4; v_add_u32 v1, 1, v9; {STORE}"
        self.assertEqual([found["count"] for found in self.run_assembly(OUT + LDS + body, lds=256)], [2, 1])

    def test_a_loop_follows_its_sources_as_they_change(self):
        """The check remembers each instruction's last result, which must not outlive what it rests on."""
        loop = "s_mov_b32 s8, 0; again: {}; s_add_u32 s8, s8, 1; s_cmp_lt_u32 s8, 3; s_cbranch_scc1 again;"
        cases = [
            ("v_mov_b32 v7, v0", "v_and_b32 v1, s8, v9", ALL, "v9"),
            ("v_mov_b32 v7, 1", "v_and_b32 v1, v7, v9; v_and_b32 v7, 1, v0", 0xAAAAAAAAAAAAAAAA, "v9"),
            ("v_mov_b32 v7, v9", "v_mul_f32 v1, v7, v7; v_mov_b32 v7, v8", ALL, "v8"),
            ("v_mov_b32 v7, v9", "v_mul_f16 v1, v7, v7; v_lshlrev_b32 v7, 16, v9", 0, ""),
            ("s_mov_b64 vcc, -1", "v_cndmask_b32 v1, v0, v9, vcc; s_mov_b64 vcc, 0xf0", 0xF0, "v9"),
            ("v_mov_b32 v7, 0", "v_mul_lo_u32 v1, v9, v7; v_mov_b32 v7, v0", ALL - 1, "v9"),
            # Each lane keeps its own byte through the sum, the move and the select.
            ("ds_read_b32 v7, v4; v_mov_b32 v6, 0; s_mov_b64 vcc, 0x300",
             "v_add_f32 v6, v7, v6; v_mov_b32_dpp v5, v6 row_mirror; v_cndmask_b32 v1, 0, v5, vcc", 0x300, "byte 28,"),
            ("v_mov_b32 v7, 0", "ds_write_b16 v4, v0; ds_read_u16_d16 v1, v4; v_mad_u16 v1, v1, v1, v1", ALL, "v1"),
        ]  # fmt: skip
        for start, body, lanes, origin in cases:
            with self.subTest(body):
                found = self.run_assembly(f"{OUT} {LDS} {start}; {loop.format(body)} {STORE}", lds=256)
                self.assertEqual([int(finding["lanes"], 16) for finding in found], [lanes] if lanes else [])
                self.assertIn(origin, "".join(finding["message"] for finding in found))

    def test_only_the_stored_part_counts(self):
        body = OUT + "v_and_b32 v1, 0xffff0000, v9;"
        self.assertEqual(self.run_assembly(body + "flat_store_short v[2:3], v1"), [])
        self.assert_one(self.run_assembly(body + "flat_store_short_d16_hi v[2:3], v1"), "warning", "v9")

    def test_each_workgroup_starts_afresh(self):
        body = f"""{OUT} {LDS} s_cmp_lg_u32 s2, 0; s_cbranch_scc1 read
            ds_write_b32 v4, v0; scratch_store_dword off, v0, off
            read: ds_read_b32 v1, v4; {STORE}; scratch_load_dword v1, off, off; {STORE}"""
        found = self.run_assembly(body, "--groups", "3", "--threads", "1", target="gfx942", lds=256, scratch=4)
        self.assertEqual([(finding["workgroup"][0], finding["count"]) for finding in found], [(1, 2), (1, 2)])

    def test_a_bare_wave_has_its_registers_and_lds_but_no_scratch(self):
        test = """
target: gfx942
cases:
  - name: registers and LDS
    asm: "ds_read_b32 v1, v9\\ns_waitcnt 0\\nds_read_b32 v1, v1\\ns_waitcnt 0\\ns_cbranch_scc1 end\\nend:"
    expect: {v1: 0}
  - name: scratch
    asm: "scratch_load_dword v1, off, off\\ns_waitcnt 0\\nds_read_b32 v1, v1"
    expect: {finding: {check: uninit, message: scratch byte 0}}
"""
        self.gcnsim("test", "--check", self.write("bare.test.yaml", test))


if __name__ == "__main__":
    main()
