// Runs a bare wave a few instructions at a time, on the calling thread.
#ifndef SIM_EXEC_SCHEDULE_WAVE_STEPPER_H
#define SIM_EXEC_SCHEDULE_WAVE_STEPPER_H

#include "sim/exec/schedule/shared_code.h"

struct wave_stepper {
    struct shared_state shared;
    struct worker worker;
    struct shared_code code;
    struct wave *wave;
    uint64_t memory_version; // for which the translations were made
};

// The dispatch must have one wave, and must outlive the stepper. Returns NULL if memory runs out.
struct wave_stepper *wave_stepper_create(const struct dispatch *dispatch);
void wave_stepper_destroy(struct wave_stepper *stepper);

// Runs until the wave ends, stops or reaches the dispatch's step limit. After the limit it can go on.
// The worker's outcome says which it was.
void wave_stepper_run(struct wave_stepper *stepper);

#endif
