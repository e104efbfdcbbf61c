#include "sim/exec/schedule/admission.h"

#include "sim/exec/observe/observer_set.h"

#include <limits.h>

enum {
    RESIDENT_MEMORY = 32 << 20, // for the workgroups of all threads
    MIN_RESIDENT_LIMIT = 2,
    DEVICE_WAVES = 64 * 40,        // that a GPU with 64 compute units holds at once
    WHOLE_GRID_MEMORY = 256 << 20, // the limit for keeping all of a grid of up to DEVICE_WAVES resident
    MAX_GROUPS_TAKEN = 64,
    RANDOM_RESIDENTS = 32, // workgroups that can overtake each other in a random schedule
};

void stop_launch(struct worker *worker, gcnsim_status status, uint64_t group, uint64_t order) {
    merge_stop(&worker->outcome, status, &(struct group_finding){worker->stop_finding, order});
    uint64_t first_abandoned = status == GCNSIM_ERROR ? 0 : group;
    uint_fast64_t known = cutoff(worker);
    while (first_abandoned < known &&
           !atomic_compare_exchange_weak(&worker->shared->cutoff, &known, first_abandoned))
        continue;
}

// Threads take workgroups in launch order. While many are left they take several at once, so that two threads
// seldom write to the same cache lines.
static bool take_group(struct worker *worker, uint64_t *index) {
    struct shared_state *shared = worker->shared;
    if (worker->next_group == worker->end_group) {
        uint64_t left = shared->group_count - min_u64(worker->end_group, shared->group_count);
        uint64_t taken = min_u64(1 + left / (UINT64_C(256) * shared->worker_count), MAX_GROUPS_TAKEN);
        worker->next_group = atomic_fetch_add_explicit(&shared->next_group, taken, memory_order_relaxed);
        worker->end_group = worker->next_group + taken;
    }
    if (worker->next_group >= cutoff(worker))
        return false;
    *index = worker->next_group++;
    return true;
}

static struct workgroup **end_of_residents(struct worker *worker) {
    struct workgroup **link = &worker->resident;
    while (*link)
        link = &(*link)->next;
    return link;
}

void admit(struct worker *worker, unsigned count) {
    struct workgroup **end = end_of_residents(worker);
    uint64_t index;
    for (; count && take_group(worker, &index); count--) {
        struct workgroup *group = worker->spare;
        if (group)
            worker->spare = group->next;
        else
            group = workgroup_create(worker);
        if (!group) {
            worker->next_group--;
            if (!worker->resident)
                stop_launch(worker, GCNSIM_ERROR, index, index);
            return;
        }
        workgroup_start(worker, group, index);
        if (!observers_start_group(&worker->dispatch->observers, group))
            stop_launch(worker, GCNSIM_ERROR, index, index);
        group->next = NULL;
        *end = group;
        end = &group->next;
        worker->resident_count++;
    }
}

// Programs often size a grid to fill the device and then let all its workgroups wait for each other, so all
// of such a grid must be able to be resident.
static bool may_hold_whole_grid(const struct shared_state *shared) {
    return shared->dispatch->is_cooperative ||
           (shared->group_count <= DEVICE_WAVES / shared->waves_per_group &&
            shared->group_count * workgroup_footprint(shared) <= WHOLE_GRID_MEMORY);
}

unsigned room_to_double(const struct worker *worker) {
    const struct shared_state *shared = worker->shared;
    uint64_t next = worker->next_group < worker->end_group ? worker->next_group : shared->next_group;
    if (next >= cutoff(worker))
        return 0;
    size_t share = RESIDENT_MEMORY / shared->worker_count / workgroup_footprint(shared);
    uint64_t limit = may_hold_whole_grid(shared) ? UINT_MAX : max_u64(share, MIN_RESIDENT_LIMIT);
    return (unsigned)min_u64(worker->resident_count, limit - min_u64(limit, worker->resident_count));
}

// Workgroups still start in launch order, as on hardware, since a look-back scan relies on that.
void admit_for_overtaking(struct worker *worker) {
    uint64_t fitting = max_u64(RESIDENT_MEMORY / workgroup_footprint(worker->shared), MIN_RESIDENT_LIMIT);
    unsigned wanted = (unsigned)min_u64(fitting, RANDOM_RESIDENTS);
    if (worker->resident_count < wanted)
        admit(worker, wanted - worker->resident_count);
}
