// The words for a gcnsim_approximation, in options, test files and reports.
#ifndef HOST_REPORT_APPROXIMATION_H
#define HOST_REPORT_APPROXIMATION_H

#include <gcnsim/simulator.h>

// By value, and then NULL.
static const char *const approximation_names[] = {"nearest", "low", "high", NULL};

#endif
