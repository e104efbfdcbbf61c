; A pixel shader in the layout of RADV_DEBUG=shaders, which exports its last constant. The encodings are llvm-mc's.
Pixel Shader
disasm:
BB0:
	s_getpc_b64 s[4:5]                                          ; be841c00
	s_add_u32 s4, s4, 0x48                                      ; 8004ff04 00000048
	s_mov_b32 s6, 40                                            ; be8600a8
	s_mov_b32 s7, 0x27fac                                       ; be8700ff 00027fac
	v_mov_b32_e32 v0, 36                                        ; 7e0002a4
	buffer_load_dword v0, v0, s[4:7], 0 offen                   ; e0501000 80010000
	s_branch BB1                                                ; bf820000
BB1:
	s_waitcnt vmcnt(0)                                          ; bf8c0f70
	v_mov_b32_e32 v1, v0                                        ; 7e020300
	v_mov_b32_e32 v2, v0                                        ; 7e040300
	v_mov_b32_e32 v3, v0                                        ; 7e060300
	v_max_f32_e64 v0, |v0|, 0.5                                 ; d10b0100 0001e100
	exp mrt0 v0, v1, v2, v3 done vm                             ; c400180f 03020100
	s_endpgm                                                    ; bf810000

/* constant data */
[000000] 3e000000 3e000000 3e000000 3e000000 3e000000 3e000000 3e000000 3e000000
[000032] 3e800000 3f400000

*** SHADER STATS ***
SGPRs: 16
