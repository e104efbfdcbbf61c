; A pixel shader that blends a colour across its triangle.
; The wave starts with the primitive mask in s0, and the barycentrics I and J in v0 and v1.
    s_mov_b32 m0, s0                    ; M0 tells v_interp where the attributes are in LDS
    s_nop 0
    v_interp_p1_f32 v2, v0, attr0.x     ; P0 + I * (P1 - P0)
    v_interp_p2_f32 v2, v1, attr0.x     ;    + J * (P2 - P0)
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v3, v1, attr0.y
    v_interp_p1_f32 v4, v0, attr0.z
    v_interp_p2_f32 v4, v1, attr0.z
    v_mov_b32 v5, 1.0
    exp mrt0 v2, v3, v4, v5 done vm
    s_endpgm
