// list_proofs FILE...: prints a line for each kernel of the code objects, with its name and then the checks
// that have no proof for it in a large launch with no dynamic LDS. It runs nothing.
#include "sim/device/run.h"
#include "sim/exec/observe/observer_set.h"
#include "sim/exec/observe/proofs.h"
#include "sim/launch/wave_template.h"
#include "sim/support/error.h"
#include "tests/flow/watched.h"

#include <gcnsim/check.h>
#include <stdio.h>

static gcnsim_status list_kernel(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                                 gcnsim_error *error) {
    struct dispatch dispatch;
    TRY(start_dispatch(simulator, kernel->object, &(gcnsim_launch_options){0}, &dispatch, error));
    struct launch_plan plan = {.kernel = kernel, .code_base = dispatch.code_base};
    struct launch_layout layout = launch_layout_of(kernel);
    dispatch.kernel = kernel;
    dispatch.geometry = (gcnsim_geometry){{1 << 30, 1, 1}, {WAVE_LANES, 1, 1}};
    dispatch.start = wave_template_for(&plan, &layout, &(struct segments){0});
    dispatch.entry = dispatch.start.pc;
    dispatch.lds_size = kernel->info.lds_size;
    TRY(observers_start_run(&dispatch, simulator->observers, simulator->observer_count, error));
    drop_proved_observers(simulator_proofs(simulator, kernel->object), &dispatch);
    unsigned watching = watching_checks(&dispatch.observers);
    observers_end_run(&dispatch, GCNSIM_OK, &(gcnsim_report)EMPTY_REPORT);
    printf("%s%s%s%s\n", kernel->info.name, watching & WAITCNT ? " waitcnt" : "",
           watching & HAZARD ? " hazard" : "", watching & DESCRIPTOR ? " descriptor" : "");
    return GCNSIM_OK;
}

static gcnsim_status list_file(gcnsim_simulator *simulator, const char *path, gcnsim_error *error) {
    gcnsim_code_object *object;
    TRY(gcnsim_code_object_open_file(path, NULL, &object, error));
    gcnsim_status status = GCNSIM_OK;
    for (size_t i = 0; !status && i < gcnsim_kernel_count(object); i++)
        status = list_kernel(simulator, gcnsim_kernel_at(object, i), error);
    gcnsim_code_object_close(object);
    return status;
}

int main(int count, char **arguments) {
    gcnsim_simulator *simulator;
    gcnsim_error error;
    gcnsim_status status = gcnsim_simulator_create(&simulator, &error);
    if (!status)
        status = gcnsim_set_checks(simulator, PROVING_CHECKS, &error);
    for (int i = 1; !status && i < count; i++)
        status = list_file(simulator, arguments[i], &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    gcnsim_simulator_destroy(simulator);
    return status != GCNSIM_OK;
}
