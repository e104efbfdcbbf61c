// A program of hipRTC's, compiled by clang.
#ifndef HIP_RTC_PROGRAM_H
#define HIP_RTC_PROGRAM_H

#include "host/base/allocate.h"
#include "host/base/file.h"

struct rtc_program {
    char *name, *source;
    struct words header_names, headers;
    struct words expressions, lowered_names; // the second is filled by compiling
    struct file code;                        // empty until it is compiled
    char *log;                               // or NULL
};

// Says in the log why it fails.
bool compile_program(struct rtc_program *program, int option_count, const char *const *options);

#endif
