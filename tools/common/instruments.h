// What watches a simulator's runs on a user's behalf. Every tool that runs code sets it up through here.
#ifndef COMMON_INSTRUMENTS_H
#define COMMON_INSTRUMENTS_H

#include <gcnsim/simulator.h>

struct instrument_options {
    const char *checks; // as gcnsim_set_checks takes them, or NULL
};

struct instruments {
    struct instrument_options options;
};

// The caller has set the options, and the rest is zero.
gcnsim_status start_instruments(struct instruments *instruments, gcnsim_simulator *simulator,
                                gcnsim_error *error);

#endif
