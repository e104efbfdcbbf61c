; A pixel shader in the layout of the Radeon GPU Analyzer. The encodings are llvm-mc's.
ShaderType = IL_SHADER_PIXEL
; -------- Disassembly --------------------
shader main
  asic(VI)
  type(PS)
  sgpr_count(14)

  s_mov_b32     m0, s12                                 // 000000000000: BEFC000C
  s_nop         0x0000                                  // 000000000004: BF800000
  v_interp_p1_f32  v2, v0, attr0.x                      // 000000000008: D4080000
  v_interp_p2_f32  v2, v1, attr0.x                      // 00000000000C: D4090001
  v_mov_b32     v3, 0x3e99999a                          // 000000000010: 7E0602FF 3E99999A
  image_sample  v[4:7], v[2:5], s[0:7], s[8:11]         // 000000000018: F0800100 00400402
  buffer_load_dword  v5, v0, s[8:11], 0 offset:4        // 000000000020: E0500004 80020500
  s_waitcnt     vmcnt(0) & lgkmcnt(0)                   // 000000000028: BF8C0070
  v_cmp_gt_f32  s[0:1], v4, abs(v5)                     // 00000000002C: D0440200 00020B04
  s_cbranch_execz  label_0011                           // 000000000034: BF880003
  v_add_u32     v0, vcc, v4, v5                         // 000000000038: 32000B04
  v_mov_b32     v4, v4 row_shr:1 bound_ctrl             // 00000000003C: 7E0802FA FF091104
label_0011:
  exp           mrt0, v4, v4, v4, v4 done vm            // 000000000044: C400180F 04040404
  s_endpgm                                              // 00000000004C: BF810000
end

; ----------------- PS Data ------------------------
NumVgprs             = 8;
