// Groups the instructions that the search found into basic blocks.
#include "sim/flow/nodes.h"

static int compare_edges(const void *left, const void *right) {
    const struct flow_edge *a = left, *b = right;
    return a->from != b->from ? compare_numbers(a->from, b->from) : compare_numbers(a->to, b->to);
}

static int compare_with_number(const void *block, const void *number) {
    return compare_numbers(((const struct flow_block *)block)->first, *(const uint32_t *)number);
}

static uint32_t block_starting_at(const struct flow_graph *graph, uint32_t number) {
    return (uint32_t)lower_bound(graph->blocks, graph->block_count, sizeof *graph->blocks, &number,
                                 compare_with_number);
}

static bool cut_into_blocks(struct flow_graph *graph) {
    const struct flow_node *nodes = graph->nodes.items;
    size_t count = 1;
    for (size_t number = 1; number < graph->nodes.count; number++)
        count += nodes[number].starts_block;
    graph->blocks = calloc(count, sizeof *graph->blocks);
    if (!graph->blocks)
        return false;
    graph->block_count = (uint32_t)count;
    struct flow_block *block = graph->blocks;
    for (uint32_t number = 0; number < graph->nodes.count; number++) {
        if (number && nodes[number].starts_block)
            (++block)->first = number;
        block->end = number + 1;
        block->may_end_wave = nodes[number].may_end_wave;
    }
    return true;
}

bool flow_form_blocks(struct flow_graph *graph, struct flow_edge *edges, size_t edge_count) {
    if (!cut_into_blocks(graph))
        return false;
    uint32_t *next = graph->successors = calloc(edge_count + graph->block_count, sizeof *next);
    if (!next)
        return false;
    if (edge_count)
        qsort(edges, edge_count, sizeof *edges, compare_edges);
    size_t edge = 0;
    for (uint32_t index = 0; index < graph->block_count; index++) {
        struct flow_block *block = &graph->blocks[index];
        block->pc = graph->nodes.items[block->first].pc;
        block->successors = next;
        for (; edge < edge_count && edges[edge].from < block->end; edge++)
            if (!edge || compare_edges(&edges[edge - 1], &edges[edge]))
                *next++ = block_starting_at(graph, edges[edge].to);
        // The search had passed here before it found the branch that cuts the block short.
        if (next == block->successors && !graph->nodes.items[block->end - 1].transfers_control)
            *next++ = index + 1;
        block->successor_count = (uint32_t)(next - block->successors);
    }
    return true;
}

void flow_release(struct flow_graph *graph) {
    free(graph->blocks);
    free(graph->successors);
    free(graph->nodes.items);
    free(graph->decoded.items);
    snapshot_release(&graph->snapshot);
}
