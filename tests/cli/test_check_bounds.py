"""The bounds check: kernels with the bug, and their mended twins."""

from checked import TARGETS, CheckTest
from support import main

LDS = "s_mov_b32 m0, -1; v_lshlrev_b32 v4, 2, v0;"
KERNELS = """
kernel void NAME(lds)(global int *out) {
    local int t[63 + MENDED];
    int me = get_local_id(0);
    t[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = t[me / 2];
}
kernel void NAME(scratch)(global int *out, global const int *in) {
    volatile int t[41];
    t[0] = 0;
    t[in[get_local_id(0)] % (MENDED ? 41 : 47)] = 1;
    out[get_local_id(0)] = t[0];
}
"""


class Bounds(CheckTest):
    check = "bounds"

    def test_compiled(self):
        cases = {
            "lds": ("error", r"store at LDS address 252 ends past the workgroup's LDS \(252 bytes\)"),
            "scratch": ("error", "store at private address .* past the scratch allocation"),
        }
        self.assert_caught_and_mended(KERNELS, cases, "--grid", "64")

    def test_lds(self):
        for target in TARGETS:
            for verb, body in {"load": "ds_read_b32 v1, v4", "atomic": "ds_add_u32 v4, v0"}.items():
                self.assertEqual(self.run_assembly(LDS + body, target=target, lds=256), [])
                self.assertEqual(self.run_assembly(LDS + body, "--lds", "6", target=target, lds=250), [])
                found = self.run_assembly(LDS + body, target=target, lds=250)
                self.assert_one(found, "error", f"{verb} at LDS address 248", "250 bytes", lanes=3 << 62)
        found = self.run_assembly(LDS + "v_add_u32 v4, -4, v4; ds_read_b32 v1, v4", lds=256)
        self.assert_one(found, "error", "address -4 is before", lanes=1)

    def test_through_a_flat_pointer(self):
        body = LDS + "s_mov_b64 s[4:5], src_shared_base; v_mov_b32 v5, s5; flat_store_dword v[4:5], v0"
        self.assert_one(self.run_assembly(body, lds=252), "error", "LDS address 252", lanes=1 << 63)

    def test_m0_limits_lds_before_gfx9(self):
        body = LDS + "s_mov_b32 m0, 128; ds_write_b32 v4, v0"
        self.assert_one(
            self.run_assembly(body, target="gfx803", lds=256), "error", "M0 (128 bytes)", lanes=2**64 - 2**32
        )
        self.assertEqual(self.run_assembly(body, lds=256), [])

    def test_a_load_of_three_components_may_be_widened(self):
        body = "v_mov_b32 v4, 16; ds_read_b128 v[8:11], v4"
        self.assertEqual(self.run_assembly(body, lds=28), [])
        self.assert_one(self.run_assembly(body, lds=24), "error")

    def test_only_the_check_reports_missing_lds_or_scratch(self):
        cases = {
            LDS + "ds_write_b32 v4, v0": "no LDS",
            "scratch_store_dword off, v0, off offset:64": "scratch allocation",
        }
        for body, phrase in cases.items():
            self.assertEqual(self.run_assembly(body, target="gfx942", scratch=8, check="barrier"), [])
            self.assert_one(self.run_assembly(body, target="gfx942", scratch=8), "error", phrase)

    def test_scratch_ends_where_the_kernel_says(self):
        for offset, count in ((4, 0), (8, 1)):
            body = f"scratch_load_dword v1, off, off offset:{offset}"
            self.assertEqual(len(self.run_assembly(body, target="gfx942", scratch=8)), count)

    def test_gds(self):
        body = LDS + "s_mov_b32 m0, {}; ds_write_b32 v4, v0 gds"
        self.assert_one(self.run_assembly(body.format(252)), "error", "GDS address 252", lanes=1 << 63)
        self.assertEqual(self.run_assembly(body.format(256)), [])

    def test_buffer_range_only_when_asked_for(self):
        resource = LDS + "s_load_dwordx2 s[4:5], s[0:1], 0; s_mov_b32 s6, {}; s_mov_b32 s7, 0x27000; s_waitcnt 0;"
        body = resource + "buffer_store_dword v0, v4, s[4:7], 0 offen"
        for target in TARGETS:
            self.assertEqual(self.run_assembly(body.format(248), target=target, check="all"), [])
            self.assertEqual(self.run_assembly(body.format(256), target=target, check="buffer-range"), [])
            found = self.run_assembly(body.format(248), target=target, check="all,buffer-range")
            self.assert_one(found, "error", "is dropped", check="bounds", lanes=3 << 62)
        body = resource + "s_buffer_load_dwordx4 s[8:11], s[4:7], 0"
        self.assertEqual(self.run_assembly(body.format(12), check="buffer-range"), [])
        self.assert_one(self.run_assembly(body.format(8), check="buffer-range"), "error", "gives zero")


if __name__ == "__main__":
    main()
