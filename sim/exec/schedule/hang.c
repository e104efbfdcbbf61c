#include "sim/exec/schedule/hang.h"

#include "sim/exec/observe/place.h"
#include "sim/exec/schedule/lds_loads.h"
#include "sim/support/byte_buffer.h"
#include "sim/support/lane_ranges.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_CYCLE = 8192, // instructions of a wave
    MOST_STEPS = 32768,   // of a workgroup
    FIRST_INTERVAL = 1 << 18,
    LONGEST_INTERVAL = 1 << 25,
    STATE_PARTS = 4,
};

enum verdict { MOVES_ON, WAITS_FOR_OTHERS, HANGS_ALONE };

struct followed_wave {
    uint64_t pc, steps;
    uint32_t mode;
    struct byte_buffer state; // its registers and scratch at the start
    bool has_repeated, has_barrier;
    struct repeated_loop loop;
};

struct inspection {
    struct workgroup *group;
    bool reads_global, changes_global; // `reads_global` leaves out memory that cannot be written
    bool has_moved_on;
    struct followed_wave waves[MAX_GROUP_WAVES];
};

struct state_parts {
    struct {
        const void *bytes;
        size_t size;
    } parts[STATE_PARTS];
};

static struct state_parts state_of(const struct wave *wave) {
    const size_t row = WAVE_LANES * sizeof(uint32_t);
    return (struct state_parts){{{wave->registers, SLOT_ZERO * sizeof(uint32_t)},
                                 {&wave->registers[SLOT_FIRST_VGPR], wave->worker->vgprs_used * row},
                                 {&wave->registers[SLOT_FIRST_AGPR], wave->worker->agprs_used * row},
                                 {wave->scratch, wave->scratch_written}}};
}

static void start_following(struct followed_wave *followed, struct wave *wave) {
    *followed = (struct followed_wave){
        .pc = wave->pc, .steps = wave->steps, .mode = wave->mode, .loop = {wave, .lowest_pc = UINT64_MAX}};
    struct state_parts state = state_of(wave);
    for (unsigned i = 0; i < STATE_PARTS; i++)
        buffer_append(&followed->state, state.parts[i].bytes, state.parts[i].size);
}

// If memory ran out, the saved state is too short to match.
static bool is_back_at_start(const struct followed_wave *followed, const struct wave *wave) {
    if (wave->pc != followed->pc || wave->mode != followed->mode)
        return false;
    struct state_parts state = state_of(wave);
    size_t at = 0;
    for (unsigned i = 0; i < STATE_PARTS; at += state.parts[i++].size)
        if (at + state.parts[i].size > followed->state.size ||
            memcmp(followed->state.bytes + at, state.parts[i].bytes, state.parts[i].size) != 0)
            return false;
    return true;
}

// Whether the instruction has an input or an effect that its accesses do not show.
static bool reaches_outside(const struct instruction *instruction) {
    enum isa_opcode opcode = instruction->opcode;
    return opcode == OP_S_MEMTIME || opcode == OP_S_MEMREALTIME || opcode == OP_S_SENDMSG ||
           isa_class(opcode) == CLASS_GWS;
}

// The host does not take part in a lock that the lanes of one wave compete for.
static bool is_contested_lock(const struct instruction_event *event) {
    const struct isa_access *access = &isa_operation(event->instruction->opcode)->access;
    return access->kind == ACCESS_ATOMIC &&
           (access->atomic == ATOMIC_CMPSWAP || access->atomic == ATOMIC_SWAP) && event->access_count > 1 &&
           event->accesses[0].address == event->accesses[1].address;
}

// Returns whether it reads memory that another wave could change.
static bool follow_access(struct inspection *inspection, const struct instruction_event *event,
                          const gcnsim_access *access) {
    bool is_atomic = isa_operation(event->instruction->opcode)->access.kind == ACCESS_ATOMIC;
    bool reads = !access->is_write || is_atomic;
    // The summary of an atomic has no old value.
    bool changes = access->is_write &&
                   (access->value_before != access->value_after || (is_atomic && event->wave_access_count));
    if (access->is_dropped || access->space == GCNSIM_SPACE_SCRATCH)
        return false;
    if (access->space == GCNSIM_SPACE_LDS) {
        inspection->has_moved_on |= changes;
        return reads;
    }
    if (access->space == GCNSIM_SPACE_GLOBAL) {
        const struct region *region = address_space_find(dispatch_of(event->wave)->memory, access->address);
        if (!region || !region->writable) // without a region it is scratch
            return false;
        inspection->has_moved_on |= reads && host_may_write(region) && !is_contested_lock(event);
    }
    inspection->reads_global |= reads;
    inspection->changes_global |= changes;
    return reads;
}

