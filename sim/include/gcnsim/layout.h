// The registers that a kernel's waves start with, as its descriptor lays them out.
#ifndef GCNSIM_LAYOUT_H
#define GCNSIM_LAYOUT_H

#include <gcnsim/code_object.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_register_use {
    bool is_vgpr;
    uint32_t first, count;
    const char *content; // such as "kernarg segment pointer"
} gcnsim_register_use;

typedef struct gcnsim_layout {
    gcnsim_register_use uses[16]; // user SGPRs, system SGPRs, then VGPRs
    size_t use_count;
    uint32_t user_sgpr_count;                    // COMPUTE_PGM_RSRC2.USER_SGPR
    uint32_t sgpr_count, vgpr_count, agpr_count; // as allocated
    uint32_t mode;                               // the MODE register
    char warning[320];                           // how the descriptor contradicts itself, or empty
} gcnsim_layout;

gcnsim_layout gcnsim_kernel_layout(const gcnsim_kernel *kernel);

#ifdef __cplusplus
}
#endif

#endif
