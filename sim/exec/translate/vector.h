// Translating a vector ALU instruction: sources are brought to plain 32-bit or 64-bit values, the operation's
// handler works on those, and its result is brought to the destination's form.
#ifndef SIM_EXEC_TRANSLATE_VECTOR_H
#define SIM_EXEC_TRANSLATE_VECTOR_H

#include "sim/exec/translate/translator.h"

enum { SDWA_WORD_0 = 4, SDWA_DWORD = 6 };
enum { SDWA_PAD, SDWA_SIGN_EXTEND, SDWA_PRESERVE };

struct vector_instruction {
    struct translator *translator;
    unsigned flags;                     // enum semantics_flag
    struct source sources[MAX_SOURCES]; // as the registers hold them, but after DPP
    struct source mask_source;
    unsigned lanes; // the slot of the mask of lanes to write
};

// A run of bits in a dword.
struct part {
    unsigned shift, width;
};

static inline struct part sdwa_part(uint32_t select) {
    if (select < SDWA_WORD_0)
        return (struct part){8 * select, 8};
    return select < SDWA_DWORD ? (struct part){16 * (select - SDWA_WORD_0), 16} : (struct part){0, 32};
}

static inline bool is_float(enum isa_type type) {
    return type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64;
}

static inline bool is_16_bit(enum isa_type type) {
    return type == TYPE_U16 || type == TYPE_I16 || type == TYPE_F16 || type == TYPE_BF16;
}

static inline bool is_64_bit(enum isa_type type) {
    return type == TYPE_U64 || type == TYPE_I64 || type == TYPE_F64;
}

// The type of a packed operand's elements; any other type is its own.
static inline enum isa_type element_type(enum isa_type type) {
    switch (type) {
    case TYPE_V2U16: return TYPE_U16;
    case TYPE_V2I16: return TYPE_I16;
    case TYPE_V2F16: return TYPE_F16;
    case TYPE_V2BF16: return TYPE_BF16;
    case TYPE_V2F32: return TYPE_F32;
    default: return type;
    }
}

static inline unsigned flush_operation(enum isa_type type) {
    return type == TYPE_F16 ? MICRO_FLUSH_F16 : type == TYPE_F32 ? MICRO_FLUSH_F32 : MICRO_FLUSH_F64;
}

// Whether a value of this type loses its denormals. `kept` is DENORMAL_INPUTS_KEPT or DENORMAL_OUTPUTS_KEPT.
bool flushes_denormals(const struct vector_instruction *vector, enum isa_type type, unsigned kept);

// vector_sources.c

// Sets the sources and the lanes to write. Returns false after emitting why it cannot.
bool fetch_sources(struct vector_instruction *vector);
// A source as the handler takes it. `element` counts only in a packed operation.
struct source prepare_source(struct vector_instruction *vector, unsigned index, unsigned element);

// vector_result.c

// Where a 16-bit result goes, outside SDWA. `flags` are those of the operation's semantics.
struct part half_written(const struct isa_target *target, const struct instruction *instruction,
                         unsigned flags, bool *keeps_rest);
// Applies the output modifiers to a temporary in place, and leaves a 16-bit result in its low half.
void finish_value(struct vector_instruction *vector, unsigned slot, enum isa_type type);
// Makes the ops so far deliver the temporary to the destination.
void deliver_result(struct vector_instruction *vector, unsigned slot, enum isa_type type);

#endif
