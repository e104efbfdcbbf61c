// Inline constants and literals: the bits that an operand of each type gets from them.
#ifndef ISA_CONSTANTS_H
#define ISA_CONSTANTS_H

#include "isa/operand.h"

bool isa_is_float(enum isa_type type);
bool isa_is_16_bit_integer(enum isa_type type);
bool isa_is_64_bit(enum isa_type type);

bool isa_is_inline_constant(const struct isa_target *target, unsigned code);

// The bits above 32 are zero unless the type is 64 bits wide.
uint64_t isa_inline_value(unsigned code, enum isa_type type);
uint64_t isa_literal_value(uint32_t literal, enum isa_type type);

// The operand code that gives exactly this value, or 0.
unsigned isa_inline_code(const struct isa_target *target, uint64_t value, enum isa_type type);

// The text of an inline float.
const char *isa_inline_float_name(unsigned code, enum isa_type type);

#endif
