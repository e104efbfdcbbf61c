#include "hip/watch.h"

#include "hip/outcome.h"
#include "hip/save_test.h"

hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options) {
    gcnsim_error error;
    struct run_request request = {RUN_KERNEL, runtime.simulator, symbol->module->object, *options,
                                  .kernel = symbol->kernel};
    if (begin_launch(&runtime.process, &request, &error)) {
        runtime.is_unusable = true;
        return report_own_error(&error);
    }
    struct saved_test *test = begin_saved_test(symbol, options);
    struct run_result run;
    runtime.is_launching = true;
    run_in_process(&runtime.process, &request, &run, &error);
    runtime.is_launching = false;
    hipError_t result = report_outcome(symbol, options, run.status, run.report, &error);
    end_saved_test(test, run.status);
    end_process_if_interrupted(&runtime.process);
    return result;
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
