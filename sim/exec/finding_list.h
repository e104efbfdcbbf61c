// What the observers of a run have found, on any of its threads.
#ifndef SIM_EXEC_FINDING_LIST_H
#define SIM_EXEC_FINDING_LIST_H

#include "sim/exec/dispatch.h"

#include <pthread.h>

// Warnings may take only half of the room, so that they cannot crowd errors out.
enum { MAX_LISTED_FINDINGS = 200, MAX_LISTED_WARNINGS = MAX_LISTED_FINDINGS / 2 };

struct finding_list {
    pthread_mutex_t lock;
    size_t count, warning_count;
    uint64_t left_out; // occurrences that found no room
    bool has_errors;
    struct group_finding items[MAX_LISTED_FINDINGS]; // in the order found
};

// Counts a finding that note_finding would only count, and returns whether it is one. That saves the making
// of a costly message.
bool count_known_finding(struct finding_site site);

#endif
