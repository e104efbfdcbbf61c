// The race check: its memory, its threads and its hooks.
#include "sim/check/race/race.h"

#include "sim/check/checks.h"
#include "sim/effects/waits.h"
#include "sim/support/error.h"
#include "sim/support/pages.h"

#include <sched.h>
#include <stdlib.h>

enum { GLOBAL_HISTORY_SIZE = 512 << 20, LDS_ENTRIES_PER_BYTE = 8, SPARE_LDS_ENTRIES = 256 };

static size_t lds_line_count(const struct dispatch *dispatch) {
    return dispatch->lds_size / LINE_SIZE + 1;
}

static uint32_t lds_capacity(const struct dispatch *dispatch) {
    return dispatch->lds_size * LDS_ENTRIES_PER_BYTE + SPARE_LDS_ENTRIES;
}

static void end_run(void *state, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    struct race_run *run = state;
    release_regions(run);
    for (unsigned i = 0; run->threads && i < run->thread_count; i++)
        phases_release(&run->threads[i].phases);
    log_space_release(&run->log_space);
    group_pool_release(&run->groups);
    launch_order_release(&run->order);
    launch_fences_release(&run->fences);
    pages_free(run->history.touches, run->history.capacity * sizeof(struct touch));
    pages_free(run->threads, run->thread_count * sizeof *run->threads);
    pthread_mutex_destroy(&run->atomics_lock);
    pthread_mutex_destroy(&run->regions_lock);
    pages_free(run, run->size);
}

// If the address space is limited, a smaller history is better than none.
static bool allocate_history(struct history *history) {
    history->is_global = true;
    for (size_t size = GLOBAL_HISTORY_SIZE; size >= 1 << 20 && !history->touches; size /= 8) {
        history->capacity = (uint32_t)(size / sizeof(struct touch));
        history->touches = pages_allocate(history->capacity * sizeof(struct touch), PAGES_SPARSE);
    }
    return history->touches;
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    uint64_t group_count = count_groups(&dispatch->geometry);
    *state = NULL;
    if (group_count == 1 && count_group_waves(&dispatch->geometry) == 1)
        return GCNSIM_OK;
    size_t size = sizeof(struct race_run) + dispatch->memory->count * sizeof(struct region_state *);
    struct race_run *run = pages_allocate(size, PAGES_SPARSE);
    if (!run)
        return fail_no_memory(error);
    run->size = size;
    run->dispatch = dispatch;
    run->first_region = dispatch->memory->regions;
    pthread_mutex_init(&run->atomics_lock, NULL);
    pthread_mutex_init(&run->regions_lock, NULL);
    run->thread_count = (unsigned)min_u64(dispatch->threads, group_count);
    run->history.needs_locks = run->thread_count > 1;
    run->threads = pages_allocate(run->thread_count * sizeof *run->threads, PAGES_SPARSE);
    size_t group_size = sizeof(struct race_group) + lds_line_count(dispatch) * sizeof(struct line) +
                        lds_capacity(dispatch) * sizeof(struct touch) + backlog_room(dispatch);
    if (!run->threads || !launch_order_init(&run->order, group_count) ||
        !launch_fences_init(&run->fences, dispatch, run->order.release_count) ||
        !group_pool_init(&run->groups, dispatch, group_size) || !allocate_history(&run->history)) {
        end_run(run, GCNSIM_ERROR, NULL);
        return fail_no_memory(error);
    }
    log_space_init(&run->log_space);
    *state = run;
    return GCNSIM_OK;
}

static void forget_lds(struct race_group *group) {
    if (!group->lds.used)
        return;
    memset(group->lds_lines, 0, lds_line_count(group->run->dispatch) * sizeof(struct line));
    group->lds_entry_pool = (struct entry_pool){0};
    atomic_store_explicit(&group->lds.used, 0, memory_order_relaxed);
    atomic_store_explicit(&group->lds.is_full, false, memory_order_relaxed);
}

