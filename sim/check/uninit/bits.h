// Which bits of an operation's result depend on undefined bits of its sources.
#ifndef SIM_CHECK_UNINIT_BITS_H
#define SIM_CHECK_UNINIT_BITS_H

#include "decoder/instruction.h"

struct bits {
    uint64_t value, undefined;
};

// Sources that are absent are defined zeros, and a carry-in or condition is the third.
struct calculation {
    const struct instruction *instruction;
    unsigned width; // of the result, or of what is compared
    unsigned lane;
    struct bits sources[3];
};

struct verdict {
    uint64_t undefined;
    bool is_flag_undefined; // SCC, or the lane's bit of a mask
    bool is_copy;           // the undefined bits have only been moved, as padding may be
};

struct verdict judge_calculation(const struct calculation *calculation);
// The bits of each source whose values can change the verdict on a vector instruction.
void find_consulted_bits(const struct calculation *calculation, uint64_t consulted[3]);

// The values of a source in each lane: `shift` and `mask` pick them from one row, or two. NULL keeps the
// value.
struct lane_values {
    const uint32_t *low, *high;
    unsigned shift;
    uint64_t mask;
};

struct lane_verdicts {
    uint64_t undefined[64]; // for each lane
    uint64_t any_undefined; // all of those together
    uint64_t flags;         // the lanes whose flag is undefined
};

// Sums, products and comparisons, whose verdict may differ with each value.
bool is_integer_arithmetic(const struct instruction *instruction);
// Judges such an instruction for lanes that have the same undefined bits.
void judge_lanes(const struct calculation *calculation, const struct lane_values values[3], uint64_t lanes,
                 struct lane_verdicts *verdicts);

bool depends_on_lane_number(enum isa_opcode opcode);

// Whether it is undefined that all bits are zero.
static inline bool is_zero_undefined(struct bits bits) {
    return bits.undefined && !(bits.value & ~bits.undefined);
}

#endif
