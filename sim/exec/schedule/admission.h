// Decides which workgroups a thread starts, and how many it may hold at once.
#ifndef SIM_EXEC_SCHEDULE_ADMISSION_H
#define SIM_EXEC_SCHEDULE_ADMISSION_H

#include "sim/exec/worker.h"

static inline uint64_t cutoff(const struct worker *worker) {
    return atomic_load_explicit(&worker->shared->cutoff, memory_order_relaxed);
}

// Abandons the workgroups from `group` on, or all after an error. Of two stops of the same rank, the one with
// the lower `order` is reported.
void stop_launch(struct worker *worker, gcnsim_status status, uint64_t group, uint64_t order);

// Starts up to `count` workgroups, and adds them to the thread's residents.
void admit(struct worker *worker, unsigned count);
// Tops up the residents of a random schedule.
void admit_for_overtaking(struct worker *worker);

// Returns how many more workgroups the thread may start. At most it doubles the number that it holds.
unsigned room_to_double(const struct worker *worker);

#endif
