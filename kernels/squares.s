// out[i] = i * i, written by hand for gfx900.
//
//   gcnsim kernels/squares.s --grid 64
//   gcnsim info kernels/squares.s

.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

.text
.globl squares
.p2align 8
.type squares, @function
squares:
    // The descriptor below decides what a wave starts with:
    //   s[0:1]  the address of the arguments
    //   s2      the workgroup's index
    //   v0      the work-item's index in its workgroup
    s_load_dwordx2 s[4:5], s[0:1], 0    // out
    v_lshl_add_u32 v0, s2, 6, v0        // i = workgroup * 64 + work-item
    v_mul_lo_u32 v1, v0, v0
    v_lshlrev_b32 v0, 2, v0             // the offset of out[i], in bytes
    s_waitcnt lgkmcnt(0)                // s[4:5] is not ready before this
    global_store_dword v0, v1, s[4:5]
    s_endpgm
.size squares, . - squares

.rodata
.p2align 6
.amdhsa_kernel squares
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_sgpr 6
    .amdhsa_next_free_vgpr 2
.end_amdhsa_kernel

// gcnsim runs a kernel without metadata too. With it, arguments have names and types, and the workgroup has
// the size that the code counts on.
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: squares
    .symbol: squares.kd
    .args:
      - {.name: out, .type_name: 'uint*', .value_kind: global_buffer, .address_space: global, .offset: 0, .size: 8}
    .reqd_workgroup_size: [64, 1, 1]
    .max_flat_workgroup_size: 64
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 6
    .vgpr_count: 2
.end_amdgpu_metadata
