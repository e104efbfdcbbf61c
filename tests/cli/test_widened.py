"""Loads and atomics that a compiler has widened beyond the end of a buffer."""

import numpy as np
from checked import TARGETS, CheckTest, assembly
from support import main

POINTERS = "s_load_dwordx4 s[4:7], s[0:1], 0; s_waitcnt lgkmcnt(0); v_mov_b32 v0, 0;"
WAIT = "s_waitcnt vmcnt(0) lgkmcnt(0);"

LOADS = """
kernel void scalar(global const uint *restrict in, global uint *restrict out) {
    uint sum = 0;
    for (int i = 0; i < 16; i++) sum += in[i] * (i + 1);
    *out = sum;
}
kernel void vector(global const float4 *in, global float *out) {
    float4 v = in[get_global_id(0)];
    *out = v.x + v.y + v.z + v.w;
}
kernel void halves(global const half *in, global float *out) { vstore3(vloada_half3(get_local_id(0), in), 0, out); }
"""

ATOMIC = """target triple = "amdgcn-amd-amdhsa"
@shared = internal addrspace(3) global {type} poison, align 4
define amdgpu_kernel void @k(ptr addrspace(1) %buffer) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = urem i32 %id, {count}
  %place = getelementptr {type}, ptr addrspace(1) %buffer, i32 %index
  atomicrmw {operation} ptr addrspace(1) %place, {type} {value} syncscope("agent") monotonic
  store volatile {type} zeroinitializer, ptr addrspace(3) @shared
  atomicrmw volatile {operation} ptr addrspace(3) @shared, {type} {value} syncscope("workgroup") monotonic
  ret void
}}
"""


class Loads(CheckTest):
    def test_only_a_use_of_the_bytes_is_a_finding(self):
        for target in TARGETS:
            code = self.compile("loads.cl", LOADS, target=target)
            for kernel, kind, whole, short in (("scalar", "u32", 16, 9), ("vector", "f32", 4, 3)):
                with self.subTest(target=target, kernel=kernel):
                    words = [code, "--kernel", kernel, "--grid=1", "--arg"]
                    self.assertEqual(self.findings(*words, f"iota:{kind}:{whole}", f"--arg=zeros:{kind}:1"), [])
                    found = self.findings(*words, f"iota:{kind}:{short}", f"--arg=zeros:{kind}:1")
                    self.assert_one(
                        found, "error", f"past the end of buffer 'arg0' ({4 * short} bytes)", "_load_dwordx"
                    )
                    self.assertEqual(found[0]["rule"], "past-buffer")

    def test_three_halves_are_loaded_as_four(self):
        words = [self.compile("loads.cl", LOADS), "--kernel=halves", "--grid=1", "--save=1=out.npy", "--arg"]
        self.assertEqual(self.findings(*words, "list:f16:1,2,3", "--arg=zeros:f32:3"), [])
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), [1, 2, 3])
        self.gcnsim(*words, "list:f16:1,2", "--arg=zeros:f32:3", "--no-check", code=1)

    def test_each_byte_counts(self):
        resource = "s_mov_b64 s[12:13], s[4:5]; s_mov_b32 s14, {}; s_mov_b32 s15, 0x27000;"
        buffer_load = f"s_buffer_load_dwordx2 s[8:9], s[12:15], 0; {WAIT} v_mov_b32 v1, s9;"
        store = "global_store_{} v0, v1, s[6:7]"
        for size, body, is_wrong in (
            (3, f"s_load_dword s8, s[4:5], 0; {WAIT} v_bfe_u32 v1, s8, 0, 24;" + store.format("dword"), False),
            (3, f"s_load_dword s8, s[4:5], 0; {WAIT} v_mov_b32 v1, s8;" + store.format("dword"), True),
            (3, f"global_load_dword v1, v0, s[4:5]; {WAIT}" + store.format("short"), False),
            (3, f"global_load_dword v1, v0, s[4:5]; {WAIT}" + store.format("short_d16_hi"), True),
            (6, f"global_load_dwordx2 v[4:5], v0, s[4:5]; {WAIT} v_mov_b32 v1, v5;" + store.format("short"), False),
            (6, f"global_load_dwordx2 v[4:5], v0, s[4:5]; {WAIT} v_cmpx_eq_u32 vcc, 0, v5; v_mov_b32 v1, 0", True),
            # Hardware gives zeros outside a resource's range.
            (4, resource.format(4) + buffer_load + store.format("dword"), False),
            (4, resource.format(8) + buffer_load + store.format("dword"), True),
        ):
            with self.subTest(body):
                found = self.run_assembly(POINTERS + body, f"--arg=zeros:u8:{size}", "--arg=zeros:u32:1", items=1)
                self.assertEqual([finding["rule"] for finding in found], ["past-buffer"] * is_wrong)


