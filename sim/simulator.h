#ifndef SIM_SIMULATOR_H
#define SIM_SIMULATOR_H

#include "sim/launch/report.h"
#include "sim/memory/address_space.h"

// Host memory behind a buffer or a loaded code object.
struct allocation {
    struct allocation *next;
    uint8_t *host;
    size_t size;
    uint64_t base;
    const gcnsim_code_object *object; // NULL for a buffer
};

struct gcnsim_simulator {
    struct address_space memory;
    struct allocation *allocations;
    uint64_t launch_count;
    struct report report;
};

// Where the code object lies in guest memory. The first call loads it.
gcnsim_status simulator_load(gcnsim_simulator *simulator, const gcnsim_code_object *object, uint64_t *base,
                             gcnsim_error *error);

#endif
