// Pieces of a finding's message that name another instruction or a register.
#ifndef SIM_CHECK_MENTION_H
#define SIM_CHECK_MENTION_H

#include "sim/exec/observe/place.h"
#include "sim/exec/worker.h"

// Gives text such as "'ds_read_b32 v1, v0' at sum+0x40 (sum.cl:12)" for a guest address. Long parts are cut,
// so that the rest of the message still fits.
struct mention cite_instruction(const struct dispatch *dispatch, uint64_t pc);

// Names a register as the event's instruction does. This matters where VGPRs and AGPRs share a file.
gcnsim_register_name mention_register(const struct instruction_event *event, gcnsim_register reg);

#endif
