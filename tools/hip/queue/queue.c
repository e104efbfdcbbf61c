#include "hip/queue/queue.h"

#include "hip/allocation.h"
#include "hip/device.h"
#include "hip/queue/transfer.h"
#include "hip/watch.h"
#include "sim/support/clock.h"

#include <math.h>
#include <signal.h>

// These are in seconds.
#define POLL_INTERVAL 0.001
#define CALLBACK_HEAD_START 0.02
#define FRESH_LAUNCH 0.1
#define DRAIN_PATIENCE 1.0
#define WAIT_PATIENCE 10.0 // for a program that is itself waiting, though another of its threads may not be

struct command {
    unsigned references, unmet_count, waiter_count;
    unsigned long long number;
    struct work work;
    struct position position;
    LIST(struct command *) dependents;
    bool is_complete;
    bool follows_fresh_launch; // it is a launch, or comes after one that the host has not asked about
    double seconds;            // by the device's clock: when it completed or, if it is delayed, when it will
};

struct commands {
    LIST(struct command *);
};

static struct {
    unsigned long long created_count, pending_count, idle_count;
    unsigned long long abandoned_at; // `created_count` when drain_queue last gave up
    struct commands ready;           // from `first_ready` on, oldest first
    size_t first_ready;
    struct commands delayed; // kernels that have run and whose time has not yet passed, and waits for values
    struct command *kernel;  // that is running
    bool has_stalled;
    bool has_thread;
    unsigned callback_count, awaited_count;
    double last_callback_start, awaited_since;
    double skipped_seconds; // by which the device's clock is ahead of the host's
    struct clock latest;    // the last tick of each track
    struct clock host;      // what the program knows to be complete, on any of its threads
    pthread_cond_t progress, new_work;
} queue = {.progress = PTHREAD_COND_INITIALIZER, .new_work = PTHREAD_COND_INITIALIZER};

static double device_seconds(void) {
    return clock_seconds() + queue.skipped_seconds;
}

void hold_command(struct command **holder, struct command *command) {
    struct command *old = *holder;
    *holder = command;
    if (command)
        command->references++;
    if (old && !--old->references)
        free(old);
}

struct command *create_command(struct work work, unsigned track, unsigned long long stream_number) {
    struct command *command = allocate(1, sizeof *command);
    // The queue has the second reference, until the command is complete.
    *command =
        (struct command){.references = 2,
                         .unmet_count = 1,
                         .number = ++queue.created_count,
                         .work = work,
                         .position = {.track = track, .clock = queue.host, .stream_number = stream_number},
                         .follows_fresh_launch = work.kind == WORK_LAUNCH};
    queue.pending_count++;
    return command;
}

static bool is_known_to_host(const struct command *command) {
    return command->is_complete && command->position.tick <= queue.host.ticks[command->position.track];
}

void add_dependency(struct command *command, struct command *earlier) {
    if (!earlier)
        return;
    command->follows_fresh_launch |= earlier->follows_fresh_launch && !is_known_to_host(earlier);
    if (earlier->is_complete) {
        join_clock(&command->position.clock, &earlier->position.clock);
    } else {
        command->unmet_count++;
        LIST_PUSH(earlier->dependents, command);
    }
}

void release_command(struct command *command) {
    if (--command->unmet_count)
        return;
    LIST_PUSH(queue.ready, command);
    struct command **items = queue.ready.items;
    size_t place = queue.ready.count - 1;
    for (; place > queue.first_ready && items[place - 1]->number > command->number; place--)
        items[place] = items[place - 1];
    items[place] = command;
}

static struct command *take_ready(size_t index) {
    struct command **items = queue.ready.items, *command = items[index];
    for (; index > queue.first_ready; index--)
        items[index] = items[index - 1];
    if (++queue.first_ready == queue.ready.count)
        queue.first_ready = queue.ready.count = 0;
    struct position *position = &command->position;
    position->tick = position->clock.ticks[position->track] = ++queue.latest.ticks[position->track];
    return command;
}

static void complete(struct command *command) {
    command->is_complete = true;
    command->seconds = device_seconds();
    queue.pending_count--;
    queue.awaited_count -= command->waiter_count > 0;
    for (size_t i = 0; i < command->dependents.count; i++) {
        join_clock(&command->dependents.items[i]->position.clock, &command->position.clock);
        release_command(command->dependents.items[i]);
    }
    free((void *)command->dependents.items);
    free(command->work.bytes);
    hold_command(&command, NULL);
    pthread_cond_broadcast(&queue.progress);
}

static struct actor actor_of(const struct command *command) {
    return (struct actor){&command->position, &command->work.caller,
                          .settled = queue.pending_count == 1 ? &queue.host : NULL};
}

