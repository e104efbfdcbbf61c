// Floats of 16, 32 or 64 bits, one at a time, for code that goes lane by lane.
#ifndef SIM_FORMAT_SCALAR_FLOAT_H
#define SIM_FORMAT_SCALAR_FLOAT_H

#include "sim/support/bits.h"

#include <stdbool.h>

#include <math.h>

double float_value(uint64_t value, unsigned bits);
// Rounds by the host's current rounding mode. An f16 is rounded to f32 on the way.
uint64_t float_rounded(double value, unsigned bits);
uint64_t float_flushed(uint64_t value, unsigned bits);
bool float_is_nan(uint64_t value, unsigned bits);

// The NaN that an operation gives: its first source that is one, quieted, or else the default NaN.
uint64_t nan_result(const uint64_t *sources, unsigned count, unsigned bits);
// The same, but not quieted.
uint64_t first_nan(const uint64_t *sources, unsigned count, unsigned bits);
// That of a * b + c, not quieted. Zero times infinity makes a new NaN, even if c is one.
uint64_t nan_of_fma(const uint64_t sources[3], unsigned bits);

// Rounds the bits of an f32 to bf16, to nearest even.
uint16_t bf16_rounded(uint32_t value);

// (a * b + c) * 2^scale, rounded once. For f32 and f64.
uint64_t fma_scaled(uint64_t a, uint64_t b, uint64_t c, unsigned bits, int scale);

#endif
