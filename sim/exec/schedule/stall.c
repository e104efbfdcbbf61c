#include "sim/exec/schedule/stall.h"

void stall_count_thread(struct stall_detector *stall, int change) {
    pthread_mutex_lock(&stall->lock);
    stall->threads += (unsigned)change;
    stall->changes++;
    pthread_mutex_unlock(&stall->lock);
}

bool stall_is_total(struct stall_detector *stall, uint64_t changes, uint64_t *last_stuck) {
    pthread_mutex_lock(&stall->lock);
    bool is_current = changes == stall->changes;
    if (is_current && *last_stuck != changes) {
        stall->stuck_threads = stall->stuck_at == changes ? stall->stuck_threads + 1 : 1;
        stall->stuck_at = *last_stuck = changes;
    }
    bool is_total = is_current && stall->stuck_threads == stall->threads;
    pthread_mutex_unlock(&stall->lock);
    return is_total;
}
