// Finds the never-written bytes in memory that is about to reach the host.
#ifndef HOST_DATA_UNWRITTEN_H
#define HOST_DATA_UNWRITTEN_H

#include <gcnsim/marks.h>

// As gcnsim_find_undefined, but the result is empty if all such bytes look like the padding of structs.
gcnsim_range find_unwritten_data(const gcnsim_simulator *simulator, uint64_t address, size_t size);

#endif
