// The loops that run one wave: block after block, or instruction by instruction for an observer.
#include "sim/exec/translate/translate.h"
#include "sim/exec/worker.h"

#include <inttypes.h>

// Returns NULL if memory runs out, and the wave has then stopped.
static struct block *block_at_pc(struct wave *wave, bool single_step) {
    uint64_t variant = translation_variant(wave, single_step);
    struct block *block = code_cache_find(&wave->worker->code, wave->pc, variant);
    if (!block)
        block = translate_block(wave->worker, wave->pc, variant);
    if (!block) {
        wave->worker->stop_status = GCNSIM_ERROR;
        wave->event = EVENT_STOP;
    }
    return block;
}

// Moves the wave to where it goes on after leaving a block at `exit`.
static void leave_block(struct wave *wave, const struct op *exit) {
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

// The block that follows an exit, which remembers it for next time.
static struct block *follow(struct wave *wave, struct op *exit, bool is_fixed, bool single_step) {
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

static struct op *run_block(struct wave *wave, struct block *block) {
    struct op *exit = block->ops->run(wave, block->ops);
    leave_block(wave, exit);
    return exit;
}

static void note_values_left(struct worker *worker) {
    for (size_t i = 0; i < worker->memory_event_count; i++) {
        gcnsim_access *access = &worker->memory_events[i];
        if (access->is_write && worker->memory_event_hosts[i])
            access->value_after = load_element(worker->memory_event_hosts[i], access->size);
    }
}

// The hooks that a workgroup's observers have for one moment of an instruction. The last is NULL.
struct hook {
    void (*call)(void *state, const struct instruction_event *event);
    void *state;
};

struct hooks {
    struct hook before[MAX_OBSERVERS + 1], after[MAX_OBSERVERS + 1];
};

static void gather_hooks(const struct wave *wave, struct hooks *hooks) {
    const struct audience *audience = &dispatch_of(wave)->audience;
    struct hook *before = hooks->before, *after = hooks->after;
    for (size_t i = 0; wave->group->is_observed && i < audience->count; i++) {
        const struct observer *observer = audience->members[i].observer;
        void *state = wave->group->observer_states[i];
        if (state && observer->before)
            *before++ = (struct hook){observer->before, state};
        if (state && observer->after)
            *after++ = (struct hook){observer->after, state};
    }
    before->call = after->call = NULL;
}

// Unrolled, each call has a place of its own, where the host learns whom it calls.
static inline __attribute__((always_inline)) void call_hooks(const struct hook *hooks,
                                                             const struct instruction_event *event) {
    enum { UNROLLED = 8 };
#pragma GCC unroll 8
    for (size_t i = 0; i < UNROLLED; i++) {
        if (!hooks[i].call)
            return;
        hooks[i].call(hooks[i].state, event);
    }
    for (hooks += UNROLLED; hooks->call; hooks++)
        hooks->call(hooks->state, event);
}

static struct op *run_observed(struct wave *wave, struct block *block, const struct hooks *hooks) {
    struct worker *worker = wave->worker;
    const struct stepped_instruction *stepped = block->stepped;
    struct instruction_event event = {.wave = wave,
                                      .instruction = &stepped->instruction,
                                      .uses = &stepped->uses,
                                      .text = stepped->text,
                                      .pc = wave->pc,
                                      .step = wave->steps + 1,
                                      .exec = read_pair(wave, REG_EXEC),
                                      .accesses = worker->memory_events};
    struct register_uses moved;
    if (stepped->has_moving_registers) {
        moved = stepped->uses;
        resolve_moving_registers(wave, &stepped->instruction, &moved);
        event.uses = &moved;
    }
    worker->memory_event_count = 0;
    call_hooks(hooks->before, &event);
    struct op *exit = run_block(wave, block);
    if (wave->event == EVENT_STOP || wave->event == EVENT_BLOCKED)
        return exit;
    event.access_count = worker->memory_event_count;
    note_values_left(worker);
    call_hooks(hooks->after, &event);
    return exit;
}

static void stop_at_limit(struct wave *wave) {
    stop_wave(wave, NULL, GCNSIM_LIMIT, "limit", read_pair(wave, REG_EXEC),
              "the wave is still running after %" PRIu64 " instructions: an endless loop?", wave->steps);
    place_finding(wave, wave->pc, wave->steps, &wave->worker->stop_finding);
}

static void run_instructions(struct wave *wave, uint64_t until) {
    const struct dispatch *dispatch = dispatch_of(wave);
    struct hooks hooks;
    gather_hooks(wave, &hooks);
    wave->next_block = NULL;
    for (struct op *exit = NULL; wave->event == EVENT_NONE && wave->steps < until;) {
        if (wave->steps >= dispatch->max_steps && wave->pc != dispatch->end_address) {
            stop_at_limit(wave);
            return;
        }
        struct block *block = exit ? follow(wave, exit, false, true) : block_at_pc(wave, true);
        if (block)
            exit = block->stepped ? run_observed(wave, block, &hooks) : run_block(wave, block);
    }
}

void run_wave(struct wave *wave, uint64_t steps) {
    const struct dispatch *dispatch = dispatch_of(wave);
    uint64_t until = wave->steps + steps;
    if (!wave->group->is_observed && until + 2 * MAX_BLOCK_INSTRUCTIONS < dispatch->max_steps)
        run_blocks(wave, until);
    else
        run_instructions(wave, until);
}
