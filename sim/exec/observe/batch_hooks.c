// The ops that call hooks while a batch runs as one block.
#include "sim/exec/observe/batch.h"

static bool writes_exec(const struct operand *operand) {
    return operand->kind == OPERAND_SCALAR && operand->index + operand->dwords > REG_EXEC;
}

bool is_plain_access(const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    return operation->access.kind != ACCESS_NONE && operation->family != FAMILY_IMAGE &&
           !(operation->access.flags & ACCESS_TO_LDS) && !instruction->modifiers[MOD_LDS] &&
           !instruction->modifiers[MOD_GDS] && !writes_exec(&instruction->operands[ROLE_DST]);
}

bool is_visible_write(const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    return operation->access.kind >= ACCESS_STORE && operation->family != FAMILY_DS &&
           operation->family != FAMILY_SCRATCH;
}

static inline struct instruction_event *event_of(const struct wave *wave, struct watched_step *step) {
    step->event.wave = wave;
    step->event.step = wave->steps + step->step;
    step->event.exec = read_pair(wave, REG_EXEC);
    return &step->event;
}

// It also passes over the loads that needed no hooks.
static inline struct watched_step *reach_step(struct wave *wave, unsigned step) {
    struct watched_step *watched = wave->worker->watched;
    for (; watched->step < step; watched++)
        if (watched->is_wait)
            make_calls(watched->after, wave->group->observer_states, event_of(wave, watched));
    return watched;
}

void catch_up(struct wave *wave, unsigned step) {
    wave->worker->watched = reach_step(wave, step);
}

static struct op *run_hooks_before(struct wave *wave, struct op *op) {
    struct watched_step *watched = wave->worker->watched = reach_step(wave, op->step);
    if (watched->before->hook) {
        watched->event.access_count = watched->event.wave_access_count = 0;
        make_calls(watched->before, wave->group->observer_states, event_of(wave, watched));
    }
    return run_next(wave, op);
}

// The op's target is the next instruction.
static struct op *run_hooks_after(struct wave *wave, struct op *op) {
    struct worker *worker = wave->worker;
    struct watched_step *watched = reach_step(wave, op->step);
    struct instruction_event *event = event_of(wave, watched);
    worker->watched = watched + 1;
    close_access_log(&worker->log, event, !worker->dispatch->observers.takes_wave_accesses);
    make_calls(watched->after, wave->group->observer_states, event);
    return worker->is_batch_in_doubt ? op : run_next(wave, op);
}

const struct op_info hooks_before_access = {run_hooks_before, .kind = KIND_HOOK};
const struct op_info hooks_after_access = {run_hooks_after, .kind = KIND_HOOK};

void doubt_batch(const struct instruction_event *event) {
    event->wave->worker->is_batch_in_doubt = true;
}
