// Gives the threads of a dispatch their workers, and merges what they found.
#include "sim/clock.h"
#include "sim/exec/crew.h"
#include "sim/exec/worker.h"
#include "sim/memory/pages.h"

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
    worker->dispatch->on_progress(worker->dispatch->context, done, worker->team->group_count);
}

static void destroy_groups(const struct team *team, struct workgroup *group) {
    while (group) {
        struct workgroup *next = group->next;
        workgroup_destroy(team, group);
        group = next;
    }
}

void worker_prepare(struct worker *worker, struct team *team) {
    worker->dispatch = team->dispatch;
    worker->team = team;
    worker->vgprs_used = team->dispatch->start.vgpr_count;
    worker->agprs_used = team->dispatch->start.agpr_count;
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

// Lane code needs the default floating-point environment, whatever the caller has set.
static void work(struct worker *worker) {
    struct progress progress = {worker, clock_seconds()};
    bool reports = worker->index == 0 && worker->dispatch->on_progress;
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_workgroups(worker, reports ? report_progress : NULL, &progress);
    fesetenv(&environment);
    destroy_groups(worker->team, worker->spare);
}

struct staff {
    struct team team;
    struct worker workers[];
};

static void work_on_thread(void *context, unsigned index, struct shelf *shelf) {
    struct staff *staff = context;
    struct worker *worker = &staff->workers[index];
    worker_prepare(worker, &staff->team);
    worker->index = index;
    struct translations *kept = shelf_take(shelf, worker->dispatch);
    if (!kept || !worker_track_writes(worker)) {
        worker->outcome.status = GCNSIM_ERROR;
        return;
    }
    worker->code = kept->code;
    worker->vgprs_used = kept->vgprs_used;
    worker->agprs_used = kept->agprs_used;
    work(worker);
    code_cache_clear(&worker->temporary_code);
    kept->code = worker->code;
    kept->vgprs_used = worker->vgprs_used;
    kept->agprs_used = worker->agprs_used;
}

static void merge_worker(struct outcome *outcome, struct worker *worker) {
    const struct outcome *own = &worker->outcome;
    outcome->wave_instructions += own->wave_instructions;
    merge_stop(outcome, own->status, &own->stop);
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        outcome->approximate[opcode] |= own->approximate[opcode];
    worker_publish_writes(worker);
}

void team_prepare(struct team *team, const struct dispatch *dispatch) {
    const gcnsim_geometry *geometry = &dispatch->geometry;
    team->dispatch = dispatch;
    team->group_count = count_groups(geometry);
    team->worker_count = (unsigned)min_u64(dispatch->threads, team->group_count);
    team->waves_per_group = count_group_waves(geometry);
    fill_work_item_ids(dispatch, geometry->block, team->work_item_ids);
    atomic_init(&team->cutoff, team->group_count);
    atomic_init(&team->next_group, 0);
    pthread_mutex_init(&team->gds.lock, NULL);
    stall_init(&team->gds.stall);
    for (enum activity activity = 0; activity < WAITING_ACTIVITIES; activity++)
        stall_init(&team->stalls[activity]);
    if (dispatch->is_cooperative)
        team->gds.resources[0] =
            (struct gws_resource){.counter = (uint32_t)team->group_count - 1, .is_initialised = true};
}

void team_release(struct team *team) {
    pthread_mutex_destroy(&team->gds.lock);
    stall_release(&team->gds.stall);
    for (enum activity activity = 0; activity < WAITING_ACTIVITIES; activity++)
        stall_release(&team->stalls[activity]);
}

void dispatch_run(const struct dispatch *dispatch, struct outcome *outcome) {
    *outcome = (struct outcome){.status = GCNSIM_ERROR};
    dispatch->memory->launch++;
    size_t size = sizeof(struct staff) + dispatch->threads * sizeof(struct worker);
    struct staff *staff = pages_allocate(size, PAGES_SPARSE);
    if (!staff)
        return;
    team_prepare(&staff->team, dispatch);
    unsigned count = crew_run(dispatch->crew, staff->team.worker_count, work_on_thread, staff);
    outcome->status = GCNSIM_OK;
    for (unsigned i = 0; i < count; i++)
        merge_worker(outcome, &staff->workers[i]);
    team_release(&staff->team);
    pages_free(staff, size);
}
