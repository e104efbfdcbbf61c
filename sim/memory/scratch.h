// The layout of scratch, which interleaves the lanes of a wave dword by dword.
#ifndef SIM_MEMORY_SCRATCH_H
#define SIM_MEMORY_SCRATCH_H

#include "isa/buffer_resource.h"
#include "isa/target.h"
#include "sim/memory/address_map.h"

#include <gcnsim/register.h>

// Turns an offset into a wave's scratch into the private address by which a work-item knows that byte.
static inline uint64_t private_address_at(uint64_t scratch_offset) {
    return scratch_offset / GCNSIM_LANES / 4 * 4 + scratch_offset % 4;
}

// Fills in the buffer resource through which a wave reaches its scratch. `resource` must start as zeros.
static inline void describe_scratch(const struct isa_target *target, uint32_t resource[4]) {
    buffer_set(resource, BUFFER_BASE_LOW, (uint32_t)ADDRESS_SCRATCH);
    buffer_set(resource, BUFFER_BASE_HIGH, ADDRESS_SCRATCH >> 32);
    buffer_set(resource, BUFFER_SWIZZLE, 1);
    buffer_set(resource, BUFFER_RECORDS, UINT32_MAX);
    buffer_set(resource, BUFFER_ELEMENT_SIZE, target->generation < ISA_GFX9);
    buffer_set(resource, BUFFER_INDEX_STRIDE, 3);
    buffer_set(resource, BUFFER_ADD_TID, 1);
}

#endif
