// Decides which wave runs next on one thread.
//
// Normally a thread holds one workgroup and runs it to its end. Real kernels also wait for each other through
// memory, so waves run in time slices, and a thread whose workgroups do not end starts more of them. A
// waiting wave (see waiting.h) runs only one pass of its loop, and only after another wave has made progress.
// policy.h has what the other schedules do differently.
#include "sim/exec/observe/observer_set.h"
#include "sim/exec/schedule/admission.h"
#include "sim/exec/schedule/hang.h"
#include "sim/exec/schedule/lds_loads.h"
#include "sim/exec/schedule/policy.h"
#include "sim/exec/schedule/waiting.h"

#include <sched.h>

enum {
    TIME_SLICE = 4096,          // instructions
    STEPS_UNTIL_SLOW = 1 << 22, // with no workgroup ending; then the scheduler suspects a wait
    GROUPS_PER_ROUND = 256,     // that may start and end between two calls of on_round
    EAGER_RESIDENTS = 64,       // workgroups that a thread starts while it waits for other threads
    LOCKSTEP_WAVES = 64,        // that start together once the code has outgrown the cache
    WORK_PER_WAITING_STEP = 64,
    WAITING_SLICE = 64, // for a wave that waits in a loop with barriers
    LONGEST_SLICE = 1 << 18,
    FIRST_FORCED_STEPS = 8,
    MAX_FORCED_STEPS = 1 << 24,
    TICKS_PER_FORCED_STEP = 1024,
};

// What the waves of one thread did in a round, in which each resident workgroup has a turn.
struct round {
    enum activity activity; // the highest of any wave
    bool has_working, has_waiting, has_polling;
    uint64_t steps, waiting_steps;
};

// What one thread knows of one of the shared stall detectors.
struct stall_view {
    uint64_t changes; // when the round began
    uint64_t last_stuck;
    bool has_changed; // since the round before
    bool is_total;
};

struct scheduler {
    struct worker *worker;
    struct round round;
    struct stall_view stalls[STALL_COUNT];
    uint64_t last_end;     // the thread's count of instructions when a workgroup last ended
    uint64_t forced_steps; // that waiting waves must run; it grows while no wave anywhere works
    uint64_t slice;        // in instructions
    bool runs_newest_first;
    unsigned groups_at_once;
    struct hang_watch hang;
    bool may_caller_act; // so a wait is no hang; true until the caller is asked
};

// A barrier waits only for the waves that are still alive.
bool release_barrier(const struct worker *worker, struct workgroup *group) {
    if (!group->waves_alive || group->waves_at_barrier < group->waves_alive)
        return false;
    NOTIFY_OBSERVERS(&worker->dispatch->observers, group, pass_barrier, group);
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].event == EVENT_BARRIER)
            group->waves[i].event = EVENT_NONE;
    group->waves_at_barrier = 0;
    return true;
}

void handle_event(struct worker *worker, struct wave *wave) {
    struct workgroup *group = wave->group;
    switch (wave->event) {
    case EVENT_BARRIER: group->waves_at_barrier++; break;
    case EVENT_END:
        land_lds_loads(wave);
        group->waves_alive--;
        break;
    case EVENT_STOP: {
        // An idle wave may be waiting for one that loops for ever. It ranks last, so that the looping wave is
        // reported.
        bool may_wait_for_another =
            worker->stop_status == GCNSIM_LIMIT && wave->wait.activity == ACTIVITY_IDLE;
        stop_launch(worker, worker->stop_status, group->index,
                    group->index + (may_wait_for_another ? worker->shared->group_count : 0));
        group->waves_alive = 0;
        break;
    }
    default: wave->event = EVENT_NONE; break;
    }
}

static void note_activity(struct round *round, enum activity activity) {
    round->activity = (enum activity)max_u64(round->activity, activity);
}

// While another thread may be about to end the wait, polling again would only use up the step limit.
static bool must_sleep(const struct scheduler *scheduler, const struct wave *wave) {
    if (!is_waiting(&wave->wait))
        return false;
    const struct stall_view *stall = &scheduler->stalls[wave->wait.activity];
    return !stall->has_changed && !stall->is_total;
}

