// Follows the addresses that jumps and calls take, through SGPRs and the VGPR lanes that SGPRs are spilled
// to.
#ifndef SIM_FLOW_ADDRESSES_H
#define SIM_FLOW_ADDRESSES_H

#include "isa/registers.h"
#include "sim/flow/graph.h"

// A bit for each scalar register.
struct scalar_set {
    uint64_t words[SCALAR_REGISTER_COUNT / 64];
};

struct known_value {
    uint16_t place; // a scalar register, SCC, or a lane of a VGPR
    uint16_t kind;  // enum value_kind
    uint32_t number;
};

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_AT_ENTRY, // what scalar register `number` held when the function was called
};

enum { MAX_KNOWN_VALUES = 160 }; // any more are forgotten

// What is certain at one point of a function, on every path. A copy needs only known_values_size bytes.
struct known_values {
    struct scalar_set preserved; // these hold their values from the function's entry
    unsigned count;
    struct known_value values[MAX_KNOWN_VALUES];
};

static inline size_t known_values_size(const struct known_values *known) {
    return offsetof(struct known_values, values) + known->count * sizeof *known->values;
}

// Applies an instruction's effect. Returns false if memory runs out.
bool follow_values(struct known_values *known, const struct flow_instruction *decoded,
                   struct flow_graph *graph);

// Keeps only what `other` knows too. Returns whether anything was lost.
bool keep_common_values(struct known_values *known, const struct known_values *other);

// Returns false unless the operand is a pair of SGPRs with a known address.
bool holds_address(const struct known_values *known, const struct operand *operand, uint64_t *address);
// Whether the operand holds what the pair of SGPRs at `link` held at the function's entry.
bool holds_entry_pair(const struct known_values *known, const struct operand *operand, unsigned link);

// Applies the effect of a call. Lanes are kept, since the calling convention makes a function restore the
// VGPRs that its callers spill to.
void follow_call(struct known_values *known, struct scalar_set preserved);

#endif
