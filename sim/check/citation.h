// How a finding's message names another instruction than its own.
#ifndef SIM_CHECK_CITATION_H
#define SIM_CHECK_CITATION_H

#include "sim/exec/dispatch.h"

struct citation {
    char text[180];
};

// Such as: 'ds_read_b32 v1, v0' at sum+0x40 (sum.cl:12). Long parts are cut, to leave the message its end.
struct citation cite_instruction(const struct dispatch *dispatch, uint64_t pc);

#endif
