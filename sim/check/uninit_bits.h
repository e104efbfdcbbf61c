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
bool depends_on_lane_number(enum isa_opcode opcode);

// Whether it is undefined that all bits are zero.
static inline bool is_zero_undefined(struct bits bits) {
    return bits.undefined && !(bits.value & ~bits.undefined);
}

#endif
