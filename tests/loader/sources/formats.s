// printf formats that no compiler would accept, beside a kernel that gives them a home.
    .text
    .p2align 8
k:
    s_endpgm

    .rodata
    .p2align 6
    .amdhsa_kernel k
        .amdhsa_next_free_vgpr 1
        .amdhsa_next_free_sgpr 1
    .end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
amdhsa.printf:
  - "1:2:4:4:%d\\72 %s\\n"
  - "2:1:4:%n %*d %1$d %99999d %v17d %v0d %d %d %"
  - "3:2:4:%d"
  - "4:0:one"
  - "4:0:another"
  - "5:3:0:1:40:%d|%f|%v2lx"
.end_amdgpu_metadata
