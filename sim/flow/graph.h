// The control-flow graph of the code that waves can reach from one entry. It has every path that a wave can
// take, and usually more: any branch may go either way, and a function may return to any of its calls.
#ifndef SIM_FLOW_GRAPH_H
#define SIM_FLOW_GRAPH_H

#include "sim/effects/register_uses.h"
#include "sim/flow/snapshot.h"

// All that a graph depends on, beside the bytes in its snapshot.
struct flow_source {
    const struct isa_target *target;
    const struct address_space *memory;
    uint64_t entry;
    uint64_t end_address; // a wave that gets here ends; or 0
    uint32_t mode;        // at the entry
    unsigned accum_offset;
};

// Its AGPRs are renamed as in unified_file.h. Where an index in M0 or the type of an image decides which
// registers it uses, `uses` has all that it might.
struct flow_instruction {
    uint64_t pc;
    bool is_indexed; // s_set_gpr_idx_on is in force
    struct instruction instruction;
    struct register_uses uses;
};

struct flow_block {
    uint64_t pc;
    uint32_t first, end;        // the numbers of its instructions, for flow_fetch
    const uint32_t *successors; // indices of blocks
    uint32_t successor_count;
    bool may_end_wave; // after its last instruction
};

struct flow_graph {
    struct flow_source source;
    struct flow_block *blocks; // the first is the entry, and the others are roughly in address order
    uint32_t block_count;
    uint32_t *successors; // of all blocks
    struct snapshot snapshot;
    uint64_t work_left;

    LIST(struct flow_node) nodes; // one for each instruction
    // Long code would take too much memory in decoded form, so only recent instructions are kept in it.
    LIST(struct flow_instruction) decoded;
};

enum flow_result {
    FLOW_BUILT,
    FLOW_TOO_LARGE,
    // A wave may go where the graph cannot follow, or memory ran out. That is so for function pointers,
    // computed jumps, fork and join, VSKIP, and code that is writable or cannot be decoded.
    FLOW_UNKNOWN,
};

// Gives up after `limit` instructions, not counting those before the first branch. Call flow_release whatever
// the result.
enum flow_result flow_build(struct flow_graph *graph, const struct flow_source *source, uint64_t limit);
void flow_release(struct flow_graph *graph);

// Allows an analysis an amount of work that is proportional to the size of the graph.
void flow_start_analysis(struct flow_graph *graph);

// Returns false if the analysis has used up its work.
static inline bool flow_spend(struct flow_graph *graph, uint64_t work) {
    graph->work_left = work < graph->work_left ? graph->work_left - work : 0;
    return graph->work_left;
}

// The result is valid until the next call. It is NULL if the analysis has used up its work.
const struct flow_instruction *flow_fetch(struct flow_graph *graph, uint32_t number);

#endif
