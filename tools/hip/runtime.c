#include "hip/runtime.h"

#include "hip/allocation.h"
#include "hip/caller.h"
#include "hip/handles.h"
#include "hip/watch.h"
#include "host/base/failure.h"
#include "host/base/text.h"

#include <dlfcn.h>
#include <gcnsim/check.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS_OF_A_KIND = 10 };

struct runtime runtime;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;
static bool is_forked;

bool lock_runtime(const char *call) {
    if (lock_depth++ == 0) {
        pthread_mutex_lock(&lock);
        runtime.call = call;
    }
    return true;
}

void unlock_runtime(const bool *is_locked) {
    (void)is_locked;
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

hipError_t explain_buffer(uint64_t buffer, hipError_t error, const char *format, ...) {
    uintptr_t count = count_occurrence(format);
    if (count <= MOST_WARNINGS_OF_A_KIND) {
        char text[1024], place[CALLER_TEXT_SIZE];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        struct caller caller = current_caller();
        describe_caller(&caller, place);
        print_safely(stderr, "gcnsim: warning: %s: %s%s\n", place, text,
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

hipError_t refuse_unusable(void) {
    return is_forked ? explain(hipErrorNotInitialized,
                               "a child cannot use the device while its parent writes a trace or a profile")
                     : hipErrorNotInitialized;
}

hipError_t report_own_error(const gcnsim_error *error) {
    report_failure(&runtime.process, GCNSIM_ERROR, error);
    return failure(hipErrorUnknown);
}

hipError_t synchronise(void) {
    hipError_t error = runtime.kernel_error;
    runtime.kernel_error = hipSuccess;
    return error ? failure(error) : hipSuccess;
}

// One file serves all releases, under names that end in .5, .6 and .7.
static int release_asked_for(void) {
    Dl_info self;
    const char *ending = dladdr(&runtime, &self) ? strrchr(self.dli_fname, '.') : NULL;
    return ending && (ending[1] == '6' || ending[1] == '7') ? ending[1] - '0' : 5;
}

static void before_fork(void) {
    lock_runtime("fork");
}

static void after_fork_in_parent(void) {
    unlock_runtime(NULL);
}

// A child that launched a kernel would write into its parent's trace or profile.
static void after_fork_in_child(void) {
    if (runtime.process.has_files)
        runtime.is_unusable = is_forked = true;
    unlock_runtime(NULL);
}

// The session starts only with the first launch, but allocations and copies before that are checked too.
static gcnsim_status choose_checks(gcnsim_error *error) {
    const char *list = runtime.process.settings.session.checks.list;
    return list ? gcnsim_set_checks(runtime.simulator, list, error) : GCNSIM_OK;
}

__attribute__((constructor)) static void start_runtime(void) {
    gcnsim_error error;
    runtime.release = release_asked_for();
    // The first backtrace loads a library. Under the lock, that could deadlock with another thread's dlopen.
    current_caller();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (start_process(&runtime.process, &error) || gcnsim_simulator_create(&runtime.simulator, &error) ||
        choose_checks(&error)) {
        report_own_error(&error);
        runtime.is_unusable = true;
    }
    runtime.launch_defaults = runtime.process.settings.launch;
}

// It runs after the program's own destructors. Other threads may still call, so the device stays.
__attribute__((destructor)) static void end_runtime(void) {
    LOCK;
    if (!runtime.is_unusable && !runtime.is_launching)
        finish_process(&runtime.process);
}
