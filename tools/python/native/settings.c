// Reads the options that Python gives as keywords.
#include "python/native/module.h"
#include "python/native/simulator.h"

#include "host/base/schedule.h"
#include "host/settings/value.h"

enum { MOST_THREADS = 1024 };

static gcnsim_status read_checks(const struct node *options, struct check_options *checks,
                                 gcnsim_error *error) {
    // Settings replace each other in a simulator, so the default must be spelt out.
    const struct node *list = lookup(options, "check"), *files = lookup(options, "suppress");
    checks->list = list ? list->text : "all";
    TRY(read_switch(lookup(options, "strict"), &checks->is_strict, error));
    if (item_count(files) > MAX_SUPPRESSION_FILES)
        return refuse_at(files, error, "give at most %d files", MAX_SUPPRESSION_FILES);
    for (size_t i = 0; i < item_count(files); i++)
        TRY(read_text(item_at(files, i), &checks->suppression_paths[checks->suppression_path_count++],
                      error));
    return GCNSIM_OK;
}

static gcnsim_status read_recording(const struct node *options, struct session_options *recording,
                                    gcnsim_error *error) {
    struct trace_options *trace = &recording->trace;
    bool has_profile = false;
    TRY(read_switch(lookup(options, "profile"), &has_profile, error));
    recording->profile.row_limit = has_profile ? UINT64_MAX : 0;
    TRY(read_text(lookup(options, "trace"), &trace->path, error));
    TRY(read_count(lookup(options, "trace_from"), 1, UINT64_MAX, &trace->first_step, error));
    const struct node *limit = lookup(options, "trace_limit"), *group = lookup(options, "trace_group");
    TRY(read_count(limit, 0, UINT64_MAX, &trace->max_size, error));
    if (limit && !trace->max_size)
        trace->max_size = UINT64_MAX;
    if (!group)
        return GCNSIM_OK;
    snprintf(trace->groups_text, sizeof trace->groups_text, "%s", group->text);
    return blame(group, parse_group_range(group->text, &trace->groups[trace->group_count++], error), error);
}

static gcnsim_status read_launch(const struct node *options, gcnsim_launch_options *launch,
                                 gcnsim_error *error) {
    static const char *const levels[] = {"best", "baseline", "avx2", "avx512", NULL};
    unsigned simd = GCNSIM_SIMD_BEST;
    TRY(read_choice(lookup(options, "simd"), levels, &simd, error));
    launch->simd = simd;
    static const char *const jit_modes[] = {"hot", "always", "never", NULL};
    unsigned jit = GCNSIM_JIT_HOT;
    TRY(read_choice(lookup(options, "jit"), jit_modes, &jit, error));
    launch->jit = jit;
    TRY(read_dword(lookup(options, "stack"), 1, UINT32_MAX, &launch->stack_size, error));
    TRY(read_dword(lookup(options, "threads"), 1, MOST_THREADS, &launch->threads, error));
    const struct node *steps = lookup(options, "max_steps");
    TRY(read_count(steps, 0, UINT64_MAX, &launch->max_steps, error));
    if (steps && !launch->max_steps)
        launch->max_steps = UINT64_MAX;
    const struct node *order = lookup(options, "schedule");
    return order ? blame(order, parse_schedule(order->text, &launch->schedule, NULL, error), error)
                 : GCNSIM_OK;
}

static void destroy_settings(PyObject *capsule) {
    struct settings *settings = PyCapsule_GetPointer(capsule, SETTINGS_CAPSULE);
    free_checking(&settings->session.checking);
    free_option_values(&settings->values);
    free(settings);
}

static gcnsim_status read_settings(struct call *call, void *context) {
    const struct node *options;
    TRY(to_node(call, "", context, &options));
    struct settings *settings = allocate(1, sizeof *settings);
    call->result = PyCapsule_New(settings, SETTINGS_CAPSULE, destroy_settings);
    TRY(python_status(call->result));
    settings->values = call->values;
    call->values = (struct option_values){0};
    TRY(read_checks(options, &settings->session.options.checks, &call->error));
    TRY(read_recording(options, &settings->recording, &call->error));
    TRY(read_launch(options, &settings->launch, &call->error));
    unsigned approximation = GCNSIM_APPROXIMATE_NEAREST;
    TRY(read_choice(lookup(options, "approximate"), approximation_names, &approximation, &call->error));
    settings->session.options.approximation = approximation;
    return start_session(&settings->session, &call->error);
}

PyObject *core_create_settings(PyObject *module, PyObject *options) {
    (void)module;
    struct call call = {0};
    run_step(&call, read_settings, options);
    return finish_call(&call);
}
