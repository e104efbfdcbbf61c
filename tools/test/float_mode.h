// A case's 'mode'.
#ifndef TEST_FLOAT_MODE_H
#define TEST_FLOAT_MODE_H

#include "test/test_file.h"

#include <gcnsim/wave.h>

// Changes only the settings that the file or the case names.
gcnsim_status read_mode(const struct test_case *test, gcnsim_float_mode *mode, gcnsim_error *error);

#endif
