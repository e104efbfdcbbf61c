# The corners of the syntax, for gfx900. The tests compare the sections with llvm-mc's, and the fuzzer starts here.
.set COUNT, 3 ; a comment
WIDTH = COUNT * 4 + 1 // another
.equ MASK, (1 << WIDTH) - 1 /* and one
   of two lines */
.set COUNT, COUNT + 1
.set LATE, max(EARLY, 7, or(8, EARLY))
start: done_not: s_mov_b32 s[COUNT], MASK
    s_mov_b64 [s2, s3], -1
    s_mov_b32 s0, done - start
    s_mov_b32 s0, done_not - start
1:  s_cbranch_scc0 1f
    s_cbranch_vccz 1b
1:  s_branch 1b
    s_branch done
    s_call_b64 s[0:1], "a quoted label"
    s_branch -2
"a quoted label":
    V_ADD_F32 v0, -|v1|, neg(abs(s2)) clamp mul:2
    v_add_f32 v0 1.5 v1
    v_mov_b32 v[COUNT + 1], 0b11 + 017 + 10UL
    v_mov_b32 v0, (1 + 2 << 3 | 1) + (7 % 4 ^ ~5) + (3 > 2) + !0 + (1 && 0 || 1) + -9 / 2
    v_cmp_eq_u32 v0, v1
    v_add_co_u32 v0, v1, v2
    v_mul_lo_i32 v0, v1, v2
    v_ceil_f64 v[0:1], lit(1.0)
    v_add_f16 v0, 0x1.8p1, v1
    v_add_u32 v0, sext(v1), v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_2
    v_mov_b32 v0, v1 quad_perm:[3,2,1,0] row_mask:0xa bank_mask:5 bound_ctrl:0
    v_mov_b32 v0, v1 row_bcast:31
    v_pk_fma_f16 v0, v1, v2, 0.5 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_lo:[0,1,0] neg_hi:[1,1,0]
    v_madak_f32 v0, 1.5, v2, 1.5
    v_interp_mov_f32 v0, p10, attr3.w
    s_waitcnt vmcnt(COUNT) & lgkmcnt_sat(100), expcnt(1)
    s_waitcnt 0
    s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)
    s_getreg_b32 s0, {id: 6, offset: 1, size: 3}
    s_setreg_imm32_b32 hwreg(1), 0xf0
    s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
    s_sendmsg sendmsg(MSG_INTERRUPT)
    s_set_gpr_idx_on s0, gpr_idx(SRC0, DST)
    s_load_dword s0, s[0:1]
    s_load_dword s0, s[0:1], s2 offset:-4 glc
    ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
    ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 8, 3)
    ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM, 0, 1, 3, 2)
    ds_read2_b32 v[0:1], v2 offset0:1 offset1:COUNT
    buffer_load_dword v0, v1, s[0:3], 0 offen offset:4 noglc slc
    tbuffer_load_format_x v0, off, s[0:3], dfmt:4, nfmt:7, 0
    tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_NUM_FORMAT_UINT, BUF_DATA_FORMAT_8_8]
    tbuffer_load_format_x v0, off, s[0:3], 0 format:22
    global_atomic_add v0, v1, v2, s[0:1] offset:-8 glc
    scratch_load_dword v0, off, s1
    image_sample v[0:3], v[0:2], s[0:7], s[0:3] dmask:0xf unorm
    exp mrt0 v0, v0, v1, v1 done compr vm
done:
    s_endpgm
    .p2align 5
    .p2alignl 6, 0xbf9f0000
.set EARLY, 5

.section .rodata, "a", @progbits
table:
    .byte 1, -1, 255, 'z'
    .short 0x1234, table_end - table
    .balign 16, 0xee
    .long LATE, . - table, .amdgcn.gfx_generation_number, .amdgcn.next_free_vgpr
    .quad -2, 0x123456789abcdef0
    .long alignto(13, 8), totalnumvgprs(3, 9), extrasgprs(1, 0, 1)
    .float 1.1, -0.0, 3, inf
    .double 2.5e-3
    .ascii "a;b//c", "\t\x41\101\"\\"
    .asciz "é"
    .p2align 4, 1, 2
    .align 4
    .fill 3, 2, 0xabcd
    .fill 1, 8, 7
    .space 3, 9
    .zero 2
table_end:
.data
    .int 42
