// How a finding speaks of a second instruction.
#ifndef SIM_CHECK_MENTION_H
#define SIM_CHECK_MENTION_H

#include "sim/exec/worker.h"

struct mention {
    char text[160];
};

// Returns false if there is no instruction at the guest address.
bool decode_at(const struct dispatch *dispatch, uint64_t pc, struct instruction *instruction);

// As in "saxpy+0x90 (saxpy.cl:4)". Long names are cut.
struct mention mention_place(const struct dispatch *dispatch, uint64_t pc);

// By the name that the event's instruction has for it, where VGPRs and AGPRs share a file.
gcnsim_register_name mention_register(const struct instruction_event *event, gcnsim_register reg);

#endif
