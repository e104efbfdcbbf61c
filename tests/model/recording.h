// Runs assembly text for gfx900, and opens its trace in a debugger.
#ifndef TESTS_MODEL_RECORDING_H
#define TESTS_MODEL_RECORDING_H

#include "debug/model/stepping.h"
#include "tests/assertions.h"

#define FORWARD GCNSIM_TRACE_FORWARD
#define BACKWARD GCNSIM_TRACE_BACKWARD

extern struct debugger *debugger;
extern const struct cursor *cursor;
extern gcnsim_error error;

struct scene {
    unsigned groups, waves; // 0 stands for 1
    unsigned launches;      // the same
    const char *checks;
    gcnsim_recorder_options recording;
};

// A kernel named k, whose body starts on line 1 of k.s. It has the arguments' address in s[0:1], the
// workgroup in s2, the work-item in v0, and 1024 bytes of LDS. Its argument is a buffer y of 1024 dwords:
// 1000, 1001 and so on.
void record(const char *body, struct scene scene);

// A teardown for cmocka.
int forget(void **state);
#define RECORDED_TEST(name) cmocka_unit_test_teardown(name, forget)

struct location location_named(const char *text);
void go_to(uint64_t wave, uint64_t step);

#endif
