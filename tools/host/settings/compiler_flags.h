// The compiler options of a case.
#ifndef HOST_SETTINGS_COMPILER_FLAGS_H
#define HOST_SETTINGS_COMPILER_FLAGS_H

#include "host/base/allocate.h"
#include "host/base/yaml.h"

// Adds one word for each option, with paths as seen from the test file. `node` may be NULL.
gcnsim_status read_flags(const struct node *node, struct words *flags, gcnsim_error *error);

#endif
