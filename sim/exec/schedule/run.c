// The loops that run one wave: block after block, or instruction by instruction for an observer.
#include "sim/exec/jit/hot.h"
#include "sim/exec/observe/batch.h"
#include "sim/exec/schedule/lds_loads.h"
#include "sim/exec/schedule/policy.h"
#include "sim/exec/schedule/shared_code.h"
#include "sim/exec/translate/translate.h"

#include <inttypes.h>

static void stop_without_memory(struct wave *wave) {
    wave->worker->stop_status = GCNSIM_ERROR;
    wave->event = EVENT_STOP;
}

// Returns NULL if memory runs out, and the wave has then stopped.
static struct block *block_at_pc(struct wave *wave, bool single_step) {
    struct block *block = find_block(wave->worker, wave->pc, translation_variant(wave, single_step));
    if (!block)
        stop_without_memory(wave);
    return block;
}

// Moves the wave to where it goes on after leaving a block at `exit`.
static inline void leave_block(struct wave *wave, const struct op *exit) {
    wave->steps += exit->step;
    switch (wave->event) {
    case EVENT_NONE:
    case EVENT_BARRIER: wave->pc = exit->target_pc; break;
    case EVENT_JUMP: wave->event = EVENT_NONE; break;
    case EVENT_BLOCKED:
        wave->steps--; // it counts when it succeeds
        wave->pc = exit->pc;
        wave->worker->saw_polling = true;
        break;
    case EVENT_STOP:
        wave->pc = exit->pc;
        place_finding(wave, wave->pc, wave->steps, &wave->worker->stop_finding);
        break;
    case EVENT_END: break;
    }
}

static inline bool is_at(const struct wave *wave, const struct block *block, bool single_step) {
    return block && block->pc == wave->pc && block->variant == translation_variant(wave, single_step);
}

// Returns the block that the wave goes on with.
static inline struct block *resume(struct wave *wave, bool single_step) {
    if (is_at(wave, wave->next_block, single_step))
        return wave->next_block;
    struct block *block = block_at_pc(wave, single_step);
    if (!wave->steps)
        wave->worker->first_block = block;
    return block;
}

// Returns the single step at the PC. `link` is the thread's own, and remembers the last one.
static inline struct block *follow_step(struct wave *wave, struct block *_Atomic *link) {
    struct block *block = atomic_load_explicit(link, memory_order_relaxed);
    if (!is_at(wave, block, true))
        atomic_store_explicit(link, block = block_at_pc(wave, true), memory_order_relaxed);
    return block;
}

// Returns the block that follows an exit, and links the two. A jump keeps its first link, so that threads do
// not keep writing to it. Any thread may follow a link, so it leads only to a shared block.
static struct block *follow_exit(struct wave *wave, struct op *exit) {
    struct block *linked = atomic_load_explicit(&exit->target, memory_order_acquire);
    if (is_at(wave, linked, false))
        return linked;
    struct block *block = block_at_pc(wave, false);
    if (!linked && block && block->is_shared)
        atomic_store_explicit(&exit->target, block, memory_order_release);
    return block;
}

// Stops at the first block boundary from step `until` on.
static void run_blocks(struct wave *wave, uint64_t until) {
    struct block *block = resume(wave, false);
    wave->until = until;
    while (block) {
        struct op *exit = run_ops(wave, block);
        leave_block(wave, exit);
        block = wave->event <= EVENT_BARRIER ? follow_exit(wave, exit) : NULL;
        if (wave->event != EVENT_NONE || wave->steps >= until)
            break;
    }
    wave->next_block = block;
}

// Works out the indexed registers for this execution, and returns whether they differ from the last.
static bool move_registers(const struct wave *wave, struct stepped_instruction *stepped) {
    struct register_uses uses = {0};
    list_register_uses(dispatch_of(wave)->target, &stepped->instruction, &uses);
    resolve_moving_registers(&stepped->instruction, wave->registers, wave->mode,
                             allocation_of(&dispatch_of(wave)->start), &uses);
    bool differ = memcmp(&uses, &stepped->uses, sizeof uses) != 0;
    stepped->uses = uses;
    return differ;
}

static inline struct op *run_block(struct wave *wave, struct block *block) {
    struct op *exit = run_ops(wave, block);
    if (wave->event == EVENT_NONE) { // as nearly always
        wave->steps += exit->step;
        wave->pc = exit->target_pc;
    } else {
        leave_block(wave, exit);
    }
    return exit;
}

