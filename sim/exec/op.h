// The intermediate code. An instruction becomes a few ops: its modifiers and conversions are ops of their
// own, around one that does the operation on plain 32-bit or 64-bit values.
#ifndef SIM_EXEC_OP_H
#define SIM_EXEC_OP_H

#include "decoder/instruction.h"
#include "sim/effects/register_uses.h"
#include "sim/exec/observe/rule.h"
#include "sim/exec/op_info.h"
#include "sim/exec/wave.h"

#include <gcnsim/launch.h>
#include <stdatomic.h>

// An operand: either a row with a value for each lane, or one value for all lanes. The latter is a scalar
// register, or SLOT_ZERO with a constant ORed in.
struct source {
    uint64_t constant;
    uint32_t slot;
    bool is_row;
    bool is_narrow; // a 64-bit operation need not fetch its upper half
};

enum { FLAG_SOURCE = MAX_SOURCES }; // a lane mask, such as a carry-in

// Threads share ops, so only `target` and `region` change once a block is translated.
struct op {
    op_handler *run; // a copy of `info->run`, which saves the interpreter a load
    const struct op_info *info;
    uint16_t dst;
    uint16_t mask_dst; // where a lane mask result goes
    uint16_t lanes;    // the slot of the mask of lanes to write
    uint16_t step;     // its instruction's place in the block, from 1
    uint32_t immediate;
    bool replaces_scc, reads_scc; // apart from its sources; both are false unless it is of KIND_SCALAR
    union {
        const struct instruction *instruction;
        const struct access *access;
        const struct op_finding *finding;
        const int8_t *lane_map; // for each lane the one that it reads, or -1
        uint64_t target_pc;
    };
    struct source sources[MAX_SOURCES + 1];
    uint64_t pc;               // of its instruction
    struct fallback *fallback; // of an op that rests on an assumption
    union {
        struct block *_Atomic target;        // of a branch, once taken
        const struct region *_Atomic region; // that a memory op last used
    };
};

// The copy starts with no `target` or `region`, since another thread may be writing those.
static inline void copy_op(struct op *to, const struct op *from) {
    memcpy(to, from, offsetof(struct op, target));
    atomic_init(&to->target, NULL);
}

static inline void change_op(struct op *op, const struct op_info *info) {
    op->info = info;
    op->run = info->run;
}

static inline struct source constant(uint64_t value) {
    return (struct source){.constant = value, .slot = SLOT_ZERO};
}

static inline struct source in_slot(unsigned slot) {
    return (struct source){.slot = slot, .is_row = slot >= SCALAR_SLOT_COUNT};
}

// An op that writes the lanes in EXEC, discards its results and has zeros for sources.
static inline struct op blank_op(const struct op_info *info, uint64_t pc, unsigned step) {
    return (struct op){.run = info->run,
                       .info = info,
                       .dst = SLOT_DISCARD,
                       .mask_dst = SLOT_DISCARD,
                       .lanes = REG_EXEC,
                       .step = (uint16_t)step,
                       .sources = {constant(0), constant(0), constant(0), constant(0)},
                       .pc = pc};
}

// How many ops from this one on must stay together.
static inline size_t ops_in_unit(const struct op *op) {
    return op->info->shape & (CARRIES_ON | HAS_HOOKS) ? 2 : 1;
}

// The dword at `index` of a source of several.
static inline struct source dword_of(struct source source, unsigned index) {
    if (source.slot == SLOT_ZERO)
        return constant(index < 2 ? bit_field(source.constant, 32 * index, 32) : 0);
    return in_slot(source.slot + index * (source.is_row ? WAVE_LANES : 1));
}

// What observers need to know of an instruction that is translated on its own, for single-stepping.
struct stepped_instruction {
    struct plan *plan;   // NULL until it runs
    struct batch *batch; // the batch that starts here in run `batch_serial`, or NULL
    uint64_t batch_serial;
    struct batch *batch_room;
    uint16_t op_count;
    bool has_moving_registers;
    bool may_branch; // or change how the next instruction is translated
    struct instruction instruction;
    struct register_uses uses; // for indexed registers, those of the last execution
    char text[];
};

// How many of a block's first ops may rest on each kind of assumption; see jit/specialise.h.
struct assumptions {
    uint16_t all_lanes, affine;
};

// The faster form of a block that has run often. Calling `run` with `ops` has the effect of the block's ops.
struct hot_block {
    op_handler *run;
    struct op *ops;
    void (*code)(void); // where compiled code can jump in, or NULL if the ops are interpreted
};

// Instructions up to an unconditional branch. A conditional one leaves from the middle when taken.
struct block {
    uint64_t pc;
    uint64_t variant;                    // see translation_variant
    struct stepped_instruction *stepped; // NULL unless the block is for single-stepping
    const struct hot_block *_Atomic hot;
    atomic_uint runs_until_hot; // 0 if it is hot or never will be
    uint16_t op_count;
    bool is_shared;             // between threads
    struct assumptions allowed; // the lock of the shared code guards this and the next
    uint64_t last_candidacy;    // see hot.c; 0 if there was none
    struct op ops[];
};

// Optimising compilers turn this tail call into a jump. Without that, the length of a block bounds the stack.
static inline struct op *run_next(struct wave *wave, struct op *op) {
    return op[1].run(wave, op + 1);
}

static inline struct op *leave_with(struct wave *wave, struct op *op, enum wave_event event) {
    wave->event = event;
    return op;
}

static inline uint32_t read_scalar32(const struct wave *wave, const struct source *source) {
    return wave->registers[source->slot] | (uint32_t)source->constant;
}

static inline uint64_t read_scalar64(const struct wave *wave, const struct source *source) {
    return read_pair(wave, source->slot) | source->constant;
}

static inline uint32_t read_lane32(const struct wave *wave, const struct source *source, size_t lane) {
    return source->is_row ? wave->registers[source->slot + lane] : read_scalar32(wave, source);
}

static inline uint64_t read_lane64(const struct wave *wave, const struct source *source, size_t lane) {
    if (!source->is_row)
        return read_scalar64(wave, source);
    const uint32_t *low = &wave->registers[source->slot + lane];
    return (uint64_t)low[WAVE_LANES] << 32 | *low;
}

// The slot of a register operand's first dword.
static inline unsigned operand_slot(const struct operand *operand) {
    if (operand->kind == OPERAND_SCALAR)
        return operand->index;
    return (operand->kind == OPERAND_AGPR ? SLOT_FIRST_AGPR : SLOT_FIRST_VGPR) + operand->index * WAVE_LANES;
}

// Each of these ends the launch with a finding at the op's instruction. A handler returns their result.
__attribute__((cold, format(printf, 6, 7))) struct op *stop_wave(struct wave *wave, struct op *op,
                                                                 gcnsim_status status, struct rule rule,
                                                                 uint64_t lanes, const char *format, ...);
// `what` completes "gcnsim cannot execute ...".
__attribute__((cold)) struct op *stop_unsupported(struct wave *wave, struct op *op, const char *what);

#endif
