#include "common/instruments.h"

#include "common/failure.h"

#include <gcnsim/check.h>

gcnsim_status start_instruments(struct instruments *instruments, gcnsim_simulator *simulator,
                                gcnsim_error *error) {
    const struct instrument_options *options = &instruments->options;
    if (options->checks)
        TRY(gcnsim_set_checks(simulator, options->checks, error));
    if (options->trace.path && !instruments->recorder)
        TRY(start_tracing(&options->trace, &instruments->recorder, error));
    if (instruments->recorder)
        TRY(gcnsim_record(instruments->recorder, simulator, instruments->title, error));
    return GCNSIM_OK;
}

gcnsim_status finish_instruments(struct instruments *instruments, gcnsim_status status, gcnsim_error *error) {
    gcnsim_recorder *recorder = instruments->recorder;
    gcnsim_error failure;
    instruments->recorder = NULL;
    if (recorder && finish_tracing(&instruments->options.trace, recorder, &failure) &&
        status != GCNSIM_ERROR) {
        *error = failure;
        return GCNSIM_ERROR;
    }
    return status;
}
