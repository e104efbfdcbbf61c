// The buffer resource (V#): four SGPRs that say where a buffer is and how it is addressed.
#ifndef ISA_BUFFER_RESOURCE_H
#define ISA_BUFFER_RESOURCE_H

#include <stdint.h>

enum { BUFFER_ADDRESS_BITS = 48 };

// Each value holds the dword, the first bit and the width.
#define BUFFER_FIELD(dword, first_bit, width) ((dword) << 16 | (first_bit) << 8 | (width))
enum buffer_field {
    BUFFER_BASE_LOW = BUFFER_FIELD(0, 0, 32),
    BUFFER_BASE_HIGH = BUFFER_FIELD(1, 0, 16),
    BUFFER_STRIDE = BUFFER_FIELD(1, 16, 14),
    BUFFER_SWIZZLE = BUFFER_FIELD(1, 31, 1),
    BUFFER_RECORDS = BUFFER_FIELD(2, 0, 32),
    BUFFER_SELECTS = BUFFER_FIELD(3, 0, 12), // three bits for each component
    BUFFER_NUMBER_FORMAT = BUFFER_FIELD(3, 12, 3),
    BUFFER_DATA_FORMAT = BUFFER_FIELD(3, 15, 4),
    BUFFER_ELEMENT_SIZE = BUFFER_FIELD(3, 19, 2), // 2 << this; gfx9 always has 4 bytes
    BUFFER_INDEX_STRIDE = BUFFER_FIELD(3, 21, 2), // 8 << this
    BUFFER_ADD_TID = BUFFER_FIELD(3, 23, 1),
};

static inline uint32_t buffer_get(const uint32_t resource[4], enum buffer_field field) {
    return resource[field >> 16] >> (field >> 8 & 0xff) & UINT32_MAX >> (32 - (field & 0xff));
}

// The field must still be zero.
static inline void buffer_set(uint32_t resource[4], enum buffer_field field, uint32_t value) {
    resource[field >> 16] |= value << (field >> 8 & 0xff);
}

static inline uint64_t buffer_base(const uint32_t resource[4]) {
    return (uint64_t)buffer_get(resource, BUFFER_BASE_HIGH) << 32 | buffer_get(resource, BUFFER_BASE_LOW);
}

#endif
