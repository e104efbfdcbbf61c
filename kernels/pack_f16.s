; Interpolates four f16 channels, two to a register, and exports them with no conversion.
; Each channel of attr0 holds two halves: red and green in x, blue and alpha in y.
    s_mov_b32 m0, s0
    s_nop 0
    v_interp_p1ll_f16 v2, v0, attr0.x
    v_interp_p1ll_f16 v3, v0, attr0.x high
    v_interp_p2_f16 v4, v1, attr0.x, v2                             ; into the low half
    v_interp_p2_f16 v4, v1, attr0.x, v3 high op_sel:[0,0,0,1]       ; into the high half; the low stays
    v_interp_p1ll_f16 v2, v0, attr0.y
    v_interp_p1ll_f16 v3, v0, attr0.y high
    v_interp_p2_f16 v5, v1, attr0.y, v3 high op_sel:[0,0,0,1]       ; the other order works too
    v_interp_p2_f16 v5, v1, attr0.y, v2
    exp mrt0 v4, v4, v5, v5 done compr vm
    s_endpgm
