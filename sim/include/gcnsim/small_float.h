// Converts the floats that C lacks: f16, bf16 and those of 8 bits. `type` must be one of them.
#ifndef GCNSIM_SMALL_FLOAT_H
#define GCNSIM_SMALL_FLOAT_H

#include <gcnsim/code_object.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_float_limits {
    int precision;  // the bits of the significand, with the one that is not stored
    double largest; // the largest finite value
} gcnsim_float_limits;

gcnsim_float_limits gcnsim_describe_float(gcnsim_type type);

// A NaN keeps its sign, but not its payload.
double gcnsim_decode_float(gcnsim_type type, uint16_t bits);

// Rounds once, to nearest even. What is too large becomes infinity, or NaN if the type has no infinity.
uint16_t gcnsim_encode_float(gcnsim_type type, double number);

// Whether fp8 and bf8 mean the OCP formats on the target, as on gfx950. Otherwise they mean the FNUZ formats.
bool gcnsim_target_has_ocp_fp8(const char *target);

#ifdef __cplusplus
}
#endif

#endif
