// One host thread of a dispatch, and the workgroups that it holds.
#ifndef SIM_EXEC_WORKER_H
#define SIM_EXEC_WORKER_H

#include "decoder/decoder.h"
#include "sim/exec/dispatch.h"
#include "sim/exec/gds.h"
#include "sim/exec/image/view_cache.h"
#include "sim/exec/memory/access_log.h"
#include "sim/exec/memory/lane_layout.h"
#include "sim/exec/memory/stream.h"
#include "sim/exec/observe/observer.h"
#include "sim/exec/schedule/code_cache.h"
#include "sim/exec/schedule/stall.h"

#include <stdatomic.h>

struct workgroup {
    struct workgroup *next;
    uint64_t index; // in launch order
    uint32_t id[3];
    unsigned wave_count, waves_alive, waves_at_barrier;
    struct wave *waves;
    uint8_t *lds, *scratch;
    bool is_observed;
    uint8_t place;                        // in this round of a random schedule
    void *observer_states[MAX_OBSERVERS]; // by observer; NULL for one that skips this workgroup
};

// There is a stall detector for each way of waiting, one for waves that are blocked at a GWS resource, and
// one for waves that are proved to repeat.
enum { GWS_STALL = WAITING_ACTIVITIES, HANG_STALL, STALL_COUNT };

// What the workers of a dispatch share.
struct shared_state {
    const struct dispatch *dispatch;
    struct shared_code *code;
    uint64_t group_count;
    unsigned worker_count;
    unsigned waves_per_group;
    uint32_t work_item_ids[MAX_GROUP_WAVES][3][WAVE_LANES]; // in a workgroup of full size
    struct gds gds;

    // Workgroups from this index on are abandoned, because an earlier one has stopped the launch.
    atomic_uint_fast64_t cutoff;
    atomic_uint places_noted;      // by note_interrupted_waves
    atomic_bool has_waiting_waves; // until then, threads need not share their progress
    atomic_uint threads_started;
    atomic_bool is_hung;
    alignas(64) atomic_uint_fast64_t next_group;

    // For each way of waiting: how often a more active wave has run, and whether all threads are stalled.
    alignas(64) atomic_uint_fast64_t progress[WAITING_ACTIVITIES];
    struct stall_detector stalls[STALL_COUNT];
};

struct worker {
    alignas(64) const struct dispatch *dispatch;
    struct shared_state *shared;
    unsigned index; // below the dispatch's number of threads
    struct code_cache code;
    struct code_cache temporary_code; // for the instructions inside batches of long code; see batch.c
    struct block *first_block;        // that the last wave to start has run, or NULL
    struct outcome outcome;
    gcnsim_range *written;                  // for each region
    size_t *written_regions, written_count; // those whose range is not empty

    struct workgroup *resident; // oldest first
    struct workgroup *spare;
    unsigned resident_count;
    uint64_t next_group, end_group;  // the workgroups that it has claimed and not yet started
    unsigned vgprs_used, agprs_used; // rows to clear for each wave; code may use more than it allocates
    bool saw_polling;                // a wave ran an instruction that is typical of polling
    bool saw_write;                  // a store or an atomic reached global memory
    bool saw_update;                 // an atomic changed a value there

    uint64_t random; // the state of a random schedule

    gcnsim_status stop_status; // of the wave that has just stopped
    gcnsim_finding stop_finding;

    struct watched_step *watched; // the next access of the batch that is running
    bool is_batch_in_doubt;
    uint64_t epoch; // changes whenever another wave runs, or an ordinary hook is called

    struct semantics_cache semantics;
    struct stream streams[TRACKED_STREAMS];
    struct lane_layout layouts[CACHED_LAYOUTS + 1]; // by address register; the last is for scratch
    struct access_log log;
    struct view_cache views[CACHED_VIEWS];
};

static inline const struct dispatch *dispatch_of(const struct wave *wave) {
    return wave->worker->dispatch;
}

static inline void note_written(struct wave *wave, const struct region *region, size_t begin, size_t end) {
    struct worker *worker = wave->worker;
    size_t index = (size_t)(region - worker->dispatch->memory->regions);
    worker->saw_write = true;
    if (!worker->written[index].end && end)
        worker->written_regions[worker->written_count++] = index;
    range_include(&worker->written[index], begin, end);
}

