#include "sim/flow/solve.h"

#include "sim/flow/worklist.h"

// Comparing this many pairs of facts costs about as much as following an instruction.
enum { PAIRS_PER_WORK = 256 };

bool add_flow_fact(struct flow_facts *facts, struct flow_fact fact) {
    for (size_t i = 0; i < facts->list.count; i++) {
        struct flow_fact *known = &facts->list.items[i];
        if (known->key != fact.key)
            continue;
        if (fact.age < known->age) {
            known->age = fact.age;
            facts->has_changed = true;
        }
        return true;
    }
    facts->has_changed = true;
    return LIST_ADD(facts->list, fact);
}

static bool merge(struct flow_graph *graph, struct flow_facts *into, const struct flow_facts *facts) {
    for (size_t i = 0; i < facts->list.count; i++)
        if (!add_flow_fact(into, facts->list.items[i]))
            return false;
    return flow_spend(graph, 1 + facts->list.count * into->list.count / PAIRS_PER_WORK);
}

struct solver {
    struct flow_graph *graph;
    struct flow_facts *before; // for each block; it is in the worklist while they have changed
    struct flow_facts current;
    struct worklist pending;
};

static bool pass_on(struct solver *solver, const struct flow_block *block) {
    for (uint32_t i = 0; i < block->successor_count; i++) {
        struct flow_facts *next = &solver->before[block->successors[i]];
        bool is_pending = next->has_changed;
        if (!merge(solver->graph, next, &solver->current) ||
            (next->has_changed && !is_pending && !worklist_add(&solver->pending, block->successors[i], next)))
            return false;
    }
    return true;
}

static bool solve(struct solver *solver, block_follower *follow, void *context) {
    for (uint32_t index = 0; index < solver->graph->block_count; index++) {
        solver->before[index].has_changed = true;
        if (!worklist_add(&solver->pending, index, &solver->before[index]))
            return false;
    }
    for (struct flow_facts *before; (before = worklist_take(&solver->pending));) {
        const struct flow_block *block = &solver->graph->blocks[before - solver->before];
        before->has_changed = false;
        solver->current.list.count = 0;
        if (!merge(solver->graph, &solver->current, before) || !follow(context, block, &solver->current) ||
            !pass_on(solver, block))
            return false;
    }
    return true;
}

bool flow_solve(struct flow_graph *graph, block_follower *follow, void *context) {
    struct solver solver = {.graph = graph, .before = calloc(graph->block_count, sizeof *solver.before)};
    if (!solver.before)
        return false;
    bool is_solved = solve(&solver, follow, context);
    for (uint32_t index = 0; index < graph->block_count; index++)
        free(solver.before[index].list.items);
    free(solver.before);
    free(solver.current.list.items);
    free(solver.pending.heap.items);
    return is_solved;
}
