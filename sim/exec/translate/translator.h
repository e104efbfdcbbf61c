// The state of translating one block, and the functions that add ops to it.
#ifndef SIM_EXEC_TRANSLATE_TRANSLATOR_H
#define SIM_EXEC_TRANSLATE_TRANSLATOR_H

#include "sim/exec/ops/semantics.h"
#include "sim/exec/translate/translate.h"

struct translator {
    struct worker *worker;
    const struct dispatch *dispatch;
    struct code_cache *cache; // that gets the block
    uint32_t mode;
    unsigned length;  // for an observed wave: 1 for a single step, or that of a batch; otherwise 0
    bool is_finished; // the last op never goes on to another
    bool is_out_of_memory;
    enum rounding rounding; // the host's, after the last op

    // The instruction that is being translated.
    const struct instruction *instruction;
    const struct isa_operation *operation;
    uint64_t pc;
    unsigned step;
    unsigned temporary_rows, temporary_scalars; // in use

    struct instruction unified; // what `instruction` points to: see unified_file.h

    size_t op_count;
    size_t ops_to_stop; // up to and with the first that stops the wave, or 0
    struct op ops[MAX_BLOCK_OPS];
};

static inline const struct operand *operand_in(const struct translator *translator, enum operand_role role) {
    return &translator->instruction->operands[role];
}

static inline uint32_t modifier(const struct translator *translator, enum modifier which) {
    return (uint32_t)translator->instruction->modifiers[which];
}

// liveness.c

// Whether nothing can read the lane mask that the current instruction writes to this slot.
bool mask_is_unused(const struct translator *translator, unsigned slot);

// simplify.c

void simplify_last_op(struct translator *translator);

// emit.c

// Adds a blank op.
struct op *emit(struct translator *translator, const struct op_info *info);
// The same for an opcode or micro-op, which must have a handler.
struct op *emit_operation(struct translator *translator, unsigned operation);
const struct semantics *semantics_of(const struct translator *translator, unsigned operation);

// Adds an op that fills all lanes of `dst`. The handler takes the sources in this order, even if the opcode's
// are reversed.
struct op *emit_into(struct translator *translator, unsigned dst, unsigned operation, struct source a,
                     struct source b, struct source c);
// The same into a new temporary row, or scalar.
struct source emit_row(struct translator *translator, unsigned operation, struct source a, struct source b);
struct source emit_scalar(struct translator *translator, unsigned operation, struct source a,
                          struct source b);
// Writes the lanes in EXEC: `width` bits of `value` from bit `shift`, and `rest` around them.
void emit_insert(struct translator *translator, unsigned dst, struct source value, unsigned shift,
                 unsigned width, struct source rest);

// Sets the host's rounding mode. Each instruction leaves it at nearest even.
void emit_rounding(struct translator *translator, enum rounding rounding);

// Temporaries last until the next instruction. A scalar one has room for 64 bits.
unsigned temporary_rows(struct translator *translator, unsigned count);
unsigned temporary_scalar(struct translator *translator);

// A copy that lasts as long as the block, or NULL without memory; the block is then given up.
const void *keep(struct translator *translator, const void *bytes, size_t size);

// An operand as a source. An absent one is zero.
struct source source_of(struct translator *translator, const struct operand *operand);
// The slot of an operand that is written.
unsigned destination_of(const struct operand *operand);

// These end the block with a finding.
__attribute__((format(printf, 4, 5))) void emit_stop(struct translator *translator, gcnsim_status status,
                                                     struct rule rule, const char *format, ...);
void emit_unsupported(struct translator *translator, const char *why);
void emit_note_if_approximate(struct translator *translator, const struct semantics *semantics);

// One for each family of instructions. `semantics` is NULL where the table itself says what to do.
void translate_scalar(struct translator *translator, const struct semantics *semantics);
void translate_vector(struct translator *translator, const struct semantics *semantics);
void translate_interpolation(struct translator *translator, const struct semantics *semantics);
void translate_memory(struct translator *translator);
void translate_image(struct translator *translator);
void translate_lane_exchange(struct translator *translator, const struct semantics *semantics);

#endif
