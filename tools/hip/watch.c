#include "hip/watch.h"

#include "hip/outcome.h"
#include "hip/save_test.h"
#include "host/base/failure.h"
#include "host/base/interruption.h"

#include <string.h>
#include <unistd.h>

static struct session session;
// The trace starts with the first launch of its kernel, so that a process with none leaves the file alone.
static const char *pending_trace;
static bool has_files;
static pid_t last_launcher;

const char *numbered_path(const char *path, unsigned number) {
    if (!path || number == 1)
        return path;
    bool is_descriptor = !strncmp(path, "/proc/", strlen("/proc/"));
    return is_descriptor || !strcmp(path, "/dev/null") ? "/dev/null" : format_text("%s.%u", path, number);
}

// A forked child starts a new session, so that its profile has none of its parent's counts.
static gcnsim_status start_watching(gcnsim_error *error) {
    last_launcher = getpid();
    runtime.process_number = ++runtime.shared->launching_processes;
    free_checking(&session.checking);
    session = (struct session){.options = runtime.settings.session};
    pending_trace = session.options.trace.path;
    session.options.trace.path = NULL;
    struct profile_options *profile = &session.options.profile;
    has_files = profile->callgrind_path || profile->lcov_path;
    profile->callgrind_path = numbered_path(profile->callgrind_path, runtime.process_number);
    profile->lcov_path = numbered_path(profile->lcov_path, runtime.process_number);
    TRY(start_session(&session, error));
    return attach_session(&session, runtime.simulator, NULL, error);
}

static gcnsim_status watch(const gcnsim_kernel *kernel, gcnsim_error *error) {
    if (last_launcher != getpid())
        TRY(start_watching(error));
    struct trace_options *trace = &session.options.trace;
    if (!pending_trace || (trace->kernel && !gcnsim_kernel_has_name(kernel, trace->kernel)))
        return GCNSIM_OK;
    has_files = true;
    unsigned number = ++runtime.shared->tracing_processes;
    trace->path = numbered_path(pending_trace, trace->kernel ? number : runtime.process_number);
    pending_trace = NULL;
    TRY(start_tracing(trace, &session.recorder, error));
    return gcnsim_record(session.recorder, runtime.simulator, NULL, error);
}

hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options) {
    gcnsim_error error, send_error;
    if (watch(symbol->kernel, &error)) {
        runtime.is_unusable = true;
        return report_own_error(&error);
    }
    runtime.launches++;
    runtime.shared->launches++;
    struct saved_test *test = begin_saved_test(symbol, options);
    struct run_request request = {RUN_KERNEL, runtime.simulator,        symbol->module->object,
                                  *options,   .kernel = symbol->kernel, .is_tallied_by_caller = true};
    struct run_result run;
    runtime.is_launching = true;
    run_in_session(&session, &request, &run, &error);
    runtime.is_launching = false;
    const char *tally_path = runtime.settings.tally_path;
    if (tally_path && send_tally(tally_path, &session.checking, &run, &send_error))
        report_own_error(&send_error);
    hipError_t result = report_outcome(symbol, options, run.status, run.report, &error);
    end_saved_test(test, run.status);
    if (was_interrupted()) {
        finish_watching();
        end_if_interrupted();
    }
    return result;
}

void retire_code_object(gcnsim_code_object *object) {
    forget_findings(object);
    if (has_files) {
        add_handle(HANDLE_RETIRED_CODE, object, object);
        return;
    }
    gcnsim_unload(runtime.simulator, object);
    gcnsim_code_object_close(object);
}

bool is_writing_files(void) {
    return has_files;
}

// A forked child that has launched nothing must not repeat its parent's profile.
void finish_watching(void) {
    gcnsim_error error;
    if (last_launcher != getpid())
        return;
    // Another thread may still launch, so the checks stay in force, and no trace may start later.
    pending_trace = NULL;
    if (finish_recording(&session, NULL, &error))
        report_own_error(&error);
}
