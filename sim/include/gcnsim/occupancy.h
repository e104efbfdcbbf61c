// How much of a kernel fits on one compute unit of real hardware, by its descriptor.
#ifndef GCNSIM_OCCUPANCY_H
#define GCNSIM_OCCUPANCY_H

#include <gcnsim/code_object.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_occupancy {
    uint32_t groups_per_unit; // 0 if not even one workgroup fits
    uint32_t waves_per_simd;  // on the fullest of the unit's four
    uint32_t max_waves_per_simd;
    const char *limited_by;      // "wave slots", "VGPRs", "SGPRs", "LDS" or "barriers"
    uint32_t waves_by_registers; // that the register files of one SIMD have room for
} gcnsim_occupancy;

// `block_size` is in work-items.
gcnsim_occupancy gcnsim_kernel_occupancy(const gcnsim_kernel *kernel, uint32_t block_size,
                                         uint32_t dynamic_lds_size);

#ifdef __cplusplus
}
#endif

#endif
