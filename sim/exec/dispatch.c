// Runs a dispatch: starts a worker on each thread, and merges their outcomes.
#include "sim/exec/schedule/thread_pool.h"
#include "sim/exec/schedule/translation_cache.h"
#include "sim/loader/code_object.h"
#include "sim/support/clock.h"
#include "sim/support/pages.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

#define PROGRESS_INTERVAL 0.2 // seconds

struct progress {
    const struct worker *worker;
    double last_time;
};

static void report_progress(void *context) {
    struct progress *progress = context;
    double time = clock_seconds();
    if (time - progress->last_time < PROGRESS_INTERVAL)
        return;
    progress->last_time = time;
    // Workgroups start in order, so this thread's oldest is a fair measure of how far all have come.
    const struct worker *worker = progress->worker;
    uint64_t done = worker->resident ? worker->resident->index : worker->next_group;
    worker->dispatch->on_progress(worker->dispatch->context, done, worker->shared->group_count);
}

static void destroy_groups(const struct shared_state *shared, struct workgroup *group) {
    while (group) {
        struct workgroup *next = group->next;
        workgroup_destroy(shared, group);
        group = next;
    }
}

void worker_prepare(struct worker *worker, struct shared_state *shared) {
    worker->dispatch = shared->dispatch;
    worker->shared = shared;
    worker->random = shared->dispatch->schedule.seed;
    worker->vgprs_used = shared->dispatch->start.vgpr_count;
    worker->agprs_used = shared->dispatch->start.agpr_count;
}

static void stop_tracking_writes(struct worker *worker) {
    free(worker->written);
    free(worker->written_regions);
    worker->written = NULL;
    worker->written_regions = NULL;
}

bool worker_track_writes(struct worker *worker) {
    // The padding keeps the threads' ranges in separate cache lines.
    size_t count = worker->dispatch->memory->count + 8;
    worker->written = calloc(count, sizeof *worker->written);
    worker->written_regions = reallocarray(NULL, count, sizeof *worker->written_regions);
    if (!worker->written || !worker->written_regions)
        stop_tracking_writes(worker);
    return worker->written;
}

void worker_publish_writes(struct worker *worker) {
    struct address_space *memory = worker->dispatch->memory;
    for (; worker->written_count; worker->written_count--) {
        size_t index = worker->written_regions[worker->written_count - 1];
        struct region *region = &memory->regions[index];
        region->written = region_written(memory, region);
        region->written_in = memory->launch;
        range_include(&region->written, worker->written[index].begin, worker->written[index].end);
    }
    stop_tracking_writes(worker);
}

// Handlers need the default floating-point environment, whatever the caller has set.
static void work(struct worker *worker) {
    struct progress progress = {worker, clock_seconds()};
    bool reports = worker->index == 0 && worker->dispatch->on_progress;
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_workgroups(worker, reports ? report_progress : NULL, &progress);
    fesetenv(&environment);
    destroy_groups(worker->shared, worker->spare);
}

struct worker_set {
    struct shared_state shared;
    struct translations *translations;
    struct worker workers[];
};

static void work_on_thread(void *context, unsigned index) {
    struct worker_set *set = context;
    struct worker *worker = &set->workers[index];
    worker_prepare(worker, &set->shared);
    worker->index = index;
    struct own_code *kept = &set->translations->threads.items[index];
    if (!worker_track_writes(worker)) {
        worker->outcome.status = GCNSIM_ERROR;
        return;
    }
    worker->code = kept->code;
    worker->vgprs_used = kept->vgprs_used;
    worker->agprs_used = kept->agprs_used;
    work(worker);
    code_cache_clear(&worker->temporary_code);
    *kept = (struct own_code){worker->code, worker->vgprs_used, worker->agprs_used};
}

// The launching thread has no workgroup left, but others are still at work.
static void report_last_groups(void *context) {
    const struct worker_set *set = context;
    const struct dispatch *dispatch = set->shared.dispatch;
    if (dispatch->on_progress)
        dispatch->on_progress(dispatch->context, set->shared.group_count - 1, set->shared.group_count);
}

static void merge_worker(struct outcome *outcome, struct worker *worker) {
    const struct outcome *own = &worker->outcome;
    outcome->wave_instructions += own->wave_instructions;
    outcome->waited_ticks = max_u64(outcome->waited_ticks, own->waited_ticks);
    merge_stop(outcome, own->status, &own->stop);
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        outcome->approximate[opcode] |= own->approximate[opcode];
    worker_publish_writes(worker);
}

static unsigned count_workers(const struct dispatch *dispatch) {
    return (unsigned)min_u64(dispatch->threads, count_groups(&dispatch->geometry));
}

void shared_state_init(struct shared_state *shared, const struct dispatch *dispatch,
                       struct shared_code *code) {
    const gcnsim_geometry *geometry = &dispatch->geometry;
    shared->dispatch = dispatch;
    shared->group_count = count_groups(geometry);
    shared->worker_count = count_workers(dispatch);
    shared->code = code;
    shared->waves_per_group = count_group_waves(geometry);
    fill_work_item_ids(dispatch, geometry->block, shared->work_item_ids);
    atomic_init(&shared->cutoff, shared->group_count);
    atomic_init(&shared->next_group, 0);
    pthread_mutex_init(&shared->gds.lock, NULL);
    for (unsigned i = 0; i < STALL_COUNT; i++)
        pthread_mutex_init(&shared->stalls[i].lock, NULL);
    if (dispatch->is_cooperative)
        shared->gds.resources[0] =
            (struct gws_resource){.counter = (uint32_t)shared->group_count - 1, .is_initialised = true};
}

void shared_state_release(struct shared_state *shared) {
    pthread_mutex_destroy(&shared->gds.lock);
    for (unsigned i = 0; i < STALL_COUNT; i++)
        pthread_mutex_destroy(&shared->stalls[i].lock);
}

void dispatch_run(const struct dispatch *dispatch, struct outcome *outcome) {
    *outcome = (struct outcome){.status = GCNSIM_ERROR};
    dispatch->memory->launch++;
    size_t size = sizeof(struct worker_set) + dispatch->threads * sizeof(struct worker);
    struct translations *translations =
        translation_cache_take(translations_of(dispatch->thread_pool), dispatch, count_workers(dispatch));
    struct worker_set *set = translations ? pages_allocate(size, PAGES_SPARSE) : NULL;
    if (!set)
        return;
    set->translations = translations;
    shared_state_init(&set->shared, dispatch, &translations->shared);
    unsigned count = thread_pool_run(dispatch->thread_pool, set->shared.worker_count, work_on_thread,
                                     report_last_groups, set);
    outcome->status = GCNSIM_OK;
    for (unsigned i = 0; i < count; i++)
        merge_worker(outcome, &set->workers[i]);
    shared_state_release(&set->shared);
    pages_free(set, size);
}

unsigned stack_scale(const struct dispatch *dispatch) {
    bool has_resource = dispatch->kernel ? descriptor_get(&dispatch->kernel->descriptor,
                                                          DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_BUFFER)
                                         : !isa_has(dispatch->target, FEATURE_ARCHITECTED_FLAT_SCRATCH);
    return has_resource ? WAVE_LANES : 1;
}
