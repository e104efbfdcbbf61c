"""The uninit check against its definition: a bit is undefined if the undefined bits of the sources can change it.

Each instruction runs once with the check, on registers that are partly unwritten, and many times without, with noise in
those parts. The bits that the noise changes must be reported.
"""

import re

import numpy as np
from checked import CheckTest, assembly
from support import main

FIRST, HIDDEN, ROUNDS = 10, 70, 64
LISTED = 24  # a report lists no more findings of one rule apart
PARTS = [0] * 7 + [0xFFFFFFFF, 0xFFFF, 0xFFFF0000, 0xFF, 0xFF00, 0xFF0000, 0xFF000000, 0x10, 0x80000000]
HALVES = [0] * 5 + [0xFFFFFFFF, 0xFFFF, 0xFFFF0000]
# The uses of one origin are one finding. This leaves v3 undefined in the same lanes, but with an origin of its own.
OWN_ORIGIN = "v_mov_b32 v6, v3; v_xor_b32 v3, v6, v3; v_max_u32 v3, 0, v3; v_add_u32 v6, 0, v127; v_and_b32 v3, v6, v3"
SDWA = "dst_sel:{} dst_unused:UNUSED_{} src0_sel:{} src1_sel:{}".format

# The sources are v[10:15] and VCC, and the results v[16:17] and VCC. The check must report exactly what varies.
EXACT = f"""v_mov_b32 v16, v10 | v_not_b32 v16, v10 | v_and_b32 v16, v10, v12 | v_or_b32 v16, v10, v12
v_xor_b32 v16, v10, v12 | v_xor_b32 v16, v10, v10 | v_and_b32 v16, 0, v10 | v_or_b32 v16, -1, v10
v_bfi_b32 v16, v10, v12, v14 | v_and_or_b32 v16, v10, v12, v14 | v_bitop3_b32 v16, v10, v12, v14 bitop3:0xe8
v_cndmask_b32 v16, v10, v12, vcc | v_mov_b64 v[16:17], v[10:11] | v_swap_b32 v16, v10 | v_bfrev_b32 v16, v10
v_lshlrev_b32 v16, 9, v10 | v_ashrrev_i32 v16, 17, v10 | v_lshrrev_b64 v[16:17], 24, v[10:11]
v_ashrrev_i16 v16, 3, v10 | v_lshl_or_b32 v16, v10, 16, v12 | v_bfe_i32 v16, v10, 8, 8 | v_bfe_u32 v16, v10, 4, 9
v_alignbit_b32 v16, v10, v12, 8 | v_alignbyte_b32 v16, v10, v12, 3
s_mov_b32 s9, 0x0c090502; v_perm_b32 v16, v10, v12, s9
v_pk_lshrrev_b16 v16, 4, v10 op_sel:[0,1] op_sel_hi:[0,0] | v_pk_mov_b32 v[16:17], v[10:11], v[12:13] op_sel:[1,0]
v_sub_u32 v16, v10, v10 | v_mul_lo_u32 v16, v10, 0 | v_cmp_eq_u32 vcc, v10, v10 | v_cmp_lt_i32 vcc, v10, 0
v_or_b32_sdwa v16, v10, v12 {SDWA("WORD_1", "PRESERVE", "BYTE_1", "WORD_0")}
v_or_b32_sdwa v16, sext(v10), v12 {SDWA("DWORD", "PAD", "BYTE_3", "BYTE_0")}
v_and_b32_sdwa v16, v10, v12 {SDWA("BYTE_1", "SEXT", "WORD_1", "DWORD")}
v_mov_b32_dpp v16, v10 row_shr:1 | v_mov_b32_dpp v16, v10 row_shl:3 bound_ctrl:0
v_mov_b32_dpp v16, v10 row_mirror bank_mask:5
s_mov_b32 exec_lo, 0xf0f0f0f0; v_or_b32_dpp v16, v10, v12 wave_ror:1; s_mov_b64 exec, -1
v_permlane16_swap_b32 v16, v17 | v_permlane32_swap_b32 v17, v16 | ds_swizzle_b32 v16, v10 offset:0x041f
v_mul_u32_u24 v5, 20, v0; ds_bpermute_b32 v16, v5, v10 | v_mul_u32_u24 v5, 24, v0; ds_permute_b32 v16, v5, v10 offset:8
v_accvgpr_write_b32 a3, v10; v_accvgpr_read_b32 v16, a3
ds_write_b64 v4, v[10:11]; ds_read_i8 v16, v4 offset:5; ds_read_b32 v17, v4 offset:1
ds_write2_b32 v4, v10, v12 offset0:1; ds_read_b64 v[16:17], v4 | ds_write_b16_d16_hi v4, v10; ds_read_u16_d16_hi v16, v4
ds_write_b64 v4, v[10:11]; ds_read_b64_tr_b16 v[16:17], v4 | ds_write_b64 v4, v[10:11]; ds_read_b64_tr_b4 v[16:17], v4
scratch_store_dwordx2 off, v[10:11], off; scratch_load_dword v16, off, off offset:3"""

