// Which wave runs next on one thread.
//
// Normally a thread holds one workgroup, and runs it to its end. Real kernels wait on each other through
// memory, though, so waves run in time slices, and a thread whose workgroups are not ending starts more.
#include "sim/exec/audience.h"

#include <limits.h>
#include <sched.h>

enum {
    TIME_SLICE = 4096,          // instructions
    PATIENCE = 1 << 22,         // instructions without a workgroup ending, before waiting is suspected
    RESIDENT_MEMORY = 32 << 20, // for the workgroups of all threads
    MIN_RESIDENT_LIMIT = 2,
    DEVICE_WAVES = 64 * 40,        // that a GPU with 64 compute units holds at once
    WHOLE_GRID_MEMORY = 256 << 20, // for a grid of no more waves than that
    MAX_BATCH = 64,
    GROUPS_PER_ROUND = 256, // that may start and end between two calls of on_round
};

static uint64_t cutoff(const struct worker *worker) {
    return atomic_load_explicit(&worker->team->cutoff, memory_order_relaxed);
}

static void stop_launch(struct worker *worker, gcnsim_status status, uint64_t group) {
    merge_stop(&worker->outcome, status, &(struct group_finding){worker->stop_finding, group});
    uint64_t first_given_up = status == GCNSIM_ERROR ? 0 : group;
    uint_fast64_t known = cutoff(worker);
    while (first_given_up < known &&
           !atomic_compare_exchange_weak(&worker->team->cutoff, &known, first_given_up))
        continue;
}

// Threads take workgroups in order, a few at a time while many are left, to keep off each other's cache
// lines.
static bool take_group(struct worker *worker, uint64_t *index) {
    struct team *team = worker->team;
    if (worker->next_group == worker->end_group) {
        uint64_t left = team->group_count - min_u64(worker->end_group, team->group_count);
        uint64_t batch = min_u64(1 + left / (UINT64_C(256) * team->worker_count), MAX_BATCH);
        worker->next_group = atomic_fetch_add_explicit(&team->next_group, batch, memory_order_relaxed);
        worker->end_group = worker->next_group + batch;
    }
    if (worker->next_group >= cutoff(worker))
        return false;
    *index = worker->next_group++;
    return true;
}

static struct workgroup **end_of_residents(struct worker *worker) {
    struct workgroup **link = &worker->resident;
    while (*link)
        link = &(*link)->next;
    return link;
}

static void admit(struct worker *worker, unsigned count) {
    struct workgroup **end = end_of_residents(worker);
    uint64_t index;
    for (; count && take_group(worker, &index); count--) {
        struct workgroup *group = worker->spare;
        if (group)
            worker->spare = group->next;
        else
            group = workgroup_create(worker);
        if (!group) {
            worker->next_group--;
            if (!worker->resident)
                stop_launch(worker, GCNSIM_ERROR, index);
            return;
        }
        workgroup_start(worker, group, index);
        if (!audience_start_group(&worker->dispatch->audience, group))
            stop_launch(worker, GCNSIM_ERROR, index);
        group->next = NULL;
        *end = group;
        end = &group->next;
        worker->resident_count++;
    }
}

// Programs size a grid to fill the device, and then let all of its workgroups wait for each other.
static bool may_hold_whole_grid(const struct team *team) {
    return team->dispatch->is_cooperative ||
           (team->group_count <= DEVICE_WAVES / team->waves_per_group &&
            team->group_count * workgroup_footprint(team) <= WHOLE_GRID_MEMORY);
}

static void admit_as_many_again(struct worker *worker) {
    size_t share = RESIDENT_MEMORY / worker->team->worker_count / workgroup_footprint(worker->team);
    uint64_t limit = may_hold_whole_grid(worker->team) ? UINT_MAX : max_u64(share, MIN_RESIDENT_LIMIT);
    admit(worker, (unsigned)min_u64(worker->resident_count, limit - worker->resident_count));
}

// A barrier waits only for the waves that are still alive.
static bool release_barrier(const struct worker *worker, struct workgroup *group) {
    if (!group->waves_alive || group->waves_at_barrier < group->waves_alive)
        return false;
    TELL_AUDIENCE(&worker->dispatch->audience, group, pass_barrier, group);
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].event == EVENT_BARRIER)
            group->waves[i].event = EVENT_NONE;
    group->waves_at_barrier = 0;
    return true;
}

static void run_slice(struct worker *worker, struct wave *wave) {
    struct workgroup *group = wave->group;
    uint64_t steps_before = wave->steps;
    if (must_stop(worker->dispatch))
        return;
    run_wave(wave, TIME_SLICE);
    worker->outcome.wave_instructions += wave->steps - steps_before;
    switch (wave->event) {
    case EVENT_BARRIER: group->waves_at_barrier++; break;
    case EVENT_END: group->waves_alive--; break;
    case EVENT_STOP:
        stop_launch(worker, worker->stop_status, group->index);
        group->waves_alive = 0;
        break;
    default: wave->event = EVENT_NONE; break;
    }
}