// Runs one instruction between its hooks. The caller reuses `event`, since most of it stays the same. Returns
// NULL if memory runs out.
static inline __attribute__((always_inline)) struct op *run_observed(struct wave *wave, struct block *block,
                                                                     const struct observer_set *observers,
                                                                     void *const *states,
                                                                     struct instruction_event *event) {
    struct stepped_instruction *stepped = block->stepped;
    wave->worker->epoch++;
    event->instruction = &stepped->instruction;
    event->uses = &stepped->uses;
    event->text = stepped->text;
    event->pc = wave->pc;
    event->step = wave->steps + 1;
    event->exec = read_pair(wave, REG_EXEC);
    event->access_count = event->wave_access_count = 0;
    if (stepped->has_moving_registers && move_registers(wave, stepped))
        stepped->plan = make_plan(stepped->plan, event);
    const struct plan *plan = current_plan(stepped, event, observers);
    if (!plan) {
        stop_without_memory(wave);
        return NULL;
    }
    make_calls(plan->before, states, event);
    struct op *exit = run_block(wave, block);
    struct access_log *log = &wave->worker->log;
    if (log->wave_count | log->list_count)
        close_access_log(log, event, !observers->takes_wave_accesses);
    if (wave->event != EVENT_STOP && wave->event != EVENT_BLOCKED)
        make_calls(plan->after, states, event);
    return exit;
}

// Runs a batch one instruction at a time, from index `first`. Only the observers with a bit in `members` have
// their hooks called.
static __attribute__((noinline)) void step_through(struct wave *wave, struct batch *batch, size_t first,
                                                   uint64_t members, struct instruction_event *event) {
    void *states[MAX_OBSERVERS] = {0};
    FOR_EACH_LANE (member, members)
        states[member] = wave->group->observer_states[member];
    for (size_t i = first; i < batch->length && wave->event == EVENT_NONE; i++) {
        if (!batch->steps[i])
            batch->steps[i] = block_at_pc(wave, true);
        if (batch->steps[i])
            run_observed(wave, batch->steps[i], &dispatch_of(wave)->observers, states, event);
    }
}

// Returns a bit for each observer whose summary does not rule out a finding.
static inline uint64_t pass_summaries(const struct wave *wave, const struct batch *batch) {
    void *const *states = wave->group->observer_states;
    uint64_t unsure = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < MAX_OBSERVERS; i++) {
        const struct planned_pass *pass = &batch->passes[i];
        if (!pass->pass)
            break;
        if (states[pass->member] && !pass->pass(states[pass->member], wave, pass->summary))
            unsure |= lane_bit((unsigned)pass->member);
    }
    return unsure;
}

static inline uint64_t pass_batch(const struct wave *wave, struct batch *batch) {
    uint64_t epoch = wave->worker->epoch, exec = read_pair(wave, REG_EXEC);
    bool is_current = batch->passed_in == epoch;
    if (is_current && !(exec & ~batch->passed_lanes))
        return 0;
    uint64_t unsure = pass_summaries(wave, batch);
    if (!unsure && batch->stays_passed) {
        batch->passed_lanes = exec | (is_current ? batch->passed_lanes : 0);
        batch->passed_in = epoch;
    }
    return unsure;
}

// The batch's block has ended at `exit` with more to do than to go on.
static __attribute__((noinline)) void finish_batch(struct wave *wave, struct batch *batch, struct op *exit,
                                                   struct instruction_event *event) {
    struct worker *worker = wave->worker;
    worker->log.wave_count = worker->log.list_count = 0; // an access may have faulted
    leave_block(wave, exit);
    if (!worker->is_batch_in_doubt)
        return;
    worker->is_batch_in_doubt = false;
    worker->epoch++;
    step_through(wave, batch, exit->step, batch->watchers, event);
}

static inline __attribute__((always_inline)) void run_batch(struct wave *wave, struct batch *batch,
                                                            struct instruction_event *event) {
    struct worker *worker = wave->worker;
    uint64_t unsure = pass_batch(wave, batch);
    if (unsure) {
        step_through(wave, batch, 0, unsure | batch->watchers, event);
        return;
    }
    worker->watched = batch->watched;
    struct op *exit = run_ops(wave, batch->whole);
    if (batch->has_waits)
        catch_up(wave, exit->step + 1U);
    if ((wave->event != EVENT_NONE && wave->event != EVENT_BARRIER) || worker->is_batch_in_doubt) {
        finish_batch(wave, batch, exit, event);
        return;
    }
    wave->steps += exit->step;
    wave->pc = exit->target_pc;
}

static inline struct batch *batch_from(const struct wave *wave, struct block *block,
                                       const struct observer_set *observers) {
    struct stepped_instruction *stepped = block->stepped;
    if (stepped->batch_serial != observers->serial) {
        stepped->batch = make_batch(wave, block);
        stepped->batch_serial = observers->serial;
    }
    return stepped->batch;
}

static uint64_t step_limit(const struct wave *wave) {
    uint64_t max_steps = dispatch_of(wave)->max_steps;
    return max_steps + min_u64(wave->wait.exempt_steps, UINT64_MAX - max_steps);
}

