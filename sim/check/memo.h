// What a check has worked out about recent instructions, so that it need not do so at every step.
// Each thread has a table of its own.
#ifndef SIM_CHECK_MEMO_H
#define SIM_CHECK_MEMO_H

#include "sim/exec/worker.h"

enum { MEMO_ENTRIES = 2048 };

// The first member of an entry. An instruction has several forms under s_set_gpr_idx_on.
struct memo_key {
    uint64_t pc;
    const struct instruction *form;
};

// The first member of a check's state for one run.
struct memos {
    unsigned count;
    void **tables;
};

// Returns such a state of `size` bytes, otherwise zero, or NULL without memory.
void *memo_create_run(const struct dispatch *dispatch, size_t size);
void memo_end_run(void *run, gcnsim_status status, const gcnsim_report *report);

// The MEMO_ENTRIES entries of the thread that runs the workgroup, or NULL without memory.
void *memo_table(struct memos *memos, const struct workgroup *group, size_t entry_size);

static inline size_t memo_index(const struct instruction_event *event) {
    return event->pc / 4 % MEMO_ENTRIES;
}

static inline bool memo_holds(const struct memo_key *key, const struct instruction_event *event) {
    return key->pc == event->pc && key->form == event->instruction;
}

// Nothing is remembered of an instruction whose registers change from one time to the next.
static inline struct memo_key memo_key_of(const struct instruction_event *event) {
    return (struct memo_key){event->pc,
                             has_moving_registers(event->instruction->opcode) ? NULL : event->instruction};
}

// An end_group for a state that is one allocation.
void free_group_state(void *state, const struct workgroup *group);

#endif
