// Code-object version 2, for gfx7 to gfx9. `triple` stores out[i] = 3 * i.
.hsa_code_object_version 2, 1
.hsa_code_object_isa

.macro kernel name, vgprs
    .globl \name
    .p2align 8
    .amdgpu_hsa_kernel \name
\name:
    .amd_kernel_code_t
        enable_sgpr_kernarg_segment_ptr = 1
        user_sgpr_count = 2
        is_ptr64 = 1
        float_mode = 0xc0
        kernarg_segment_byte_size = 8
        granulated_workitem_vgpr_count = (\vgprs - 1) / 4
        compute_pgm_rsrc1_sgprs = 1
        workitem_vgpr_count = \vgprs
        wavefront_sgpr_count = 16
    .end_amd_kernel_code_t
.endm

.macro add_with_carry operands:vararg
    .if .option.machine_version_major == 7
        v_add_i32 \operands
    .elseif .option.machine_version_major == 8
        v_add_u32 \operands
    .else
        v_add_co_u32 \operands
    .endif
.endm

.text
kernel triple, 5
    s_load_dwordx2 s[2:3], s[0:1], 0
    v_mul_u32_u24 v4, 3, v0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    add_with_carry v0, vcc, s2, v0
    v_mov_b32 v1, s3                    // the buffer does not cross a multiple of 4 GiB
    flat_store_dword v[0:1], v4
    s_endpgm
    .long .kernel.vgpr_count, .kernel.sgpr_count

kernel empty, 1
    s_endpgm
    .long .kernel.vgpr_count, .option.machine_version_stepping