static bool start_group(void *run_state, const struct workgroup *workgroup, void **state) {
    struct race_run *run = run_state;
    struct race_group *group = *state = group_pool_take(&run->groups, workgroup);
    if (!group)
        return false;
    group->run = run;
    group->thread_index = workgroup->waves->worker->index;
    group->thread = &run->threads[group->thread_index];
    group->thread->blocks.space = &run->log_space;
    group->phase_uses = uses_of_next_phase(&group->thread->phases, workgroup);
    group->own_lines.count = 0;
    group_order_start(&group->order, &run->order, workgroup->index, workgroup->wave_count);
    group_fences_start(&group->fences, &run->fences, &group->order);
    group->lock_channels = 0;
    group->barrier_pc = workgroup->waves->pc;
    group->lds.touches = (struct touch *)(group->lds_lines + lds_line_count(run->dispatch));
    group->lds.capacity = lds_capacity(run->dispatch);
    backlog_start(&group->backlog, run->dispatch, group->lds.touches + group->lds.capacity);
    forget_lds(group);
    return true;
}

void finish_store(struct race_group *group) {
    struct race_thread *thread = group->thread;
    uint32_t sequence = atomic_load_explicit(&thread->store_sequence, memory_order_relaxed);
    if (sequence % 2 == 0)
        return;
    atomic_store_explicit(&thread->store_sequence, sequence + 1, memory_order_release);
    if (thread->holds_atomics_lock)
        pthread_mutex_unlock(&group->run->atomics_lock);
}

// An access is recorded only after it has landed, and another thread may see its value in between. So a
// thread announces each store first, and a wave that acquires waits until announced stores are recorded.
// Atomics that return a value do both, so a lock keeps two of them from waiting for each other.
static void announce_store(void *state, const struct instruction_event *event) {
    struct race_group *group = state;
    const struct race_note *note = event->note;
    finish_store(group); // in case the last wave stopped before its `after` hook
    if (note->is_returning_atomic)
        pthread_mutex_lock(&group->run->atomics_lock);
    group->thread->holds_atomics_lock = note->is_returning_atomic;
    uint32_t sequence = atomic_load_explicit(&group->thread->store_sequence, memory_order_relaxed);
    atomic_store_explicit(&group->thread->store_sequence, sequence + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release); // whoever sees the store also sees the announcement
}

void wait_for_stores(const struct race_group *group) {
    const struct race_run *run = group->run;
    for (struct race_thread *other = run->threads; other < run->threads + run->thread_count; other++) {
        uint32_t sequence = other->store_sequence;
        while (other != group->thread && sequence % 2 && other->store_sequence == sequence)
            sched_yield();
    }
}

static bool is_gws(enum isa_opcode opcode) {
    return isa_class(opcode) == CLASS_GWS && opcode != OP_DS_GWS_INIT;
}

static void reach_gws(void *state, const struct instruction_event *event) {
    struct race_group *group = state;
    const struct race_note *note = event->note;
    if (event->wave->gws_ticket)
        return;
    advance_clock(&group->order);
    struct timestamp now = timestamp_of(&group->order, event->wave->index);
    publish_release(&group->fences, now, channel_of(GWS_ADDRESS), GWS_ADDRESS, note->pc);
    release_on(&group->order, now.wave, channel_of(GWS_ADDRESS), true);
}

static void pass_gws(void *state, const struct instruction_event *event) {
    struct race_group *group = state;
    const struct race_note *note = event->note;
    flush_backlog(group);
    acquire_on(&group->order, event->wave->index, channel_of(GWS_ADDRESS), true);
    note_grid_barrier(&group->fences, event->wave->index, note->pc);
}

// Most waits come before the workgroup's first write or atomic, and then they change nothing.
static inline void wait_for(struct race_group *group, unsigned wave, unsigned count) {
    const struct wave_fences *fences = &group->fences.waves[wave];
    if (group->fences.has_written || fences->acquire_time || fences->write_back_time)
        note_wait(&group->fences, wave, count);
}

