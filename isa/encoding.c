#include "isa/encoding.h"

#include "isa/registers.h"

#define OLD(format, ...) [ERA_OLD][FORMAT_##format] = {__VA_ARGS__},
#define NEW(format, ...) [ERA_NEW][FORMAT_##format] = {__VA_ARGS__},
#define BOTH(format, ...) OLD(format, __VA_ARGS__) NEW(format, __VA_ARGS__)
#define HEAD(name, targets, length) .encoding = ENCODING_##name, .group = GROUP_##targets, .dwords = (length)
#define PREFIX(mask, bits) .prefix_mask = {mask}, .prefix = {bits}
#define BITS(field, first, width, ...) .fields[field] = {.runs = {{first, width}}, __VA_ARGS__}
#define SPLIT(field, first, width, next, next_width) \
    .fields[field] = {.runs = {{first, width}, {next, next_width}}}
#define ONLY(targets) .group = GROUP_##targets

static const struct isa_layout layouts[ERA_COUNT][FORMAT_COUNT] = {
#include "isa/layouts.def"
};

const struct isa_layout *isa_layout(const struct isa_set *set, enum isa_format format) {
    const struct isa_layout *layout = &layouts[set->era][format];
    return layout->dwords && isa_in(set, layout->group) ? layout : NULL;
}

uint32_t isa_bits_get(const struct isa_bits *bits, const uint32_t words[MAX_INSTRUCTION_DWORDS]) {
    uint32_t value = 0;
    unsigned position = bits->shift;
    for (size_t i = 0; i < COUNT_OF(bits->runs) && bits->runs[i].width; i++) {
        unsigned first = bits->runs[i].first;
        value |= (words[first / 32] >> first % 32 & ((1U << bits->runs[i].width) - 1)) << position;
        position += bits->runs[i].width;
    }
    return value;
}

void isa_bits_set(const struct isa_bits *bits, uint32_t words[MAX_INSTRUCTION_DWORDS], uint32_t value) {
    value >>= bits->shift;
    for (size_t i = 0; i < COUNT_OF(bits->runs) && bits->runs[i].width; i++) {
        unsigned first = bits->runs[i].first;
        uint32_t mask = (1U << bits->runs[i].width) - 1;
        words[first / 32] = (words[first / 32] & ~(mask << first % 32)) | (value & mask) << first % 32;
        value >>= bits->runs[i].width;
    }
}
