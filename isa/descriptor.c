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
