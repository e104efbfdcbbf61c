#include "isa/descriptor.h"

static const struct {
    uint16_t first_bit, width;
} fields[] = {
#define X(name, first_bit, width) {first_bit, width},
    DESCRIPTOR_FIELDS(X)
#undef X
};

uint64_t descriptor_get(const struct descriptor *descriptor, enum descriptor_field field) {
    uint64_t value = 0;
    for (unsigned i = 0; i < fields[field].width; i++) {
        unsigned bit = fields[field].first_bit + i;
        value |= (uint64_t)(descriptor->bytes[bit / 8] >> bit % 8 & 1) << i;
    }
    return value;
}

void descriptor_set(struct descriptor *descriptor, enum descriptor_field field, uint64_t value) {
    for (unsigned i = 0; i < fields[field].width; i++) {
        unsigned bit = fields[field].first_bit + i;
        uint8_t *byte = &descriptor->bytes[bit / 8];
        *byte = (uint8_t)((*byte & ~(1U << bit % 8)) | (value >> i & 1) << bit % 8);
    }
}

unsigned descriptor_user_sgprs(enum descriptor_field field) {
    switch (field) {
    case DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_BUFFER: return 4;
    case DESCRIPTOR_ENABLE_DISPATCH_PTR:
    case DESCRIPTOR_ENABLE_QUEUE_PTR:
    case DESCRIPTOR_ENABLE_KERNARG_SEGMENT_PTR:
    case DESCRIPTOR_ENABLE_DISPATCH_ID:
    case DESCRIPTOR_ENABLE_FLAT_SCRATCH_INIT: return 2;
    case DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_SIZE:
    case DESCRIPTOR_KERNARG_PRELOAD_LENGTH: return 1;
    default: return 0;
    }
}