# The same for s[10:15], s[16:17] and SCC.
SCALAR = """s_and_b64 s[16:17], s[10:11], s[12:13] | s_andn2_b32 s16, s10, s12 | s_nor_b64 s[16:17], s[10:11], s[12:13]
s_orn2_b32 s16, s10, s12 | s_xor_b64 s[16:17], s[10:11], s[10:11] | s_cselect_b64 s[16:17], s[10:11], s[12:13]
s_cmov_b32 s16, s10 | s_lshl_b64 s[16:17], s[10:11], 20 | s_ashr_i32 s16, s10, 4 | s_bfe_i32 s16, s10, 0x80008
s_bfe_u64 s[16:17], s[10:11], 0x200010 | s_sext_i32_i16 s16, s10 | s_brev_b64 s[16:17], s[10:11] | s_bitcmp1_b32 s10, 4
s_pack_lh_b32_b16 s16, s10, s12 | s_bitset0_b32 s16, 4 | s_bitreplicate_b64_b32 s[16:17], s10
s_wqm_b64 s[16:17], s[10:11]
s_quadmask_b32 s16, s10 | s_cmp_lt_i32 s10, 0 | s_mov_b64 exec, s[12:13]; s_or_saveexec_b64 s[16:17], s[10:11]
s_mov_b64 exec, s[12:13]; s_andn2_saveexec_b64 s[14:15], s[10:11]; s_mov_b64 s[16:17], exec"""

# Arithmetic may report more bits than vary, but only in halves of registers of which some do.
BY_HALVES = f"""v_add_u32 v16, v10, v12 | v_sub_u32 v16, v10, v12 | v_add3_u32 v16, v10, v12, v14
v_mul_lo_u32 v16, v10, v12
v_addc_co_u32 v16, vcc, v10, v12, vcc | v_lshl_add_u32 v16, v10, 16, v12
v_lshl_add_u64 v[16:17], v[10:11], 2, v[12:13]
v_mad_u64_u32 v[16:17], s[8:9], v10, 1, v[14:15] | v_mad_u32_u24 v16, v10, v12, v14 | v_add_u16 v16, v10, v12
v_mad_u16 v16, v10, v12, v14 op_sel:[1,0,1,1] | v_mad_u32_u16 v16, v10, v12, 0 op_sel:[1,0,0,0]
v_mul_f16 v16, v10, v12
v_fma_f16 v16, v10, v12, v14 | v_pk_add_f16 v16, v10, v12 | v_pk_mul_lo_u16 v16, v10, v12 op_sel:[1,0] op_sel_hi:[0,0]
v_pk_fmac_f16 v16, v10, v12 | v_pack_b32_f16 v16, v10, v12 op_sel:[1,0,0]
v_fma_mixhi_f16 v16, v10, v12, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]
v_fma_mixlo_f16 v16, v10, v12, 1.0 op_sel_hi:[1,1,0]
v_add_f16_sdwa v16, v10, v12 {SDWA("WORD_1", "PRESERVE", "WORD_1", "WORD_0")}"""
# Here whole registers.
BY_DWORDS = """v_mul_f32 v16, v10, v12 | v_pk_mul_f32 v[16:17], v[10:11], v[12:13] op_sel_hi:[0,1]
v_cvt_f32_f16 v16, v10
v_cvt_f32_ubyte2 v16, v10 | v_dot4_u32_u8 v16, v10, 1, 0 | v_cvt_pk_f32_fp8_sdwa v[16:17], v10 src0_sel:WORD_1
v_mbcnt_lo_u32_b32 v16, v10, 0 | v_fmac_f32 v16, v10, v12"""
# These need only miss nothing.
SOUND = """v_lshlrev_b32 v16, v12, v10 | v_bfe_u32 v16, v10, v12, v14 | v_perm_b32 v16, v10, v12, v14
v_ffbh_u32 v16, v10
v_ffbl_b32 v16, v10 | v_cmp_gt_u64 vcc, v[10:11], v[12:13] | v_cmp_le_i16 vcc, v10, v12 | v_cmp_lt_f32 vcc, v10, v12
v_subbrev_co_u32 v16, vcc, v10, v12, vcc | v_mad_i64_i32 v[16:17], vcc, v10, v12, v[14:15] | v_mul_hi_i32 v16, v10, v12
v_mul_hi_u32_u24 v16, v10, v12 | v_add_u32_e64 v16, v10, v12 clamp | v_div_fmas_f32 v16, v10, v12, v14
v_min_u32 v16, v10, v12
v_cvt_pk_fp8_f32 v16, v10, v12 op_sel:[0,0,1] | v_cvt_pkrtz_f16_f32 v16, v10, v12 | v_cvt_pk_u8_f32 v16, v10, 1, v12
v_cvt_pk_bf16_f32 v16, v10, v12
v_xad_u32 v16, v10, v12, v14 | v_add_lshl_u32 v16, v10, v12, 3 | ds_bpermute_b32 v16, v12, v10
v_mad_i32_i16 v16, v10, v12, v14
ds_write_b32 v4, v10; ds_or_b32 v4, v12; ds_add_rtn_u32 v16, v4, v14; ds_read_b32 v17, v4
ds_write_b32 v4, v10; ds_mskor_b32 v4, v12, v14; ds_and_rtn_b32 v12, v4, v12; ds_read_b32 v17, v4"""
SOUND_SCALAR = """s_add_i32 s16, s10, s12 | s_subb_u32 s16, s10, s12 | s_lshl2_add_u32 s16, s10, s12
s_mul_i32 s16, s10, s12
s_ff1_i32_b64 s16, s[10:11] | s_cmp_ge_u32 s10, s12 | s_bitset1_b64 s[16:17], s10 | s_bcnt1_i32_b64 s16, s[10:11]"""
# Each with the number of its result registers, which start at v28.
MATRICES = {
    "v_mfma_f32_32x32x1_2b_f32 v[28:59], v10, v12, v[28:59]": 32,
    "v_mfma_f32_32x32x8_f16 v[28:43], v[10:11], v[12:13], 0": 16,
    "v_mfma_f32_16x16x1_4b_f32 v[28:43], v10, v12, v[44:59] cbsz:1 abid:1 blgp:3": 16,
    "v_mfma_i32_16x16x32_i8 v[28:31], v[10:11], v[12:13], v[28:31]": 4,
    "v_mfma_f32_4x4x4_16b_f16 v[28:31], v[10:11], v[12:13], v[28:31]": 4,
    "v_mfma_f64_16x16x4_f64 v[28:35], v[10:11], v[12:13], v[28:35]": 8,
    "v_mfma_f64_4x4x4_4b_f64 v[28:29], v[10:11], v[12:13], 0": 2,
}


