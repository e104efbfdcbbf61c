// A batch is a run of instructions of which only the last may branch. If every observer can tell from its
// summary that it will find nothing there, the wave runs the batch as one block. Ops in that block call the
// few hooks that no summary can stand for, such as those that need an access's addresses.
#ifndef SIM_EXEC_OBSERVE_BATCH_H
#define SIM_EXEC_OBSERVE_BATCH_H

#include "sim/exec/observe/plan.h"

struct planned_pass {
    batch_hook *pass; // NULL ends the list
    const void *summary;
    size_t member; // the observer's index in the observer set
};

// An instruction of a batch that accesses memory, or has hooks there.
struct watched_step {
    struct instruction_event event;
    const struct planned_call *before, *after;
    unsigned step; // its place in the batch, from 1
    bool is_wait;  // its hooks are put off until the next access or the end of the batch
};

// Its memory belongs to the code cache. Its content is made anew for each run.
struct batch {
    size_t capacity; // in bytes
    size_t length;
    struct block *whole;
    uint64_t end_pc;
    struct block *_Atomic next[2];    // single steps: where a wave last went on at `end_pc`, and elsewhere
    uint64_t watchers;                // a bit for each observer that has hooks in the batch
    bool has_waits;                   // among `watched`
    bool stays_passed;                // all of its passes do; see observer.h
    uint64_t passed_in, passed_lanes; // the worker's `epoch` when it last passed, and its lanes in that
    struct watched_step *watched;     // one whose `step` is past the batch ends the list
    struct block *steps[MAX_BATCH_LENGTH]; // each is NULL until a wave has to step through it
    struct planned_pass passes[]; // followed by `watched`, and the summaries after any notes they keep
};

// Makes the longest batch that starts with this single-step block. Returns NULL if there is none, or if
// memory runs out.
struct batch *make_batch(const struct wave *wave, struct block *first);

// batch_hooks.c

// Whether a batch can hold this instruction that accesses memory, and whether it then has an op for `before`
// hooks.
bool is_plain_access(const struct instruction *instruction);
bool is_visible_write(const struct instruction *instruction);

// The ops around such an instruction.
extern const struct op_info hooks_before_access, hooks_after_access;

// Calls the hooks that have been put off, of the steps before this one. The wave has not yet counted the
// batch's steps.
void catch_up(struct wave *wave, unsigned step);

#endif
