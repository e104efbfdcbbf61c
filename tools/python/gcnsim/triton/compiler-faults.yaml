# Faults of Triton's compiler, judged by AMD's manuals. A kernel's author cannot mend them.
- check: waitcnt
  rule: barrier
  reason: >-
    Its ping-pong schedule for 8 warps leaves loads from LDS in flight across a barrier, after which the other four
    waves overwrite that LDS. A barrier waits for no counter, so only timing keeps the result right.
    TRITON_HIP_USE_BLOCK_PINGPONG=0 turns the schedule off.
- check: hazard
  rule: mfma-then-valu
  reason: >-
    Its LLVM can leave one wait state too few between an MFMA and a use of the result, as in chained fp8 matmuls on
    gfx950. Other block sizes or warps may avoid that.
