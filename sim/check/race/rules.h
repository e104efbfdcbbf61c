// Decides which rule a race in global memory breaks. A race is an error if a write can change the outcome and
// correct code with relaxed atomics would have compiled differently. Otherwise it is a warning.
#ifndef SIM_CHECK_RACE_RULES_H
#define SIM_CHECK_RACE_RULES_H

#include "sim/check/race/history.h"
#include "sim/exec/observe/rule.h"

// What the code after a load does with the value.
enum load_purpose {
    PURPOSE_UNKNOWN, // not worked out yet
    PURPOSE_TEST,    // it is only compared, like a flag or the expected value of a compare-and-swap
    PURPOSE_UPDATE,  // the store in question writes something that was calculated from it
    PURPOSE_OTHER,
};

// Finding a purpose decodes instructions, which is too slow to repeat each time that an access races.
struct purpose_cache {
    struct known_purpose {
        uint32_t load_pc, store_pc;
        enum load_purpose purpose;
    } entries[64];
};

static inline bool is_compare_and_swap(const struct isa_access *access) {
    return access->kind == ACCESS_ATOMIC &&
           (access->atomic == ATOMIC_CMPSWAP || access->atomic == ATOMIC_FCMPSWAP);
}

struct rule rule_of_global_race(const struct dispatch *dispatch, struct purpose_cache *cache,
                                const struct touch *own, const struct conflict *conflict);

#endif
