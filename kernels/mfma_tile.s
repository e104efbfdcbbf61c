// One matrix instruction multiplies two 16x16 matrices of f16 into one of f32. For gfx90a and later.
//
// The matrices are spread over the whole wave. With n = lane % 16 and k = 4 * (lane / 16), a lane holds
//   v[2:3]  A[n][k..k+3]     four halves
//   v[4:5]  B[k..k+3][n]
//   a[0:3]  C[k..k+3][n]     four floats
// The addresses of A, of B transposed and of C are in s[0:1], s[2:3] and s[4:5]. Each is stored by rows.
//   gcnsim test kernels/mfma_tile.test.yaml

    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0           // the lane's number
    v_lshrrev_b32 v1, 4, v0                 // k / 4
    v_and_b32 v0, 15, v0                    // n

    // A row of A and a row of B transposed lie alike, so one offset serves both.
    v_lshlrev_b32 v6, 5, v0
    v_lshl_add_u32 v6, v1, 3, v6            // 2 * (16 n + k)
    global_load_dwordx2 v[2:3], v6, s[0:1]
    global_load_dwordx2 v[4:5], v6, s[2:3]
    v_lshlrev_b32 v6, 2, v0
    v_lshl_add_u32 v6, v1, 8, v6            // 4 * (16 k + n)
    s_waitcnt vmcnt(0)

    v_mfma_f32_16x16x16f16 a[0:3], v[2:3], v[4:5], 0
    s_nop 7                                 // the hardware does not wait for the result by itself
    s_nop 2

    v_accvgpr_read_b32 v0, a0
    v_accvgpr_read_b32 v1, a1
    v_accvgpr_read_b32 v2, a2
    v_accvgpr_read_b32 v3, a3
    s_nop 1
    global_store_dword v6, v0, s[4:5]
    global_store_dword v6, v1, s[4:5] offset:64
    global_store_dword v6, v2, s[4:5] offset:128
    global_store_dword v6, v3, s[4:5] offset:192
