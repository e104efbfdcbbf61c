// Recognises polling. Within a workgroup an atomic load compiles to a plain load, so only the loop around it
// shows what it is.
#ifndef SIM_CHECK_RACE_POLLING_H
#define SIM_CHECK_RACE_POLLING_H

#include "sim/exec/dispatch.h"

// Whether the load is the one memory access of a short loop that keeps its address, or is the same
// access just before such a loop. If so, `cache_operations` gets a bit for each kind that the loop has,
// unless it is NULL.
bool is_polling_load(const struct dispatch *dispatch, uint64_t pc, unsigned *cache_operations);

// Whether the load's value goes, without being compared, into a store to the same address just after it. Such
// a load waits for nothing, and can lose an update even if it is atomic or volatile.
bool is_load_of_update(const struct dispatch *dispatch, uint64_t pc);

#endif
