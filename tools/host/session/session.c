#include "host/session/session.h"

#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "host/report/profile.h"

#include <pthread.h>

gcnsim_status start_session(struct session *session, gcnsim_error *error) {
    TRY(start_checking(&session->checking, &session->options.checks, error));
    return start_recording(session, error);
}

gcnsim_status start_recording(struct session *session, gcnsim_error *error) {
    const struct session_options *options = &session->options;
    if (options->profile.callgrind_path)
        TRY(prepare_output(options->profile.callgrind_path, &session->callgrind, error));
    if (options->profile.lcov_path)
        TRY(prepare_output(options->profile.lcov_path, &session->lcov, error));
    if (options->profile.row_limit || session->callgrind.path || session->lcov.path)
        TRY(gcnsim_profile_create(&session->profile, error));
    return options->trace.path ? start_tracing(&options->trace, &session->recorder, error) : GCNSIM_OK;
}

gcnsim_status attach_session(struct session *session, gcnsim_simulator *simulator, const char *title,
                             gcnsim_error *error) {
    TRY(gcnsim_set_approximation(simulator, session->options.approximation, error));
    TRY(apply_checking(&session->checking, simulator, error));
    return attach_recording(session, simulator, title, error);
}

gcnsim_status attach_recording(struct session *session, gcnsim_simulator *simulator, const char *title,
                               gcnsim_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    gcnsim_status status = GCNSIM_OK;
    pthread_mutex_lock(&lock);
    if (session->profile)
        status = gcnsim_profile_attach(session->profile, simulator, error);
    if (status == GCNSIM_OK && session->recorder)
        status = gcnsim_record(session->recorder, simulator, title, error);
    pthread_mutex_unlock(&lock);
    return status;
}

static gcnsim_status execute(const struct run_request *request, struct run_result *result,
                             gcnsim_error *error) {
    gcnsim_simulator *simulator = request->simulator;
    const gcnsim_launch_options *options = &request->options;
    const gcnsim_report **report = &result->report;
    switch (request->kind) {
    case RUN_KERNEL: return gcnsim_launch(simulator, request->kernel, options, report, error);
    case RUN_COMPUTE: return gcnsim_run_compute(simulator, request->shader, options, report, error);
    case RUN_PIXELS:
        return gcnsim_run_pixels(simulator, request->shader, request->draw, options, &result->exports, report,
                                 error);
    case RUN_VERTICES:
        return gcnsim_run_vertices(simulator, request->shader, request->vertices, options, &result->exports,
                                   report, error);
    case RUN_WAVE: break;
    }
    gcnsim_status status = gcnsim_wave_run(request->wave, options->max_steps, error);
    *report = gcnsim_wave_report(request->wave);
    return status;
}

gcnsim_status run_in_session(struct session *session, const struct run_request *request,
                             struct run_result *result, gcnsim_error *error) {
    *result = (struct run_result){.object = request->object, .suppressions = request->suppressions};
    if (!request->leaves_signals_alone)
        begin_interruptible_run(request->simulator);
    result->status = execute(request, result, error);
    if (!request->leaves_signals_alone)
        end_interruptible_run(request->simulator);
    if (!request->is_tallied_by_caller)
        add_to_tally(&session->checking, tally_of_run(&session->checking, result, NULL));
    return result->status;
}

static gcnsim_status write_profile(struct output *file, const gcnsim_profile *profile,
                                   void (*write)(FILE *, const gcnsim_profile *), gcnsim_error *error) {
    if (!file->path)
        return GCNSIM_OK;
    char *text = NULL;
    FILE *stream = open_text_stream(&text, &file->parts[0].size);
    write(stream, profile);
    fclose(stream);
    file->parts[0].data = text;
    gcnsim_status status = write_outputs(file, 1, error);
    free(text);
    return status;
}

// If nothing ran, there is no report, and existing files stay as they are.
static gcnsim_status report_profile(struct session *session, json_t *json, gcnsim_error *error) {
    const gcnsim_profile *profile = session->profile;
    uint64_t row_limit = session->options.profile.row_limit;
    if (!profile || !gcnsim_profile_code_at(profile, 0))
        return GCNSIM_OK;
    if (gcnsim_profile_is_incomplete(profile))
        return refuse(error, "out of memory for the profile");
    fflush(stdout);
    if (row_limit && json)
        add_profile_to_json(json, profile);
    else if (row_limit)
        print_profile(stderr, profile, row_limit);
    TRY(write_profile(&session->callgrind, profile, write_callgrind, error));
    return write_profile(&session->lcov, profile, write_lcov, error);
}

gcnsim_status finish_recording(struct session *session, json_t *json, gcnsim_error *error) {
    gcnsim_status status = report_profile(session, json, error);
    gcnsim_profile_destroy(session->profile);
    free_output(&session->callgrind);
    free_output(&session->lcov);
    if (session->recorder && finish_tracing(&session->options.trace, session->recorder, error) != GCNSIM_OK)
        status = GCNSIM_ERROR;
    *session = (struct session){session->options, .checking = session->checking};
    return status;
}

gcnsim_status finish_session(struct session *session, gcnsim_status status, json_t *json,
                             gcnsim_error *error) {
    gcnsim_error failure;
    bool has_failed = finish_recording(session, json, &failure) != GCNSIM_OK;
    // After bad input or an interruption, some code has not run, and its suppressions would seem unused.
    if (session->checking.options && status != GCNSIM_ERROR && status != GCNSIM_INTERRUPTED)
        has_failed |= finish_checking(&session->checking, json, &failure) != GCNSIM_OK;
    free_checking(&session->checking);
    if (!has_failed || status == GCNSIM_ERROR)
        return status;
    *error = failure;
    return GCNSIM_ERROR;
}
