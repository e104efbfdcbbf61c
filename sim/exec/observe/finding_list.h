// What the observers of a run have found, on any of its threads: one record for each rule and instruction.
#ifndef SIM_EXEC_OBSERVE_FINDING_LIST_H
#define SIM_EXEC_OBSERVE_FINDING_LIST_H

#include "sim/exec/dispatch.h"
#include "sim/support/arena.h"
#include "sim/support/hash_map.h"

#include <pthread.h>

struct finding_record {
    struct finding_record *next;
    struct rule rule;
    uint64_t pc; // from the code's base
    uint64_t cause, count;
    // The first occurrence in the lowest workgroup.
    char *message;
    bool has_wave;
    uint64_t group; // in launch order
    uint32_t workgroup[3], wave;
    uint64_t lanes, step, buffer;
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
