#ifndef SIM_SIMULATOR_H
#define SIM_SIMULATOR_H

#include "sim/launch/report.h"
#include "sim/memory/address_space.h"

// Host memory behind a buffer or a loaded code object.
struct allocation {
    struct allocation *next;
    uint8_t *host; // NULL if the caller owns it
    size_t size;
    uint64_t base;
    const gcnsim_code_object *object; // NULL for a buffer
};

struct gcnsim_simulator {
    struct address_space memory;
    struct allocation *allocations;
    struct bare_wave *waves;
    uint64_t launch_count;
    struct observer observers[MAX_OBSERVERS];
    size_t observer_count;
    gcnsim_observer user_observer;
    unsigned checks; // a bit for each that is on; its address is their observers' context
    struct report report;
};

// Where the code object lies in guest memory. The first call loads it.
gcnsim_status simulator_load(gcnsim_simulator *simulator, const gcnsim_code_object *object, uint64_t *base,
                             gcnsim_error *error);

// A copy of the observer watches all later runs. Its context must not be NULL.
gcnsim_status simulator_add_observer(gcnsim_simulator *simulator, const struct observer *observer,
                                     gcnsim_error *error);
// Removes and releases all that have this context.
void simulator_remove_observers(gcnsim_simulator *simulator, const void *context);

#endif
