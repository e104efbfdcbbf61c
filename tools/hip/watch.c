#include "hip/watch.h"

#include "hip/outcome.h"
#include "hip/queue/queue.h"
#include "hip/save_test.h"
#include "host/base/interruption.h"

#include <signal.h>
#include <string.h>

struct footprints {
    LIST(gcnsim_footprint);
};

// It is called without the lock, so the footprints are only kept.
static void keep_footprint(void *context, const gcnsim_footprint *footprint) {
    gcnsim_footprint copy = *footprint;
    size_t size = footprint->range_count * sizeof *footprint->ranges;
    copy.ranges = memcpy(allocate(size, 1), footprint->ranges, size);
    LIST_PUSH(*(struct footprints *)context, copy);
}

// A kernel that has waited for memory synchronises by its own means, which the check cannot follow.
static void check_footprints(struct actor actor, const gcnsim_kernel *kernel, struct footprints *footprints) {
    actor.kernel = gcnsim_kernel_describe(kernel)->plain_name;
    for (size_t i = 0; i < footprints->count; i++) {
        if (!has_kernel_stalled())
            check_use(&actor, &footprints->items[i]);
        free((void *)footprints->items[i].ranges);
    }
    free(footprints->items);
}

// The caller frees the list.
static gcnsim_argument *list_arguments(const gcnsim_kernel_info *info, const struct work *work,
                                       size_t *count) {
    gcnsim_argument *arguments = allocate(info->parameter_count + 1, sizeof *arguments);
    *count = info->has_metadata ? info->parameter_count : work->size > 0;
    arguments[0] = (gcnsim_argument){work->bytes, work->size};
    for (size_t i = 0; i < info->parameter_count; i++)
        arguments[i] = (gcnsim_argument){(const uint8_t *)work->bytes + info->parameters[i].offset,
                                         info->parameters[i].size};
    return arguments;
}

// This thread blocks signals, and must now die of one.
static void end_if_signalled(void) {
    if (!was_interrupted())
        return;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    end_process_if_interrupted(&runtime.process);
}

static uint64_t run_request(const struct symbol *symbol, const struct run_request *request) {
    gcnsim_error error;
    if (begin_launch(&runtime.process, request, &error)) {
        runtime.is_unusable = true;
        runtime.kernel_error = report_own_error(&error);
        return 0;
    }
    struct saved_test *test = begin_saved_test(symbol, &request->options);
    struct run_result run;
    unlock_runtime(NULL);
    run_in_process(&runtime.process, request, &run, &error);
    lock_runtime("the queue");
    report_outcome(symbol, &request->options, run.status, run.report, &error);
    end_saved_test(test, run.status);
    end_if_signalled();
    return run.report->waited_ticks;
}

uint64_t run_launch(const struct work *work, const struct actor *actor) {
    const struct symbol *symbol = find_handle(work->launch.kind, work->launch.handle);
    if (!symbol || !symbol->kernel) {
        report_stale_command(actor, "its kernel has been unloaded");
        return 0;
    }
    load_module(symbol->module);
    struct run_request request = {RUN_KERNEL, runtime.simulator, symbol->module->object, work->launch.options,
                                  .kernel = symbol->kernel};
    struct footprints footprints = {0};
    gcnsim_launch_options *options = &request.options;
    options->arguments =
        list_arguments(gcnsim_kernel_describe(symbol->kernel), work, &options->argument_count);
    options->on_stall = serve_stalled_kernel;
    options->on_footprint = keep_footprint;
    options->context = &footprints;
    uint64_t waited_ticks = run_request(symbol, &request);
    check_footprints(*actor, symbol->kernel, &footprints);
    free((void *)options->arguments);
    return waited_ticks;
}

void retire_code_object(gcnsim_code_object *object) {
    forget_findings(&runtime.process, object);
    if (runtime.process.has_files) {
        add_handle(HANDLE_RETIRED_CODE, object, object);
        return;
    }
    gcnsim_unload(runtime.simulator, object);
    gcnsim_code_object_close(object);
}