static void run_slice(struct scheduler *scheduler, struct wave *wave) {
    struct worker *worker = scheduler->worker;
    struct round *round = &scheduler->round;
    uint64_t steps_before = wave->steps;
    if (must_stop(worker->dispatch) || must_sleep(scheduler, wave)) {
        round->has_waiting = true;
        note_activity(round, wave->wait.activity);
        return;
    }
    enum activity activity = run_probed(wave, slice_length(worker, scheduler->slice));
    if (wave->event == EVENT_NONE && wave->wait.activity == ACTIVITY_POLLING && scheduler->forced_steps)
        run_unprobed(wave, min_u64(scheduler->forced_steps, TIME_SLICE));
    uint64_t steps = wave->steps - steps_before;
    worker->outcome.wave_instructions += steps;
    if ((steps || wave->event == EVENT_END) && wave->event != EVENT_STOP)
        note_activity(round, activity);
    if (is_waiting(&wave->wait) && wave->event != EVENT_END) {
        round->has_waiting = true;
        round->waiting_steps += steps;
    } else {
        round->has_working |= wave->event == EVENT_NONE;
        round->has_polling |= worker->saw_polling || wave->wait.has_polled;
    }
    handle_event(worker, wave);
}

// An idle wave may be polling LDS for a load that nobody waits for.
static void land_loads_if_idle(struct workgroup *group) {
    bool has_idle = false;
    for (unsigned i = 0; i < group->wave_count; i++)
        has_idle |= group->waves[i].wait.activity == ACTIVITY_IDLE;
    for (unsigned i = 0; has_idle && i < group->wave_count; i++)
        land_lds_loads(&group->waves[i]);
}

// Gives each wave a slice, in the order of the schedule. Returns whether any has done more than wait.
static bool run_slices(struct scheduler *scheduler, struct workgroup *group) {
    struct worker *worker = scheduler->worker;
    uint64_t steps_before = worker->outcome.wave_instructions,
             waiting_before = scheduler->round.waiting_steps;
    uint8_t order[MAX_GROUP_WAVES];
    unsigned count = group->wave_count;
    order_waves(worker, order, count);
    for (unsigned i = 0; i < count && group->waves_alive; i++)
        if (group->waves[order[i]].event == EVENT_NONE)
            run_slice(scheduler, &group->waves[order[i]]);
    uint64_t waiting_steps = scheduler->round.waiting_steps - waiting_before;
    if (waiting_steps)
        land_loads_if_idle(group);
    return worker->outcome.wave_instructions - steps_before > waiting_steps;
}

// Gives each wave a slice, or several where barriers or the schedule cut them short.
static void run_turn(struct scheduler *scheduler, struct workgroup *group) {
    struct worker *worker = scheduler->worker;
    uint64_t until =
        worker->outcome.wave_instructions + turn_length(worker, scheduler->slice) * group->wave_count;
    uint64_t waiting_until = scheduler->round.waiting_steps + (uint64_t)WAITING_SLICE * group->wave_count;
    if (group->index >= cutoff(worker))
        group->waves_alive = 0;
    bool goes_on;
    do {
        goes_on = run_slices(scheduler, group) && !is_in_order(worker);
        goes_on |= release_barrier(worker, group);
    } while (goes_on && worker->outcome.wave_instructions < until &&
             scheduler->round.waiting_steps < waiting_until);
}

static void reverse_residents(struct worker *worker) {
    struct workgroup *reversed = NULL;
    while (worker->resident) {
        struct workgroup *group = worker->resident;
        worker->resident = group->next;
        group->next = reversed;
        reversed = group;
    }
    worker->resident = reversed;
}

static void run_turns_at_random(struct scheduler *scheduler) {
    struct worker *worker = scheduler->worker;
    for (struct workgroup *group = worker->resident; group; group = group->next)
        group->place = (uint8_t)draw_below(worker, ROUND_PLACES);
    for (unsigned place = 0; place < ROUND_PLACES; place++)
        for (struct workgroup *group = worker->resident; group; group = group->next)
            if (group->place == place)
                run_turn(scheduler, group);
}