// Gives each wave a slice, or several where barriers cut them short.
static void run_turn(struct worker *worker, struct workgroup *group) {
    uint64_t until = worker->outcome.wave_instructions + (uint64_t)TIME_SLICE * group->wave_count;
    if (group->index >= cutoff(worker))
        group->waves_alive = 0;
    do {
        for (unsigned i = 0; i < group->wave_count && group->waves_alive; i++)
            if (group->waves[i].event == EVENT_NONE)
                run_slice(worker, &group->waves[i]);
    } while (release_barrier(worker, group) && worker->outcome.wave_instructions < until);
}

// Gives each resident workgroup a turn, and returns whether any has ended.
static bool run_round(struct worker *worker) {
    unsigned count_before = worker->resident_count;
    for (struct workgroup **link = &worker->resident; *link;) {
        struct workgroup *group = *link;
        run_turn(worker, group);
        if (group->waves_alive) {
            link = &group->next;
            continue;
        }
        audience_end_group(&worker->dispatch->audience, group);
        *link = group->next;
        group->next = worker->spare;
        worker->spare = group;
        worker->resident_count--;
    }
    return worker->resident_count < count_before;
}

// If every wave loops for ever, an equal share of time would put the step limit out of reach of them all.
// So the oldest gets as many instructions again as a round took, with the rest of its group if it waits for
// them.
static void favour_oldest(struct worker *worker, uint64_t steps) {
    struct workgroup *group = worker->resident;
    struct wave *oldest = group->waves;
    uint64_t until = worker->outcome.wave_instructions + steps;
    while (group->waves_alive && worker->outcome.wave_instructions < until) {
        while (oldest->event == EVENT_END)
            oldest++;
        uint64_t before = worker->outcome.wave_instructions;
        if (oldest->event == EVENT_NONE)
            run_slice(worker, oldest);
        else
            run_turn(worker, group);
        if (worker->outcome.wave_instructions == before)
            return;
    }
}

// Code that jumps about wildly could fill the memory with translations.
static void bound_code_cache(struct worker *worker) {
    if (worker->code.size < MAX_CODE_CACHE_SIZE)
        return;
    code_cache_clear(&worker->code);
    for (struct workgroup *group = worker->resident; group; group = group->next)
        for (unsigned i = 0; i < group->wave_count; i++)
            group->waves[i].next_block = NULL;
}

// Every wave that this thread can hold is blocked, or at a barrier behind one that is.
static void wait_for_other_threads(struct worker *worker, uint64_t gws_changes) {
    struct workgroup *group = worker->resident;
    if (!gws_is_deadlocked(&worker->team->gds, gws_changes, &worker->last_stuck)) {
        sched_yield();
        return;
    }
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        if (wave->gws_ticket) {
            stop_in_deadlock(wave);
            stop_launch(worker, worker->stop_status, group->index);
            return;
        }
    }
}

// Sees to it that waves which wait for other workgroups get them.
static void help_waiting_waves(struct worker *worker, uint64_t round_steps, bool is_stalled,
                               uint64_t gws_changes) {
    unsigned count_before = worker->resident_count;
    if (is_stalled)
        favour_oldest(worker, round_steps);
    if (is_stalled || worker->saw_polling)
        admit_as_many_again(worker);
    if (!round_steps && worker->resident_count == count_before)
        wait_for_other_threads(worker, gws_changes);
}

static void give_up_residents(struct worker *worker) {
    note_interrupted_waves(worker);
    for (struct workgroup *group = worker->resident; group; group = group->next)
        group->waves_alive = 0;
    run_round(worker);
}

void run_workgroups(struct worker *worker, void (*on_round)(void *context), void *context) {
    struct gds *gds = &worker->team->gds;
    uint64_t last_progress = 0;
    gws_count_thread(gds, 1);
    for (unsigned round = 1;; round++) {
        if (!worker->resident)
            admit(worker, 1);
        if (!worker->resident)
            break;
        worker->saw_polling = false;
        uint64_t round_start = worker->outcome.wave_instructions;
        uint64_t gws_changes = gds->changes;
        bool progressed = run_round(worker);
        if (worker->resident && must_stop(worker->dispatch)) {
            give_up_residents(worker);
            break;
        }
        uint64_t now = worker->outcome.wave_instructions;
        if (progressed)
            last_progress = now;
        else
            help_waiting_waves(worker, now - round_start, now - last_progress > PATIENCE, gws_changes);
        bound_code_cache(worker);
        if (on_round && (!progressed || round % GROUPS_PER_ROUND == 0))
            on_round(context);
    }
    gws_count_thread(gds, -1);
}
