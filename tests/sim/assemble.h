// Assembly text to bytes, for tests. Text that does not assemble fails the test.
#ifndef TESTS_SIM_ASSEMBLE_H
#define TESTS_SIM_ASSEMBLE_H

#include <stddef.h>
#include <stdint.h>

// A relocatable code object, which the caller frees. It is llvm-mc's, so that descriptors are independent of
// gcnsim.
uint8_t *assemble_object(const char *target, const char *text, size_t *size);

// Only the code, from gcnsim's assembler. Text with .irp or .rept goes to llvm-mc.
// Returns its size.
size_t assemble_code(const char *target, const char *text, uint8_t *code, size_t capacity);

#endif
