// The settings of a case that runs a shader, for `gcnsim draw` too.
#ifndef TEST_CASES_STAGE_CASE_H
#define TEST_CASES_STAGE_CASE_H

#include "host/shader/settings.h"
#include "test/test_file.h"

// Sets the levels that come from the file, and keeps those from options.
gcnsim_status read_case_settings(const struct test_case *test, struct shader_settings *settings,
                                 gcnsim_error *error);

#endif