// load_bytes for a size that is not known at compile time, without a call in the usual case.
static inline uint64_t load_element(const uint8_t *host, unsigned size) {
    return size == 4 ? load_bytes(host, 4) : size == 1 ? *host : load_bytes(host, size);
}

// Returns the code at a guest address and sets how many bytes follow, or returns NULL.
static inline const uint8_t *code_at(const struct dispatch *dispatch, uint64_t pc, size_t *size) {
    const struct region *region = address_space_find(dispatch->memory, pc);
    if (!region || !region->executable || pc % 4)
        return NULL;
    *size = region->base + region->size - pc;
    return region->host + (pc - region->base);
}

// Returns false if there is no valid instruction at the guest address.
static inline bool decode_at(const struct dispatch *dispatch, uint64_t pc, struct instruction *instruction) {
    size_t size = 0;
    const uint8_t *code = code_at(dispatch, pc, &size);
    return code && !decode_instruction(dispatch->target, code, size, instruction);
}

static inline bool is_code_address(const struct dispatch *dispatch, uint64_t pc) {
    size_t size;
    return code_at(dispatch, pc, &size) || (pc && pc == dispatch->end_address);
}

// dispatch.c

// `shared` and `worker` must start as zeros.
void shared_state_init(struct shared_state *shared, const struct dispatch *dispatch,
                       struct shared_code *code);
void worker_prepare(struct worker *worker, struct shared_state *shared);
void shared_state_release(struct shared_state *shared);
// Call this before a worker runs. Returns false if memory runs out.
bool worker_track_writes(struct worker *worker);
// Call this after a worker has run. It adds what the worker wrote to the regions' written ranges.
void worker_publish_writes(struct worker *worker);

// workgroup.c

void fill_work_item_ids(const struct dispatch *dispatch, const uint32_t size[3],
                        uint32_t ids[MAX_GROUP_WAVES][3][WAVE_LANES]);
// Returns NULL if memory runs out.
struct workgroup *workgroup_create(struct worker *worker);
void workgroup_destroy(const struct shared_state *shared, struct workgroup *group);
// The host memory that a workgroup is likely to touch.
size_t workgroup_footprint(const struct shared_state *shared);
void workgroup_start(struct worker *worker, struct workgroup *group, uint64_t index);

// run.c

// Runs a wave for about `steps` instructions, or until an event that concerns its workgroup.
void run_wave(struct wave *wave, uint64_t steps);
// Runs one instruction. Returns it, or NULL if there is none at the PC.
const struct instruction *step_wave(struct wave *wave);
// Runs one instruction, and lists its accesses even if nobody observes the wave. The event is valid until the
// next instruction, unless the wave has ended or stopped.
void step_with_accesses(struct wave *wave, struct instruction_event *event);

// schedule.c

// Runs workgroups until none are left. `on_round`, unless NULL, is called every so often.
void run_workgroups(struct worker *worker, void (*on_round)(void *context), void *context);
// Accounts for the event with which a wave has come back from running.
void handle_event(struct worker *worker, struct wave *wave);
// Lets the waves at a barrier go on if all have reached it, and returns whether it did.
bool release_barrier(const struct worker *worker, struct workgroup *group);

// stop.c

// Fills in where a finding is: the wave, and its instruction at `pc`.
void place_finding(const struct wave *wave, uint64_t pc, uint64_t step, gcnsim_finding *finding);

// Fills in the text of the instruction at the finding's address.
void quote_instruction(const struct dispatch *dispatch, gcnsim_finding *finding);
// In a shader, ends the message with the pixel or vertex of the first lane.
void append_lane_name(const struct wave *wave, uint64_t lanes, char *message, size_t size);

struct finding_site site_of_op(const struct wave *wave, const struct op *op, struct rule rule,
                               uint64_t lanes);

// Stops the worker's part of a launch, with warnings that say where its waves are.
void note_interrupted_waves(struct worker *worker);

// Keeps the more serious stop, or else the first in launch order, so that a report does not depend on
// threads.
void merge_stop(struct outcome *kept, gcnsim_status status, const struct group_finding *stop);

#endif
