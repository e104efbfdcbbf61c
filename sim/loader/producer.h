// Which compiler made the code, as its debug information says.
#ifndef SIM_LOADER_PRODUCER_H
#define SIM_LOADER_PRODUCER_H

#include <gcnsim/code_object.h>

bool is_compiled_by_triton(const gcnsim_code_object *object, uint64_t address);

#endif
