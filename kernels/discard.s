; A pixel shader that cuts a disc out of its rectangle, and shades it by a derivative.
; s0 holds the square of the radius, so the primitive mask is in s1.
    s_mov_b32 m0, s1
    s_mov_b64 s[2:3], exec              ; the pixels that are covered
    s_wqm_b64 exec, exec                ; their neighbours help, so that derivatives exist
    v_interp_p1_f32 v2, v0, attr0.x
    v_interp_p2_f32 v2, v1, attr0.x
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v3, v1, attr0.y
    v_mul_f32 v4, v2, v2
    v_mac_f32 v4, v3, v3                ; the square of the distance from the centre
    s_mov_b32 m0, -1                    ; until gfx8, M0 also limits LDS instructions
    ds_swizzle_b32 v5, v4 offset:swizzle(QUAD_PERM, 0, 0, 2, 2)
    ds_swizzle_b32 v6, v4 offset:swizzle(QUAD_PERM, 1, 1, 3, 3)
    s_waitcnt lgkmcnt(0)
    v_sub_f32 v5, v6, v5                ; its derivative in x: right neighbour minus left
    v_mad_f32 v5, v5, 4.0, 0.5
    v_mov_b32 v6, 1.0
    v_cvt_pkrtz_f16_f32 v0, v4, v5      ; a compressed export takes two f16 a register
    v_cvt_pkrtz_f16_f32 v1, v6, v6
    v_cmp_gt_f32 vcc, s0, v4
    s_and_b64 exec, s[2:3], vcc         ; discard the rest: vm makes EXEC the valid mask
    exp mrt0 v0, v0, v1, v1 done compr vm
    s_endpgm
