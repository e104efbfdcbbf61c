// v1 = table[v0], by scalar loads. The table's address is in s[0:1]. For gfx8 and gfx9.
//
// Some operands, such as a descriptor or the address of a scalar load, are one for the whole wave. Where
// lanes differ, a waterfall loop serves them one value at a time. s2 counts its rounds.
//   gcnsim test kernels/waterfall.test.yaml

    s_mov_b64 s[4:5], exec              // to restore at the end
    s_mov_b32 s2, 0
    s_cbranch_execz done                // with no lane on, readfirstlane would take lane 0
next_value:
    v_readfirstlane_b32 s3, v0          // the index of the first lane that is still waiting
    s_nop 1                             // gfx942 needs two states before the VALU reads that
    v_cmp_eq_u32 vcc, s3, v0            // all lanes with the same index...
    s_and_saveexec_b64 s[6:7], vcc      // ...stay on; s[6:7] keeps those that were waiting

    s_lshl_b32 s3, s3, 2
    s_load_dword s8, s[0:1], s3
    s_add_u32 s2, s2, 1
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, s8

    s_xor_b64 exec, exec, s[6:7]        // those that were waiting, less those just served
    s_cbranch_execnz next_value
done:
    s_mov_b64 exec, s[4:5]