class Atomics(CheckTest):
    def test_a_narrow_atomic_may_overhang(self):
        for kind, name, count, operation, value, expected in (
            ("half", "f16", 1, "fadd", "1.0", [64]),
            ("half", "f16", 3, "fadd", "1.0", [22, 21, 21]),
            ("i8", "u8", 5, "add", "3", [39, 39, 39, 39, 36]),
            ("i8", "u8", 3, "or", "5", [5, 5, 5]),
            ("i16", "u16", 1, "and", "5", [0]),
            ("i16", "u16", 1, "xchg", "7", [7]),
        ):
            source = self.write("atomic.ll", ATOMIC.format(type=kind, count=count, operation=operation, value=value))
            for target, level in [(target, "-O2") for target in TARGETS] + [("gfx900", "-O0")]:
                with self.subTest(kind=kind, operation=operation, target=target, level=level):
                    words = [source, level, f"--target={target}", "--grid=64", f"--arg=zeros:{name}:{count}"]
                    self.assertEqual(self.findings(*words, "--save=0=out.npy"), [])
                    self.assertEqual(np.load(self.folder / "out.npy").tolist(), expected)

    def run_on_two_bytes(self, body, code):
        source = self.write("k.s", assembly("gfx900", POINTERS + body))
        words = [source, "--grid=1", "--arg=fill:u16:1:0xffff", "--arg=zeros:u32:1"]
        return self.gcnsim_json(*words, code=code)["findings"]

    def test_a_change_outside_is_a_fault(self):
        for body in (
            "v_mov_b32 v1, 0x10000; global_atomic_or v0, v1, s[4:5]",
            "v_mov_b32 v1, 1; global_atomic_add v0, v1, s[4:5]",
            "v_mov_b32 v1, 0xffff; global_atomic_and v0, v1, s[4:5]",
            "v_mov_b32 v2, -1; v_mov_b32 v3, 0xffff; global_atomic_cmpswap v0, v[2:3], s[4:5]",
            "s_mov_b32 s8, 0x10000; s_atomic_xor s8, s[4:5], 0",
            "global_load_dword v1, v0, s[4:5]",
        ):
            with self.subTest(body):
                self.assert_one(self.run_on_two_bytes(body, 1), "error", "ends 2 bytes past", check="bounds")

    def test_the_returned_bytes_outside_were_never_written(self):
        body = f"v_mov_b32 v1, 1; global_atomic_xor v1, v0, v1, s[4:5] glc; {WAIT} global_store_{{}} v0, v1, s[6:7]"
        self.assertEqual(self.run_on_two_bytes(body.format("short"), 0), [])
        self.assert_one(self.run_on_two_bytes(body.format("dword"), 1), "error", rule="past-buffer")

    def test_a_change_past_the_end_of_lds_is_an_error(self):
        body = "v_mov_b32 v0, 0; v_mov_b32 v1, {}; ds_write_b16 v0, v0; ds_or_b32 v0, v1"
        self.assertEqual(self.run_assembly(body.format("0x100"), lds=2), [])
        self.assert_one(self.run_assembly(body.format("0x10000"), lds=2), "error", check="bounds")


if __name__ == "__main__":
    main()
