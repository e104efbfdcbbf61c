// Finds what may hold at the start of each block, over all paths.
#ifndef SIM_FLOW_SOLVE_H
#define SIM_FLOW_SOLVE_H

#include "sim/flow/graph.h"

// Something that holds on at least one path, such as that a load is in flight. Only the analysis knows what
// the numbers mean. Where paths meet, the lowest age of each key is kept, so that must be the worst case.
struct flow_fact {
    uint64_t key;
    uint32_t age;
};

// It starts as zeros, and its owner frees `list.items`.
struct flow_facts {
    LIST(struct flow_fact) list;
    bool has_changed; // set when a fact is added or gets younger
};

// Returns false if memory runs out.
bool add_flow_fact(struct flow_facts *facts, struct flow_fact fact);

// Turns the facts before a block into those after it. Returning false ends the analysis.
typedef bool block_follower(void *context, const struct flow_block *block, struct flow_facts *facts);

// Follows each block, starting with no facts, and again whenever the facts before it have changed. Returns
// false if `follow` did, or if work or memory runs out.
bool flow_solve(struct flow_graph *graph, block_follower *follow, void *context);

#endif
