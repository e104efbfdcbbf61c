// Starts the threads of a dispatch, and merges what they found.
#include "sim/clock.h"
#include "sim/exec/worker.h"
#include "sim/memory/pages.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

#define PROGRESS_INTERVAL 0.2 // seconds

struct thread {
    struct worker worker;
    pthread_t handle;
};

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

// Lane code needs the default floating-point environment, whatever the caller has set.
static void work(struct worker *worker, struct progress *progress) {
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_workgroups(worker, progress ? report_progress : NULL, progress);
    fesetenv(&environment);
    destroy_groups(worker->team, worker->spare);
    code_cache_clear(&worker->code);
}

static void *thread_main(void *worker) {
    work(worker, NULL);
    return NULL;
}

void worker_prepare(struct worker *worker, struct team *team) {
    worker->dispatch = team->dispatch;
    worker->team = team;
    worker->vgprs_used = team->dispatch->start.vgpr_count;
    worker->agprs_used = team->dispatch->start.agpr_count;
}

bool worker_track_writes(struct worker *worker) {
    // The padding keeps the threads' ranges in separate cache lines.
    worker->written = calloc(worker->dispatch->memory->count + 8, sizeof *worker->written);
    return worker->written;
}

void worker_publish_writes(struct worker *worker) {
    struct address_space *memory = worker->dispatch->memory;
    for (size_t i = 0; i < memory->count; i++)
        if (worker->written[i].end)
            range_include(&memory->regions[i].written, worker->written[i].begin, worker->written[i].end);
    free(worker->written);
    worker->written = NULL;
}

static bool hire(struct thread *threads, unsigned index, struct team *team) {
    worker_prepare(&threads[index].worker, team);
    threads[index].worker.index = index;
    return worker_track_writes(&threads[index].worker);
}

static void merge_worker(struct outcome *outcome, struct worker *worker) {
    const struct outcome *own = &worker->outcome;
    outcome->wave_instructions += own->wave_instructions;
    merge_stop(outcome, own->status, &own->stop);
    for (enum warning warning = 0; warning < WARNING_COUNT; warning++)
        merge_warning(&outcome->warnings[warning], &own->warnings[warning]);
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        outcome->approximate[opcode] |= own->approximate[opcode];
    worker_publish_writes(worker);
}

void team_prepare(struct team *team, const struct dispatch *dispatch) {
    const gcnsim_geometry *geometry = &dispatch->geometry;
    team->dispatch = dispatch;
    team->group_count =
        (uint64_t)groups_along(geometry, 0) * groups_along(geometry, 1) * groups_along(geometry, 2);
    team->worker_count = (unsigned)min_u64(dispatch->threads, team->group_count);
    uint32_t block_size = geometry->block[0] * geometry->block[1] * geometry->block[2];
    team->waves_per_group = (block_size + WAVE_LANES - 1) / WAVE_LANES;
    fill_work_item_ids(dispatch, geometry->block, team->work_item_ids);
    atomic_init(&team->cutoff, team->group_count);
    atomic_init(&team->next_group, 0);
    pthread_mutex_init(&team->gds.lock, NULL);
}

void team_release(struct team *team) {
    pthread_mutex_destroy(&team->gds.lock);
}

// The calling thread is the first worker. If the host refuses more threads, fewer do the work.
static void run_threads(struct team *team, struct thread *threads, struct outcome *outcome) {
    unsigned started = 1;
    while (started < team->worker_count && hire(threads, started, team) &&
           !pthread_create(&threads[started].handle, NULL, thread_main, &threads[started].worker))
        started++;
    struct progress progress = {&threads[0].worker, clock_seconds()};
    work(&threads[0].worker, team->dispatch->on_progress ? &progress : NULL);
    for (unsigned i = 1; i < started; i++)
        pthread_join(threads[i].handle, NULL);
    outcome->status = GCNSIM_OK;
    for (unsigned i = 0; i < started; i++)
        merge_worker(outcome, &threads[i].worker);
}

void dispatch_run(const struct dispatch *dispatch, struct outcome *outcome) {
    *outcome = (struct outcome){.status = GCNSIM_ERROR};
    for (size_t i = 0; i < dispatch->memory->count; i++)
        dispatch->memory->regions[i].written = (gcnsim_range){0, 0};
    struct team *team = pages_allocate(sizeof *team, PAGES_SPARSE);
    if (!team)
        return;
    team_prepare(team, dispatch);
    struct thread *threads = pages_allocate(team->worker_count * sizeof *threads, PAGES_SPARSE);
    if (threads && hire(threads, 0, team))
        run_threads(team, threads, outcome);
    for (unsigned i = 0; threads && i < team->worker_count; i++)
        free(threads[i].worker.written);
    pages_free(threads, team->worker_count * sizeof *threads);
    team_release(team);
    pages_free(team, sizeof *team);
}
