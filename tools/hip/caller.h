// Where in the program a call came from. Noting that is cheap; the source line is looked up only to show it.
#ifndef HIP_CALLER_H
#define HIP_CALLER_H

#include <gcnsim/launch.h>

enum { CALLER_FRAMES = 16, CALLER_TEXT_SIZE = 400 };

struct caller {
    const char *call; // such as "hipMalloc"
    void *frames[CALLER_FRAMES];
};

struct caller current_caller(void);

// The same for calls with the same stack.
uint64_t hash_caller(const struct caller *caller);

struct call_place {
    const char *call;
    char text[CALLER_TEXT_SIZE]; // such as "hipMalloc at main.hip:12", or "hipMalloc in main+0x2c"
    char file[CALLER_TEXT_SIZE]; // empty without debug information
    unsigned line;
};

struct call_place locate_caller(const struct caller *caller);

// Reports a finding about the call, as report_call_finding does. `kernel` may be NULL.
bool report_finding_at(const struct call_place *place, const char *check, const char *rule,
                       const char *kernel, gcnsim_severity severity, const char *message);

#endif
