// Adds up v0 over the 64 lanes of a wave with DPP, which lets a lane read its neighbour's register.
// It leaves the running sum in v1 and the total in s0, and needs all lanes on. For gfx9.
//
// This is a fragment and not a kernel: it has no descriptor, so its test sets the registers.
//   gcnsim test kernels/wave_sum.test.yaml

    // A wave is four rows of 16 lanes. row_shr:N reads from N lanes below, within the row; a lane that has
    // nobody there is left as it is. Doubling N gives each lane the sum of its row so far.
    v_mov_b32 v1, v0
    s_nop 1                     // DPP must wait two states for a register that the VALU has written
    v_add_u32 v1, v1, v1 row_shr:1
    s_nop 1
    v_add_u32 v1, v1, v1 row_shr:2
    s_nop 1
    v_add_u32 v1, v1, v1 row_shr:4
    s_nop 1
    v_add_u32 v1, v1, v1 row_shr:8
    s_nop 1

    // Rows 1 and 3 add the last lane of the row before, and then rows 2 and 3 add lane 31.
    v_add_u32 v1, v1, v1 row_bcast:15 row_mask:0xa
    s_nop 1
    v_add_u32 v1, v1, v1 row_bcast:31 row_mask:0xc
    s_nop 0
    v_readlane_b32 s0, v1, 63
