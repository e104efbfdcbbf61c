// A vector loop runs several lanewise ops on a few host vectors of lanes, and then on the next. Results
// stay in host registers from op to op, and only a row's last value is stored. Passes with no active lane are
// skipped.
//
// Hosts make NaNs in different ways. So if a pass makes one, the interpreter runs the ops again for its lanes
// and the rest. Until that is ruled out, the pass stores into no row that it has loaded.
#ifndef SIM_EXEC_JIT_VECTOR_LOOP_H
#define SIM_EXEC_JIT_VECTOR_LOOP_H

#include "sim/exec/jit/compiler.h"
#include "sim/exec/jit/slot_set.h"

enum { MAX_LOOP_OPS = 64 };

// A result of an op in the loop.
struct value {
    size_t
        last_reader; // the index of that op, or MAX_LOOP_OPS if the value is stored only after the NaN test
    unsigned slot;   // of the row or the lane mask that it ends in, or SLOT_DISCARD
    bool needs_nan_test;
    bool is_half_of_f64;
};

struct loop_op {
    const struct op *op;
    struct value *operands[OPERAND_REGISTER_COUNT]; // NULL for one that is loaded
    struct value results[MAX_OP_RESULTS];
};

// A row or a lane mask that the loop has written.
struct written_slot {
    unsigned slot, step;
    struct value *value;
};

struct vector_loop {
    size_t op_count, written_count;
    unsigned lanes; // the slot of the mask of lanes to write, or SLOT_ZERO while any will do
    struct scalar_uses uses;
    bool may_make_nans;
    bool is_loaded[ROW_COUNT];
    struct written_slot written[MAX_REGISTERS];
    struct loop_op ops[MAX_LOOP_OPS];
};

// Whether the op reads an operand register, and from which source.
bool find_operand(const struct op *op, enum operand_register where, struct source *source);

// These take the op with the rest of its unit.
bool may_be_in_loop(const struct op *op);
bool loop_has_room(const struct vector_loop *loop, const struct glue *glue, const struct op *op);
void add_to_loop(struct vector_loop *loop, const struct op *op);

void clear_loop(struct vector_loop *loop);
// Ends the loop before an op of instruction `step`, which may still need that instruction's temporaries.
void close_loop(struct vector_loop *loop, unsigned step);

// loop_code.c

void paste_loop(struct compiler *compiler, const struct vector_loop *loop);

#endif
