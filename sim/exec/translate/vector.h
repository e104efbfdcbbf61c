// Translating a vector ALU instruction: sources are brought to plain 32-bit or 64-bit values, the operation's
// handler works on those, and its result is brought to the destination's form.
#ifndef SIM_EXEC_TRANSLATE_VECTOR_H
#define SIM_EXEC_TRANSLATE_VECTOR_H

#include "sim/effects/parts.h"
#include "sim/exec/translate/translator.h"

struct vector_instruction {
    struct translator *translator;
    unsigned flags;                     // enum semantics_flag
    struct source sources[MAX_SOURCES]; // as the registers hold them, but after DPP
    struct source mask_source;
    unsigned lanes; // the slot of the mask of lanes to write
};

static inline unsigned flush_operation(enum isa_type type) {
    return type == TYPE_F16 ? MICRO_FLUSH_F16 : type == TYPE_F32 ? MICRO_FLUSH_F32 : MICRO_FLUSH_F64;
}

// The rounding mode of an approximate sum: toward the side that the user chose, or else `usual`.
static inline enum rounding rounding_to_side(const struct translator *translator, enum rounding usual) {
    gcnsim_approximation side = translator->dispatch->approximation;
    return side == GCNSIM_APPROXIMATE_LOW ? ROUND_DOWN : side == GCNSIM_APPROXIMATE_HIGH ? ROUND_UP : usual;
}

// Whether a value of this type loses its denormals. `kept` is DENORMAL_INPUTS_KEPT or DENORMAL_OUTPUTS_KEPT.
bool flushes_denormals(const struct vector_instruction *vector, enum isa_type type, unsigned kept);

// vector_sources.c

// Sets the sources and the lanes to write. Returns false after emitting why it cannot.
bool fetch_sources(struct vector_instruction *vector);
// A source as the handler takes it. `element` counts only in a packed operation.
struct source prepare_source(struct vector_instruction *vector, unsigned index, unsigned element);

// vector_result.c

// Applies the output modifiers to a temporary in place, and leaves a 16-bit result in its low half.
void finish_value(struct vector_instruction *vector, unsigned slot, enum isa_type type);
// Makes the ops so far deliver the temporary to the destination.
void deliver_result(struct vector_instruction *vector, unsigned slot, enum isa_type type);

#endif
