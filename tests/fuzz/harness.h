// What the libFuzzer harnesses share. `run.py` starts each in a temporary folder that holds its files.
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <assert.h>
#include <gcnsim/gcnsim.h>
#include <stdio.h>

// libFuzzer's interface. Only the first is required.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

// One of each generation, by any number.
const char *pick_target(size_t number);

// Whether a call succeeded. If not, it must have given a cause.
bool succeeds(gcnsim_status status, const gcnsim_error *error);

// Reads all of a string, so that a sanitizer sees a bad one. It may be NULL.
void touch_text(const char *text);

// Takes what is printed, and drops it.
FILE *sink(void);

void write_file(const char *path, const void *data, size_t size);

// Interrupts the simulator's runs once they have taken so many steps together.
void limit_steps(gcnsim_simulator *simulator, unsigned steps);

#endif
