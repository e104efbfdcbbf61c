// Tells a wave that waits for others from one that works, so that waiting does not use up the step limit.
//
// At intervals, a probe single-steps a wave through one pass of its loop. If the wave was only waiting, those
// steps stop counting towards the limit once a more active wave has run. The steps of the most active waves
// always count, so every run ends.
#ifndef SIM_EXEC_SCHEDULE_WAITING_H
#define SIM_EXEC_SCHEDULE_WAITING_H

#include <stdbool.h>
#include <stdint.h>

struct wave;

// From the least active to the most.
enum activity {
    ACTIVITY_IDLE,    // its loop reads memory, and changes neither registers nor global memory
    ACTIVITY_POLLING, // its loop polls and changes only registers: it may count its tries, or be working
    ACTIVITY_UNKNOWN, // steps that ran between probes; never the state of a wave
    ACTIVITY_WORKING,
    WAITING_ACTIVITIES = ACTIVITY_UNKNOWN, // how many of them are ways of waiting
};

struct wait_probe {
    uint64_t pc, fingerprint; // of the wave where the pass began
    uint64_t first_step;
    bool has_start; // the three fields above are valid
    bool follows_probe, is_second_pass;
    bool has_read, has_polled;
};

struct wait_state {
    enum activity activity;
    enum activity last_result; // of the last probe; `activity` differs once a wait has lasted too long
    unsigned streak;           // probes in a row that found the wave waiting
    bool has_polled;           // since the last probe
    uint64_t probed_at, probe_interval;
    struct wait_probe probe;
    uint64_t first_group;  // the next workgroup to start when the wait began
    uint64_t exempt_steps; // that do not count towards the limit
    // For each way of waiting, the steps that become exempt once a more active wave has run.
    struct {
        uint64_t steps;
        uint64_t progress; // the shared count of progress when those steps began
    } pending[WAITING_ACTIVITIES];
};

void wait_state_reset(struct wait_state *wait);

static inline bool is_waiting(const struct wait_state *wait) {
    return wait->activity < WAITING_ACTIVITIES;
}

// Whether it has waited for so long that more time is unlikely to help it.
bool has_waited_long(const struct wait_state *wait);

// Runs a wave as run_wave does, but stops once a probe finds it waiting. Returns its highest activity.
enum activity run_probed(struct wave *wave, uint64_t steps);

// Runs a wave as run_wave does. All of the steps count towards the limit.
void run_unprobed(struct wave *wave, uint64_t steps);

#endif
