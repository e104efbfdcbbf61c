// Random bits in the shape of an instruction. A good part of them decode.
#ifndef TESTS_DECODER_RANDOM_INSTRUCTION_H
#define TESTS_DECODER_RANDOM_INSTRUCTION_H

#include "decoder/decoder.h"

#include <stdlib.h>

// Most fields must be zero for some operation, so some cases have few bits set.
static inline uint32_t random_word(unsigned short seed[3], unsigned sparseness) {
    uint32_t word = (uint32_t)jrand48(seed);
    while (sparseness--)
        word &= (uint32_t)jrand48(seed);
    return word;
}

static inline void random_instruction(const struct isa_set *set, unsigned short seed[3], uint32_t *words) {
    unsigned sparseness = (unsigned)nrand48(seed) % 3;
    for (size_t i = 0; i < MAX_INSTRUCTION_DWORDS; i++)
        words[i] = random_word(seed, sparseness);
    const struct isa_layout *layout = isa_layout(set, (enum isa_format)(nrand48(seed) % FORMAT_COUNT));
    if (!layout)
        return;
    isa_bits_set(&layout->fields[FIELD_OPCODE], words, random_word(seed, 0));
    for (size_t i = 0; i < MAX_INSTRUCTION_DWORDS; i++)
        words[i] = (words[i] & ~layout->prefix_mask[i]) | layout->prefix[i];
}

#endif
