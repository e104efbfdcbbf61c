#include "hip/watch.h"

#include "hip/outcome.h"
#include "hip/save_test.h"
#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "host/options/instrument_options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// A trace starts apart from the rest, so that a process which never launches its kernel leaves the file
// alone.
static struct instruments instruments, tracer;
static bool has_files;
static pid_t last_launcher;

gcnsim_status number_file(const char **path, unsigned number, gcnsim_error *error) {
    if (!*path || number == 1)
        return GCNSIM_OK;
    char *numbered;
    if (!strncmp(*path, "/proc/", 6) || !strcmp(*path, "/dev/null"))
        *path = "/dev/null";
    else if (asprintf(&numbered, "%s.%u", *path, number) >= 0 && add_handle(HANDLE_PATH, numbered, numbered))
        *path = numbered;
    else
        return refuse_no_memory(error);
    return GCNSIM_OK;
}

// A forked child starts anew too, so that its profile has none of its parent's counts.
static gcnsim_status start_watching(gcnsim_error *error) {
    last_launcher = getpid();
    runtime.process_number = ++runtime.ledger->launching_processes;
    free_checking(&instruments.checking);
    instruments = (struct instruments){0};
    TRY(read_instrument_options(&runtime.invocation, &instruments.options, error));
    tracer.options.trace = instruments.options.trace;
    tracer.options.checks = instruments.options.checks;
    instruments.options.trace.path = NULL;
    struct profile_options *profile = &instruments.options.profile;
    has_files = profile->callgrind_path || profile->lcov_path;
    TRY(number_file(&profile->callgrind_path, runtime.process_number, error));
    TRY(number_file(&profile->lcov_path, runtime.process_number, error));
    return start_instruments(&instruments, runtime.simulator, error);
}

static gcnsim_status watch(const gcnsim_kernel *kernel, gcnsim_error *error) {
    if (last_launcher != getpid())
        TRY(start_watching(error));
    struct trace_options *trace = &tracer.options.trace;
    if (!trace->path || tracer.recorder || (trace->kernel && !gcnsim_kernel_has_name(kernel, trace->kernel)))
        return GCNSIM_OK;
    has_files = true;
    unsigned number = ++runtime.ledger->tracing_processes;
    TRY(number_file(&trace->path, trace->kernel ? number : runtime.process_number, error));
    return start_instruments(&tracer, runtime.simulator, error);
}

// One write to a file that is open for appending keeps the lines of several processes apart.
static void send_tally(const struct checked_run *run) {
    json_t *tally = runtime.ledger->tally_path[0] ? tally_of_run(&instruments.checking, run) : NULL;
    if (!tally)
        return;
    char *text = json_dumps(tally, JSON_COMPACT);
    int file = open(runtime.ledger->tally_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (!text || file < 0 || writev(file, (struct iovec[]){{text, strlen(text)}, {"\n", 1}}, 2) < 0) {
        gcnsim_error error;
        refuse(&error, "cannot send the findings to 'gcnsim exec': %s", strerror(errno));
        report_own_error(&error);
    }
    if (file >= 0)
        close(file);
    free(text);
    json_decref(tally);
}

hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options) {
    gcnsim_error error;
    if (watch(symbol->kernel, &error)) {
        runtime.is_unusable = true;
        return report_own_error(&error);
    }
    runtime.launches++;
    runtime.ledger->launches++;
    struct saved_test *test = begin_saved_test(symbol, options);
    const gcnsim_report *report;
    runtime.is_launching = true;
    begin_interruptible_run(runtime.simulator);
    gcnsim_status status = gcnsim_launch(runtime.simulator, symbol->kernel, options, &report, &error);
    end_interruptible_run(runtime.simulator);
    runtime.is_launching = false;
    send_tally(&(struct checked_run){.object = symbol->module->object, .status = status, .report = report});
    hipError_t result = tell_outcome(symbol, options, status, report, &error);
    end_saved_test(test, status);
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
    // `gcnsim exec` sums up the findings of all processes. A thread may still launch, so the checks stay.
    struct checking checking = instruments.checking;
    instruments.checking = (struct checking){0};
    free_checking(&tracer.checking);
    if (finish_instruments(&instruments, GCNSIM_OK, &error))
        report_own_error(&error);
    if (finish_instruments(&tracer, GCNSIM_OK, &error))
        report_own_error(&error);
    instruments.checking = checking;
    tracer.options.trace.path = NULL; // or a thread that still launches would write it anew
}
