// The opcodes of the intermediate code. An op's `info` says what it reads and writes, and holds its code for
// the interpreter and for the JIT.
#ifndef SIM_EXEC_OP_INFO_H
#define SIM_EXEC_OP_INFO_H

#include <stdint.h>

struct dispatch;
struct op;
struct wave;

// Runs the op, and then the rest of its block through `run_next`. Returns the op at which the wave left the
// block.
typedef struct op *op_handler(struct wave *wave, struct op *op);

enum op_kind {
    KIND_OPAQUE,      // it may read or write anything, and may leave the block
    KIND_LANEWISE,    // each lane's result comes from that lane's sources
    KIND_SCALAR,      // it reads scalar sources, and may read and write its destination and SCC
    KIND_SCALAR_LOAD, // it writes only its destination, but may fault
    KIND_ACCESS, // a vector load, store or atomic; it reads its sources, writes its result, and may fault
    KIND_GUARD,  // it writes only its scalar destination, or else takes its fallback
    KIND_BRANCH, // it leaves the block for `target_pc` if a condition holds
    KIND_JUMP,   // it always does
    KIND_HOOK,   // it may read anything and may leave the block, but writes no register
    KIND_END,    // it ends the wave
};

// What an op gives, and how. These are constants to each handler, so only the needed code is left.
enum shape {
    DWORD = 1 << 0,
    QWORD = 1 << 1,
    MASK = 1 << 2,
    // The result is a float, and the host's NaNs give way to those of `finish_with_nans`. How many sources
    // count:
    NAN_1 = 1 << 3,
    NAN_2 = 2 << 3,
    NAN_3 = 3 << 3,
    LONG = 1 << 5, // too long to unroll, and worth skipping for idle lanes
    // The operation is common, and often has scalars as its second or third source. Each such case gets its
    // own code.
    TAKES_SCALARS = 1 << 6,
    SUBTRACTS = 1 << 7,   // with NAN_2: a NaN in the second source changes its sign
    FUSES = 1 << 8,       // with NAN_3: zero times infinity makes a new NaN, even if the third source is one
    KEEPS_NANS = 1 << 9,  // a NaN in any source gives a NaN
    TAKES_FLAG = 1 << 10, // it reads the lane mask source
    // Its mask is not written, but is the flag of the next op. In the interpreter its handler runs both.
    CARRIES_ON = 1 << 11,
    WRITES_EXEC = 1 << 12, // a scalar op that also reads and writes EXEC
    HAS_HOOKS = 1 << 13,   // a scalar load that may skip the next op, which calls its hooks
};

struct op_info {
    op_handler *run;
    const struct stencil *stencil; // NULL if compiled code must call `run`
    // An opcode with several variants has only this, which picks one when the op is translated.
    const struct op_info *(*choose)(const struct dispatch *dispatch);
    // Shorter stencils of a scalar op, by whether its sources are all registers and whether SCC is
    // overwritten before anything can see it.
    const struct stencil *const (*short_forms)[2];
    uint8_t kind; // enum op_kind
    uint8_t source_count, source_dwords;
    uint16_t shape; // enum shape
};

static inline unsigned result_dwords(const struct op_info *info) {
    return info->shape & QWORD ? 2 : info->shape & DWORD ? 1 : 0;
}

#define UNUSED __attribute__((unused))

// Defines the opcode `name` as one of two others, by a condition on `dispatch`.
#define CHOICE(name, condition, if_true, if_false)                                \
    static const struct op_info *name##_choose(const struct dispatch *dispatch) { \
        return (condition) ? &(if_true) : &(if_false);                            \
    }                                                                             \
    static const struct op_info name = {.choose = name##_choose};

#endif