static void extend_loop(struct repeated_loop *loop, const struct instruction_event *event,
                        const gcnsim_access *read) {
    if (!loop->has_read && (read || event->pc < loop->lowest_pc)) {
        loop->pc = event->pc;
        loop->step = event->step;
        loop->lanes = event->exec;
        loop->has_read = read;
        if (read)
            loop->read = *read;
    }
    loop->lowest_pc = min_u64(loop->lowest_pc, event->pc);
    loop->highest_pc = max_u64(loop->highest_pc, event->pc);
}

static void follow_step(struct inspection *inspection, struct wave *wave) {
    struct followed_wave *followed = &inspection->waves[wave->index];
    bool was_blocked = wave->gws_ticket;
    uint64_t steps_before = wave->steps;
    struct instruction_event event;
    step_with_accesses(wave, &event);
    wave->worker->outcome.wave_instructions += wave->steps - steps_before;
    if (was_blocked && wave->event == EVENT_BLOCKED) {
        inspection->reads_global = true; // another workgroup can let it go on
    } else if (wave->event > EVENT_BARRIER || reaches_outside(event.instruction)) {
        inspection->has_moved_on = true;
    } else {
        const gcnsim_access *read = NULL;
        for (size_t i = 0; i < event.access_count; i++)
            if (follow_access(inspection, &event, &event.accesses[i]) && !read)
                read = &event.accesses[i];
        followed->has_barrier |= wave->event == EVENT_BARRIER;
        if (!followed->has_repeated) {
            extend_loop(&followed->loop, &event, read);
            followed->has_repeated = is_back_at_start(followed, wave);
        }
    }
    inspection->has_moved_on |= inspection->reads_global && inspection->changes_global;
    handle_event(wave->worker, wave);
}

static bool never_reaches_barrier(const struct followed_wave *followed, const struct wave *wave) {
    return wave->gws_ticket || (followed->has_repeated && !followed->has_barrier);
}

// Whether each wave has ended, repeats, or waits at a barrier that cannot open.
static bool is_settled(const struct inspection *inspection) {
    const struct workgroup *group = inspection->group;
    bool is_barrier_shut = false;
    for (unsigned i = 0; i < group->wave_count; i++)
        is_barrier_shut |= never_reaches_barrier(&inspection->waves[i], &group->waves[i]);
    for (const struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++)
        if (wave->event != EVENT_END && !wave->gws_ticket && !inspection->waves[wave->index].has_repeated &&
            !(wave->event == EVENT_BARRIER && is_barrier_shut))
            return false;
    return true;
}

// The waves take single steps in turn, which suits every schedule.
static enum verdict follow_group(struct inspection *inspection) {
    struct workgroup *group = inspection->group;
    for (unsigned steps = 0; steps < LONGEST_CYCLE && steps * group->wave_count < MOST_STEPS; steps++) {
        for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
            const struct followed_wave *followed = &inspection->waves[wave->index];
            if (wave->event == EVENT_NONE && (!followed->has_repeated || followed->has_barrier))
                follow_step(inspection, wave);
            if (inspection->has_moved_on)
                return MOVES_ON;
        }
        release_barrier(group->waves->worker, group);
        if (is_settled(inspection))
            return inspection->reads_global ? WAITS_FOR_OTHERS : HANGS_ALONE;
    }
    return MOVES_ON;
}

static uint64_t waiting_lanes(const struct repeated_loop *loop) {
    return loop->has_read ? loop->wave->launched_lanes & ~loop->lanes : 0;
}

// A wave with lanes that wait is the likeliest cause, since one of those may hold what all others spin on.
static unsigned rank_of(const struct repeated_loop *loop) {
    return !loop->wave ? 0 : !loop->has_read ? 1 : !waiting_lanes(loop) ? 2 : 3;
}

