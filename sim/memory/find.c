// Where things lie in guest memory.
#include "sim/simulator.h"

#include <gcnsim/runtime.h>

gcnsim_status gcnsim_code_address(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                  uint64_t *address, gcnsim_error *error) {
    return simulator_load(simulator, object, address, error);
}

bool gcnsim_find_memory(const gcnsim_simulator *simulator, uint64_t address, gcnsim_buffer *buffer) {
    const struct region *region = address_space_find(&simulator->memory, address);
    if (region)
        *buffer = (gcnsim_buffer){region->base, region->host, region->size};
    return region != NULL;
}
