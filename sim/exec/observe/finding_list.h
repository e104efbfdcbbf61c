// What the observers of a run have found, on any of its threads: one record for each rule, instruction and
// chain of calls.
#ifndef SIM_EXEC_OBSERVE_FINDING_LIST_H
#define SIM_EXEC_OBSERVE_FINDING_LIST_H

#include "sim/exec/dispatch.h"
#include "sim/support/arena.h"
#include "sim/support/hash_map.h"

#include <pthread.h>

// The calls that led to a finding, innermost first and from the code's base.
struct callers {
    size_t count;
    uint64_t pcs[GCNSIM_MAX_CALLERS];
    uint32_t stack_registers[GCNSIM_MAX_CALLERS + 1][2]; // the finding's own, and then those of each caller
};

void list_callers(const struct wave *wave, uint64_t step, struct callers *callers);

struct finding_record {
    struct finding_record *next;
    struct rule rule;
    uint64_t pc; // from the code's base
    const struct callers *callers;
    uint64_t cause, count;
    // The first occurrence in the lowest workgroup.
    char *message;
    bool has_wave;
    uint64_t group; // in launch order
    uint32_t workgroup[3], wave;
    uint64_t lanes, step, buffer;
    struct finding_subject subject;
};

struct finding_list {
    pthread_mutex_t lock;
    struct arena arena; // holds the records and their messages
    struct hash_map records;
    struct finding_record *newest; // the head of a list of them all
    bool is_out_of_memory;
};

void finding_list_clear(struct finding_list *list);

// If the list already has this finding, counts it and returns true. A check calls this first to avoid
// building a costly message.
bool count_known_finding(struct finding_site site);

#endif
