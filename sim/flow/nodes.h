// What the parts that build a graph share.
#ifndef SIM_FLOW_NODES_H
#define SIM_FLOW_NODES_H

#include "sim/flow/graph.h"

// How often an analysis may look at an instruction, on average. Loops make it do so several times.
enum { WORK_PER_INSTRUCTION = 32 };

// An index state is 0, or INDEX_ON with M0's four bits that say which operands may get the index.
enum { INDEX_OPERANDS = 0xf, INDEX_ON = 0x10 };

struct flow_node {
    uint64_t pc;
    uint8_t index_state;
    bool starts_block;
    bool transfers_control; // so its successors are in the list of edges
    bool may_end_wave;
};

// By the numbers of instructions.
struct flow_edge {
    uint32_t from, to;
};

// instructions.c: decodes the next node, and adds its bytes to the snapshot. Returns false if the graph
// cannot have that instruction.
bool flow_add_node(struct flow_graph *graph, uint64_t pc, uint8_t index_state);

// blocks.c: cuts the nodes into blocks, and reorders the edges. Returns false if memory runs out.
bool flow_form_blocks(struct flow_graph *graph, struct flow_edge *edges, size_t edge_count);

#endif
