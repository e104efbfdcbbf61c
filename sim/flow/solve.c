#include "sim/flow/solve.h"

#include "isa/count_of.h"
#include "sim/flow/worklist.h"

// Comparing this many pairs of facts costs about as much as following an instruction.
enum { PAIRS_PER_WORK = 256 };

static bool merge_fact(struct flow_fact *known, const struct flow_fact *other) {
    bool is_worse = other->age < known->age;
    known->age = is_worse ? other->age : known->age;
    for (size_t i = 0; i < COUNT_OF(known->certainties); i++) {
        is_worse |= (known->certainties[i] & ~other->certainties[i]) != 0;
        known->certainties[i] &= other->certainties[i];
    }
    return is_worse;
}

bool add_flow_fact(struct flow_facts *facts, struct flow_fact fact) {
    for (size_t i = 0; i < facts->list.count; i++) {
        if (facts->list.items[i].key == fact.key) {
            facts->has_changed |= merge_fact(&facts->list.items[i], &fact);
            return true;
        }
    }
    facts->has_changed = true;
    return LIST_ADD(facts->list, fact);
}

struct solver {
    struct flow_graph *graph;
    const struct flow_analysis *analysis;
    struct flow_facts *before; // for each block; it is in the worklist while they have changed
    struct flow_facts current;
    struct worklist pending;
};

static bool pass_on(struct solver *solver, uint32_t successor) {
    const struct flow_analysis *analysis = solver->analysis;
    struct flow_facts *next = &solver->before[successor];
    bool is_pending = next->has_changed;
    for (size_t i = 0; i < solver->current.list.count; i++) {
        struct flow_fact fact = solver->current.list.items[i];
        bool holds = !analysis->follow_edge ||
                     analysis->follow_edge(analysis->context, &solver->graph->blocks[successor], &fact);
        if (holds && !add_flow_fact(next, fact))
            return false;
    }
    return flow_spend(solver->graph, 1 + solver->current.list.count * next->list.count / PAIRS_PER_WORK) &&
           (is_pending || !next->has_changed || worklist_add(&solver->pending, successor, next));
}

static bool visit(struct solver *solver, struct flow_facts *before) {
    const struct flow_block *block = &solver->graph->blocks[before - solver->before];
    before->has_changed = false;
    solver->current.list.count = 0;
    for (size_t i = 0; i < before->list.count; i++)
        if (!LIST_ADD(solver->current.list, before->list.items[i]))
            return false;
    if (!solver->analysis->follow_block(solver->analysis->context, block, &solver->current))
        return false;
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (!pass_on(solver, block->successors[i]))
            return false;
    return true;
}

static bool solve(struct solver *solver) {
    for (uint32_t index = 0; index < solver->graph->block_count; index++) {
        solver->before[index].has_changed = true;
        if (!worklist_add(&solver->pending, index, &solver->before[index]))
            return false;
    }
    for (struct flow_facts *before; (before = worklist_take(&solver->pending));)
        if (!visit(solver, before))
            return false;
    return true;
}

bool flow_solve(struct flow_graph *graph, const struct flow_analysis *analysis) {
    struct solver solver = {
        .graph = graph, .analysis = analysis, .before = calloc(graph->block_count, sizeof *solver.before)};
    if (!solver.before)
        return false;
    bool is_solved = solve(&solver);
    for (uint32_t index = 0; index < graph->block_count; index++)
        free(solver.before[index].list.items);
    free(solver.before);
    free(solver.current.list.items);
    free(solver.pending.heap.items);
    return is_solved;
}
