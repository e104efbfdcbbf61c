#include "hip/watch.h"

#include "cli/instrument_options.h"
#include "common/failure.h"
#include "common/interruption.h"
#include "hip/outcome.h"
#include "hip/save_test.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct instruments instruments;
static bool has_started, has_files;
static pid_t last_launcher;

// Each process that launches kernels writes files of its own: the second adds ".2" to their names.
// A descriptor, such as the debugger gives, is for the first alone.
static gcnsim_status name_files(gcnsim_error *error) {
    unsigned number = runtime.process_number = ++runtime.ledger->launching_processes;
    for (unsigned i = 0; i < runtime.invocation.option_count; i++) {
        const struct ledger_option *option = &runtime.ledger->options[i];
        has_files |= option->names_file;
        if (!option->names_file || number == 1)
            continue;
        char *path; // lasts as long as the process
        bool is_stream = !strncmp(option->value, "/proc/", 6) || !strcmp(option->value, "/dev/null");
        if ((is_stream ? asprintf(&path, "/dev/null") : asprintf(&path, "%s.%u", option->value, number)) < 0)
            return refuse_no_memory(error);
        runtime.invocation.options[i].value = path;
    }
    return GCNSIM_OK;
}

static gcnsim_status start_watching(gcnsim_error *error) {
    has_started = true;
    TRY(name_files(error));
    TRY(read_instrument_options(&runtime.invocation, &instruments.options, error));
    return start_instruments(&instruments, runtime.simulator, error);
}

hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options) {
    gcnsim_error error;
    if (!has_started && start_watching(&error)) {
        runtime.is_unusable = true;
        return report_own_error(&error);
    }
    last_launcher = getpid();
    runtime.launches++;
    runtime.ledger->launches++;
    struct saved_test *test = begin_saved_test(symbol, options);
    const gcnsim_report *report;
    runtime.is_launching = true;
    begin_interruptible_run(runtime.simulator);
    gcnsim_status status = gcnsim_launch(runtime.simulator, symbol->kernel, options, &report, &error);
    end_interruptible_run(runtime.simulator);
    runtime.is_launching = false;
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
    if (last_launcher == getpid() && finish_instruments(&instruments, GCNSIM_OK, &error))
        report_own_error(&error);
}