static bool has_loads_in_flight(const struct workgroup *group) {
    for (const struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++)
        if (wave->lds_loads && wave->lds_loads->count)
            return true;
    return false;
}

// Replaces `loop` if the workgroup repeats one that is more worth reporting.
static enum verdict inspect(struct workgroup *group, struct repeated_loop *loop) {
    if (!group->waves_alive || has_loads_in_flight(group))
        return MOVES_ON;
    struct inspection inspection = {.group = group};
    for (unsigned i = 0; i < group->wave_count; i++)
        start_following(&inspection.waves[i], &group->waves[i]);
    enum verdict verdict = follow_group(&inspection);
    for (unsigned i = 0; i < group->wave_count; i++) {
        struct followed_wave *followed = &inspection.waves[i];
        struct wave *wave = &group->waves[i];
        wave->wait.probe.has_start = false;
        if (verdict != MOVES_ON)
            wave->wait.exempt_steps += wave->steps - followed->steps;
        if (verdict != MOVES_ON && followed->has_repeated && rank_of(&followed->loop) > rank_of(loop))
            *loop = followed->loop;
        free(followed->state.bytes);
    }
    return verdict;
}

static struct mention mention_loop(const struct repeated_loop *loop) {
    const struct dispatch *dispatch = dispatch_of(loop->wave);
    struct mention first = mention_line(dispatch, loop->lowest_pc),
                   last = mention_line(dispatch, loop->highest_pc), both;
    if (!strcmp(first.text, last.text))
        snprintf(both.text, sizeof both.text, "at %.80s", first.text);
    else
        snprintf(both.text, sizeof both.text, "from %.80s to %.80s", first.text, last.text);
    return both;
}

static struct mention mention_read(const struct repeated_loop *loop) {
    const gcnsim_access *read = &loop->read;
    if (read->space == GCNSIM_SPACE_GLOBAL)
        return mention_byte(address_space_find(dispatch_of(loop->wave)->memory, read->address),
                            read->address);
    struct mention mention;
    snprintf(mention.text, sizeof mention.text, "%s address %" PRIu64,
             read->space == GCNSIM_SPACE_LDS ? "LDS" : "GDS", read->address);
    return mention;
}

// Such as "lane 0 waits" or "lanes 1-63 spin".
static struct mention mention_lanes(uint64_t lanes, const char *verb) {
    struct mention mention;
    bool is_one = __builtin_popcountll(lanes) == 1;
    if (lanes)
        snprintf(mention.text, sizeof mention.text, "lane%s %.60s %s%s", is_one ? "" : "s",
                 lane_ranges(lanes).text, verb, is_one ? "s" : "");
    else
        snprintf(mention.text, sizeof mention.text, "with no lane active, the wave %ss", verb);
    return mention;
}

static struct mention explain_deadlock(const struct repeated_loop *loop, bool has_unstarted) {
    struct mention mention = {""};
    bool may_be_leader = __builtin_popcountll(loop->lanes) == 1;
    if (waiting_lanes(loop) && !(may_be_leader && has_unstarted))
        snprintf(mention.text, sizeof mention.text, "; %.80s until the loop ends%s",
                 mention_lanes(waiting_lanes(loop), "wait").text,
                 may_be_leader ? ""
                               : ", so unlock or set the flag inside the loop, or let one lane in at a time");
    else if (has_unstarted)
        snprintf(mention.text, sizeof mention.text,
                 "; later workgroups cannot start until one ends, so the grid may be too large to wait for");
    return mention;
}

// Leaves the finding as the worker's stop.
static void describe_hang(const struct repeated_loop *loop, bool has_unstarted) {
    struct wave *wave = loop->wave;
    struct rule rule = ERROR_RULE("limit", "hang");
    if (loop->has_read)
        stop_wave(wave, NULL, GCNSIM_LIMIT, rule, loop->lanes,
                  "deadlock: %s in the loop %s on %s, which no running wave changes%s",
                  mention_lanes(loop->lanes, "spin").text, mention_loop(loop).text, mention_read(loop).text,
                  explain_deadlock(loop, has_unstarted).text);
    else
        stop_wave(wave, NULL, GCNSIM_LIMIT, rule, loop->lanes,
                  "endless loop: %s in the loop %s, and the wave's registers repeat; check its condition and "
                  "its counter",
                  mention_lanes(loop->lanes, "spin").text, mention_loop(loop).text);
    place_finding(wave, loop->pc, loop->step, &wave->worker->stop_finding);
    if (loop->has_read && loop->read.space == GCNSIM_SPACE_GLOBAL)
        wave->worker->stop_finding.buffer =
            address_space_find(dispatch_of(wave)->memory, loop->read.address)->base;
}