static void stop_at_limit(struct wave *wave) {
    stop_wave(wave, NULL, GCNSIM_LIMIT, ERROR_RULE("limit", "steps"), read_pair(wave, REG_EXEC),
              "the wave is still running after %" PRIu64 " instructions%s an endless loop?", wave->steps,
              wave->wait.last_result == ACTIVITY_IDLE
                  ? ", and waits for memory that does not change: a deadlock or"
                  : ":");
    place_finding(wave, wave->pc, wave->steps, &wave->worker->stop_finding);
}

// Runs one instruction while a load into LDS is in flight, or one that starts such a load.
static __attribute__((noinline)) struct op *run_beside_lds_loads(struct wave *wave, struct block *block,
                                                                 struct instruction_event *event) {
    struct workgroup *group = wave->group;
    bool is_observed = group->is_observed, is_load = is_load_into_lds(&block->stepped->instruction);
    group->is_observed |= is_load; // so that its accesses are logged
    struct op *exit = run_observed(wave, block, &dispatch_of(wave)->observers, group->observer_states, event);
    group->is_observed = is_observed;
    if (wave->event == EVENT_STOP)
        return exit;
    struct instruction_event listed = is_load ? with_access_list(event) : *event;
    follow_lds_loads(wave, &listed);
    return exit;
}

// Runs one instruction, or a batch if `may_batch`. Returns the link to what follows, unless the wave has
// stopped.
static inline __attribute__((always_inline)) struct block *_Atomic *
run_step(struct wave *wave, struct block *block, bool may_batch, const struct lds_loads *loads,
         struct instruction_event *event) {
    const struct observer_set *observers = &dispatch_of(wave)->observers;
    struct op *exit;
    if (loads && block->stepped && (loads->count || is_load_into_lds(&block->stepped->instruction))) {
        exit = run_beside_lds_loads(wave, block, event);
    } else if (!block->stepped || !wave->group->is_observed) {
        exit = run_block(wave, block);
    } else {
        struct batch *batch = may_batch ? batch_from(wave, block, observers) : NULL;
        if (batch) {
            run_batch(wave, batch, event);
            return &batch->next[wave->pc != batch->end_pc];
        }
        exit = run_observed(wave, block, observers, wave->group->observer_states, event);
    }
    return exit ? &exit->target : NULL;
}

// Runs up to step `until`. A batch may run past that, but not past `batch_end`.
static inline __attribute__((always_inline)) void run_steps(struct wave *wave, uint64_t until,
                                                            uint64_t batch_end, const struct lds_loads *loads,
                                                            struct instruction_event *event) {
    const struct access_log *log = &wave->worker->log;
    event->wave = wave; // run_observed fills in the rest
    event->accesses = log->list;
    event->wave_accesses = log->waves;
    uint64_t limit = step_limit(wave),
             batch_limit = min_u64(limit - min_u64(limit, MASK_LOOKAHEAD), batch_end);
    struct block *block = resume(wave, true);
    wave->until = 0;
    wave->worker->epoch++;
    while (block && wave->event == EVENT_NONE && wave->steps < until) {
        if (wave->steps >= limit && wave->pc != dispatch_of(wave)->end_address) {
            stop_at_limit(wave);
            break;
        }
        struct block *_Atomic *link =
            run_step(wave, block, wave->steps + MAX_BATCH_LENGTH <= batch_limit, loads, event);
        block = wave->event <= EVENT_BARRIER ? follow_step(wave, link) : NULL;
    }
    wave->next_block = block;
}

// Stops exactly at step `until`, whether or not the wave is observed.
static void run_exactly(struct wave *wave, uint64_t until, struct instruction_event *event) {
    run_steps(wave, until, until, wave->lds_loads, event);
}

void run_wave(struct wave *wave, uint64_t steps) {
    uint64_t until = wave->steps + steps;
    struct instruction_event event;
    if (!is_in_order(wave->worker))
        run_exactly(wave, until, &event);
    else if (!wave->group->is_observed && until + 2 * MAX_BLOCK_INSTRUCTIONS < step_limit(wave))
        run_blocks(wave, until);
    else // cutting a batch short would make the next slice build a new one from its middle
        run_steps(wave, until, UINT64_MAX, NULL, &event);
}

const struct instruction *step_wave(struct wave *wave) {
    const struct block *block = block_at_pc(wave, true);
    if (!block)
        return NULL;
    struct instruction_event event;
    run_exactly(wave, wave->steps + 1, &event);
    return block->stepped ? &block->stepped->instruction : NULL;
}

void step_with_accesses(struct wave *wave, struct instruction_event *event) {
    bool is_observed = wave->group->is_observed;
    *event = (struct instruction_event){0};
    wave->group->is_observed = true;
    run_exactly(wave, wave->steps + 1, event);
    wave->group->is_observed = is_observed;
    *event = with_access_list(event);
}
