// The list of checks. docs/architecture.md says how to add one.
#ifndef SIM_CHECK_CHECKS_H
#define SIM_CHECK_CHECKS_H

#include "sim/exec/observe/observer.h"

// Each row has the name that users write, the check's observer, and whether "all" turns it on. The stage
// check has no hooks, because the engine applies its rules.
#define FOR_EACH_CHECK(X)                   \
    X("waitcnt", waitcnt_check, true)       \
    X("hazard", hazard_check, true)         \
    X("uninit", uninit_check, true)         \
    X("race", race_check, true)             \
    X("barrier", barrier_check, true)       \
    X("bounds", bounds_check, true)         \
    X("atomic", atomic_check, true)         \
    X("descriptor", descriptor_check, true) \
    X("stage", stage_check, true)           \
    X("stream", stream_check, true)         \
    X("buffer-range", buffer_range_check, false)

#define X(name, symbol, is_default) extern const struct observer symbol;
FOR_EACH_CHECK(X)
#undef X

// Parts of checks that have observers of their own: one of race, and one of bounds that also serves uninit.
extern const struct observer lane_stores_check, neighbours_check;

#endif
