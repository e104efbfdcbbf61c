// Global wave sync: barriers and semaphores that all waves of a dispatch share.
#include "sim/exec/gds.h"
#include "sim/exec/worker.h"

// A wave that must wait is not queued: it tries its instruction again, and `gws_ticket` says that it has
// already been counted. Each function returns whether the wave may go on.

static bool meet_at_barrier(struct wave *wave, struct gws_resource *resource, uint32_t next_count) {
    if (wave->gws_ticket)
        return resource->releases >= wave->gws_ticket;
    if (resource->counter) {
        resource->counter--;
        wave->gws_ticket = resource->releases + 1;
        return false;
    }
    resource->counter = next_count;
    resource->releases++;
    return true;
}

static bool take_semaphore(struct wave *wave, struct gws_resource *resource) {
    if (!wave->gws_ticket)
        resource->waiting++;
    wave->gws_ticket = 1;
    if (!resource->counter)
        return false;
    resource->counter--;
    resource->waiting--;
    return true;
}

static bool operate(struct wave *wave, enum isa_opcode opcode, struct gws_resource *resource,
                    uint32_t value) {
    switch (opcode) {
    case OP_DS_GWS_BARRIER: return meet_at_barrier(wave, resource, value);
    case OP_DS_GWS_SEMA_P: return take_semaphore(wave, resource);
    case OP_DS_GWS_INIT:
        resource->counter = value;
        resource->is_initialised = true;
        break;
    case OP_DS_GWS_SEMA_V: resource->counter++; break;
    case OP_DS_GWS_SEMA_BR: resource->counter += value; break;
    default: resource->counter = resource->waiting; break;
    }
    return true;
}

// The value is the first active lane's, and M0[21:16] is the first resource.
struct op *run_gws(struct wave *wave, struct op *op) {
    const struct instruction *instruction = op->instruction;
    const struct operand *data = &instruction->operands[ROLE_DATA0];
    if (data->kind == OPERAND_NONE)
        data = &instruction->operands[ROLE_ADDRESS];
    uint64_t exec = read_pair(wave, REG_EXEC);
    uint32_t value = data->kind ? wave->registers[operand_slot(data) + (exec ? first_lane(exec) : 0)] : 0;
    unsigned index =
        ((wave->registers[REG_M0] >> 16) + instruction->modifiers[MOD_OFFSET0]) % GWS_RESOURCE_COUNT;
    struct gds *gds = &wave->worker->shared->gds;
    pthread_mutex_lock(&gds->lock);
    struct gws_resource *resource = &gds->resources[index];
    bool is_unprepared = instruction->opcode == OP_DS_GWS_BARRIER && !resource->is_initialised;
    bool is_first_try = !wave->gws_ticket;
    bool goes_on = !is_unprepared && operate(wave, instruction->opcode, resource, value);
    if (is_first_try || goes_on)
        wave->worker->shared->stalls[GWS_STALL].changes++;
    pthread_mutex_unlock(&gds->lock);
    if (is_unprepared)
        return stop_wave(
            wave, op, GCNSIM_FAULT, ERROR_RULE("barrier", "not-cooperative"), exec,
            "nothing has initialised GWS resource %u: a grid-wide sync needs a cooperative launch", index);
    if (!goes_on)
        return leave_with(wave, op, EVENT_BLOCKED);
    wave->gws_ticket = 0;
    return run_next(wave, op);
}

// The status is GCNSIM_LIMIT, which any other stop outranks, because this wave may be waiting for one that
// faulted.
void stop_in_deadlock(struct wave *wave) {
    stop_wave(
        wave, NULL, GCNSIM_LIMIT, ERROR_RULE("barrier", "deadlock"), read_pair(wave, REG_EXEC),
        "the wave would wait here for ever, since no other can go on: do all workgroups reach the sync?");
    place_finding(wave, wave->pc, wave->steps + 1, &wave->worker->stop_finding);
}
