// Saves a launch, with the memory that it can reach, as a file for `gcnsim test`.
#ifndef HIP_SAVE_TEST_H
#define HIP_SAVE_TEST_H

#include "hip/module.h"

bool may_save_test(void);

// Called before each launch. NULL unless this is the one to save.
struct saved_test *begin_saved_test(const struct symbol *symbol, const gcnsim_launch_options *options);

// Called after it. `test` may be NULL.
void end_saved_test(struct saved_test *test, gcnsim_status status);

#endif
