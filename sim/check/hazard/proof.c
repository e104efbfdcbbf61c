// Proves that no path has a hazard. Each block is followed from an empty window. What is left in the window
// at its end is then followed along every path, until it has expired.
#include "sim/check/hazard/window.h"
#include "sim/flow/graph.h"

struct proof {
    const struct run *run;
    struct flow_graph *graph;
};

// Returns false if the instruction comes too soon, or if the proof has used up its work.
static bool follow(const struct proof *proof, struct wave_window *wave, uint32_t number) {
    const struct flow_instruction *next = flow_fetch(proof->graph, number);
    if (!next)
        return false;
    struct entry entry = describe_for_hazards(proof->run, &next->instruction, &next->uses);
    if (entry.as_second & wave->open_rules && worst_shortfall(proof->run, wave, &entry).rule)
        return false;
    if (proof->run->replays_clauses && !extend_clause(&wave->clause, &entry.facts))
        return false;
    advance_window(wave, &entry, next->pc);
    return true;
}

static uint64_t last_expiry(struct wave_window *wave) {
    uint64_t expiry = 0;
    drop_expired(wave);
    for (unsigned i = wave->oldest; i != wave->next; i++)
        expiry = max_u64(expiry, wave->ring[i % WINDOW].expiry);
    return expiry;
}

// What a block has left for the instructions after it.
struct remainder {
    uint64_t expiry; // of the last of its instructions to expire
    uint32_t clause; // the kind of its last clause, until that ends
};

static bool matters(struct remainder remainder, const struct wave_window *wave) {
    return wave->clock < remainder.expiry || remainder.clause;
}

// Only a branch has several successors. It ends a clause and takes a wait state, so this recurs at most
// WINDOW times.
static bool follow_successors(const struct proof *proof, struct wave_window *wave,
                              const struct flow_block *block, struct remainder remainder) {
    while (block->successor_count && matters(remainder, wave)) {
        for (uint32_t i = 1; i < block->successor_count; i++) {
            struct wave_window copy = *wave;
            const struct flow_block one_way = {.successors = &block->successors[i], .successor_count = 1};
            if (!follow_successors(proof, &copy, &one_way, remainder))
                return false;
        }
        block = &proof->graph->blocks[block->successors[0]];
        for (uint32_t number = block->first; number < block->end && matters(remainder, wave); number++) {
            if (!follow(proof, wave, number))
                return false;
            if (wave->clause.kind != remainder.clause)
                remainder.clause = 0;
        }
    }
    return true;
}

bool prove_wait_states(void *run, const struct dispatch *dispatch, struct flow_graph *graph) {
    (void)dispatch;
    const struct proof proof = {run, graph};
    struct wave_window wave;
    for (const struct flow_block *block = graph->blocks; block < graph->blocks + graph->block_count;
         block++) {
        memset(&wave, 0, offsetof(struct wave_window, ring));
        for (uint32_t number = block->first; number < block->end; number++)
            if (!follow(&proof, &wave, number))
                return false;
        if (!follow_successors(&proof, &wave, block,
                               (struct remainder){last_expiry(&wave), wave.clause.kind}))
            return false;
    }
    return true;
}
