// Tells a wave that waits for others from one that works, so that waiting does not use up the step limit.
//
// Now and then a probe follows a wave through one pass of its loop. The steps of a probe that finds the wave
// waiting are excused once a more active wave has run. The most active waves are never excused, so every run
// ends.
#ifndef SIM_EXEC_SCHEDULE_WAITING_H
#define SIM_EXEC_SCHEDULE_WAITING_H

#include "sim/exec/wave.h"

void wait_state_reset(struct wait_state *wait);

static inline bool is_waiting(const struct wait_state *wait) {
    return wait->activity < WAITING_ACTIVITIES;
}

// Whether it has waited for so long that more time is unlikely to help it.
bool is_settled(const struct wait_state *wait);

// Runs a wave as run_wave does, but stops once a probe finds it waiting. Returns the most that it did.
enum activity run_probed(struct wave *wave, uint64_t steps);

// Runs a wave as run_wave does. All of the steps count towards the limit.
void run_unprobed(struct wave *wave, uint64_t steps);

#endif
