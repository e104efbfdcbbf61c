// A profile's tables, which runs add to.
#ifndef SIM_PROFILE_PROFILE_H
#define SIM_PROFILE_PROFILE_H

#include "sim/exec/dispatch.h"
#include "sim/support/arena.h"
#include "sim/support/list.h"

#include <gcnsim/profile.h>
#include <pthread.h>

struct profiled_code {
    gcnsim_profile_code view;
    uint64_t fingerprint;
    LIST(gcnsim_profile_row) rows;
    size_t sorted_count; // the rows after these are not sorted yet
};

struct gcnsim_profile {
    pthread_mutex_t lock; // guards the other members; the profile_ functions need it held
    LIST(struct profiled_code *) codes;
    LIST(gcnsim_profile_kernel) kernels;
    struct arena texts;
    bool is_incomplete;
};

// Code that is opened or compiled again has the same fingerprint, and adds to the same rows. It needs no
// lock.
uint64_t fingerprint_code(const gcnsim_code_object *object);

// Lists the code that the dispatch will run, and counts its launch. Returns NULL if memory runs out.
struct profiled_code *profile_start_run(gcnsim_profile *profile, const struct dispatch *dispatch,
                                        uint64_t fingerprint);

void profile_add(gcnsim_profile *profile, struct profiled_code *code, const struct dispatch *dispatch,
                 uint64_t pc, const gcnsim_counts *counts);
// Sorts new rows into place. Call it after each thread's last profile_add.
void profile_sort_rows(struct profiled_code *code);

bool is_conditional_branch(const struct instruction *instruction);

// Adds what the instruction's accesses would cost hardware: bank conflicts and cache lines.
void count_accesses(const struct instruction_event *event, gcnsim_counts *counts);

#endif
