// One question about the inputs of an instruction, while it is being answered.
#ifndef SIM_DATAFLOW_QUERY_H
#define SIM_DATAFLOW_QUERY_H

#include "sim/effects/lanes.h"
#include "sim/effects/parts.h"
#include "sim/effects/register_uses.h"

#include <gcnsim/dataflow.h>

struct query {
    const gcnsim_execution *execution;
    const struct isa_target *target;
    const struct isa_operation *operation;
    struct instruction instruction; // with M0's index applied
    struct register_uses uses;
    uint64_t exec;
    gcnsim_place output;
    // For a register: the role in which it is written, and which dword of that operand it is.
    unsigned role, dword;
    gcnsim_inputs *inputs;
};

// The count is 0 for an operand that is absent or a constant.
gcnsim_register source_register(const struct query *query, unsigned role);

// The low dword of an operand, which may be a constant or a register.
uint32_t source_value(const struct query *query, enum operand_role role, unsigned lane);
uint32_t register_value(const struct query *query, gcnsim_register reg, unsigned dword, unsigned lane);

void add_dword(struct query *query, gcnsim_register reg, unsigned dword, unsigned lane,
               gcnsim_input_role role);
void add_operand(struct query *query, unsigned operand_role, unsigned lane, gcnsim_input_role role);
void add_access(struct query *query, const gcnsim_access *access, gcnsim_input_role role);
void add_lane_reads(struct query *query, unsigned lane, gcnsim_input_role role);

// Adds the half of EXEC that holds the lane's bit, as a condition.
void add_exec(struct query *query, unsigned lane);

static inline bool is_lane_on(const struct query *query, unsigned lane) {
    return query->exec >> lane & 1;
}

// These return whether the instruction wrote the output.
bool find_alu_inputs(struct query *query);
bool find_loaded_inputs(struct query *query);
bool find_stored_inputs(struct query *query);

#endif
