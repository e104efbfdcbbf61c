// One wave that its owner runs a few instructions at a time, on the calling thread.
#ifndef SIM_EXEC_LONE_WAVE_H
#define SIM_EXEC_LONE_WAVE_H

#include "sim/exec/worker.h"

struct lone_wave {
    struct team team;
    struct worker worker;
    struct wave *wave;
    uint64_t memory_version; // for which the translations were made
};

// The dispatch has one wave, and outlasts it. Returns NULL without memory.
struct lone_wave *lone_wave_create(const struct dispatch *dispatch);
void lone_wave_destroy(struct lone_wave *lone);

// Runs until the wave ends, stops or reaches the dispatch's step limit. After the limit it can go on.
// The worker's outcome says which it was.
void lone_wave_run(struct lone_wave *lone);

#endif
