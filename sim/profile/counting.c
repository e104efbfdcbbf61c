// The observer that fills a profile. Each thread counts into a table of its own, and the run's end adds those
// up.
#include "sim/device/simulator.h"
#include "sim/exec/worker.h"
#include "sim/loader/code_object.h"
#include "sim/profile/profile.h"
#include "sim/support/error.h"
#include "sim/support/hash_map.h"

struct loaded_fingerprint {
    uint64_t code_base, fingerprint;
};

// The observer's context: one simulator's link to a profile.
struct attachment {
    gcnsim_profile *profile;
    LIST(struct loaded_fingerprint) fingerprints;
};

// One thread's gcnsim_counts for each instruction. An entry's hash is the instruction's guest address.
struct table {
    struct hash_map counts;
    struct arena arena;
    bool is_incomplete;
};

struct profiled_run {
    gcnsim_profile *profile;
    const struct dispatch *dispatch;
    struct profiled_code *code;
    struct table tables[]; // one for each thread
};

struct profiled_group {
    struct table *table;
    bool is_rejoined[MAX_GROUP_WAVES]; // the wave's last write to EXEC was s_or_saveexec
};

// Returns NULL if memory runs out.
static gcnsim_counts *counts_at(struct table *table, uint64_t pc) {
    gcnsim_counts *counts = hash_map_find(&table->counts, pc, NULL, NULL);
    if (!counts) {
        counts = arena_allocate(&table->arena, 1, sizeof *counts);
        table->is_incomplete |= !counts || !hash_map_put(&table->counts, pc, NULL, NULL, counts);
    }
    return counts;
}

// Compilers reach an else branch by turning both sides on and then the first side off. That is not a new
// divergence.
static bool diverges(struct profiled_group *group, const struct instruction_event *event) {
    uint64_t exec = read_pair(event->wave, REG_EXEC);
    bool *is_rejoined = &group->is_rejoined[event->wave->index];
    bool is_narrowed = event->exec & exec && event->exec & ~exec && !*is_rejoined;
    if (exec != event->exec)
        *is_rejoined = event->instruction->opcode == OP_S_OR_SAVEEXEC_B64;
    return is_narrowed;
}

static bool works_on_lanes(const struct instruction_event *event) {
    const struct register_list *reads = &event->uses->reads;
    bool reads_exec = false;
    for (unsigned i = 0; i < reads->count; i++)
        reads_exec |= reads->roles[i] == ROLE_IMPLIED && reads->registers[i].first == REG_EXEC;
    return reads_exec && isa_operation(event->instruction->opcode)->family != FAMILY_SALU;
}

static void count_instruction(void *state, const struct instruction_event *event) {
    struct profiled_group *group = state;
    const struct instruction *instruction = event->instruction;
    gcnsim_counts *counts = counts_at(group->table, event->pc);
    if (!counts)
        return;
    counts->instructions++;
    counts->divergences += diverges(group, event);
    if (works_on_lanes(event)) {
        counts->vector_instructions++;
        counts->active_lanes += (uint64_t)__builtin_popcountll(event->exec);
    } else if (event->wave->pc != event->pc + instruction->size) {
        counts->branches_taken += is_conditional_branch(instruction);
    }
    if (event->access_count)
        count_accesses(event, counts);
}

static bool start_group(void *context, const struct workgroup *workgroup, void **state) {
    struct profiled_run *run = context;
    struct profiled_group *group = calloc(1, sizeof *group);
    if (group)
        group->table = &run->tables[workgroup->waves->worker->index];
    *state = group;
    return group;
}

static uint64_t fingerprint_of(struct attachment *attachment, const struct dispatch *dispatch) {
    for (size_t i = attachment->fingerprints.count; i-- > 0;)
        if (attachment->fingerprints.items[i].code_base == dispatch->code_base)
            return attachment->fingerprints.items[i].fingerprint;
    struct loaded_fingerprint loaded = {dispatch->code_base, fingerprint_code(dispatch->object)};
    LIST_ADD(attachment->fingerprints, loaded); // if this fails, it is just calculated again
    return loaded.fingerprint;
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    struct attachment *attachment = context;
    gcnsim_profile *profile = attachment->profile;
    uint64_t fingerprint = fingerprint_of(attachment, dispatch);
    pthread_mutex_lock(&profile->lock);
    struct profiled_code *code = profile_start_run(profile, dispatch, fingerprint);
    struct profiled_run *run = code ? calloc(1, sizeof *run + dispatch->threads * sizeof *run->tables) : NULL;
    profile->is_incomplete |= !run;
    pthread_mutex_unlock(&profile->lock);
    if (!run)
        return fail_no_memory(error);
    *run = (struct profiled_run){profile, dispatch, code};
    *state = run;
    return GCNSIM_OK;
}

static void end_run(void *state, gcnsim_status status, const gcnsim_report *report) {
    struct profiled_run *run = state;
    (void)report;
    pthread_mutex_lock(&run->profile->lock);
    run->profile->is_incomplete |=
        status == GCNSIM_ERROR || code_object_ran_out_of_memory(run->dispatch->object);
    for (struct table *table = run->tables; table < run->tables + run->dispatch->threads; table++) {
        const struct hash_entry *entries = table->counts.entries;
        for (size_t i = 0; i < table->counts.capacity; i++)
            if (entries[i].item)
                profile_add(run->profile, run->code, run->dispatch, entries[i].hash, entries[i].item);
        profile_sort_rows(run->code);
        run->profile->is_incomplete |= table->is_incomplete;
        free(table->counts.entries);
        arena_free(&table->arena);
    }
    pthread_mutex_unlock(&run->profile->lock);
    free(run);
}

static void release(void *context) {
    struct attachment *attachment = context;
    free(attachment->fingerprints.items);
    free(attachment);
}

gcnsim_status gcnsim_profile_attach(gcnsim_profile *profile, gcnsim_simulator *simulator,
                                    gcnsim_error *error) {
    struct attachment *attachment = calloc(1, sizeof *attachment);
    if (!attachment)
        return fail_no_memory(error);
    attachment->profile = profile;
    struct observer observer = {.start_run = start_run,
                                .start_group = start_group,
                                .after = count_instruction,
                                .end_group = free_group_state,
                                .end_run = end_run,
                                .release = release,
                                .context = attachment};
    gcnsim_status status = simulator_add_observer(simulator, &observer, error);
    if (status)
        free(attachment);
    return status;
}

void gcnsim_profile_detach(gcnsim_profile *profile, gcnsim_simulator *simulator) {
    for (size_t i = simulator->observer_count; i--;) {
        const struct observer *observer = &simulator->observers[i];
        if (observer->release == release &&
            ((const struct attachment *)observer->context)->profile == profile)
            simulator_remove_observers(simulator, observer->context);
    }
}