static bool has_unstarted_groups(const struct worker *worker) {
    return worker->next_group < min_u64(worker->end_group, worker->shared->cutoff) ||
           worker->shared->next_group < worker->shared->cutoff;
}

static void postpone(const struct worker *worker, struct hang_watch *watch) {
    watch->interval = min_u64(max_u64(2 * watch->interval, FIRST_INTERVAL), LONGEST_INTERVAL);
    watch->next_look = worker->outcome.wave_instructions + watch->interval;
}

// What the thread ran before or will run after may wake waves that other threads have found stuck.
static void set_stuck(struct worker *worker, struct hang_watch *watch, bool is_stuck) {
    watch->is_stuck = is_stuck;
    watch->changes = worker->shared->stalls[HANG_STALL].changes++;
}

void look_for_hang(struct worker *worker, struct hang_watch *watch, bool is_full) {
    struct shared_state *shared = worker->shared;
    struct workgroup *oldest = worker->resident;
    struct repeated_loop loop = {0};
    enum verdict verdict = inspect(oldest, &loop);
    // A thread that has yet to start may take the workgroup that all wait for.
    bool is_last_chance =
        is_full && (shared->threads_started == shared->worker_count || !has_unstarted_groups(worker));
    if (verdict == HANGS_ALONE && loop.wave) {
        describe_hang(&loop, false);
        handle_event(worker, loop.wave);
    } else if (verdict == WAITS_FOR_OTHERS && is_last_chance) {
        set_stuck(worker, watch, true);
    } else {
        postpone(worker, watch);
    }
}

static bool all_repeat(struct worker *worker, struct repeated_loop *loop) {
    *loop = (struct repeated_loop){0};
    for (struct workgroup *group = worker->resident; group; group = group->next) {
        struct repeated_loop own = {0};
        enum verdict verdict = inspect(group, &own);
        if (verdict == HANGS_ALONE && own.wave) {
            describe_hang(&own, false);
            handle_event(worker, own.wave);
        }
        if (verdict != WAITS_FOR_OTHERS)
            return false;
        if (rank_of(&own) > rank_of(loop))
            *loop = own;
    }
    return loop->wave; // if all are blocked at GWS resources, the scheduler has a better finding
}

static bool is_cut_off(const struct worker *worker) {
    for (const struct workgroup *group = worker->resident; group; group = group->next)
        if (group->index >= worker->shared->cutoff)
            return true;
    return must_stop(worker->dispatch);
}

// These waves may only be waiting for one that has reached the step limit, so they rank after it.
static void note_hang(struct worker *worker, const struct repeated_loop *loop) {
    describe_hang(loop, has_unstarted_groups(worker));
    uint64_t order = loop->wave->group->index + (4 - rank_of(loop)) * worker->shared->group_count;
    merge_stop(&worker->outcome, GCNSIM_LIMIT, &(struct group_finding){worker->stop_finding, order});
}

bool keep_watch(struct worker *worker, struct hang_watch *watch, bool others_ran) {
    struct shared_state *shared = worker->shared;
    struct stall_detector *stall = &shared->stalls[HANG_STALL];
    uint64_t changes = stall->changes;
    if (!shared->is_hung) {
        bool is_proved = changes == watch->changes && !others_ran;
        if (is_cut_off(worker) || (!is_proved && !all_repeat(worker, &watch->loop))) {
            set_stuck(worker, watch, false);
            postpone(worker, watch);
            return false;
        }
        watch->changes = changes;
        if (!stall_is_total(stall, changes, &watch->last_stuck))
            return false;
        shared->is_hung = true;
    }
    note_hang(worker, &watch->loop);
    return true;
}