static void follow_wait(void *state, const struct instruction_event *event) {
    const struct race_note *note = event->note;
    wait_for(state, event->wave->index, note->wait_count);
}

// Whether nothing needs to know of a plain load. The other access of a ds_read2 is in the same memory.
static inline bool may_skip_load(const struct race_group *group, const struct wave_access *access) {
    if (access->space == GCNSIM_SPACE_LDS)
        return only_reads_lds(group->phase_uses);
    if (access->space != GCNSIM_SPACE_GLOBAL)
        return access->space == GCNSIM_SPACE_SCRATCH;
    return !access->region->writable ||
           (!group->order.has_synchronised && is_well_read(&group->thread->well_read, access));
}

static void follow_accesses(void *state, const struct instruction_event *event) {
    struct race_group *group = state;
    const struct race_note *note = event->note;
    const struct wave_access *access = event->wave_accesses;
    size_t count = event->wave_access_count;
    advance_clock(&group->order);
    if (note->is_vector) // vmcnt also counts cache operations, and accesses with no active lane
        note_issue(&group->fences, event->wave->index, group->order.time);
    if (count && note->is_plain_load && may_skip_load(group, access))
        return;
    // A store of a workgroup that holds a lock may unlock it.
    bool is_plain = count && (note->is_plain_load || (note->is_plain_store && !group->lock_channels));
    if (is_plain && access->space == GCNSIM_SPACE_GLOBAL && count == 1)
        follow_plain_global_access(group, event);
    else if (is_plain && access->space == GCNSIM_SPACE_LDS && !note->is_vector)
        follow_plain_lds_accesses(group, event);
    else
        follow_other_accesses(group, event);
}

static struct instruction_hooks describe(void *state, const struct instruction_event *event, void *room) {
    const struct race_run *run = state;
    struct race_note *note = room;
    const struct instruction *instruction = event->instruction;
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    note->pc = (uint32_t)(event->pc - run->dispatch->code_base);
    unsigned count;
    if (waits_for_vector_memory(run->dispatch->target, instruction, &count)) {
        note->wait_count = (uint8_t)count;
        return after_access_hook(follow_wait);
    }
    if (is_gws(instruction->opcode))
        return (struct instruction_hooks){.before = reach_gws, .after = pass_gws};
    bool is_private = operation->family == FAMILY_SCRATCH;
    if (!may_access_memory(instruction) || (is_private && !loads_into_lds(instruction)))
        return (struct instruction_hooks){0};
    classify_accesses(run->dispatch, instruction, note);
    bool is_lds = operation->family == FAMILY_DS && !instruction->modifiers[MOD_GDS];
    bool others_may_see =
        run->thread_count > 1 && operation->access.kind >= ACCESS_STORE && !is_lds && !is_private;
    instruction_hook *before = others_may_see ? announce_store : NULL;
    return (struct instruction_hooks){before, follow_accesses, before, follow_accesses};
}

static void pass_barrier(void *state, const struct workgroup *workgroup) {
    struct race_group *group = state;
    group->barrier_pc = workgroup->waves->pc;
    order_at_barrier(&group->order);
    fences_at_barrier(&group->fences, workgroup);
    group->phase_uses = uses_of_next_phase(&group->thread->phases, workgroup);
    backlog_reset(&group->backlog);
    forget_lds(group);
}

static void end_group(void *state, const struct workgroup *workgroup) {
    struct race_group *group = state;
    finish_store(group);
    group_pool_give_back(&group->run->groups, workgroup, group);
}

const struct observer race_check = {.start_run = start_run,
                                    .start_group = start_group,
                                    .describe = describe,
                                    .note_size = sizeof(struct race_note),
                                    .pass_barrier = pass_barrier,
                                    .end_group = end_group,
                                    .end_run = end_run,
                                    .takes_wave_accesses = true};
