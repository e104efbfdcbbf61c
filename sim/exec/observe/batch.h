// A batch is a run of instructions that access no memory, of which only the last may branch. If every
// observer can tell from its summary that it will find nothing there, the wave runs the batch as one block.
#ifndef SIM_EXEC_OBSERVE_BATCH_H
#define SIM_EXEC_OBSERVE_BATCH_H

#include "sim/exec/worker.h"

struct planned_pass {
    batch_hook *pass; // NULL ends the list
    const void *summary;
    size_t member; // the observer's index in the observer set
};

// Its memory belongs to the code cache. Its content is made anew for each run.
struct batch {
    size_t capacity; // in bytes
    size_t length;
    struct block *whole;
    struct block *steps[MAX_BATCH_LENGTH]; // each is NULL until a wave has to step through it
    struct planned_pass passes[];          // followed by the summaries, each after any notes that it keeps
};

// Makes the longest batch that starts with this single-step block. Returns NULL if there is none, or if
// memory runs out.
struct batch *make_batch(const struct wave *wave, struct block *first);

#endif