// Gives each resident workgroup a turn, and returns whether any has ended.
static bool run_round(struct scheduler *scheduler) {
    struct worker *worker = scheduler->worker;
    unsigned count_before = worker->resident_count;
    uint64_t steps_before = worker->outcome.wave_instructions;
    if (scheduler->runs_newest_first)
        reverse_residents(worker);
    if (is_random(worker))
        run_turns_at_random(scheduler);
    for (struct workgroup **link = &worker->resident; *link;) {
        struct workgroup *group = *link;
        if (!is_random(worker))
            run_turn(scheduler, group);
        if (group->waves_alive) {
            link = &group->next;
            continue;
        }
        observers_end_group(&worker->dispatch->observers, group);
        *link = group->next;
        group->next = worker->spare;
        worker->spare = group;
        worker->resident_count--;
    }
    if (scheduler->runs_newest_first)
        reverse_residents(worker);
    scheduler->round.steps = worker->outcome.wave_instructions - steps_before;
    return worker->resident_count < count_before;
}

static void look_for_changes(struct scheduler *scheduler) {
    for (unsigned i = 0; i < STALL_COUNT; i++) {
        uint64_t changes = scheduler->worker->shared->stalls[i].changes;
        scheduler->stalls[i].has_changed = changes != scheduler->stalls[i].changes;
        scheduler->stalls[i].changes = changes;
    }
}

// Tells the other threads what this one did in its round, and learns whether all of them are stalled.
static void share_progress(struct scheduler *scheduler) {
    struct shared_state *shared = scheduler->worker->shared;
    enum activity most = scheduler->round.activity;
    if (!shared->has_waiting_waves)
        return;
    for (enum activity activity = 0; activity < WAITING_ACTIVITIES; activity++) {
        struct stall_view *stall = &scheduler->stalls[activity];
        if (most > activity) {
            shared->progress[activity] += most != ACTIVITY_UNKNOWN;
            shared->stalls[activity].changes++;
        }
        stall->is_total =
            most <= activity && stall_is_total(&shared->stalls[activity], stall->changes, &stall->last_stuck);
    }
    uint64_t more = min_u64(max_u64(4 * scheduler->forced_steps, FIRST_FORCED_STEPS), MAX_FORCED_STEPS);
    scheduler->forced_steps = scheduler->stalls[ACTIVITY_POLLING].is_total ? more : 0;
}

// A waiting wave gets extra time only if no wave on any thread is more active.
static bool deserves_extra_time(const struct scheduler *scheduler, const struct wave *wave) {
    if (wave->event != EVENT_NONE || wave->gws_ticket)
        return false;
    return scheduler->forced_steps
               ? !is_waiting(&wave->wait) || scheduler->stalls[wave->wait.activity].is_total
               : !has_waited_long(&wave->wait);
}

static struct wave *find_wave_to_boost(const struct scheduler *scheduler, struct workgroup *group) {
    for (unsigned i = 0; i < group->wave_count && group->waves_alive; i++)
        if (deserves_extra_time(scheduler, &group->waves[i]))
            return &group->waves[i];
    return NULL;
}

static void force_slice(struct worker *worker, struct wave *wave, uint64_t steps) {
    uint64_t steps_before = wave->steps;
    if (must_stop(worker->dispatch))
        return;
    run_unprobed(wave, min_u64(steps, TIME_SLICE));
    worker->outcome.wave_instructions += wave->steps - steps_before;
    handle_event(worker, wave);
}

// If every wave loops for ever, equal shares of time would take far too long to bring any of them to the step
// limit. So the oldest wave gets extra instructions, as do those that it meets at barriers.
static void boost_oldest(struct scheduler *scheduler, uint64_t steps) {
    struct worker *worker = scheduler->worker;
    struct workgroup *group = worker->resident;
    while (group && !find_wave_to_boost(scheduler, group))
        group = group->next;
    uint64_t until = worker->outcome.wave_instructions + steps;
    for (struct wave *wave; group && (wave = find_wave_to_boost(scheduler, group));) {
        uint64_t before = worker->outcome.wave_instructions;
        if (wave->wait.activity == ACTIVITY_IDLE)
            force_slice(worker, wave, steps);
        else if (!is_in_order(worker) && !is_waiting(&wave->wait))
            run_turn(scheduler, group); // which keeps its waves together
        else
            run_slice(scheduler, wave);
        release_barrier(worker, group);
        if (worker->outcome.wave_instructions == before || worker->outcome.wave_instructions >= until)
            return;
    }
}

