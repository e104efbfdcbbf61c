// What is known of whether a wave waits for others; see waiting.h.
#ifndef SIM_EXEC_SCHEDULE_WAIT_STATE_H
#define SIM_EXEC_SCHEDULE_WAIT_STATE_H

#include <stdbool.h>
#include <stdint.h>

// From the least active to the most.
enum activity {
    ACTIVITY_IDLE,    // its loop reads memory, and changes neither registers nor global memory
    ACTIVITY_POLLING, // its loop polls and changes only registers: it may count its tries, or be working
    ACTIVITY_UNKNOWN, // describes steps that ran between probes, and never a wave
    ACTIVITY_WORKING,
    WAITING_ACTIVITIES = ACTIVITY_UNKNOWN, // how many of them are ways of waiting
};

struct wait_probe {
    uint64_t pc, fingerprint; // of the wave where the pass began
    uint64_t first_step;
    bool has_start; // those three are valid
    bool follows_probe, is_second_pass;
    bool has_read, has_polled;
};

struct wait_state {
    enum activity activity;
    enum activity last_result; // of a probe; it differs from `activity` once a wait has lasted too long
    unsigned streak;           // probes in a row that found the wave waiting
    bool has_polled;           // since the last probe
    uint64_t probed_at, probe_interval;
    struct wait_probe probe;
    uint64_t first_group; // the next workgroup to start when the wait began
    uint64_t excused_steps;
    struct {
        uint64_t steps;
        uint64_t progress; // the team's count when they began
    } pending[WAITING_ACTIVITIES];
};

#endif
