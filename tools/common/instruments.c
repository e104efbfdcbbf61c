#include "common/instruments.h"

#include <gcnsim/check.h>

gcnsim_status start_instruments(struct instruments *instruments, gcnsim_simulator *simulator,
                                gcnsim_error *error) {
    const char *checks = instruments->options.checks;
    return checks ? gcnsim_set_checks(simulator, checks, error) : GCNSIM_OK;
}
