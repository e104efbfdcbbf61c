// Instructions in a row that access no memory, and of which only the last may branch. Observers that can tell
// from a summary that they will find nothing there let the wave run them as one block.
#ifndef SIM_EXEC_OBSERVE_BATCH_H
#define SIM_EXEC_OBSERVE_BATCH_H

#include "sim/exec/worker.h"

struct planned_pass {
    batch_hook *pass; // NULL ends the list
    const void *summary;
    size_t member; // of the audience
};

// It lasts as long as its translation, and is made anew for each run.
struct batch {
    size_t capacity; // in bytes
    size_t length;
    struct block *whole;
    struct block *steps[MAX_BATCH_LENGTH]; // each is NULL until a wave has to step through it
    struct planned_pass passes[];          // and then the summaries, each after any notes that it keeps
};

// The longest that starts with this block for stepping. Returns NULL if there is none, or no memory for it.
struct batch *make_batch(const struct wave *wave, struct block *first);

#endif
