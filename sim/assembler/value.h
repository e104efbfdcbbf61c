// Arithmetic on values. It is deferred while a symbol is not defined yet.
#ifndef SIM_ASSEMBLER_VALUE_H
#define SIM_ASSEMBLER_VALUE_H

#include "sim/assembler/assembler.h"

enum value_operator {
    VALUE_ADD,
    VALUE_SUBTRACT,
    VALUE_MULTIPLY,
    VALUE_DIVIDE,
    VALUE_REMAINDER,
    VALUE_SHIFT_LEFT,
    VALUE_SHIFT_RIGHT,
    VALUE_AND,
    VALUE_OR,
    VALUE_OR_NOT,
    VALUE_XOR,
    VALUE_EQUAL,
    VALUE_UNEQUAL,
    VALUE_LESS,
    VALUE_LESS_OR_EQUAL,
    VALUE_GREATER,
    VALUE_GREATER_OR_EQUAL,
    VALUE_BOTH,
    VALUE_EITHER,
    VALUE_MAX,
    VALUE_ALIGN,
    VALUE_RELOCATE,    // of an address, and the type of relocation that it is to get
    VALUE_TOTAL_VGPRS, // of AGPRs and VGPRs
    VALUE_EXTRA_SGPRS, // of whether VCC is used, and a bit each for FLAT_SCRATCH and XNACK_MASK
};

static inline struct value number_value(int64_t number) {
    return (struct value){.number = number};
}

static inline bool is_number(struct value value) {
    return !value.pending && !value.section;
}

bool value_of_symbol(struct assembler *assembler, const char *at, struct symbol *symbol, struct value *value);

// The result replaces `left`.
bool combine(struct assembler *assembler, const char *at, enum value_operator operation, struct value *left,
             struct value right);

// These report a symbol that is still undefined. resolve_number also reports a value that is an address.
bool resolve(struct assembler *assembler, struct value *value);
bool resolve_number(struct assembler *assembler, const char *at, struct value *value);

#endif
