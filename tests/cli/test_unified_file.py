"""From gfx90a, the VGPRs from accum_offset on are the AGPRs: in the engine, the checks and the debugger."""

import re
import struct

from checked import CheckTest, assembly
from support import main

UNIFIED = ("gfx90a", "gfx942", "gfx950")
OUT = ("--grid=1", "--arg=zeros:u32:4")


def kernel(target, body, offset=128, registers=192):
    """The body has the buffer's address in s[4:5], and 0 in v1."""
    text = assembly(target, f"s_load_dwordx2 s[4:5], s[0:1], 0; v_mov_b32 v1, 0; s_waitcnt lgkmcnt(0); {body}")
    return text.replace("accum_offset 128", f"accum_offset {offset}").replace("vgpr 192", f"vgpr {registers}")


def store(register, index=0):
    return f"global_store_dword v1, {register}, s[4:5] offset:{4 * index};"


class UnifiedFile(CheckTest):
    def results(self, text):
        self.assertEqual(self.findings(self.write("k.s", text), *OUT, "--save=0=out.bin"), [])
        return struct.unpack("4I", (self.folder / "out.bin").read_bytes())

    def test_either_name_reads_what_the_other_wrote(self):
        body = f"v_mov_b32 v128, 7; v_accvgpr_write_b32 a63, 9; {store('a0')} {store('v191', 1)}"
        for target in UNIFIED:
            self.assertEqual(self.results(kernel(target, body)), (7, 9, 0, 0), target)

    def test_gfx908_has_two_files(self):
        body = (
            f"v_accvgpr_write_b32 a0, 5; v_mov_b32 v128, 7; s_nop 2; v_accvgpr_read_b32 v2, a0; s_nop 1; {store('v2')}"
        )
        self.assertEqual(self.results(kernel("gfx908", body))[0], 5)

    def test_a_range_may_cross_the_offset(self):
        body = """v_mov_b32 v126, 1; v_mov_b32 v127, 2; v_accvgpr_write_b32 a0, 3; v_accvgpr_write_b32 a1, 4
            global_store_dwordx4 v1, v[126:129], s[4:5]"""
        self.assertEqual(self.results(kernel("gfx942", body)), (1, 2, 3, 4))

    def test_agprs_go_on_past_the_last_vgpr(self):
        body = """v_mov_b32 v254, 1; v_mov_b32 v255, 2; v_accvgpr_write_b32 a128, 3; v_accvgpr_write_b32 a129, 4
            v_accvgpr_write_b32 a255, 5; global_store_dwordx4 v1, a[126:129], s[4:5]"""
        self.assertEqual(self.results(kernel("gfx942", body, registers=384)), (1, 2, 3, 4))

    def test_the_descriptor_says_where_they_start(self):
        body = f"v_mov_b32 v8, 8; v_mov_b32 v12, 12; {store('a0')}"
        for offset in (8, 12):
            self.assertEqual(self.results(kernel("gfx942", body, offset))[0], offset)

    def test_an_index_applies_to_agprs(self):
        body = f"""s_mov_b32 s8, 2; s_set_gpr_idx_on s8, gpr_idx(DST)
            v_accvgpr_write_b32 a0, 5; v_accvgpr_write_b32 a1, 6
            s_set_gpr_idx_mode gpr_idx(SRC0); s_nop 3; v_accvgpr_read_b32 v2, a1; s_set_gpr_idx_off
            v_accvgpr_read_b32 v3, a2; s_nop 1; {store("v2")} {store("v3", 1)}"""
        for target in ("gfx908", *UNIFIED):
            self.assertEqual(self.results(kernel(target, body)), (6, 5, 0, 0), target)

    def test_an_index_past_the_last_register_drops_the_write(self):
        body = """v_accvgpr_write_b32 a60, 5; s_mov_b32 s8, 250; s_set_gpr_idx_on s8, gpr_idx(DST)
            v_accvgpr_write_b32 a60, 6; v_mov_b32 v188, 7; s_set_gpr_idx_off"""
        self.assertIn("= 5\n", self.debug(body, "goto end; p/u a60[0]"))

    def test_an_index_past_the_allocation_reads_v0(self):
        body = f"""v_mov_b32 v0, 7; v_accvgpr_write_b32 a63, 5; s_set_gpr_idx_on 62, gpr_idx(SRC0); s_nop 3
            v_accvgpr_read_b32 v2, a1; v_accvgpr_read_b32 v3, a2; s_set_gpr_idx_off; {store("v2")} {store("v3", 1)}"""
        self.assertEqual(self.results(kernel("gfx942", body)), (5, 7, 0, 0))
        self.assertIn("v_mov_b32_e32 v0, 7", self.debug(body, "goto end; why v3[0]"))

    def test_why_bounds_movrel_by_the_allocation(self):
        body = "v_mov_b32 v0, 7; s_mov_b32 m0, 200; s_nop 1; v_movrels_b32 v2, v1"
        source = self.write("k.s", kernel("gfx803", body))
        shown = self.gcnsim("debug", source, *OUT, input="goto end\nwhy v2[0]").stdout
        self.assertIn("v_mov_b32_e32 v0, 7", shown)
        self.assertNotIn("v201", shown)

    def test_checks_follow_both_names(self):
        load = "global_load_dword {}, v1, s[4:5];"
        mfma = "v_mov_b32 v2, 0; s_nop 1; v_mfma_f32_4x4x1f32 a[0:3], v2, v2, 0;"
        cases = [
            ("waitcnt", load.format("a1") + "v_mov_b32 v2, v129", "v129 is read while 'global_load_dword a1,"),
            ("waitcnt", load.format("v129") + "v_accvgpr_read_b32 v2, a1", "a1 is read while"),
            ("hazard", mfma + "v_mov_b32 v2, v131", "MFMA's result"),
            ("uninit", "global_load_dword v2, v130, s[4:5]", "depends on v130,"),
            ("uninit", "v_accvgpr_read_b32 v2, a200; global_load_dword v2, v2, s[4:5]", "depends on a200,"),
        ]
        for check, body, phrase in cases:
            with self.subTest(body=body):
                found = self.findings(self.write("k.s", kernel("gfx942", body, registers=384)), *OUT)
                self.assert_one(found, "error", phrase, check=check)

    def debug(self, body, commands):
        source = self.write("k.s", kernel("gfx942", body))
        return self.gcnsim("debug", source, *OUT, input=commands.replace(";", "\n")).stdout

    def test_the_debugger_follows_both_names(self):
        body = "v_accvgpr_write_b32 a0, 5; v_mov_b32 v128, 7; v_accvgpr_read_b32 v2, a0; v_add_u32 v3, 1, v128"
        shown = self.debug(body, "step 4; p/u v128[0]; p/u a0[0]; step; p/u v128[0]; p/u a0[0]")
        self.assertEqual(re.findall(r"(?m) = (\d+)$", shown), ["5", "5", "7", "7"])
        self.assertRegex(self.debug(body, "watch v128[0]; c; c"), r"(?s)\(0 -> 5\).*\(5 -> 7\)")
        for place in ("v2[0]", "v3[0]", "v128[0]", "a0[0]"):
            shown = self.debug(body, f"goto end; why {place}")
            self.assertIn("v_mov_b32_e32 v128, 7", shown, place)
            self.assertNotIn("never written", shown, place)

    def test_why_follows_a_range_across_the_offset(self):
        body = "global_load_dwordx4 v[126:129], v1, s[4:5]; s_waitcnt 0; v_accvgpr_read_b32 v2, a1"
        self.assertIn("global_load_dwordx4 v[126:129]", self.debug(body, "goto end; why v2[0]"))


if __name__ == "__main__":
    main()
