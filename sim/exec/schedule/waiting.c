#include "sim/exec/schedule/waiting.h"

#include "sim/exec/memory/wave_access.h"
#include "sim/exec/schedule/policy.h"

// These are numbers of instructions.
enum {
    SHORTEST_INTERVAL = 64, // between probes, just after a wait
    POLLING_INTERVAL = 1024,
    LONGEST_INTERVAL = 32768,
    LONGEST_RUN = 4096, // before the next check of whether the wave has polled
    LONGEST_PASS = 128,
    LONGEST_POLLING_PASS = 512,
};

enum {
    LONG_WAIT_STREAK = 64,
    // If a wave sees no change while this many workgroups start, its steps count again. Otherwise a deadlock
    // would go unreported until all of a huge grid had run.
    MAX_AWAITED_GROUPS = 1 << 20,
};

void wait_state_reset(struct wait_state *wait) {
    *wait = (struct wait_state){
        .activity = ACTIVITY_WORKING, .last_result = ACTIVITY_WORKING, .probe_interval = LONGEST_INTERVAL};
}

bool has_waited_long(const struct wait_state *wait) {
    return wait->activity == ACTIVITY_IDLE || wait->streak >= LONG_WAIT_STREAK;
}

static uint64_t hash_dwords(uint64_t hash, const uint32_t *dwords, size_t count) {
    for (size_t i = 0; i < count; i += 2) {
        hash = (hash ^ load_bytes(&dwords[i], 8)) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

static uint64_t fingerprint(const struct wave *wave) {
    const struct worker *worker = wave->worker;
    uint64_t hash = hash_dwords(wave->mode + wave->clock.step, wave->registers, SLOT_ZERO);
    hash = hash_dwords(hash, &wave->registers[SLOT_FIRST_VGPR], (size_t)worker->vgprs_used * WAVE_LANES);
    return hash_dwords(hash, &wave->registers[SLOT_FIRST_AGPR], (size_t)worker->agprs_used * WAVE_LANES);
}

static void exempt_waiting_steps(struct wave *wave) {
    struct wait_state *wait = &wave->wait;
    for (enum activity activity = 0; activity < WAITING_ACTIVITIES; activity++) {
        uint64_t progress = wave->worker->shared->progress[activity];
        if (progress == wait->pending[activity].progress)
            continue;
        wait->exempt_steps += wait->pending[activity].steps;
        wait->pending[activity].steps = 0;
        wait->pending[activity].progress = progress;
    }
}

static void begin_pass(struct wave *wave, uint64_t state) {
    struct wait_probe *probe = &wave->wait.probe;
    *probe = (struct wait_probe){
        .pc = wave->pc, .fingerprint = state, .first_step = wave->steps, .has_start = true};
}

static void end_probe(struct wave *wave, enum activity result) {
    struct wait_state *wait = &wave->wait;
    struct shared_state *shared = wave->worker->shared;
    uint64_t next_group = shared->next_group;
    if (result != wait->last_result)
        wait->first_group = next_group;
    wait->last_result = result;
    wait->activity = next_group - wait->first_group > MAX_AWAITED_GROUPS ? ACTIVITY_WORKING : result;
    if (is_waiting(wait)) {
        if (!shared->has_waiting_waves)
            shared->has_waiting_waves = true;
        exempt_waiting_steps(wave);
        wait->pending[result].steps += wave->steps - wait->probed_at;
        wait->streak += wait->streak < LONG_WAIT_STREAK;
        wait->probe_interval = SHORTEST_INTERVAL;
    } else {
        wait->streak = 0;
        wait->probe.has_start = false;
        wait->probe_interval = min_u64(2 * wait->probe_interval, LONGEST_INTERVAL);
    }
    wait->probed_at = wave->steps;
    wait->has_polled = false;
}

// The wave is back where its pass began. Returns whether that ends the probe.
static bool end_pass(struct wave *wave) {
    struct wait_state *wait = &wave->wait;
    const struct wait_probe pass = wait->probe;
    uint64_t state = fingerprint(wave);
    begin_pass(wave, state);
    // The first pass may have loaded a new value and still be waiting, so a change earns a second pass.
    if (state != pass.fingerprint && !pass.is_second_pass) {
        wait->probe.is_second_pass = true;
        if (pass.follows_probe && wait->activity == ACTIVITY_IDLE)
            wait->first_group = wave->worker->shared->next_group;
        return false;
    }
    wait->probe.follows_probe = true;
    bool is_idle = state == pass.fingerprint && pass.has_read;
    end_probe(wave, is_idle ? ACTIVITY_IDLE : pass.has_polled ? ACTIVITY_POLLING : ACTIVITY_WORKING);
    return true;
}

// Runs one instruction, and returns whether that ends the probe.
static bool probe_instruction(struct wave *wave) {
    struct worker *worker = wave->worker;
    struct wait_probe *probe = &wave->wait.probe;
    worker->saw_polling = worker->saw_write = worker->saw_update = false;
    const struct instruction *instruction = step_wave(wave);
    if (!instruction || wave->event == EVENT_STOP)
        return false;
    bool is_atomic = isa_operation(instruction->opcode)->access.kind == ACCESS_ATOMIC;
    bool has_written = is_atomic ? worker->saw_update : worker->saw_write;
    probe->has_read |= may_access_memory(instruction);
    probe->has_polled |= worker->saw_polling;
    uint64_t longest = probe->has_polled || wave->wait.has_polled || is_waiting(&wave->wait)
                           ? LONGEST_POLLING_PASS
                           : LONGEST_PASS;
    if (has_written || wave->event == EVENT_BLOCKED || wave->steps - probe->first_step > longest) {
        end_probe(wave, ACTIVITY_WORKING);
        return true;
    }
    return wave->pc == probe->pc && (probe->has_read || probe->has_polled) && end_pass(wave);
}

// Returns whether the probe has ended. If an event or step `until` interrupts it, the next call resumes it.
static bool run_probe(struct wave *wave, uint64_t until) {
    if (!wave->wait.probe.has_start) {
        begin_pass(wave, fingerprint(wave));
        wave->wait.probed_at = wave->steps;
    }
    while (wave->event == EVENT_NONE && wave->steps < until)
        if (probe_instruction(wave))
            return true;
    return false;
}

static bool is_probe_due(const struct wave *wave) {
    const struct wait_state *wait = &wave->wait;
    uint64_t interval =
        wait->has_polled ? min_u64(wait->probe_interval, POLLING_INTERVAL) : wait->probe_interval;
    return wait->probe.has_start || is_waiting(wait) || wave->steps - wait->probed_at >= interval;
}

void run_unprobed(struct wave *wave, uint64_t steps) {
    wave->worker->saw_polling = false;
    run_wave(wave, steps);
    wave->wait.has_polled |= wave->worker->saw_polling;
    wave->wait.probe.has_start = false;
}

enum activity run_probed(struct wave *wave, uint64_t steps) {
    struct wait_state *wait = &wave->wait;
    uint64_t until = wave->steps + steps;
    enum activity most = ACTIVITY_IDLE;
    if (is_waiting(wait))
        exempt_waiting_steps(wave);
    while (wave->event == EVENT_NONE) {
        if (is_probe_due(wave)) {
            bool may_overrun = is_waiting(wait) || is_in_order(wave->worker);
            if (!run_probe(wave, may_overrun ? UINT64_MAX : until) || is_waiting(wait))
                break;
            most = ACTIVITY_WORKING;
        } else if (wave->steps < until) {
            run_unprobed(wave, min_u64(until - wave->steps, min_u64(wait->probe_interval, LONGEST_RUN)));
            most = (enum activity)max_u64(most, ACTIVITY_UNKNOWN);
        } else {
            break;
        }
    }
    return wave->event == EVENT_END ? ACTIVITY_WORKING : (enum activity)max_u64(most, wait->activity);
}
