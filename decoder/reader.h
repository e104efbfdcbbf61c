// The state of decoding one instruction, shared by the decoder's files.
#ifndef DECODER_READER_H
#define DECODER_READER_H

#include "decoder/instruction.h"
#include "isa/variant.h"

struct reader {
    struct isa_variant variant;
    uint32_t words[MAX_INSTRUCTION_DWORDS];
    uint32_t unclaimed[MAX_INSTRUCTION_DWORDS]; // `words` less the fields that have been given a meaning
    size_t available_dwords;
    int offset_code;  // SMEM's offset register, or -1
    const char *flaw; // why an instruction that can be printed cannot be run
    struct instruction *instruction;
};

// 0 if there is no such field.
static inline uint32_t read_field(const struct reader *reader, unsigned field) {
    const struct isa_bits *bits = isa_field_bits(&reader->variant, field);
    return bits ? isa_bits_get(bits, reader->words) : 0;
}

// These return NULL, or why the bytes are no instruction.
const char *read_literal(struct reader *reader);
const char *read_modifiers(struct reader *reader);
const char *read_operands(struct reader *reader);

#endif