def instructions(text):
    return [part.strip() for line in text.splitlines() for part in line.split("|")]


def with_mask(body):
    return f"v_and_b32 v5, 16, v15; v_cmp_ne_u32 vcc, 0, v5; {body}; v_cndmask_b32_e64 v18, 0, 1, vcc"


def lane_by_lane(body):
    reads = "".join(f"v_readlane_b32 s{i}, v{i}, m0;" for i in range(10, 18))
    writes = "".join(f"v_writelane_b32 v{i}, s{i}, m0;" for i in range(16, 19))
    return f"""s_mov_b32 m0, 0; next: {reads} s_bitcmp1_b32 s15, 4; {body}; s_cselect_b32 s18, 1, 0
        s_mov_b64 exec, -1; {writes} s_add_u32 m0, m0, 1; s_cmp_lt_u32 m0, 64; s_cbranch_scc1 next"""


class Bits(CheckTest):
    check = "uninit"

    def setUp(self):
        self.rng = np.random.default_rng(8)

    def kernel(self, body, count, results, probes):
        """Without probes it loads the noise and stores the results. With them it stores each probed part by itself."""
        lines = ["s_load_dwordx8 s[24:31], s[0:1], 0; v_lshlrev_b32 v4, 3, v0; v_lshlrev_b32 v1, 8, v0"]
        lines.append("v_lshl_add_u32 v2, s2, 14, v1")
        for i in range(count):
            lines.append(f"global_load_dword v{FIRST + i}, v1, s[24:25] offset:{4 * i}")
            lines.append(f"global_load_dword v3, v1, s[26:27] offset:{4 * i}")
            if not probes:
                lines.append(f"global_load_dword v{HIDDEN + i}, v2, s[28:29] offset:{4 * i}")
            lines.append(f"v_bfi_b32 v{FIRST + i}, v3, v{HIDDEN + i}, v{FIRST + i}")
        lines.append(body)
        for i, (register, mask) in enumerate(probes or [(register, 0xFFFFFFFF) for register in results]):
            lines.append(f"v_and_b32 v3, {mask}, v{register}")
            if probes:
                lines.append(OWN_ORIGIN)
            lines.append(f"global_store_dword v2, v3, s[30:31] offset:{4 * i % 256}")
        return self.write("k.s", assembly("gfx950", ";".join(lines), lds=520, scratch=8))

    def reported_lanes(self, body, count, probes, flags):
        source = self.kernel(body, count, None, probes)
        found = self.findings(source, "--groups", "1", *flags)
        lines = source.read_text().splitlines()
        stores = [number for number, line in enumerate(lines, 1) if "s[30:31] offset" in line]
        lanes = {finding["line"]: int(finding["lanes"], 16) for finding in found}
        self.assertLessEqual(set(lanes), set(stores))
        return [lanes.get(line, 0) for line in stores]

    def compare(self, body, masks, unit, *, results=(16, 17, 18)):
        """For each lane and each `unit` bits of the results: whether they vary, and whether they are reported."""
        values = self.rng.integers(0, 2**32, (ROUNDS + 1, 64, 64), dtype=np.uint32)
        values[1 : ROUNDS // 2] = self.rng.choice([0, 0xFFFFFFFF], (ROUNDS // 2 - 1, 64, 64))  # these make carries
        if "f64" in body:  # ordinary numbers, so that none swamps another
            values = values & 0x000FFFFF | 0x3FF00000
        elif re.search("_f(16|32)", body):
            values = values & 0x03FF03FF | 0x3C003C00
        padded = np.zeros((64, 64), np.uint32)
        padded[:, : masks.shape[1]] = masks
        flags = ["--block", "64"]
        for name, array in {"known": values[0], "masks": padded, "noise": values[1:]}.items():
            flags += ["--arg", f"@{self.write(name + '.bin', array.tobytes())}"]
        flags += ["--arg", f"zeros:u32:{ROUNDS * 4096}"]
        source = self.kernel(body, masks.shape[1], results, None)
        self.gcnsim_json(source, "--groups", str(ROUNDS), "--no-check", "--threads", "1", "--save", "3=out.bin", *flags)
        out = np.fromfile(self.folder / "out.bin", np.uint32).reshape(ROUNDS, 64, 64)
        changed = np.bitwise_or.reduce(out ^ out[0], axis=0)
        probes = [(register, (2**unit - 1) << shift) for register in results for shift in range(0, 32, unit)]
        batches = [probes[first : first + LISTED] for first in range(0, len(probes), LISTED)]
        lanes = [mask for batch in batches for mask in self.reported_lanes(body, masks.shape[1], batch, flags)]
        reported = np.array([[mask >> lane & 1 for lane in range(64)] for mask in lanes], bool)
        varies = np.array([changed[:, results.index(register)] & mask for register, mask in probes]) != 0
        self.assertEqual(np.argwhere(varies & ~reported).tolist(), [], "missed")
        return varies, reported

    def sweep(self, text, wrap, parts, unit, *, exact_rows):
        for body in instructions(text):
            # Lanes that are undefined in the same way are followed together, so half of them share two patterns.
            masks = self.rng.choice(parts, (64, 9))
            masks[::4], masks[1::4] = masks[0], masks[1]
            with self.subTest(body):
                varies, reported = self.compare(wrap(body), masks, unit)
                self.assertEqual(np.argwhere((reported & ~varies)[:exact_rows]).tolist(), [], "false alarms")

    def test_exact(self):
        self.sweep(EXACT, with_mask, PARTS, 1, exact_rows=96)
        self.sweep(SCALAR, lane_by_lane, PARTS, 1, exact_rows=96)

    def test_arithmetic(self):
        self.sweep(BY_HALVES, with_mask, HALVES, 16, exact_rows=4)
        self.sweep(BY_DWORDS, with_mask, HALVES, 32, exact_rows=2)

    def test_nothing_is_missed(self):
        self.sweep(SOUND + "\n" + BY_HALVES, with_mask, PARTS, 1, exact_rows=0)
        self.sweep(SOUND_SCALAR, lane_by_lane, PARTS, 1, exact_rows=0)

    def test_matrices(self):
        for body, count in MATRICES.items():
            with self.subTest(body):
                masks = np.where(self.rng.random((64, 50)) < 0.03, 0xFFFFFFFF, 0)
                if "f64" in body:  # the lower half alone may be rounded away
                    masks[:, ::2] = masks[:, 1::2]
                varies, reported = self.compare(body, masks, 32, results=range(28, 28 + count))
                self.assertTrue(0 < varies.mean() < 1)
                self.assertEqual(np.argwhere(reported & ~varies).tolist(), [])


if __name__ == "__main__":
    main()
