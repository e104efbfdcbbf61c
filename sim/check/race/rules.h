// Decides which rule a race in global memory breaks. A race is an error if a write can change the outcome and
// correct code with relaxed atomics would have compiled differently. Otherwise it is a warning.
#ifndef SIM_CHECK_RACE_RULES_H
#define SIM_CHECK_RACE_RULES_H

#include "sim/check/race/history.h"
#include "sim/exec/observe/rule.h"

// What the code after a load does with the value.
enum load_use {
    USE_COMPARISON = 1 << 0,
    USE_EQUALITY = 1 << 1, // such a comparison asks only whether it is equal
    USE_COMPARE_SWAP = 1 << 2,
    USE_MEMORY = 1 << 3,   // it goes into the address or the data of an access
    USE_UPDATE = 1 << 4,   // the store in question writes something that was calculated from it
    USE_HIDDEN = 1 << 5,   // it goes to the stack or to another function, where it is not followed
    USE_EXPECTED = 1 << 6, // the compare-and-swap expects it, so an old value only costs another try
};

#define NO_STORE UINT32_MAX

// Following code decodes instructions, which is too slow to repeat each time that an access races.
struct purpose_cache {
    struct known_uses {
        uint32_t load_pc, store_pc;
        unsigned uses;
        bool is_known;
    } entries[64];
    uint32_t written_back_store; // the last that write_back_follows accepted, or 0
};

static inline bool is_compare_and_swap(const struct isa_access *access) {
    return access->kind == ACCESS_ATOMIC &&
           (access->atomic == ATOMIC_CMPSWAP || access->atomic == ATOMIC_FCMPSWAP);
}

// These return a set of enum load_use. Addresses are from the code's base.
unsigned find_uses(const struct dispatch *dispatch, uint32_t load_pc, uint32_t store_pc);
unsigned uses_of_load(const struct dispatch *dispatch, struct purpose_cache *cache, uint32_t load_pc,
                      uint32_t store_pc);

// Whether the code after a store may write it back from L2.
bool write_back_follows(const struct dispatch *dispatch, struct purpose_cache *cache, uint32_t store_pc);

struct rule rule_of_global_race(const struct dispatch *dispatch, struct purpose_cache *cache,
                                const struct touch *own, const struct conflict *conflict);

#endif