// Clears the code cache if very long code has filled it. From then on many waves start together, so that they
// share the cost of translating the code again.
static void bound_code_cache(struct scheduler *scheduler) {
    struct worker *worker = scheduler->worker;
    if (worker->code.size < MAX_CODE_CACHE_SIZE)
        return;
    code_cache_clear(&worker->code);
    worker->first_block = NULL;
    for (struct workgroup *group = worker->resident; group; group = group->next)
        for (unsigned i = 0; i < group->wave_count; i++)
            group->waves[i].next_block = NULL;
    scheduler->groups_at_once = LOCKSTEP_WAVES / worker->shared->waves_per_group;
}

// Called when every wave of this thread is asleep, blocked, or at a barrier behind such a wave. Reports a
// deadlock if all threads are blocked at GWS resources.
static void wait_for_other_threads(struct scheduler *scheduler, bool has_sleeping_waves) {
    struct worker *worker = scheduler->worker;
    struct workgroup *group = worker->resident;
    struct stall_view *gws = &scheduler->stalls[GWS_STALL];
    if (has_sleeping_waves ||
        !stall_is_total(&worker->shared->stalls[GWS_STALL], gws->changes, &gws->last_stuck)) {
        sched_yield();
        return;
    }
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        if (wave->gws_ticket) {
            stop_in_deadlock(wave);
            stop_launch(worker, worker->stop_status, group->index, group->index);
            return;
        }
    }
}

static bool is_slow(const struct scheduler *scheduler) {
    return scheduler->worker->outcome.wave_instructions - scheduler->last_end > STEPS_UNTIL_SLOW;
}

static bool needs_more_groups(const struct scheduler *scheduler, bool has_ended) {
    const struct worker *worker = scheduler->worker;
    const struct round *round = &scheduler->round;
    if (!round->has_waiting)
        return round->has_polling && !has_ended;
    bool holds_unstarted = worker->next_group < worker->end_group;
    return !round->has_working && (worker->resident_count < EAGER_RESIDENTS || holds_unstarted ||
                                   scheduler->stalls[ACTIVITY_POLLING].is_total);
}

// Starts workgroups that waves may be waiting for, and returns whether it did.
static bool admit_if_needed(struct scheduler *scheduler, bool has_ended) {
    struct worker *worker = scheduler->worker;
    unsigned count_before = worker->resident_count;
    bool is_needed = count_before && (is_slow(scheduler) || needs_more_groups(scheduler, has_ended));
    unsigned count = is_needed ? room_to_double(worker) : 0;
    if (!count)
        return false;
    // Other threads must not see a deadlock while this one holds workgroups that have not run.
    for (enum activity activity = 0; activity < WAITING_ACTIVITIES; activity++)
        worker->shared->stalls[activity].changes++;
    admit(worker, count);
    return worker->resident_count > count_before;
}

// Gives more time to a wave that may be in an endless loop.
static void share_out_extra_time(struct scheduler *scheduler, const struct round *round) {
    if (!scheduler->forced_steps && is_slow(scheduler))
        boost_oldest(scheduler, round->steps);
    else if (scheduler->forced_steps && (is_slow(scheduler) || scheduler->stalls[ACTIVITY_IDLE].is_total))
        boost_oldest(scheduler, scheduler->forced_steps);
}

// Returns whether it has run any wave to see if it hangs.
static bool inspect_if_suspect(struct scheduler *scheduler) {
    struct worker *worker = scheduler->worker;
    bool is_suspect = is_slow(scheduler) || scheduler->stalls[ACTIVITY_IDLE].is_total;
    if (!is_suspect || scheduler->may_caller_act || !worker->resident ||
        worker->outcome.wave_instructions < scheduler->hang.next_look)
        return false;
    look_for_hang(worker, &scheduler->hang, !room_to_double(worker));
    return true;
}

// Stands in for a round while all of the thread's waves repeat. Returns whether the launch hangs.
static bool watch_round(struct scheduler *scheduler) {
    if (keep_watch(scheduler->worker, &scheduler->hang, scheduler->stalls[ACTIVITY_IDLE].has_changed))
        return true;
    scheduler->round =
        (struct round){.activity = scheduler->hang.is_stuck ? ACTIVITY_IDLE : ACTIVITY_UNKNOWN};
    share_progress(scheduler);
    sched_yield();
    return false;
}

