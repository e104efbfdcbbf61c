#include "hip/runtime.h"

#include "hip/allocation.h"
#include "hip/caller.h"
#include "hip/handles.h"
#include "hip/queue/queue.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "sim/support/clock.h"

#include <dlfcn.h>
#include <gcnsim/check.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS_OF_A_KIND = 10, LONGEST_WAIT = 3600 };

struct runtime runtime;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;
static _Thread_local const char *outermost_call;
static _Thread_local bool is_waiting, has_called;
static bool is_forked;

bool lock_runtime(const char *call) {
    if (lock_depth++ == 0) {
        pthread_mutex_lock(&lock);
        outermost_call = call;
    }
    return true;
}

void unlock_runtime(const bool *is_locked) {
    (void)is_locked;
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

const char *current_call(void) {
    return outermost_call;
}

bool wait_for_signal(pthread_cond_t *condition, double seconds) {
    double end = clock_seconds() + fmin(seconds, LONGEST_WAIT);
    struct timespec deadline = {(time_t)end, (long)((end - floor(end)) * 1e9)};
    is_waiting = true;
    int failure = pthread_cond_clockwait(condition, &lock, CLOCK_MONOTONIC, &deadline);
    is_waiting = false;
    return !failure;
}

bool is_runtime_usable(void) {
    return !runtime.is_unusable && !is_waiting;
}

// Before ROCm 7 the last error is the result of the last call, even if that succeeded.
hipError_t begin_call(void) {
    if (runtime.release < 7 && lock_depth == 1)
        set_last_error(hipSuccess);
    runtime.thread_count += !has_called;
    has_called = true;
    REQUIRE(!runtime.is_hidden, hipErrorNoDevice);
    if (is_forked)
        return explain(hipErrorNotInitialized, "a child cannot use the device if its parent was running a "
                                               "kernel or a callback, or writing a trace or a profile");
    REQUIRE(is_runtime_usable(), hipErrorNotInitialized);
    return hipSuccess;
}

hipError_t explain_buffer(uint64_t buffer, hipError_t error, const char *format, ...) {
    uintptr_t count = count_occurrence(format);
    if (count <= MOST_WARNINGS_OF_A_KIND) {
        char text[1024];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        struct caller caller = current_caller();
        print_safely(stderr, "gcnsim: warning: %s: %s%s\n", locate_caller(&caller).text, text,
                     count == MOST_WARNINGS_OF_A_KIND ? " (further warnings like this are left out)" : "");
        print_allocation_history(buffer);
    }
    return failure(error);
}

hipError_t refuse_call(const char *name) {
    LOCK;
    report_missing_call(&runtime.process, name);
    return failure(hipErrorNotSupported);
}

hipError_t report_own_error(const gcnsim_error *error) {
    report_failure(&runtime.process, GCNSIM_ERROR, error);
    return failure(hipErrorUnknown);
}

hipError_t take_kernel_error(void) {
    hipError_t error = runtime.kernel_error;
    runtime.kernel_error = hipSuccess;
    return error ? failure(error) : hipSuccess;
}

hipError_t not_ready(void) {
    return runtime.release < 7 ? failure(hipErrorNotReady) : hipErrorNotReady;
}

// Each variable lists devices, and is read up to the first that does not exist.
static bool is_hidden_by(const char *list) {
    return list && *list && (*list != '0' || (list[1] && list[1] != ',')) && !starts_with(list, "GPU-");
}

static bool is_device_hidden(void) {
    const char *list = getenv("HIP_VISIBLE_DEVICES");
    return is_hidden_by(getenv("ROCR_VISIBLE_DEVICES")) ||
           is_hidden_by(list && *list ? list : getenv("CUDA_VISIBLE_DEVICES"));
}

// One file serves all releases, under names that end in .5, .6 and .7.
static int release_asked_for(void) {
    Dl_info self;
    const char *ending = dladdr(&runtime, &self) ? strrchr(self.dli_fname, '.') : NULL;
    return ending && (ending[1] == '6' || ending[1] == '7') ? ending[1] - '0' : 5;
}

static void before_fork(void) {
    lock_runtime("fork");
    if (is_runtime_usable())
        wait_for_simulator_unless_stalled();
}

static void after_fork_in_parent(void) {
    unlock_runtime(NULL);
}

// A child that launched a kernel would write into its parent's trace or profile.
static void after_fork_in_child(void) {
    if (!restart_queue_after_fork() || runtime.process.has_files)
        runtime.is_unusable = is_forked = true;
    unlock_runtime(NULL);
}

// The session starts only with the first launch, but allocations and copies before that are checked too.
static gcnsim_status start_device(gcnsim_error *error) {
    TRY(start_process(&runtime.process, error));
    TRY(gcnsim_simulator_create(&runtime.simulator, error));
    const char *checks = runtime.process.settings.session.checks.list;
    if (checks)
        TRY(gcnsim_set_checks(runtime.simulator, checks, error));
    runtime.checks_streams = gcnsim_has_check(runtime.simulator, "stream");
    return GCNSIM_OK;
}

// Work that the program has not waited for may still have findings, which decide the exit status.
static void finish_work(int status, void *unused) {
    (void)status, (void)unused;
    LOCK;
    if (is_runtime_usable())
        drain_queue();
}

__attribute__((constructor)) static void start_runtime(void) {
    gcnsim_error error;
    runtime.release = release_asked_for();
    runtime.is_hidden = is_device_hidden();
    // The first backtrace loads a library. Under the lock, that could deadlock with another thread's dlopen.
    current_caller();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (start_device(&error)) {
        report_own_error(&error);
        runtime.is_unusable = true;
    }
    runtime.launch_defaults = runtime.process.settings.launch;
    on_exit(finish_work, NULL);
}

// It runs after the program's own destructors. Other threads may still call, so the device stays.
__attribute__((destructor)) static void end_runtime(void) {
    LOCK;
    finish_work(0, NULL);
    if (is_runtime_usable() && !is_kernel_running())
        finish_process(&runtime.process);
}
