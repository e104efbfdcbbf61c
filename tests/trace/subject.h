// A kernel to record, and a trace file that vanishes with the test.
#ifndef TESTS_TRACE_SUBJECT_H
#define TESTS_TRACE_SUBJECT_H

#include "tests/assertions.h"

#include <gcnsim/trace.h>

enum { BUFFER_SIZE = 1024, LDS_SIZE = 1024 };

struct subject {
    gcnsim_simulator *simulator;
    gcnsim_code_object *object;
    gcnsim_buffer buffer;
    gcnsim_recorder *recorder;
    gcnsim_trace_summary recorded;
    gcnsim_trace *trace;
    int descriptor;
    char path[32];
};

extern gcnsim_error error;

// Sums through LDS between barriers, with lanes going off, and adds the sum to the buffer's first dword.
extern const char sum_kernel[];

// The body finds the buffer's address in s[8:9] and the workgroup's id in s2. Byte N of the buffer is N.
void start_kernel(struct subject *subject, const char *target, const char *body);
// For a bare wave.
void start_snippet(struct subject *subject, const char *target, const char *text);

void start_recording(struct subject *subject, gcnsim_recorder_options options);
gcnsim_status launch(struct subject *subject, uint32_t grid, uint32_t block);
// Closes the recorder, and opens what it wrote.
void open_recording(struct subject *subject);
void finish(struct subject *subject);

#endif
