// The loops that run one wave: block after block, or instruction by instruction for an observer.
#include "sim/exec/observe/batch.h"
#include "sim/exec/observe/plan.h"
#include "sim/exec/schedule/lds_loads.h"
#include "sim/exec/schedule/policy.h"
#include "sim/exec/translate/translate.h"
#include "sim/exec/worker.h"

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

// Returns the block that follows an exit, and caches it in the exit op. `is_fixed` says that the exit always
// leads to the same block.
static inline struct block *follow(struct wave *wave, struct op *exit, bool is_fixed, bool single_step) {
    struct block *block = exit->target;
    if (!block ||
        (!is_fixed && (block->pc != wave->pc || block->variant != translation_variant(wave, single_step))))
        block = exit->target = block_at_pc(wave, single_step);
    return block;
}

// Stops at the first block boundary from step `until` on.
static void run_blocks(struct wave *wave, uint64_t until) {
    struct block *block = wave->next_block ? wave->next_block : block_at_pc(wave, false);
    while (block) {
        struct op *exit = block->ops->run(wave, block->ops);
        if (wave->event == EVENT_NONE && exit->target && wave->steps < until) {
            wave->steps += exit->step;
            block = exit->target;
            continue;
        }
        enum wave_event event = wave->event;
        leave_block(wave, exit);
        block = event <= EVENT_BARRIER ? follow(wave, exit, event != EVENT_JUMP, false) : NULL;
        if (wave->event != EVENT_NONE || wave->steps >= until)
            break;
    }
    wave->next_block = block;
}

// Unrolling gives each hook its own call site, which the host's branch predictor can learn.
static inline __attribute__((always_inline)) void
make_calls(const struct planned_call *call, void *const *states, struct instruction_event *event) {
#pragma GCC unroll 4
    for (size_t i = 0; i < MAX_OBSERVERS; i++, call++) {
        if (!call->hook)
            return;
        event->note = call->note;
        if (states[call->member])
            call->hook(states[call->member], event);
    }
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
    struct op *exit = block->ops->run(wave, block->ops);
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

// Runs a batch one instruction at a time. Only the observers with a bit in `members` have their hooks called.
static __attribute__((noinline)) struct op *step_through(struct wave *wave, struct batch *batch,
                                                         uint64_t members, struct instruction_event *event) {
    void *states[MAX_OBSERVERS] = {0};
    FOR_EACH_LANE (member, members)
        states[member] = wave->group->observer_states[member];
    struct op *exit = NULL;
    for (size_t i = 0; i < batch->length && wave->event == EVENT_NONE; i++) {
        if (!batch->steps[i])
            batch->steps[i] = block_at_pc(wave, true);
        if (batch->steps[i])
            exit = run_observed(wave, batch->steps[i], &dispatch_of(wave)->observers, states, event);
    }
    return exit;
}

static inline struct op *run_batch(struct wave *wave, struct batch *batch, struct instruction_event *event) {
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
    return unsure ? step_through(wave, batch, unsure, event) : run_block(wave, batch->whole);
}

static inline const struct batch *batch_from(const struct wave *wave, struct block *block,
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

// Runs up to step `until`. A batch may run past that, but not past `batch_end`.
static inline __attribute__((always_inline)) void run_steps(struct wave *wave, uint64_t until,
                                                            uint64_t batch_end, const struct lds_loads *loads,
                                                            struct instruction_event *event) {
    const struct dispatch *dispatch = dispatch_of(wave);
    const struct access_log *log = &wave->worker->log;
    event->wave = wave; // run_observed fills in the rest
    event->accesses = log->list;
    event->wave_accesses = log->waves;
    const struct observer_set *observers = &dispatch->observers;
    bool is_observed = wave->group->is_observed;
    uint64_t limit = step_limit(wave), batch_limit = min_u64(limit, batch_end);
    wave->next_block = NULL;
    for (struct op *exit = NULL; wave->event == EVENT_NONE && wave->steps < until;) {
        if (wave->steps >= limit && wave->pc != dispatch->end_address) {
            stop_at_limit(wave);
            return;
        }
        struct block *block = exit ? follow(wave, exit, false, true) : block_at_pc(wave, true);
        if (!block)
            return;
        if (loads && block->stepped && (loads->count || is_load_into_lds(&block->stepped->instruction)))
            exit = run_beside_lds_loads(wave, block, event);
        else if (!block->stepped || !is_observed)
            exit = run_block(wave, block);
        else if (wave->steps + MAX_BATCH_LENGTH <= batch_limit && batch_from(wave, block, observers))
            exit = run_batch(wave, block->stepped->batch, event);
        else
            exit = run_observed(wave, block, observers, wave->group->observer_states, event);
    }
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