// Asks the caller whether it may still end a wait that no wave can. If not, only a timeout can.
static bool waits_for_caller(struct scheduler *scheduler, const struct round *round) {
    const struct dispatch *dispatch = scheduler->worker->dispatch;
    bool is_stalled =
        scheduler->stalls[ACTIVITY_POLLING].is_total || (is_slow(scheduler) && round->has_polling);
    scheduler->may_caller_act = dispatch->on_stall && !is_slow(scheduler);
    if (!scheduler->worker->resident || !is_stalled)
        return false;
    bool is_idle = scheduler->stalls[ACTIVITY_IDLE].is_total;
    bool may_end = dispatch->on_stall && dispatch->on_stall(dispatch->context, is_idle);
    scheduler->may_caller_act = may_end;
    for (struct workgroup *group = scheduler->worker->resident; group; group = group->next) {
        for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
            if (may_end)
                wave->wait.exempt_steps = max_u64(wave->wait.exempt_steps, wave->steps);
            else
                let_time_pass(wave, TICKS_PER_FORCED_STEP * scheduler->forced_steps);
        }
    }
    return may_end && is_idle;
}

static void end_round(struct scheduler *scheduler, bool has_ended) {
    struct worker *worker = scheduler->worker;
    if (has_ended)
        scheduler->last_end = worker->outcome.wave_instructions;
    bool has_admitted = admit_if_needed(scheduler, has_ended);
    // Like a forced slice, an inspection is no activity. Otherwise it would keep the forced slices short.
    bool has_acted = has_admitted || inspect_if_suspect(scheduler);
    if (has_admitted)
        note_activity(&scheduler->round, ACTIVITY_UNKNOWN);
    share_progress(scheduler);
    const struct round round = scheduler->round;
    scheduler->round.activity = ACTIVITY_IDLE;
    if (!waits_for_caller(scheduler, &round) && worker->resident && !scheduler->hang.is_stuck)
        share_out_extra_time(scheduler, &round);
    if (!round.steps && !has_ended && !has_acted)
        wait_for_other_threads(scheduler, round.has_waiting);
    // Long slices and rounds in both directions let a chain of waiting workgroups pass in one round.
    scheduler->slice =
        max_u64(TIME_SLICE, min_u64(WORK_PER_WAITING_STEP * round.waiting_steps, LONGEST_SLICE));
    scheduler->runs_newest_first = round.has_waiting && !scheduler->runs_newest_first;
    // The activity of the boosted waves counts towards the next round.
    scheduler->round = (struct round){.activity = scheduler->round.activity};
}

static void abandon_residents(struct scheduler *scheduler) {
    for (struct workgroup *group = scheduler->worker->resident; group; group = group->next)
        group->waves_alive = 0;
    run_round(scheduler);
}

static void count_thread(struct shared_state *shared, int change) {
    for (unsigned i = 0; i < STALL_COUNT; i++)
        stall_count_thread(&shared->stalls[i], change);
}

// Returns whether the thread must stop. Sets `has_ended` if a workgroup has.
static bool take_round(struct scheduler *scheduler, bool *has_ended) {
    struct worker *worker = scheduler->worker;
    look_for_changes(scheduler);
    if (scheduler->hang.is_stuck)
        return watch_round(scheduler);
    *has_ended = run_round(scheduler);
    if (worker->resident && must_stop(worker->dispatch)) {
        note_interrupted_waves(worker);
        return true;
    }
    end_round(scheduler, *has_ended);
    bound_code_cache(scheduler);
    return false;
}

void run_workgroups(struct worker *worker, void (*on_round)(void *context), void *context) {
    struct scheduler scheduler = {.worker = worker, .slice = TIME_SLICE, .groups_at_once = 1};
    count_thread(worker->shared, 1);
    worker->shared->threads_started++;
    for (unsigned number = 1;; number++) {
        if (is_random(worker))
            admit_for_overtaking(worker);
        else if (!worker->resident)
            admit(worker, scheduler.groups_at_once);
        if (!worker->resident)
            break;
        bool has_ended = false;
        if (take_round(&scheduler, &has_ended)) {
            abandon_residents(&scheduler);
            break;
        }
        if (on_round && (!has_ended || number % GROUPS_PER_ROUND == 0))
            on_round(context);
    }
    count_thread(worker->shared, -1);
}