// The thread takes none of the program's signals.
static void start_thread(void *(*run)(void *), void *context) {
    sigset_t all, old;
    pthread_t thread;
    sigfillset(&all);
    for (const int *fault = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, 0}; *fault; fault++)
        sigdelset(&all, *fault);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    if (pthread_create(&thread, NULL, run, context))
        exit_out_of_memory();
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void advance(bool may_use_memory);

static hipError_t pending_error(void) {
    LOCK;
    return runtime.kernel_error;
}

// A callback is host code, so it may tell the program's threads what is complete, and hear it from them.
static void *call_back(void *context) {
    struct command *command = context;
    const struct callback_work *callback = &command->work.callback;
    if (callback->plain)
        callback->plain(callback->data);
    else
        callback->with_status(callback->stream, pending_error(), callback->data);
    LOCK;
    queue.callback_count--;
    join_clock(&command->position.clock, &queue.host);
    queue.host = command->position.clock;
    complete(command);
    advance(!queue.kernel);
    return NULL;
}

static void start(struct command *command) {
    switch (command->work.kind) {
    case WORK_CALLBACK:
        queue.callback_count++;
        queue.last_callback_start = clock_seconds();
        join_clock(&queue.host, &command->position.clock);
        start_thread(call_back, command);
        return;
    case WORK_WAIT_FOR_VALUE: LIST_PUSH(queue.delayed, command); return;
    case WORK_NONE: break;
    default: {
        struct actor actor = actor_of(command);
        run_transfer(&command->work, &actor);
    }
    }
    complete(command);
}

// Returns whether any has completed. What wrote an awaited value is unknown, so it counts as all that has
// run.
static bool end_delays(void) {
    size_t kept = 0, count = queue.delayed.count;
    for (size_t i = 0; i < count; i++) {
        struct command *command = queue.delayed.items[i];
        bool is_kernel = command->work.kind == WORK_LAUNCH;
        if (is_kernel ? device_seconds() < command->seconds : !has_awaited_value(&command->work.wait)) {
            queue.delayed.items[kept++] = command;
            continue;
        }
        if (!is_kernel)
            command->position.clock = queue.latest;
        complete(command);
    }
    queue.delayed.count = kept;
    return kept < count;
}

// Returns false if nothing can start here. A launch keeps its turn, unless it must wait for a running kernel.
static bool start_next(bool may_use_memory) {
    for (size_t i = queue.first_ready; i < queue.ready.count; i++) {
        enum work_kind kind = queue.ready.items[i]->work.kind;
        bool uses_memory = kind != WORK_NONE && kind != WORK_CALLBACK && kind != WORK_WAIT_FOR_VALUE;
        if (kind == WORK_LAUNCH && !queue.kernel)
            return false;
        if (kind != WORK_LAUNCH && (may_use_memory || !uses_memory)) {
            start(take_ready(i));
            return true;
        }
    }
    return false;
}

static void run_kernel(struct command *command) {
    struct actor actor = actor_of(command);
    double start_seconds = device_seconds();
    update_memory_map();
    queue.kernel = command;
    uint64_t waited_ticks = run_launch(&command->work, &actor);
    // It may have learnt of anything through the memory that it waited for.
    if (queue.has_stalled)
        command->position.clock = queue.latest;
    queue.kernel = NULL;
    queue.has_stalled = false;
    command->seconds = start_seconds + (double)waited_ticks / (CLOCK_KHZ * 1e3);
    LIST_PUSH(queue.delayed, command);
    pthread_cond_broadcast(&queue.progress);
}

static _Noreturn void *serve_kernels(void *unused) {
    (void)unused;
    lock_runtime("the queue");
    for (;;) {
        advance(true);
        if (queue.ready.count) {
            run_kernel(take_ready(queue.first_ready));
        } else {
            queue.idle_count++;
            pthread_cond_broadcast(&queue.progress);
            wait_for_signal(&queue.new_work, queue.delayed.count ? POLL_INTERVAL : INFINITY);
        }
    }
}

// Runs all that this thread can, and leaves the rest to the kernels' thread.
static void advance(bool may_use_memory) {
    while (start_next(may_use_memory) || end_delays())
        continue;
    if (!queue.ready.count && !queue.delayed.count)
        return;
    if (!queue.has_thread)
        start_thread(serve_kernels, NULL);
    queue.has_thread = true;
    pthread_cond_broadcast(&queue.new_work);
}

bool is_complete(const struct command *command) {
    return !command || command->is_complete;
}

double completion_seconds(const struct command *command) {
    return command->seconds;
}

void let_callbacks_finish(void) {
    while (queue.callback_count && clock_seconds() < queue.last_callback_start + CALLBACK_HEAD_START)
        wait_for_signal(&queue.progress, POLL_INTERVAL);
}

void run_queue(struct command *command) {
    struct command *held = NULL;
    hold_command(&held, command);
    advance(!queue.kernel);
    for (unsigned long long idle_count = queue.idle_count;
         !is_complete(held) && (queue.kernel || queue.ready.count) && !queue.has_stalled &&
         queue.idle_count == idle_count;)
        wait_for_signal(&queue.progress, INFINITY);
    hold_command(&held, NULL);
}

