#include "host/session/instruments.h"

#include "host/base/failure.h"

#include <pthread.h>

static gcnsim_status attach(struct instruments *instruments, gcnsim_simulator *simulator,
                            gcnsim_error *error) {
    const struct instrument_options *options = &instruments->options;
    if (!instruments->checking.options)
        TRY(start_checking(&instruments->checking, &options->checks, error));
    TRY(apply_checking(&instruments->checking, simulator, error));
    TRY(start_profiling(&instruments->profiling, &options->profile, error));
    if (instruments->profiling.profile)
        TRY(gcnsim_profile_attach(instruments->profiling.profile, simulator, error));
    if (options->trace.path && !instruments->recorder)
        TRY(start_tracing(&options->trace, &instruments->recorder, error));
    if (instruments->recorder)
        TRY(gcnsim_record(instruments->recorder, simulator, instruments->title, error));
    return GCNSIM_OK;
}

gcnsim_status start_instruments(struct instruments *instruments, gcnsim_simulator *simulator,
                                gcnsim_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    gcnsim_status status = attach(instruments, simulator, error);
    pthread_mutex_unlock(&lock);
    return status;
}

gcnsim_status finish_instruments(struct instruments *instruments, gcnsim_status status, gcnsim_error *error) {
    const struct instrument_options *options = &instruments->options;
    gcnsim_error failure;
    bool has_failed = finish_profiling(&instruments->profiling, options->profile.json, &failure);
    if (instruments->recorder)
        has_failed |= finish_tracing(&options->trace, instruments->recorder, &failure) != GCNSIM_OK;
    instruments->recorder = NULL;
    // After bad input or an interruption, some code has not run, and its suppressions would seem unused.
    if (instruments->checking.options && status != GCNSIM_ERROR && status != GCNSIM_INTERRUPTED)
        has_failed |= finish_checking(&instruments->checking, options->profile.json, &failure) != GCNSIM_OK;
    free_checking(&instruments->checking);
    if (!has_failed || status == GCNSIM_ERROR)
        return status;
    *error = failure;
    return GCNSIM_ERROR;
}
