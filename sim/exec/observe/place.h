// Pieces of a finding's message that name a place in code or memory.
#ifndef SIM_EXEC_OBSERVE_PLACE_H
#define SIM_EXEC_OBSERVE_PLACE_H

#include "sim/exec/dispatch.h"

struct mention {
    char text[180];
};

// Gives text such as "sum+0x40 (sum.cl:12)" for a guest address.
struct mention mention_place(const struct dispatch *dispatch, uint64_t pc);
// Gives only "sum.cl:12", or "sum+0x40" if the line is not known. It is for a message with several places.
struct mention mention_line(const struct dispatch *dispatch, uint64_t pc);

// Gives text such as "byte 4 of buffer 'x'".
struct mention mention_byte(const struct region *region, uint64_t address);

#endif