// Nobody need wait for time that a kernel has only pretended to spend. Returns false if there is none.
static bool skip_time(void) {
    double earliest = INFINITY;
    for (size_t i = 0; i < queue.delayed.count; i++)
        if (queue.delayed.items[i]->work.kind == WORK_LAUNCH)
            earliest = fmin(earliest, queue.delayed.items[i]->seconds);
    if (isinf(earliest) || queue.callback_count ||
        (queue.kernel ? !queue.has_stalled : queue.ready.count > 0))
        return false;
    queue.skipped_seconds += fmax(earliest - device_seconds(), 0);
    advance(!queue.kernel);
    return true;
}

static void warn_of_long_wait(void) {
    static bool has_warned;
    if (!has_warned)
        explain(hipSuccess, "it has waited %.0f seconds for %s", WAIT_PATIENCE,
                queue.callback_count ? "a callback to return" : "the value of a hipStreamWaitValue");
    has_warned = true;
}

static void begin_waiting(struct command *command) {
    command->references++;
    if (!command->is_complete && !command->waiter_count++ && !queue.awaited_count++)
        queue.awaited_since = clock_seconds();
}

static void end_waiting(struct command *command) {
    if (!command->is_complete && !--command->waiter_count)
        queue.awaited_count--;
    hold_command(&command, NULL);
}

void wait_for_command(struct command *command) {
    if (!command)
        return;
    begin_waiting(command);
    advance(!queue.kernel);
    while (!command->is_complete)
        if (!skip_time() && !wait_for_signal(&queue.progress, WAIT_PATIENCE) && !queue.kernel)
            warn_of_long_wait();
    join_clock(&queue.host, &command->position.clock);
    end_waiting(command);
}

bool query_command(struct command *command) {
    if (!command)
        return true;
    command->references++;
    advance(!queue.kernel);
    bool is_fresh = command->follows_fresh_launch && !is_known_to_host(command) &&
                    device_seconds() < command->seconds + FRESH_LAUNCH;
    bool is_done = command->is_complete && !is_fresh;
    command->follows_fresh_launch = false;
    if (is_done)
        join_clock(&queue.host, &command->position.clock);
    hold_command(&command, NULL);
    return is_done;
}

void drain_queue(void) {
    if (!queue.pending_count || queue.abandoned_at == queue.created_count)
        return;
    if (!queue.awaited_count++)
        queue.awaited_since = clock_seconds();
    advance(!queue.kernel);
    for (double last_work = clock_seconds(); queue.pending_count;) {
        if (queue.kernel || queue.ready.count)
            last_work = clock_seconds();
        if (clock_seconds() > last_work + DRAIN_PATIENCE) {
            queue.abandoned_at = queue.created_count;
            break;
        }
        if (!skip_time())
            wait_for_signal(&queue.progress, DRAIN_PATIENCE);
    }
    queue.awaited_count--;
}

bool is_kernel_running(void) {
    return queue.kernel != NULL;
}

void wait_for_simulator(void) {
    while (queue.kernel) {
        struct command *kernel = queue.kernel;
        begin_waiting(kernel);
        while (queue.kernel == kernel)
            wait_for_signal(&queue.progress, INFINITY);
        end_waiting(kernel);
    }
    update_memory_map();
}

bool wait_for_simulator_unless_stalled(void) {
    while (queue.kernel && !queue.has_stalled)
        wait_for_signal(&queue.progress, INFINITY);
    return !queue.kernel;
}

bool restart_queue_after_fork(void) {
    queue.has_thread = false;
    queue.progress = queue.new_work = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return !queue.kernel && !queue.callback_count;
}

// Whether the program may still write what the kernel waits for.
static bool may_host_act(void) {
    if (!queue.awaited_count)
        return true;
    bool has_means =
        has_host_visible_memory() || runtime.thread_count > 1 || queue.callback_count || queue.delayed.count;
    return has_means && clock_seconds() < queue.awaited_since + WAIT_PATIENCE;
}

bool serve_stalled_kernel(void *context, bool is_idle) {
    (void)context;
    LOCK;
    if (!queue.has_stalled)
        pthread_cond_broadcast(&queue.progress);
    queue.has_stalled = true;
    unsigned long long pending_before = queue.pending_count;
    advance(true);
    if (queue.pending_count != pending_before)
        return true;
    if (!may_host_act())
        return false;
    if (is_idle)
        wait_for_signal(&queue.new_work, POLL_INTERVAL);
    return true;
}

bool has_kernel_stalled(void) {
    return queue.has_stalled;
}

bool is_another_launch_ready(void) {
    for (size_t i = queue.first_ready; i < queue.ready.count; i++)
        if (queue.ready.items[i]->work.kind == WORK_LAUNCH)
            return true;
    return false;
}
