#include "sim/exec/observe/proofs.h"

#include "sim/exec/observe/observer_set.h"

// The budget is the number of instructions that a graph may have. Each launch and each of its waves add to
// it, and so do the steps that it has run.
enum { BUDGET_PER_LAUNCH = 128, BUDGET_PER_WAVE = 128, STEPS_PER_BUDGET = 64 };

// All of a dispatch that a proof may depend on, beside its code object.
struct premises {
    const gcnsim_kernel *kernel;
    uint64_t entry, end_address;
    uint32_t mode;
    struct allocation allocation;
    bool has_lds;
};

struct verdict {
    observer_proof *prove;
    bool is_proved;
};

// What is known of the code that one entry reaches.
struct entry {
    struct premises premises;
    uint64_t budget;
    uint64_t short_budget;    // the last one that was too small for the graph
    struct snapshot snapshot; // of the code that the verdicts are about
    size_t verdict_count;
    struct verdict verdicts[MAX_OBSERVERS];
};

static bool has_premises(const void *item, const void *key) {
    const struct premises *a = &((const struct entry *)item)->premises, *b = key;
    return a->kernel == b->kernel && a->entry == b->entry && a->end_address == b->end_address &&
           a->mode == b->mode && a->has_lds == b->has_lds && a->allocation.vgprs == b->allocation.vgprs &&
           a->allocation.agprs == b->allocation.agprs &&
           a->allocation.accum_offset == b->allocation.accum_offset;
}

// Returns NULL if memory runs out.
static struct entry *entry_for(struct proofs *proofs, const struct dispatch *dispatch) {
    const struct wave_template *start = &dispatch->start;
    struct premises premises = {dispatch->kernel,      start->pc,
                                dispatch->end_address, start->mode,
                                allocation_of(start),  dispatch->lds_size > 0};
    struct entry *entry = hash_map_find(&proofs->entries, start->pc, has_premises, &premises);
    if (entry)
        return entry;
    entry = calloc(1, sizeof *entry);
    if (!entry || !hash_map_put(&proofs->entries, start->pc, has_premises, &premises, entry)) {
        free(entry);
        return NULL;
    }
    entry->premises = premises;
    return entry;
}

static void add_budget(struct entry *entry, uint64_t more) {
    entry->budget = min_u64(entry->budget + more, UINT32_MAX);
}

static const struct verdict *verdict_of(const struct entry *entry, const struct observer *observer) {
    for (size_t i = 0; i < entry->verdict_count; i++)
        if (entry->verdicts[i].prove == observer->prove)
            return &entry->verdicts[i];
    return NULL;
}

static bool lacks_verdict(const struct entry *entry, const struct observer *observer) {
    return observer->prove && !verdict_of(entry, observer);
}

struct flow_source flow_source_of(const struct dispatch *dispatch) {
    return (struct flow_source){.target = dispatch->target,
                                .memory = dispatch->memory,
                                .entry = dispatch->start.pc,
                                .end_address = dispatch->end_address,
                                .mode = dispatch->start.mode,
                                .accum_offset = dispatch->start.accum_offset};
}

static void add_verdicts(struct entry *entry, const struct dispatch *dispatch, struct flow_graph *graph,
                         bool is_built) {
    const struct observer_set *observers = &dispatch->observers;
    for (size_t i = 0; i < observers->count && entry->verdict_count < MAX_OBSERVERS; i++) {
        const struct observer *observer = observers->members[i].observer;
        if (!lacks_verdict(entry, observer))
            continue;
        flow_start_analysis(graph);
        bool is_proved = is_built && observer->prove(observers->members[i].run, dispatch, graph);
        entry->verdicts[entry->verdict_count++] = (struct verdict){observer->prove, is_proved};
    }
    if (is_built) {
        snapshot_release(&entry->snapshot);
        entry->snapshot = graph->snapshot;
        graph->snapshot = (struct snapshot){0};
    }
}

// A graph that was too large is tried again once the budget has doubled, so all tries together cost at most
// twice the last.
static void try_proofs(struct entry *entry, const struct dispatch *dispatch) {
    bool is_needed = false;
    for (size_t i = 0; i < dispatch->observers.count; i++)
        is_needed |= lacks_verdict(entry, dispatch->observers.members[i].observer);
    if (!is_needed || entry->budget < 2 * entry->short_budget)
        return;
    struct flow_source source = flow_source_of(dispatch);
    struct flow_graph graph;
    enum flow_result result = flow_build(&graph, &source, entry->budget);
    if (result == FLOW_TOO_LARGE)
        entry->short_budget = entry->budget;
    else
        add_verdicts(entry, dispatch, &graph, result == FLOW_BUILT);
    flow_release(&graph);
}

void drop_proved_observers(struct proofs *proofs, struct dispatch *dispatch) {
    struct observer_set *observers = &dispatch->observers;
    struct entry *entry = observers->count ? entry_for(proofs, dispatch) : NULL;
    if (!entry)
        return;
    if (!snapshot_is_current(&entry->snapshot, dispatch->memory)) {
        snapshot_release(&entry->snapshot);
        *entry = (struct entry){.premises = entry->premises};
    }
    uint64_t groups = min_u64(count_groups(&dispatch->geometry), UINT32_MAX);
    add_budget(entry, BUDGET_PER_LAUNCH + groups * count_group_waves(&dispatch->geometry) * BUDGET_PER_WAVE);
    try_proofs(entry, dispatch);
    for (size_t member = observers->count; member--;) {
        const struct verdict *verdict = verdict_of(entry, observers->members[member].observer);
        if (verdict && verdict->is_proved)
            observers_leave_run(observers, member);
    }
}

// How far a run gets before it is stopped depends on its threads, so such a run does not count.
void count_work_for_proofs(struct proofs *proofs, const struct dispatch *dispatch,
                           const struct outcome *outcome) {
    bool counts = dispatch->observers.count && outcome->status == GCNSIM_OK;
    struct entry *entry = counts ? entry_for(proofs, dispatch) : NULL;
    if (entry)
        add_budget(entry, outcome->wave_instructions / STEPS_PER_BUDGET);
}

void proofs_release(struct proofs *proofs) {
    for (size_t i = 0; i < proofs->entries.capacity; i++) {
        struct entry *entry = proofs->entries.entries[i].item;
        if (entry)
            snapshot_release(&entry->snapshot);
        free(entry);
    }
    free(proofs->entries.entries);
}
