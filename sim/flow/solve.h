// Finds what may hold at the start of each block, over all paths.
#ifndef SIM_FLOW_SOLVE_H
#define SIM_FLOW_SOLVE_H

#include "sim/flow/graph.h"

// Something that holds on at least one path, such as that a load is in flight. Only the analysis knows what
// the numbers mean. Facts with one key are merged into their worst case.
struct flow_fact {
    uint64_t key;
    uint32_t age;            // the lowest is kept
    uint64_t certainties[2]; // the bits that all have are kept
};

// It starts as zeros, and its owner frees `list.items`.
struct flow_facts {
    LIST(struct flow_fact) list;
    bool has_changed; // set when a fact is added or gets worse
};

// Returns false if memory runs out.
bool add_flow_fact(struct flow_facts *facts, struct flow_fact fact);

struct flow_analysis {
    // Turns the facts before a block into those after it. Returning false ends the analysis.
    bool (*follow_block)(void *context, const struct flow_block *block, struct flow_facts *facts);
    // May be NULL. Adds to a fact what follows from going on to `next` from the last block that was followed.
    // Returns false if the fact cannot hold there.
    bool (*follow_edge)(void *context, const struct flow_block *next, struct flow_fact *fact);
    void *context;
};

// Follows each block, starting with no facts, and again whenever the facts before it have changed. Returns
// false if follow_block did, or if work or memory runs out.
bool flow_solve(struct flow_graph *graph, const struct flow_analysis *analysis);

#endif
